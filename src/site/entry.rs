//! Gives every shape of project one page, which has a tag for each script and stylesheet.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smidge_js::{Declaration, Defines, Outline, SCRIPT_EXTENSIONS, Script, classic};
use smidge_page::{NodeKind, Tag, Token, TokenKind, quote, start_tag};
use smidge_source::{Error, Result, Source, extension, is_among, relative, some_of};

use super::files::{Base, Files};
use super::preprocess::is_stylesheet;
use super::template;
use crate::project::config::{self, Target};
use crate::project::survey::{self, Hole, PAGE_EXTENSIONS, Page, Survey};
use crate::project::{PAGE_NAME, Project};

/// So many candidates for an entry are listed by name.
const LISTED_CANDIDATES: usize = 12;
/// The members of the window with everyday names that a global `var` does not replace.
const WINDOWS_OWN: &str = "closed history location name status";

pub struct Entry {
    pub page: Arc<Source>,
    pub is_generated: bool,
    /// The page lacked tags, so the project's build script may add more than smidge has.
    pub is_template: bool,
    /// What was chosen for the user.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

struct Assembler<'a, 'f> {
    project: &'a Project,
    files: &'a mut Files<'f>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

fn is_page(path: &Path) -> bool {
    is_among(&extension(path), PAGE_EXTENSIONS)
}

pub fn page(project: &Project, files: &mut Files, defines: &Defines) -> Result<Entry> {
    let mut assembler = Assembler { project, files, notes: Vec::new(), warnings: Vec::new() };
    let (pages, listed): (Vec<_>, Vec<_>) = assembler.entries()?.into_iter().partition(|path| is_page(path));
    if !project.config.body.is_empty() && project.config.target == Target::Js1k {
        return Err(Error::new("the js1k target brings its own page, so it takes no `body`"));
    }
    let source = match &pages[..] {
        [] => Source::new(project.root.join(PAGE_NAME), format!("<body>{}", project.config.body)),
        [page, ..] if !project.config.body.is_empty() => {
            return Err(Error::file("build", page, "`body` is for a project that has no page"));
        }
        [page, ..] if project.config.target == Target::Js1k => {
            return Err(Error::file("build", page, "the js1k target takes a script, and brings its own page"));
        }
        [page] => Source::new(page, assembler.files.page(&project.aliased(page))?.text()),
        [_, second, ..] => return Err(Error::file("build", second, "`entry` can hold only one page")),
    };
    let source = template::fill(&source, defines, &project.config.markers())?;
    let source = assembler.with_drawings(&source)?;
    let page = assembler.with_tags(&source, listed, pages.is_empty())?;
    assembler.warnings.extend(template::unfilled(&page)?);
    Ok(Entry {
        is_template: !pages.is_empty() && page.text() != source.text(),
        page,
        is_generated: pages.is_empty() && project.config.body.is_empty(),
        notes: assembler.notes,
        warnings: assembler.warnings,
    })
}

impl Assembler<'_, '_> {
    fn shown(&self, path: &Path) -> String {
        relative(&self.project.root, path)
    }

    /// What the project names; or else the usual entry, unless the source clearly lies elsewhere.
    fn entries(&mut self) -> Result<Vec<PathBuf>> {
        let project = self.project;
        if project.names_its_entry() {
            return project.entries();
        }
        let usual = project.entries().ok().and_then(|mut entries| entries.pop());
        let built = usual.as_ref().filter(|path| {
            is_page(path) && Page::read(&project.vfs, path, &project.root).is_some_and(|it| it.is_built)
        });
        if let Some(entry) =
            usual.as_ref().filter(|path| (is_page(path) && built.is_none()) || project.config.target == Target::Js1k)
        {
            return Ok(vec![entry.clone()]);
        }
        let survey = Survey::of(project);
        let script = project.usual_script();
        // Beside a usual script, a page is the game's only if it leaves room for that script.
        let fits = |page: &&Page| {
            let is_template =
                !page.has_code() && (!page.script_holes.is_empty() || page.path.with_extension("").ends_with("index"));
            // A game with a long line of data looks built too, and may have other pages.
            let is_part = built.and_then(|path| project.vfs.text(path).ok()).is_some_and(|it| {
                let name = page.path.file_name().unwrap_or_default().to_string_lossy();
                !is_template && (!page.has_code() || !name.starts_with("index.") && it.text().contains(&*name))
            });
            project.config.target != Target::Js1k
                && !is_part
                && script.as_ref().is_none_or(|script| is_template || page.scripts.contains(script))
        };
        let is_packed = built.is_some_and(|path| project.vfs.text(path).is_ok_and(|it| survey::is_packed(it.text())));
        let chosen = match (survey.clear_page().filter(fits), built) {
            (Some(page), _) if is_packed || built.is_none() || !page.has_inline_code || !page.scripts.is_empty() => {
                page.path.clone()
            }
            (_, Some(built)) if !is_packed || survey.candidates().is_empty() => return Ok(vec![built.clone()]),
            (_, None) if let Some(script) = script => return Ok(vec![script]),
            _ => script.ok_or_else(|| self.no_entry(&survey, built))?,
        };
        let cause =
            built.map_or("there is no index.html".to_owned(), |it| format!("{} is a tool's output", self.shown(it)));
        self.notes.push(format!(
            "{cause}, so the build starts from {}; `entry` in {} sets another",
            self.shown(&chosen),
            config::FILE_NAME
        ));
        Ok(vec![chosen])
    }

