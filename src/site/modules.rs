//! What an import gives for a file that is no script: a schema, a CSS module, a text, or anything with `?inline`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use smidge_js::Generator;
use smidge_page::css;
use smidge_source::{Result, extension, normalise, relative};

use super::files::is_local;
use super::preprocess::{self, is_stylesheet};
use super::schemas::Schemas;
use crate::project::Project;

#[derive(Debug)]
pub struct Modules {
    project: Project,
    schemas: Arc<Schemas>,
    text_kinds: BTreeSet<String>,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Modules {
    pub fn new(project: &Project, schemas: Arc<Schemas>) -> Arc<Self> {
        let text_kinds = project.config.text_imports.iter().map(|it| it.trim_start_matches(['*', '.']).to_lowercase());
        Arc::new(Self { project: project.clone(), schemas, text_kinds: text_kinds.collect(), read: Mutex::default() })
    }

    /// The files that were read on the bundler's behalf.
    pub fn files(&self) -> Vec<PathBuf> {
        self.read.lock().iter().cloned().chain(self.schemas.files()).collect()
    }
}

impl Generator for Modules {
    fn module(&self, path: &Path) -> Option<Result<String>> {
        if self.text_kinds.contains(&extension(path)) {
            let exported =
                |text: &str| format!("export default {}", serde_json::Value::from(text.replace("\r\n", "\n")));
            Some(self.project.vfs.text(path).map(|source| exported(source.text())))
        } else if preprocess::is_module(path) {
            Some(preprocess::sheet(path, &self.project, "").map(|sheet| sheet.exports))
        } else {
            self.schemas.module(path)
        }
    }

    fn inlined(&self, path: &Path) -> Result<String> {
        if is_stylesheet(path) {
            let sheet = preprocess::sheet(path, &self.project, "")?;
            self.read.lock().extend(sheet.files);
            return Ok(rebased(sheet.source.text(), &relative(&self.project.root, path.parent().unwrap_or(path))));
        }
        self.read.lock().insert(path.to_owned());
        let data = BASE64_STANDARD.encode(self.project.vfs.bytes(path)?);
        Ok(format!("data:{};base64,{data}", mime_guess::from_path(path).first_or_octet_stream()))
    }
}

/// A sheet's URLs start from its `folder`, but from the page once it is a string.
fn rebased(sheet: &str, folder: &str) -> String {
    let mut text = sheet.to_owned();
    let is_relative = |url: &str| !folder.is_empty() && is_local(url) && !url.starts_with('/');
    for (range, url) in css::urls(sheet).into_iter().rev().filter(|(_, url)| is_relative(url)) {
        let url = normalise(&Path::new(folder).join(url)).to_string_lossy().replace('\\', "/");
        text.replace_range(range, &format!("url({})", serde_json::Value::from(url)));
    }
    text
}
