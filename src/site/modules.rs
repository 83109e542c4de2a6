//! What an import gives for a file that is no script: a schema, a CSS module, a text, or anything with `?inline`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use smidge_js::{Generator, MAX_SOURCE_BYTES, Source};

use super::preprocess::{self, is_stylesheet};
use crate::error::{Error, Result};
use crate::project::{Project, extension};
use crate::schemas::Schemas;

#[derive(Debug)]
pub struct Modules {
    root: PathBuf,
    schemas: Arc<Schemas>,
    text_kinds: BTreeSet<String>,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Modules {
    pub fn new(project: &Project, schemas: Arc<Schemas>) -> Arc<Self> {
        let text_kinds = project.config.text_imports.iter().map(|it| it.trim_start_matches(['*', '.']).to_lowercase());
        Arc::new(Self { root: project.root.clone(), schemas, text_kinds: text_kinds.collect(), read: Mutex::default() })
    }

    /// The files that were read on the bundler's behalf.
    pub fn files(&self) -> Vec<PathBuf> {
        let read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        read.iter().cloned().chain(self.schemas.files()).collect()
    }

    fn text_of(&self, path: &Path) -> Result<String> {
        let note = |files: Vec<PathBuf>| self.read.lock().unwrap_or_else(PoisonError::into_inner).extend(files);
        if is_stylesheet(path) {
            let sheet = preprocess::sheet(path, &self.root, "")?;
            note(sheet.files);
            return Ok(sheet.source.text().to_owned());
        }
        if path.metadata().is_ok_and(|file| file.len() > MAX_SOURCE_BYTES) {
            return Err(Error::file("read", path, "it is past the limit of 32 MiB for a source file"));
        }
        note(vec![path.to_owned()]);
        let data = std::fs::read(path).map_err(|error| Error::file("read", path, error))?;
        Ok(format!(
            "data:{};base64,{}",
            mime_guess::from_path(path).first_or_octet_stream(),
            BASE64_STANDARD.encode(data)
        ))
    }
}

impl Generator for Modules {
    fn module(&self, path: &Path) -> Option<std::result::Result<String, String>> {
        let code = match preprocess::is_module(path) {
            _ if self.text_kinds.contains(&extension(path)) => {
                let exported =
                    |text: &str| format!("export default {}", serde_json::Value::from(text.replace("\r\n", "\n")));
                Some(Source::read(path).map(|source| exported(source.text())).map_err(Error::from))
            }
            true => Some(preprocess::sheet(path, &self.root, "").map(|sheet| sheet.exports)),
            false => self.schemas.module(path),
        };
        code.map(|code| code.map_err(|error| error.to_string()))
    }

    fn inlined(&self, path: &Path) -> std::result::Result<String, String> {
        self.text_of(path).map_err(|error| error.to_string())
    }
}