    fn no_entry(&self, survey: &Survey, packed: Option<&PathBuf>) -> Error {
        let usual = if self.project.config.target == Target::Js1k { "a main.js" } else { "an index.html" };
        let mut message = format!("no entry in {}: ", self.project.root.display());
        message += &packed.map_or(format!("add {usual},"), |page| format!("{} is packed already;", self.shown(page)));
        message += &format!(" name a page or script on the command line, or set `entry` in {}", config::FILE_NAME);
        let candidates = survey.candidates();
        if !candidates.is_empty() {
            message += ". `smidge init` writes that file. The candidates:\n  ";
            message += &some_of(candidates, LISTED_CANDIDATES, "\n  ");
        }
        Error::new(message)
    }

    /// Puts the markup of each `<img inline src=a.svg>` in its place, as inline-source and webpack's plugins do.
    fn with_drawings(&mut self, source: &Arc<Source>) -> Result<Arc<Source>> {
        let (base, mut edits) = (Base::of(source.path(), ""), Vec::new());
        for Token { kind, span } in smidge_page::parse(source)? {
            let TokenKind::Plain(NodeKind::Start(tag)) = kind else { continue };
            let url = tag.get("src").filter(|_| tag.name == "img" && tag.get("inline").is_some());
            let Some(found) = url.and_then(|url| self.files.find(url, &base)).filter(|it| extension(&it.path) == "svg")
            else {
                continue;
            };
            let drawing = self.files.text(&found.path)?;
            let start = drawing.text().find("<svg").unwrap_or_default();
            // Of two attributes of one name, the first counts.
            let mut own = Tag { name: "svg".to_owned(), ..tag };
            own.attributes.retain(|it| !is_among(&it.name, "src inline alt"));
            let markup = drawing.text()[start..].trim_end().replacen("<svg", start_tag(&own).trim_end_matches('>'), 1);
            // The page's lines keep their numbers.
            edits.push((span, markup.replace(['\r', '\n'], " ")));
        }
        Ok(template::edited(source, edits))
    }

