//! A project read into memory: its page, its programs and its assets, bundled but not yet minified.

mod access;
mod assets;
mod computed;
mod dynamic_styles;
mod encoding;
mod entry;
mod extras;
mod files;
mod import_map;
mod joining;
mod libraries;
mod lookups;
mod markup;
mod mentions;
mod module_scripts;
mod modules;
mod observers;
mod preprocess;
mod references;
mod requests;
mod restraint;
mod scripts;
mod styles;
mod template;
mod undefined;
mod unoptimised;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use smidge_js::{Analysis, Context, Defines, Golf, LeftAlone, Library, Program, Script, Source};

use access::Access;
pub use assets::{Asset, Freedom};
use files::{Base, Files};
use modules::Modules;
pub use template::open_placeholders;
pub use unoptimised::Unoptimised;

use crate::config::{Canvas, Target};
use crate::error::{Error, Result};
use crate::page::{Kind, Node, Observers, Tag, is_among};
use crate::project::Project;
use crate::schemas::Schemas;
use crate::transformation::{Restraint, Transformation};

/// Past this budget the model's decoder pays, and the model gains little from golfing.
const LARGEST_GOLFED_ZIP: usize = 2048;

pub struct Site {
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
    pub outside: Outside,
    /// Of `scripts`, in a page with `outside`.
    pub analysis: Arc<Analysis>,
    /// What reading the site has had to leave as it is, at a cost.
    pub left_alone: Vec<LeftAlone>,
    pub observers: Observers,
    /// It must be read as UTF-8 even where it is all ASCII.
    pub shows_encoding: bool,
    pub property_rules: smidge_js::PropertyRules,
    pub restraint: Restraint,
    /// The page's scripts may call the browser's methods by aliases.
    pub may_hash: bool,
    /// For the js1k target, the context that the shim gives the script.
    pub shim: Option<Context>,
    pub canvas: Canvas,
    /// The budget is so small that the script is golfed.
    pub golf: Option<Golf>,
    /// The project wants calls such as `console.log` left out.
    pub drops_console: bool,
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
}

/// A program in a file of its own: one of `[outputs]`, or a worker.
pub struct Extra {
    pub name: String,
    pub program: Program,
    /// Its top-level names may be used by other code.
    pub open: bool,
}

/// What shares the global scope with the page's scripts.
#[derive(Clone, Default)]
pub struct Outside {
    /// The code of each inline handler.
    pub handlers: Vec<String>,
    /// Scripts that ship as they are, and may run at any time.
    pub scripts: Vec<Program>,
    /// What code can read out of the markup: its text, the values of attributes, and data blocks.
    pub texts: Vec<String>,
    /// Elements that are globals by their `id` or `name`.
    pub ids: BTreeSet<String>,
    /// Code that was not read: a remote script, or another page.
    pub unknown: bool,
    /// A tag loads a library that the contest hosts. It knows no name of the game's.
    pub libraries: bool,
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
    /// The strings in the assets that are data, such as a list of images.
    listed_names: BTreeSet<String>,
    /// The files that `include` stands for.
    listed_paths: BTreeSet<PathBuf>,
    /// Those that the page's scripts are given back as their `src`.
    own_urls: BTreeSet<String>,
    /// The files of the page's modules.
    bundled: BTreeSet<PathBuf>,
    access: Access,
    site: Site,
}

impl Site {
    pub fn load(project: &Project) -> Result<Self> {
        if let Some(cart) = crate::cart::find(project, None)? {
            return Err(Error::file(
                "run",
                &cart,
                "it is a cart, and this command is for pages; use `build` or `report`",
            ));
        }
        Self::with_schemas(project, Schemas::new(project))
    }

    pub fn with_schemas(project: &Project, schemas: Arc<Schemas>) -> Result<Self> {
        // The markup is read ahead of the code, so the few projects whose code looks into it are read again.
        let site = Self::load_with(project, schemas.clone(), Access::default())?;
        let (access, costs) = Access::of(&site);
        let access = site.restrained(access);
        let mut site = if access == Access::default() { site } else { Self::load_with(project, schemas, access)? };
        site.left_alone.extend(costs);
        if site.restraint.allows(Transformation::Script(smidge_js::Rewriting::Shaders)) {
            smidge_js::check_shaders(&site.analysis)?;
        }
        Ok(site)
    }

    /// Whether the page may show a file as a document of its own, which needs its type and its origin.
    fn has_frames(&self) -> bool {
        let is_frame =
            |node: &Node| matches!(&node.kind, Kind::Start(tag) if is_among(&tag.name, "iframe embed object"));
        self.analysis.makes_frames() || self.nodes.iter().any(is_frame)
    }

    /// Analyses the scripts again, after a change to them or to what is outside them.
    fn analyse(&mut self) -> Result<()> {
        let programs: Vec<Program> = self.scripts.iter().map(|script| script.program.clone()).collect();
        self.analysis = Arc::new(Analysis::of(&programs, &self.surroundings())?);
        Ok(())
    }

