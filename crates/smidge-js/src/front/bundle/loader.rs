//! Finds modules for the bundler, and remembers what it has read.
//!
//! A module's id is its file's real path, followed by one of [`QUERIES`] if it was imported so, or by [`COPY`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use smidge_source::{Cause, Error, Mapped, Vfs, extension, is_among, normalise, relative};

use super::lessons::{Import, Lessons, Place};
use super::{BundleOptions, ImportedAsset, Library, commonjs, evaluators};
use crate::depth::Depth;
use crate::front::ambient::Ambient;
use crate::front::shader::is_shader_file;
use crate::front::tsconfig::Tsconfig;
use crate::script::is_relative;
use crate::{Defines, Platform, Script};

/// Vite's ways to import a file, and two of smidge's own. Of two, such as `?worker&inline`, the earlier counts.
pub(super) const QUERIES: [&str; 8] =
    ["raw", "url", "no-inline", "worker", "sharedworker", "inline", "sheet", "module"];

/// What follows tells one copy of a module from another.
const COPY: &str = "?copy=";

/// A stylesheet's module is a call to this name and a number. The order of the calls is the order of the sheets.
pub(super) const STYLE_MARKER: &str = "__smidge_style_";

#[derive(Debug)]
pub(super) struct Loader {
    pub options: BundleOptions,
    /// The real path of the root.
    pub root: PathBuf,
    pub vfs: Vfs,
    /// An expression for the URL of the root.
    pub root_url: String,
    /// How tall a module the bundler's threads have stack for.
    pub room: Depth,
    /// Those of the options, with Vite's and the ambient enums.
    pub defines: Defines,
    pub ambient: Arc<Ambient>,
    pub tsconfig: Tsconfig,
    /// The ids of the entries, in order.
    pub entries: Vec<String>,
    pub given: BTreeMap<String, Script>,
    pub lessons: Lessons,
    aliases: BTreeMap<PathBuf, PathBuf>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    /// The files with no sign of being either a module or CommonJS.
    pub plain_scripts: BTreeSet<PathBuf>,
    /// The ids that `import()` names.
    pub imported_late: BTreeSet<String>,
    /// Each importer and specifier of an import that takes nothing from its module.
    pub bare_imports: BTreeSet<(PathBuf, String)>,
    /// The modules that test for CommonJS, or call `require` inside a `try`.
    pub guarding: BTreeSet<PathBuf>,
    pub modules: BTreeMap<String, Arc<Mapped>>,
    pub files: BTreeSet<PathBuf>,
    assets: BTreeSet<PathBuf>,
    /// Those of them whose import gives their URL.
    pub assets_as_strings: BTreeSet<PathBuf>,
    pub styles: Vec<PathBuf>,
    pub libraries: BTreeSet<Library>,
    pub computed: BTreeMap<Place, (Import, Cause)>,
    /// The modules that use their own URL for more than a base.
    pub with_own_urls: BTreeSet<PathBuf>,
    /// Those that call `eval`.
    pub evaluating: BTreeMap<PathBuf, evaluators::Scope>,
    /// For each script, the queries and fragments that it is imported with.
    pub queries: BTreeMap<String, BTreeSet<String>>,
    pub needs_node: bool,
    pub bytes: u64,
    pub wanted_room: Option<Depth>,
    /// By module, so that the one that is reported does not depend on the threads.
    pub errors: BTreeMap<String, Error>,
}

pub(super) fn is_script(path: &Path) -> bool {
    is_among(&extension(path), crate::SCRIPT_EXTENSIONS)
}

pub(super) fn is_stylesheet(path: &Path) -> bool {
    is_among(&extension(path), "css scss sass")
}

/// What a specifier may mean, the likeliest first. Where file names ignore case, so do the names of packages.
pub(super) fn spellings(name: &str) -> impl Iterator<Item = String> {
    let endings = ["", ".mjs", ".mts", "/index.mjs", ".d.ts"].into_iter().map(move |ending| format!("{name}{ending}"));
    let declarations = name.strip_suffix(".js").map(|stem| format!("{stem}.d.ts"));
    endings.chain(declarations).chain((!name.contains(['/', '.'])).then(|| name.to_lowercase()))
}

pub(super) fn is_text(path: &Path) -> bool {
    is_shader_file(path) || is_among(&extension(path), "wgsl html")
}

