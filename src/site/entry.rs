//! Gives every shape of project one page.

use std::path::PathBuf;
use std::sync::Arc;

use smidge_js::{Script, Source};

use super::files::Files;
use crate::artefact::PAGE_NAME;
use crate::config::Target;
use crate::error::{Error, Result};
use crate::page::{Tag, is_among, start_tag};
use crate::project::{Project, extension, relative};
use crate::quote;

pub const SCRIPT_EXTENSIONS: &str = "js mjs cjs jsx ts mts cts tsx";

pub struct Entry {
    pub page: Arc<Source>,
    pub is_generated: bool,
}

/// The entry's page, with a tag added at its end for each script and stylesheet that is listed with it.
pub fn page(project: &Project, files: &mut Files) -> Result<Entry> {
    let is_page = |path: &PathBuf| is_among(&extension(path), "html htm");
    let (pages, listed): (Vec<_>, Vec<_>) = project.entries()?.into_iter().partition(is_page);
    let (path, mut text) = match &pages[..] {
        [] => (project.root.join(PAGE_NAME), "<body>".to_owned()),
        [page, ..] if project.config.target == Target::Js1k => {
            return Err(Error::file("build", page, "the js1k target takes a script, and brings its own page"));
        }
        [page] => (page.clone(), files.text(&project.aliased(page))?.text().to_owned()),
        [_, second, ..] => return Err(Error::file("build", second, "`entry` can hold only one page")),
    };
    for file in &listed {
        files.count(&project.aliased(file))?;
    }
    for file in &listed {
        let url = quote::url_path(&relative(path.parent().unwrap_or(&project.root), file));
        if extension(file) == "css" {
            text += &start_tag(&Tag::named("link").with("rel", "stylesheet").with("href", &url));
        } else if is_among(&extension(file), SCRIPT_EXTENSIONS) {
            let tag = Tag::named("script").with("src", &url);
            let is_module = Script::whole(files.text(&project.aliased(file))?).is_module()?;
            text += &(start_tag(&if is_module { tag.with("type", "module") } else { tag }) + "</script>");
        } else {
            return Err(Error::file("build", file, "an entry is a page (.html) or a script (.js, .ts)"));
        }
    }
    Ok(Entry { page: Source::new(path, text), is_generated: pages.is_empty() })
}