    fn surroundings(&self) -> smidge_js::Page {
        let Outside { handlers, scripts, texts, ids, unknown: open, libraries: has_libraries } = self.outside.clone();
        let (drops_console, shim, rules) = (self.drops_console, self.shim, self.property_rules.clone());
        smidge_js::Page {
            handlers,
            scripts,
            texts,
            ids,
            open,
            has_libraries,
            drops_console,
            shim,
            rules,
            ..Default::default()
        }
    }

    fn load_with(project: &Project, schemas: Arc<Schemas>, access: Access) -> Result<Self> {
        if let Some((_, missing)) = project.config.aliases.iter().find(|(_, to)| !project.root.join(&to.path).is_file())
        {
            return Err(missing.error(format!("cannot find {}", missing.path)));
        }
        let mut files = Files::new(project)?;
        let (defines, defining_files) = project.defines()?;
        defining_files.iter().try_for_each(|file| files.count(file))?;
        let entry = entry::page(project, &mut files, &defines)?;
        let modules = Modules::new(project, schemas.clone());
        let shim = (project.config.target == Target::Js1k).then_some(project.config.context);
        let is_tiny = project.config.budget.is_some_and(|budget| budget <= LARGEST_GOLFED_ZIP);
        let site = Self {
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
            outside: Outside { unknown: project.shares_globals, ..Outside::default() },
            analysis: Arc::new(Analysis::of(&[], &Default::default())?),
            left_alone: Vec::new(),
            observers: Observers::default(),
            shows_encoding: false,
            drops_console: project.config.drop_console,
            property_rules: match project.config.restraint.allows(Transformation::Properties) {
                true => project.config.props.clone(),
                false => smidge_js::PropertyRules { mode: smidge_js::PropertyMode::Off, ..Default::default() },
            },
            restraint: project.config.restraint.clone(),
            may_hash: project.config.hash_apis,
            shim,
            canvas: project.config.canvas,
            golf: (shim.is_some() || is_tiny)
                .then(|| Golf { hot: project.config.hot.clone(), may_use_with: !project.config.avoids_with }),
            program_urls: BTreeMap::new(),
            inputs: BTreeSet::new(),
            protected: BTreeSet::new(),
            undefined: Vec::new(),
            absent_elements: Vec::new(),
            unloaded_kinds: BTreeSet::new(),
            source_bytes: 0,
            notes: entry.notes,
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
            listed_names: BTreeSet::new(),
            listed_paths: files::listed(project, &project.config.include)?.into_iter().collect(),
            own_urls: BTreeSet::new(),
            bundled: BTreeSet::new(),
            access,
            site,
        };
        loader.find_hosted()?;
        let markup = loader.read_markup()?;
        let imported = loader.compile_scripts(markup)?;
        loader.compile_outputs()?;
        let known = |outside: &Outside| (outside.scripts.len(), outside.unknown, outside.texts.len());
        let has_unread_script = loader.site.outside.unknown;
        for round in 0.. {
            let analysed = known(&loader.site.outside);
            loader.find_assets(&imported, round == 0)?;
            loader.site.add_loaded_markup();
            // An asset may be a script, a page or a piece of markup.
            if known(&loader.site.outside) != analysed {
                loader.site.analyse()?;
            }
            // A script may call a function that nothing else does, and that may load more.
            if loader.site.outside.scripts.len() == analysed.0 {
                break;
            }
        }
        loader.refuse_second_copies()?;
        // A script that was not read may define anything. A further page cannot.
        if !has_unread_script {
            loader.warn_of_lacks()?;
        }
        loader.modules.files().iter().try_for_each(|file| loader.files.count(file))?;
        // A misspelt alias would quietly ship the file that it was meant to replace.
        for ((from, to), (name, setting)) in project.aliases().zip(&project.config.aliases) {
            if !from.exists() && !loader.files.is_read(&to) {
                return Err(setting.error(format!("cannot find {name}, and the page does not name it")));
            }
        }
        Ok(loader.finish())
    }
}

impl Loader<'_> {
    fn finish(mut self) -> Site {
        self.site.observers = observers::observers(&self.site);
        self.site.shows_encoding = encoding::is_shown(&self.site);
        self.site.restrain(&self.project.root);
        self.site.source_bytes = self.files.total_bytes();
        if let Some(script) = self.files.overlooked() {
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
            .chain(self.site.hosted.values().flatten().cloned());
        self.site.protected = self.site.inputs.iter().cloned().chain(named).collect();
        self.site
    }

    fn classic(&self, script: &Script) -> Result<Program> {
        Ok(smidge_js::classic(&self.project.config.markers.apply(script)?, &self.defines)?)
    }

    fn warn_at(&mut self, cause: &smidge_js::Cause, message: &str) {
        match &cause.place {
            Some((source, offset)) => self.warn(source, *offset, message),
            None => self.site.warnings.push(message.to_owned()),
        }
    }

    /// Warns about a place in a file.
    fn warn(&mut self, source: &Source, offset: usize, message: &str) {
        self.site.warnings.push(template::at(source, offset, message));
    }
}
