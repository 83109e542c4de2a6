//! Joins modules into one program. `rolldown.rs` is the only file that knows the bundler.

mod branches;
mod commonjs;
mod computed;
mod constants;
mod evaluators;
mod external;
mod glob;
mod imports;
mod lazy;
mod lessons;
mod library;
mod loader;
mod modules;
mod namesakes;
mod prepare;
mod probe;
mod receivers;
mod rolldown;
mod schedule;
mod shake;
mod specifiers;
mod urls;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smidge_source::{Error, Mapped, Vfs};

use crate::depth::Depth;
use crate::front::ambient::Ambient;
use crate::front::classic::check_defines;
use crate::front::tsconfig::tsconfig_of;
use crate::script::is_typescript;
use crate::syntax::quoted;
use crate::{Defines, Goal, Markers, Platform, Program, Script};
use lessons::Lessons;
pub use library::Library;
use loader::Loader;
use probe::Probe;

#[derive(Debug, Clone, Default)]
pub struct BundleOptions {
    /// rolldown looks for packages and `tsconfig.json` on the disk itself. All else is read through this.
    pub vfs: Vfs,
    /// The folder that `/src/x.ts` starts from, and that asset URLs are relative to.
    pub root: PathBuf,
    pub defines: Defines,
    /// Wherever the first file is imported, the second is used. Both are absolute, or relative to `root`.
    pub aliases: Vec<(PathBuf, PathBuf)>,
    /// An import map: a specifier, or a start of one that ends in `/`, and the path or URL that it stands for.
    pub imports: Vec<(String, String)>,
    /// The real folder that its relative keys start from.
    pub map_folder: PathBuf,
    /// A specifier, and the global that holds its exports.
    pub globals: BTreeMap<String, String>,
    pub markers: Markers,
    /// An expression for the URL of `root`, where `document.baseURI` will not do.
    pub root_url: Option<String>,
    /// If it becomes a file of its own and no part of the page, that file's path from `root`.
    pub own_name: Option<String>,
    pub platform: Platform,
    pub generator: Option<Arc<dyn Generator>>,
    /// Each entry after the first runs only when its program in [`Bundle::later`] does.
    pub parts_entries: bool,
    /// No computed `import()` takes these.
    pub excluded: BTreeSet<PathBuf>,
    /// What the rest of the page may give to a computed `import()`.
    pub texts: Vec<String>,
}

/// Makes modules of files that the bundler does not know.
pub trait Generator: std::fmt::Debug + Send + Sync {
    /// The JavaScript for the file at `path`; `None` for any other kind of file.
    fn module(&self, path: &Path) -> Option<Result<String, Error>>;

    /// The string that `?inline` gives for the file.
    fn inlined(&self, path: &Path) -> Result<String, Error>;
}

#[derive(Debug, Clone)]
pub struct Bundle {
    /// A module with no imports or exports left (but Node's own). Serve it as `type="module"`, or minify it.
    pub program: Program,
    pub later: Vec<Program>,
    /// Every file that was read, sorted: modules, tsconfig.json, `.d.ts`, styles and assets.
    pub files: Vec<PathBuf>,
    /// Those of them that are part of the program.
    pub modules: Vec<PathBuf>,
    /// Imported stylesheets, in the order in which they apply.
    pub styles: Vec<PathBuf>,
    pub assets: Vec<ImportedAsset>,
    /// These must have loaded before the program runs.
    pub libraries: Vec<Library>,
    /// A computed `import()` may be given one of [`BundleOptions::texts`].
    pub takes_texts: bool,
    /// It leaves an import to Node.
    pub needs_node: bool,
    pub warnings: Vec<String>,
}

/// A file that an import or `new URL(.., import.meta.url)` names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportedAsset {
    pub path: PathBuf,
    /// The string literal that stands for it in the program: its path from the root, with `/` (and `../` if outside).
    pub url: String,
    /// The program gets that literal itself, and not only a `URL` that is made of it.
    pub is_string: bool,
}