    /// Puts the `listed` files, or else the usual ones, in the place of the page's placeholders or at its end.
    fn with_tags(&mut self, source: &Arc<Source>, listed: Vec<PathBuf>, is_generated: bool) -> Result<Arc<Source>> {
        let (project, base) = (self.project, Base::of(source.path(), ""));
        let survey = LazyCell::new(|| Survey::of(project));
        let find = |url: &str| {
            let is_provided = project.config.outputs.contains_key(&base.name_of(url))
                || project.config.hosted.iter().any(|it| base.name_of(&it.path) == base.name_of(url));
            // The page means what the build script writes, which may have that script's own name.
            let is_tool =
                |path: &Path| !path.starts_with(&base.folder) && survey.tools.iter().any(|tool| tool.path() == path);
            let found = self.files.find(url, &base).map(|found| found.path);
            found.filter(|path| !is_tool(path)).or(is_provided.then(PathBuf::new))
        };
        let page = Page::of(&project.vfs, source, &smidge_page::parse(source)?, &find);
        let (mut sheets, mut scripts): (Vec<_>, Vec<_>) = listed.into_iter().partition(|it| is_stylesheet(it));
        let mut hole = page.script_holes.iter().find(|hole| hole.missing.is_none());
        if !is_generated && !project.is_bundled(source.path()) {
            if let [only] = &page.script_holes[..]
                && page.misses_module
                && scripts.len() > 1
            {
                hole = Some(only);
                self.notes.push(format!(
                    "the scripts of `entry` take the place of {}",
                    only.missing.as_deref().unwrap_or_default()
                ));
            }
            if scripts.is_empty() {
                hole = hole
                    .or(page.script_holes.first().filter(|_| page.script_holes.len() == 1 && page.scripts.is_empty()));
                scripts = self.usual_scripts(source, &page, hole)?;
                if sheets.is_empty() && (!scripts.is_empty() || !page.style_holes.is_empty()) {
                    sheets = self.usual_sheets(&page);
                }
            }
            if page.is_built && survey::is_packed(source.text()) {
                self.warnings.push(format!(
                    "{} is packed already; build from its source to gain anything",
                    source.path().display()
                ));
            }
        }
        let sheet_hole = page.style_holes.iter().find(|hole| {
            hole.missing
                .as_ref()
                .is_none_or(|url| sheets.iter().any(|sheet| survey::stem(sheet) == survey::stem(Path::new(url))))
        });
        if let Some(unfilled) =
            sheet_hole.filter(|it| sheets.is_empty() && !source.text()[it.span.clone()].contains("/*"))
        {
            let message = "no stylesheet fills this placeholder; list one under `entry`";
            self.warnings.push(source.warning(unfilled.span.start, message));
        }
        let has_images = source.text().to_ascii_lowercase().contains("<img");
        if let Some(hole) = hole.filter(|it| it.awaits_load && has_images && !scripts.is_empty()) {
            let message =
                "the code that goes here runs when the page is parsed, ahead of `load`; have it wait for the images";
            self.warnings.push(source.warning(hole.span.start, message));
        }
        for file in sheets.iter().chain(&scripts) {
            self.files.count(&project.aliased(file))?;
        }
        if hole.is_some_and(|it| it.is_in_function && !it.is_module) {
            scripts.iter().try_for_each(|file| self.check_outside_function(&project.aliased(file)))?;
        }
        let end = source.text().len()..source.text().len();
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        for (files, hole) in [(&sheets, sheet_hole), (&scripts, hole)] {
            // Several scripts could not share their names as modules.
            let (is_late, is_module) = hole.map_or((false, false), |it| (it.is_late, it.is_module && files.len() == 1));
            let tags = files
                .iter()
                .map(|file| self.tag_for(file, &base.folder, is_late, is_module))
                .collect::<Result<String>>()?;
            edits.extend((!tags.is_empty()).then(|| (hole.map_or(end.clone(), |hole| hole.span.clone()), tags)));
        }
        let further = page.style_holes.iter().chain(&page.script_holes).filter(|hole| hole.missing.is_none());
        // A page that has its code may fill those in its text itself.
        let is_own = |hole: &&Hole| page.has_code() && scripts.is_empty() && may_be_own(hole, source);
        edits.extend(further.filter(|hole| !is_own(hole)).map(|hole| (hole.span.clone(), String::new())));
        if let Some((span, url)) = self.link_to_imported_styles(&page).filter(|_| sheets.is_empty()) {
            self.notes
                .push(format!("{url} is no source file, so the stylesheets that the scripts import take its place"));
            edits.push((span, String::new()));
        }
        Ok(template::edited(source, edits))
    }

    /// The function around a placeholder is dropped, so the variables of the script that goes there become globals.
    fn check_outside_function(&mut self, file: &Path) -> Result<()> {
        let script = self.project.config.markers().apply(&Script::whole(self.files.text(file)?))?;
        if needs_bundling(&script)? {
            return Ok(());
        }
        let declared = classic(&script, &Defines::default(), &self.project.vfs)?.global_names()?.declared;
        let is_taken = |name: &str, kind| name == "top" || kind != Declaration::Lexical && is_among(name, WINDOWS_OWN);
        declared.into_iter().find(|(name, kind)| is_taken(name, *kind)).map_or(Ok(()), |(name, _)| {
            let cause =
                format!("outside the function that the page has around it, `{name}` is the window's; rename it");
            Err(Error::file("build", file, cause))
        })
    }

