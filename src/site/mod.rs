//! A project read into memory: its page, its programs and its assets, bundled but not yet minified.

mod access;
mod assets;
mod cart;
mod computed;
mod custom_properties;
mod documents;
mod dynamic_styles;
mod encoding;
mod entry;
mod extras;
mod files;
pub mod guess;
mod images;
mod import_map;
mod imported;
mod joining;
mod libraries;
mod listings;
mod lookups;
mod markup;
mod members;
mod mentions;
mod module_scripts;
mod modules;
mod observers;
mod other_code;
mod own_file;
mod path_tables;
mod preprocess;
mod references;
mod requests;
mod restraint;
mod schemas;
mod scripts;
pub mod shim;
mod styles;
mod template;
mod undefined;
mod unoptimised;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use smidge_js::{Analysis, Defines, Library, Page, Program, Sink};
use smidge_page::{Node, Observers, Tag};
use smidge_source::{Cause, Error, LeftAlone, Result, Source, is_among};

use crate::project::Project;
use crate::project::lock::Lock;
use crate::project::transformation::Transformation;
use access::Access;
pub use assets::{Asset, Freedom};
pub use cart::CartSite;
use files::{Base, Files};
pub use images::PNG_SIGNATURE;
use modules::Modules;
pub use schemas::Encodings;
use schemas::Schemas;
use shim::Shim;
pub use unoptimised::{Unoptimised, content_type};

pub struct Site {
    pub project: Project,
    /// The lock file, or why it cannot be used.
    pub lock: Result<Lock>,
    pub page: Arc<Source>,
    /// The project has scripts alone, so the page was made for them.
    pub page_is_generated: bool,
    /// smidge has added tags to it that a build script used to add.
    pub page_is_template: bool,
    /// The page, with each script where it runs: deferred ones come last.
    pub nodes: Vec<Node>,
    pub scripts: Vec<PageScript>,
    pub extras: Vec<Extra>,
    pub assets: Vec<Asset>,
    /// The paths that the game's own server answers, each with the project's file for it if there is one.
    pub hosted: BTreeMap<String, Option<PathBuf>>,
    /// The modules that the contest hosts and the scripts import.
    pub libraries: Vec<Library>,
    pub schemas: Arc<Schemas>,
    /// What shares the global scope with the page's scripts.
    pub outside: Page,
    /// Of `scripts`, in a page with `outside`.
    pub analysis: Arc<Analysis>,
    /// What reading the site has had to leave as it is, at a cost.
    pub left_alone: Vec<LeftAlone>,
    pub observers: Observers,
    /// It must be read as UTF-8 even where it is all ASCII.
    pub shows_encoding: bool,
    /// Code may find a further script element in the head, or a rule may display it.
    pub shows_decoder: bool,
    /// Markup in the code may link a stylesheet.
    pub writes_sheets: bool,
    /// A URL may start from the folder of a sheet, which must then stay there.
    has_urls_from_sheets: bool,
    /// A worker, or a script that is loaded later, may fetch a file and look at its bytes.
    reads_bytes_elsewhere: bool,
    /// What the page and its data may give to a computed `import()`, if one takes such names.
    module_names: Option<Vec<String>>,
    /// For the js1k target, the page that the script runs in.
    pub shim: Option<Shim>,
    /// String literals that stand for a further program, and the URL that each must become.
    pub program_urls: BTreeMap<String, String>,
    /// Every file that was read.
    pub inputs: BTreeSet<PathBuf>,
    /// Those, and the further files that the settings name. No output may replace one.
    pub protected: BTreeSet<PathBuf>,
    /// The globals that live code reads and nothing defines, each as the name or dotted path to define.
    pub undefined: Vec<String>,
    /// The selectors that find nothing, and that a warning names.
    pub absent_elements: Vec<String>,
    /// The extensions of the texts that are imported as URLs, which nothing loads.
    pub unloaded_kinds: BTreeSet<String>,
    pub source_bytes: usize,
    /// What was chosen for the user.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    originals: Originals,
}

/// One `<script>` element of the built page.
pub struct PageScript {
    pub program: Program,
    /// The element, with only the attributes that still matter.
    pub tag: Tag,
    /// It must be loaded from a URL, for its `defer` or its load event.
    pub external: bool,
    /// What stands in the element of a file, for code that reads it.
    pub contents: String,
}

/// A program in a file of its own: one of `[outputs]`, or a worker.
pub struct Extra {
    pub name: String,
    pub program: Program,
    /// Its top-level names may be used by other code.
    pub open: bool,
}

/// What it takes to serve the project as its author wrote it.
#[derive(Default)]
struct Originals {
    /// Replacements in the page's text.
    edits: Vec<(Range<usize>, String)>,
    programs: BTreeMap<String, Program>,
    sheets: BTreeMap<String, Arc<Source>>,
    /// The project's own copies of hosted libraries.
    libraries: BTreeMap<String, PathBuf>,
}

