//! Turns Sass and CSS modules into plain CSS.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use grass_compiler::{ErrorKind, Options};
use smidge_page::css;
use smidge_source::{Error, Result, Source, Vfs, edited, extension, is_among, normalise, relative};

use crate::project::Project;

pub struct Sheet {
    pub source: Arc<Source>,
    /// For a CSS module, the JavaScript that exports its names.
    pub exports: String,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

pub fn is_stylesheet(path: &Path) -> bool {
    is_among(&extension(path), "css scss sass")
}

pub fn is_module(path: &Path) -> bool {
    is_stylesheet(path) && extension(path.with_extension("")) == "module"
}

/// `charset` is that of the page, which plain CSS inherits unless it declares its own.
pub fn sheet(path: &Path, Project { root, vfs, .. }: &Project, charset: &str) -> Result<Sheet> {
    let (mut source, files) = match extension(path).as_str() {
        "less" | "styl" => {
            return Err(Error::file("build", path, "compile it to CSS first, for example with `before`"));
        }
        "scss" | "sass" => compile_sass(path, root, vfs)?,
        _ => {
            let bytes = vfs.bytes(path)?;
            (Source::decode(path, &bytes, declared_charset(&bytes).unwrap_or(charset))?, vec![path.to_owned()])
        }
    };
    let mut exports = String::new();
    if is_module(path) {
        let scoped = css::scope(source.text(), &relative(root, path), imported_names(&source, root, vfs))
            .map_err(|css::TooDeep(offset)| too_deep(&source, offset))?;
        if let Some(offset) = scoped.value_rule {
            return Err(source.error(offset, "`@value` is not supported; use a custom property, or `:export`"));
        }
        (source, exports) = (Source::new(path, scoped.css), scoped.exports);
    }
    Ok(Sheet { source, exports, files })
}

/// The classes and ids of the sheets that a module imports, at any depth.
fn imported_names(module: &Arc<Source>, root: &Path, vfs: &Vfs) -> BTreeMap<String, String> {
    let (mut names, mut seen, mut pending) = (BTreeMap::new(), BTreeSet::new(), vec![module.clone()]);
    while let Some(sheet) = pending.pop() {
        let paths = css::urls(sheet.text()).into_iter().map(|(_, url)| normalise(&sheet.path().with_file_name(url)));
        let paths = paths.filter(|it| extension(it) == "css" && seen.insert(it.clone()));
        for source in paths.filter_map(|path| vfs.text(&path).ok()) {
            let scoped = css::scope(source.text(), &relative(root, source.path()), BTreeMap::new());
            let class =
                |(name, scoped): (String, _)| (name.clone(), if is_module(source.path()) { scoped } else { name });
            names.extend(scoped.into_iter().flat_map(|it| it.names).map(class));
            pending.push(source);
        }
    }
    names
}

pub fn too_deep(source: &Source, offset: usize) -> Error {
    source.error(offset, "brackets nest deeper than the limit of 1,000 levels")
}

/// CSS allows `@charset "name";` in this one spelling, as the first bytes of a file.
pub fn declared_charset(bytes: &[u8]) -> Option<&str> {
    Some(bytes.utf8_chunks().next()?.valid().strip_prefix("@charset \"")?.split_once("\";")?.0)
}

/// Decodes what the compiler reads, and remembers it.
#[derive(Debug)]
struct Reader(Vfs, RefCell<Vec<PathBuf>>);

impl grass_compiler::Fs for Reader {
    fn is_dir(&self, path: &Path) -> bool {
        self.0.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.is_file(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.1.borrow_mut().push(normalise(path));
        let source = self.0.text(path).map_err(io::Error::other)?;
        // A partial's URL starts from its own folder if the file is there, and the result's all start from the first file.
        let first = self.canonicalize(&self.1.borrow()[0])?;
        let rebased = css::urls(source.text()).into_iter().filter_map(|(range, url)| {
            let (name, suffix) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
            let file = self.0.real_path(&path.with_file_name(name)).ok().filter(|it| self.0.is_file(it))?;
            let url = relative(first.parent()?, &file) + suffix;
            let is_moved = !is_stylesheet(&file) && self.canonicalize(path).ok()?.parent() != first.parent();
            is_moved.then(|| (range, format!("url({})", serde_json::Value::from(url))))
        });
        Ok(edited(source.text(), rebased.collect()).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.real_path(path).map_err(io::Error::other)
    }
}

fn compile_sass(path: &Path, root: &Path, vfs: &Vfs) -> Result<(Arc<Source>, Vec<PathBuf>)> {
    let reader = Reader(vfs.clone(), RefCell::default());
    let options = Options::default().fs(&reader).load_path(root.join("node_modules")).quiet(true).allows_charset(false);
    let css = grass_compiler::from_path(path, &options).map_err(|error| match error.clone().kind() {
        ErrorKind::ParseError { message, loc, .. } => {
            let source = Source::new(loc.file.name(), loc.file.source());
            source.error(source.lines().start_of(loc.begin.line + 1) + loc.begin.column, message)
        }
        _ => Error::file("compile", path, error),
    })?;
    Ok((Source::new(path, css), reader.1.take()))
}