/// What a module's id keeps of an import's query.
pub(super) fn suffix_for(query: &str) -> String {
    let asks = |wish: &&str| query.split('&').any(|part| part.split('=').next() == Some(wish));
    QUERIES.into_iter().find(asks).map_or_else(String::new, |wish| format!("?{wish}"))
}

pub(super) fn without_copy(id: &str) -> &str {
    id.split_once(COPY).map_or(id, |(path, _)| path)
}

/// Parcel's schemes, as the queries that give the same.
pub(super) fn without_scheme(specifier: String) -> String {
    match specifier.split_once(':') {
        Some(("bundle-text", path)) if !is_stylesheet(Path::new(path)) => format!("{path}?raw"),
        Some(("bundle-text" | "data-url", path)) => format!("{path}?inline"),
        Some(("url", path)) => format!("{path}?url"),
        _ => specifier,
    }
}

impl Loader {
    pub fn new(entries: &[Script], options: &BundleOptions, defines: &Defines, room: Depth) -> Result<Self, Error> {
        let (vfs, bad_alias) = (&options.vfs, |error: Error| Error::new(format!("bad alias: {}", error.message)));
        let root = vfs.real_path(&options.root)?;
        let alias_path = |path: &PathBuf| vfs.real_path(&options.root.join(path)).map_err(bad_alias);
        let aliases = options.aliases.iter().map(|(from, to)| Ok((alias_path(from)?, alias_path(to)?)));
        let mut loader = Self {
            aliases: aliases.collect::<Result<_, Error>>()?,
            options: options.clone(),
            root,
            vfs: vfs.clone(),
            root_url: options.root_url.clone().unwrap_or_else(|| "document.baseURI".into()),
            room,
            defines: defines.clone(),
            ambient: Arc::default(),
            tsconfig: entries.first().map_or(Ok(Tsconfig::default()), |it| Tsconfig::of(it.source.path(), vfs))?,
            entries: Vec::new(),
            given: BTreeMap::new(),
            lessons: Lessons::default(),
            state: Mutex::default(),
        };
        for entry in entries {
            let given = entry.source.path();
            let path = vfs.real_path(given).unwrap_or_else(|_| loader.root.join(given.file_name().unwrap_or_default()));
            let is_file = is_script(&path) && entry.range.len() == entry.source.text().len();
            let id = if is_file {
                path.display().to_string()
            } else {
                format!("{}.{}.js", path.display(), entry.range.start)
            };
            loader.given.insert(id.clone(), entry.clone());
            loader.entries.push(loader.aliased(Path::new(&id), None).display().to_string());
        }
        Ok(loader)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// The file to use for `path`. A replacement may import the file that it replaces.
    pub fn aliased<'p>(&'p self, path: &'p Path, importer: Option<&str>) -> &'p Path {
        let replacement = self.aliases.get(path).filter(|replacement| importer.map(Path::new) != Some(replacement));
        replacement.map_or(path, PathBuf::as_path)
    }

    /// What the import map makes of a specifier. The longest key wins.
    pub fn mapped_import(&self, specifier: &str) -> String {
        let fits = |key: &str| key == specifier || (key.ends_with('/') && specifier.starts_with(key));
        let best = self.options.imports.iter().filter(|(key, _)| fits(key)).max_by_key(|(key, _)| key.len());
        best.map_or_else(|| specifier.to_owned(), |(key, target)| format!("{target}{}", &specifier[key.len()..]))
    }

    /// The same for an import in `importer`. A relative key stands for a place, however an import spells it.
    pub fn mapped_from(&self, importer: &Path, specifier: &str) -> String {
        if !is_relative(specifier) {
            return self.mapped_import(specifier);
        }
        let place = normalise(&importer.with_file_name(specifier));
        let target_of = |(key, target): &(String, String)| {
            let rest = place.strip_prefix(normalise(&self.options.map_folder.join(key))).ok()?;
            match key.ends_with('/') {
                true => Some(Path::new(target).join(rest).display().to_string()),
                false => rest.as_os_str().is_empty().then(|| target.clone()),
            }
        };
        let relative = self.options.imports.iter().filter(|(key, _)| is_relative(key));
        let fitting = relative.filter_map(|entry| Some((entry.0.len(), target_of(entry)?)));
        fitting.max().map_or_else(|| specifier.to_owned(), |(_, target)| target)
    }

    /// A real path, written from the root as the caller gave it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(|_| path.to_owned(), |inside| self.options.root.join(inside))
    }