/// Gathers a [`Site`]. Each file of this module adds the part that it is named after.
struct Loader<'a> {
    project: &'a Project,
    files: Files<'a>,
    defines: Defines,
    modules: Arc<Modules>,
    /// What the page's own URLs are relative to.
    base: Base,
    /// The page's import map, with files by their paths.
    imports: Vec<(String, String)>,
    /// The assets and attributes that are data, such as a list of images.
    listings: Vec<listings::Listing>,
    /// The texts of the elements that hold data, and may hold a worker's code.
    data_blocks: Vec<String>,
    /// The SVG files that are only known as images so far, by their index and with their text.
    drawings: Vec<(usize, String)>,
    /// The URLs in further pages and drawings that lead to no file, each with the index of its asset.
    missing_in_documents: Vec<(usize, String)>,
    /// The files that `include` stands for.
    listed_paths: BTreeSet<PathBuf>,
    /// Those that the page's scripts are given back as their `src`.
    own_urls: BTreeSet<String>,
    /// What the URLs in a script that is found now may start from, if not from the page.
    script_bases: Vec<Base>,
    /// The files of the page's modules.
    bundled: BTreeSet<PathBuf>,
    access: Access,
    site: Site,
}

impl Site {
    pub fn load(project: &Project) -> Result<Self> {
        if let Some(cart) = crate::project::cart::find(project, None)? {
            return Err(Error::file(
                "run",
                &cart,
                "it is a cart, and this command is for pages; use `build` or `report`",
            ));
        }
        Self::with_schemas(project, Schemas::new(project, Encodings::default()))
    }

    /// The same site, put together again from the files that were read, with its schemas' tables in other encodings.
    pub fn with_encodings(&self, encodings: Encodings) -> Result<Self> {
        Self::with_schemas(&self.project, self.schemas.with(encodings))
    }

    fn with_schemas(project: &Project, schemas: Arc<Schemas>) -> Result<Self> {
        // The markup is read ahead of the code, so the few projects whose code looks into it are read again.
        let site = Self::load_with(project, schemas.clone(), Access::default())?;
        let (access, costs) = Access::of(&site);
        let access = site.restrained(access);
        let mut site = if access == Access::default() { site } else { Self::load_with(project, schemas, access)? };
        site.left_alone.extend(costs);
        if project.config.allows(Transformation::Script(smidge_js::Rewriting::Shaders)) {
            smidge_js::check_shaders(&site.analysis)?;
        }
        Ok(site)
    }

    /// Whether the page may show a file as a document of its own, which needs its type and its origin.
    pub fn has_frames(&self) -> bool {
        let mut tags = self.nodes.iter().filter_map(Node::tag);
        self.analysis.makes_frames() || tags.any(|tag| is_among(&tag.name, "iframe embed object"))
    }

    /// Analyses the scripts again, after a change to them or to what is outside them.
    fn analyse(&mut self) -> Result<()> {
        let programs: Vec<Program> = self.scripts.iter().map(|script| script.program.clone()).collect();
        self.analysis = Arc::new(Analysis::of(&programs, &self.outside)?);
        Ok(())
    }