    /// The page's link to the file into which a bundler would gather the imported stylesheets.
    fn link_to_imported_styles(&self, page: &Page) -> Option<(Range<usize>, String)> {
        let [Hole { span, missing: Some(url), .. }] = &page.style_holes[..] else { return None };
        let is_usual = is_among(&survey::stem(Path::new(url)), "bundle main index app game style styles");
        (is_usual && Survey::of(self.project).imports_styles()).then(|| (span.clone(), url.clone()))
    }

    fn usual_scripts(&mut self, source: &Source, page: &Page, hole: Option<&Hole>) -> Result<Vec<PathBuf>> {
        let name = self.shown(source.path());
        if hole.is_none() && (page.has_code() || !page.script_holes.is_empty()) {
            // A bundle that lies in the project may be from any earlier day.
            let is_bundle =
                |script: &PathBuf| survey::is_bundle(&self.shown(script)) && self.project.config.before.is_none();
            self.files.expected = self
                .project
                .usual_script()
                .filter(|_| page.scripts.iter().all(is_bundle) && !self.project.names_its_entry());
            return Ok(Vec::new());
        }
        let missing = hole.and_then(|hole| hole.missing.as_deref());
        let mut scripts = Survey::of(self.project).near(source.path()).entry_scripts(missing);
        scripts.retain(|script| !page.scripts.contains(script) && !self.project.is_output_source(script));
        let lack = match (hole, missing) {
            (_, Some(url)) => format!("{name} asks for {url}, which is no source file"),
            (Some(_), None) => format!("{name} has a placeholder for its script"),
            (None, _) => format!("{name} has no script"),
        };
        match &scripts[..] {
            [] if page.has_code() && hole.is_some_and(|it| may_be_own(it, source)) => {}
            [] if missing.is_some() || (hole.is_none() && (page.has_handlers || page.has_library)) => {}
            [] => self
                .warnings
                .push(format!("{lack} and no entry script was found, so the build has no code; list it under `entry`")),
            [only] if missing.is_none() => self.notes.push(format!("{lack}, so {} goes there", self.shown(only))),
            [only] => {
                self.warnings.push(format!("{lack}, so {} goes there; `smidge init` settles that", self.shown(only)))
            }
            [first, .., last] => self.warnings.push(format!(
                "{lack}, so {} scripts go there in a guessed order, from {} to {}; `smidge init` writes the list down",
                scripts.len(),
                self.shown(first),
                self.shown(last)
            )),
        }
        Ok(scripts)
    }

    fn usual_sheets(&mut self, page: &Page) -> Vec<PathBuf> {
        let sheets = Survey::of(self.project).sheets_for(page);
        let names: Vec<_> = sheets.iter().map(|sheet| self.shown(sheet)).collect();
        self.notes.extend(
            (!names.is_empty()).then(|| format!("{} is styled with {}", self.shown(&page.path), names.join(", "))),
        );
        sheets
    }

    fn tag_for(&mut self, file: &Path, folder: &Path, is_late: bool, is_module: bool) -> Result<String> {
        let url = quote::url_path(&relative(folder, file));
        if is_stylesheet(file) {
            return Ok(start_tag(&Tag::named("link").with("rel", "stylesheet").with("href", &url)));
        }
        if !is_among(&extension(file), SCRIPT_EXTENSIONS) {
            return Err(Error::file("build", file, "an entry is a page (.html) or a script (.js, .ts)"));
        }
        let script = Script::whole(self.files.text(&self.project.aliased(file))?);
        let tag = Tag::named("script").with("src", &url);
        let is_module = is_module || needs_bundling(&self.project.config.markers().apply(&script)?)?;
        let tag = match (is_module, is_late) {
            (true, _) => tag.with("type", "module"),
            (_, true) => tag.with("defer", ""),
            _ => tag,
        };
        Ok(start_tag(&tag) + "</script>")
    }
}

/// Whether a placeholder is in the page's text, and of the kind that a game fills in itself.
fn may_be_own(hole: &Hole, page: &Source) -> bool {
    page.text()[hole.span.clone()].strip_prefix("{{").is_some_and(|rest| !rest.starts_with('{'))
}

/// Whether a script that no tag describes is a module, or requires others as CommonJS does.
pub fn needs_bundling(script: &Script) -> Result<bool> {
    let outline = Outline::of(script)?;
    let requires = outline.free.contains("require") && outline.imports.iter().any(|it| it.starts_with('.'));
    Ok(outline.is_module || requires)
}