    /// The places where a URL from the top of the site, such as `/src/main.ts`, may lie.
    pub fn site_paths(&self, url: &str) -> Vec<PathBuf> {
        let inside = url.strip_prefix('/').into_iter();
        inside.flat_map(|inside| [self.root.join(inside), self.root.join("public").join(inside)]).collect()
    }

    /// Those, and the places that the bundler cannot take from `tsconfig.json` itself.
    pub fn places(&self, specifier: &str) -> Vec<PathBuf> {
        let mapped = self.tsconfig.is_partial.then(|| self.tsconfig.places(specifier));
        [self.site_paths(specifier), mapped.unwrap_or_default()].concat()
    }

    /// Whether an import runs the library `id` as a browser would, although it looks for CommonJS. A package that is
    /// imported by its name has never run so.
    pub fn runs_as_module(&self, id: &str, importer: &str, specifier: &str) -> bool {
        let importer = Path::new(without_copy(importer).trim_end_matches("?module"));
        let is_bare = self.state().bare_imports.contains(&(importer.to_owned(), specifier.to_owned()));
        is_bare
            && (is_relative(specifier) || !Path::new(id).iter().any(|part| part == "node_modules"))
            && !self.entries.iter().any(|entry| entry == id)
            && commonjs::makes_global(Path::new(id), &self.vfs)
    }

    /// The id of the copy of a module that an import with this query or fragment gets.
    pub fn copy_for(&self, id: String, query: &str) -> String {
        if !is_script(Path::new(&id)) || self.entries.contains(&id) {
            return id;
        }
        self.state().queries.entry(id.clone()).or_default().insert(query.to_owned());
        match self.lessons.copied.contains(&id) && !query.is_empty() {
            true => format!("{id}{COPY}{}", utf8_percent_encode(query, NON_ALPHANUMERIC)),
            false => id,
        }
    }

    /// Whether a module may do without a package that it requires.
    pub fn may_lack_packages(&self, id: &str) -> bool {
        let path = Path::new(id);
        self.options.platform == Platform::Node
            || path.components().any(|part| part.as_os_str() == "node_modules")
            || self.state().guarding.contains(path)
    }

    /// Notes that the program refers to the file at `path`, and gives the URL to do it by.
    pub fn asset_url(&self, path: &Path) -> String {
        self.state().assets.insert(path.to_owned());
        relative(&self.root, path)
    }

    pub fn module(&self, id: &str) -> Option<Arc<Mapped>> {
        self.state().modules.get(id).cloned()
    }

    pub fn fail(&self, id: &str, error: &Error) {
        let position = error.location.as_ref().map_or((0, 0), |location| (location.line, location.column));
        self.state().errors.insert(format!("{id} {:010} {:010}", position.0, position.1), error.clone());
    }

    /// Fails at the place where `importer` names `specifier`.
    pub fn fail_import(&self, importer: &str, specifier: &str, cause: &str) -> Error {
        let module = self.module(importer).unwrap_or_default();
        let offset =
            ['"', '\'', '`'].iter().filter_map(|quote| module.text.find(&format!("{quote}{specifier}{quote}"))).min();
        let error = module.error(offset.unwrap_or(0), format!("cannot import \"{specifier}\": {cause}"));
        self.fail(importer, &error);
        error
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let state = self.state();
        let linked = state.assets.iter().chain(&state.styles).map(|path| self.shown(path));
        state.files.iter().cloned().chain(linked).collect()
    }

    pub fn assets(&self) -> Vec<ImportedAsset> {
        let state = self.state();
        let asset = |path: &PathBuf| ImportedAsset {
            path: self.shown(path),
            url: relative(&self.root, path),
            is_string: state.assets_as_strings.contains(path),
        };
        state.assets.iter().map(asset).collect()
    }

    /// Removes the stylesheets' markers from the bundled `code`, and lists the sheets in their order.
    pub fn take_styles(&self, code: &Mapped) -> (Mapped, Vec<PathBuf>) {
        let state = self.state();
        let markers = code.text.match_indices(STYLE_MARKER).filter_map(|(start, _)| {
            let (number, _) = code.text[start + STYLE_MARKER.len()..].split_once("()")?;
            let path = state.styles.get(number.parse::<usize>().ok()?)?;
            let call = start..start + STYLE_MARKER.len() + number.len() + "()".len();
            Some(((call, "void 0".to_owned()), self.shown(path)))
        });
        let (edits, styles) = markers.unzip();
        (code.edited(edits), styles)
    }
}