    fn load_with(project: &Project, schemas: Arc<Schemas>, access: Access) -> Result<Self> {
        let (config, vfs) = (&project.config, &project.vfs);
        if let Some(missing) = config.alias.values().find(|to| !vfs.is_file(&project.root.join(&to.path))) {
            return Err(config.error(missing, format!("cannot find {}", missing.path)));
        }
        let mut files = Files::new(project)?;
        let (defines, defining_files) = project.defines()?;
        defining_files.iter().try_for_each(|file| files.count(file))?;
        let entry = entry::page(project, &mut files, &defines)?;
        let (modules, shim) = (Modules::new(project, schemas.clone()), Shim::of(config));
        let site = Self {
            project: project.clone(),
            lock: Lock::read(project),
            page: entry.page,
            page_is_generated: entry.is_generated,
            page_is_template: entry.is_template,
            nodes: Vec::new(),
            scripts: Vec::new(),
            extras: Vec::new(),
            assets: Vec::new(),
            hosted: BTreeMap::new(),
            libraries: Vec::new(),
            schemas,
            outside: Page {
                open: project.shares_globals,
                drops_console: config.drop_console,
                shim: shim.map(|shim| shim.context),
                rules: config.property_rules(),
                ..Page::default()
            },
            analysis: Arc::new(Analysis::of(&[], &Default::default())?),
            left_alone: Vec::new(),
            observers: Observers::default(),
            shows_encoding: false,
            shows_decoder: false,
            writes_sheets: false,
            has_urls_from_sheets: false,
            reads_bytes_elsewhere: false,
            module_names: None,
            shim,
            program_urls: BTreeMap::new(),
            inputs: BTreeSet::new(),
            protected: BTreeSet::new(),
            undefined: Vec::new(),
            absent_elements: Vec::new(),
            unloaded_kinds: BTreeSet::new(),
            source_bytes: 0,
            notes: [project.notes.clone(), entry.notes].concat(),
            warnings: [project.warnings.clone(), entry.warnings].concat(),
            originals: Originals::default(),
        };
        let base = Base::of(site.page.path(), "");
        let mut loader = Loader {
            project,
            files,
            defines,
            modules,
            base,
            imports: project.imports()?,
            listings: Vec::new(),
            data_blocks: Vec::new(),
            drawings: Vec::new(),
            missing_in_documents: Vec::new(),
            listed_paths: files::listed(project, &project.config.include)?.into_iter().collect(),
            own_urls: BTreeSet::new(),
            script_bases: Vec::new(),
            bundled: BTreeSet::new(),
            access,
            site,
        };
        loader.find_hosted()?;
        let markup = loader.read_markup()?;
        let imported = loader.compile_scripts(markup)?;
        loader.compile_outputs()?;
        loader.tabulate_paths()?;
        let known = |outside: &Page| (outside.scripts.len(), outside.open, outside.texts.len());
        let has_unread_script = loader.site.outside.open;
        for round in 0.. {
            let analysed = known(&loader.site.outside);
            let edited_loads = loader.site.edited_loads();
            loader.find_assets(&imported, round == 0)?;
            loader.site.add_loaded_texts();
            // An asset may be a script, a page or a piece of markup.
            if known(&loader.site.outside) != analysed {
                loader.site.analyse()?;
            }
            // A script may call a function that nothing else does, and that may load more. So may a template.
            if loader.site.outside.scripts.len() == analysed.0 && loader.site.edited_loads() == edited_loads {
                break;
            }
        }
        loader.warn_of_missing_in_documents();
        loader.refuse_second_copies()?;
        loader.site.check_reading_itself()?;
        // A script that was not read may define anything. A further page cannot.
        if !has_unread_script {
            loader.warn_of_lacks()?;
        }
        loader.modules.files().iter().try_for_each(|file| loader.files.count(file))?;
        // A misspelt alias would quietly ship the file that it was meant to replace.
        for ((from, to), (name, setting)) in project.aliases().zip(&config.alias) {
            if !vfs.exists(&from) && !loader.files.is_read(&to) {
                return Err(config.error(setting, format!("cannot find {name}, and the page does not name it")));
            }
        }
        Ok(loader.finish())
    }
}

impl Loader<'_> {
    fn finish(mut self) -> Site {
        if self.site.module_names.is_some() {
            let analysis = &self.site.analysis;
            let keys = [Sink::Key, Sink::Inspected].into_iter().flat_map(|sink| analysis.texts(sink).rows);
            let stored = [analysis.stored_texts(), keys.map(|row| row.parts).collect()].concat();
            let texts = requests::known_pieces(&stored).chain(self.site.outside.texts.clone());
            self.site.module_names = Some(texts.chain(self.names_in_data().listed).collect());
        }
        self.site.observers = observers::observers(&self.site);
        self.site.shows_encoding = encoding::is_shown(&self.site);
        self.site.writes_sheets = dynamic_styles::may_link_sheet(&self.site.analysis);
        self.site.shows_decoder = joining::finds_scripts(&self.site.analysis)
            || smidge_page::is_displayed_in_head(&observers::style_effects(&self.site.nodes), "script");
        self.site.restrain();
        self.site.source_bytes = self.files.total_bytes as usize;
        if let Some(script) = self.files.expected.as_ref().filter(|script| !self.files.is_read(script)) {
            let advice = "add a tag for it, or set `entry` in smidge.toml";
            self.site
                .warnings
                .push(format!("{} is not in the build, since the page does not name it; {advice}", script.display()));
        }
        let mut seen = BTreeSet::new();
        self.site.warnings.retain(|warning| seen.insert(warning.clone()));
        self.site.inputs = self.files.into_paths();
        let named = self
            .project
            .aliases()
            .flat_map(|(from, to)| [from, to])
            .chain(self.site.hosted.values().flatten().cloned())
            .chain(self.project.finished.iter().map(|zip| zip.path.clone()));
        self.site.protected = self.site.inputs.iter().cloned().chain(named).collect();
        self.site
    }

    fn warn_at(&mut self, cause: &Cause, message: &str) {
        self.site.warnings.push(cause.warning(message));
    }

    /// Warns about a place in a file.
    fn warn(&mut self, source: &Source, offset: usize, message: &str) {
        self.site.warnings.push(source.warning(offset, message));
    }
}