/// Joins the modules that `entries` import, which run in order, into one program.
pub fn bundle(entries: &[Script], options: &BundleOptions) -> Result<Bundle, Error> {
    check_defines(&options.defines)?;
    let ambient = Arc::new(ambient_enums(entries, options)?);
    let mut defines = ambient.defines();
    defines.extend(with_environment(options));

    let (mut room, mut lessons, mut round, mut takes_texts) = (Depth::ORDINARY, Lessons::default(), 0, false);
    let (loader, program, styles) = loop {
        let mut loader = Loader::new(entries, options, &defines, room)?;
        (loader.lessons, loader.ambient) = (lessons.clone(), ambient.clone());
        let loader = Arc::new(loader);
        let result = room.run(|| rolldown::run(&loader));
        // The bundler's threads get their stacks before the modules are known, so a tall one means starting again.
        if let Some(wanted) = loader.state().wanted_room {
            room = wanted;
            continue;
        }
        let code = result.map_err(|error| loader.state().errors.values().next().cloned().unwrap_or(error))?;
        let (code, styles) = loader.take_styles(&room.run(|| lazy::without_helpers(&code))?);
        let program = Program::new(code, Goal::Module, options.platform).without_decorators()?;
        let state = loader.state();
        let is_plain = |id: &&String| state.plain_scripts.contains(Path::new(loader::without_copy(id)));
        lessons.modules.extend(state.imported_late.iter().filter(is_plain).cloned());
        lessons.copied.extend(state.queries.iter().filter(|(_, all)| all.len() > 1).map(|(id, _)| id.clone()));
        let is_probe = !lessons.are_complete && (!state.computed.is_empty() || !state.with_own_urls.is_empty());
        drop(state);
        // Until it is known which files are modules, the bundler's helpers for CommonJS blur the answers.
        if is_probe && lessons == loader.lessons {
            let keys = loader.lessons.candidates.values().flat_map(|it| &it.modules).map(|(key, _)| key.as_str());
            let probe = Probe::of(&program, &options.texts, &keys.collect())?;
            computed::learn(&probe, round, &loader, &mut lessons);
            urls::learn(&probe, &loader, &mut lessons);
            takes_texts |= probe.meets_unknown && !lessons.candidates.is_empty();
            (lessons.are_complete, round) = (lessons == loader.lessons, round + 1);
        }
        if lessons == loader.lessons {
            break (loader, program, styles);
        }
    };
    let lost_names = evaluators::doubts(&program, &loader.state().evaluating)?;
    let warnings = [loader.tsconfig.warnings.clone(), computed::doubts(&loader)?, lost_names].concat();

    let mut assets = loader.assets();
    // Code that was dropped takes its images with it.
    let literals = if assets.is_empty() { Vec::new() } else { program.literals()? };
    assets.retain(|asset| literals.iter().any(|literal| literal.value == asset.url));
    let mut files = loader.files();
    files.extend(ambient.files.iter().map(|path| loader.shown(path)));
    files.sort();
    files.dedup();
    let libraries = loader.state().libraries.iter().cloned().collect();
    let later = (1..entries.len()).filter(|_| options.parts_entries).map(schedule::entry_call);
    let later = later.map(|call| Program::new(Mapped::generated(call), Goal::Module, options.platform)).collect();
    let modules = loader.state().files.iter().cloned().collect();
    let needs_node = loader.state().needs_node;
    Ok(Bundle { program, later, files, modules, styles, assets, libraries, takes_texts, needs_node, warnings })
}

fn ambient_enums(entries: &[Script], BundleOptions { root, vfs, .. }: &BundleOptions) -> Result<Ambient, Error> {
    let root = vfs.real_path(root)?;
    let tsconfig = entries.iter().find_map(|entry| tsconfig_of(entry.source.path(), vfs));
    let may_be_typescript = |entry: &Script| is_typescript(entry.source.path()) || entry.text().contains(".ts");
    if tsconfig.is_none() && !entries.iter().any(may_be_typescript) {
        return Ok(Ambient::default());
    }
    let above_root = tsconfig.as_deref().and_then(Path::parent).filter(|folder| root.starts_with(folder));
    Ambient::under(above_root.unwrap_or(&root), vfs)
}

/// The user's defines, over what Vite gives to a production build.
fn with_environment(options: &BundleOptions) -> Defines {
    const ENV: &str = "import.meta.env.";
    let is_server = (options.platform == Platform::Node).to_string();
    let standard =
        [("MODE", "\"production\""), ("PROD", "true"), ("DEV", "false"), ("SSR", &is_server), ("BASE_URL", "\"./\"")];
    let mut defines: Defines =
        standard.iter().map(|(name, value)| (format!("{ENV}{name}"), (*value).to_owned())).collect();
    if options.platform == Platform::Browser {
        defines.insert("process.env.NODE_ENV".into(), "\"production\"".into());
    }
    if options.own_name.is_some() {
        defines.insert("import.meta.url".into(), "location.href".into());
    }
    defines.extend(options.defines.clone());

    let members =
        defines.iter().filter_map(|(name, value)| Some(format!("{}:{value}", quoted(name.strip_prefix(ENV)?))));
    let object = format!("{{{}}}", members.collect::<Vec<_>>().join(","));
    if !defines.contains_key("import.meta.env") {
        defines.insert("import.meta.env".into(), object);
        defines.insert(format!("{ENV}*"), "undefined".into());
    }
    defines.entry("import.meta.hot".into()).or_insert("undefined".into());
    defines
}
