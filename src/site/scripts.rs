//! Compiles the page's scripts, and joins those that run one after the other.

use std::collections::BTreeSet;
use std::ops::Range;

use smidge_js::{Bundle, BundleOptions, ImportedAsset, Platform, Program, Script};

use super::files::{Found, site_path};
use super::markup::{Markup, push_element};
use super::observers::style_effects;
use super::{Loader, PageScript};
use crate::error::Result;
use crate::page::{Kind, Node, Tag, displays_scripts, is_among, is_blank, start_tag};
use crate::project::{extension, relative};
use crate::quote;
use crate::survey::SCRIPT_EXTENSIONS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// A classic script that runs where it stands.
    Blocking,
    /// A classic script that runs after parsing. That is also one of the times at which `async` may run.
    Deferred,
    Module,
}

pub struct ScriptElement {
    pub script: Script,
    pub timing: Timing,
    pub has_file: bool,
    /// A deferred script that stays outside the page must run first.
    pub follows_outside_script: bool,
    /// With only the attributes that the page itself may care about.
    pub tag: Tag,
    pub span: Range<usize>,
}

impl Loader<'_> {
    pub(super) fn bundle(
        &self,
        entries: &[Script],
        platform: Platform,
        root_url: Option<String>,
    ) -> std::result::Result<Bundle, smidge_js::Error> {
        let options = BundleOptions {
            root: entries.first().map_or(&*self.project.root, |it| self.project.root_for(it.source.path())).to_owned(),
            defines: self.defines.clone(),
            globals: self.project.config.globals.clone(),
            markers: self.project.config.markers.clone(),
            // A file that does not exist can only stand in a tag, as the name of another tool's output.
            aliases: self.project.aliases().filter(|(from, _)| from.exists()).collect(),
            imports: self.imports.clone(),
            root_url,
            platform,
            generator: Some(self.modules.clone()),
        };
        smidge_js::bundle(entries, &options)
    }

    /// Fills in the site's nodes and scripts, and gives the assets that modules import.
    pub(super) fn compile_scripts(&mut self, mut markup: Markup) -> Result<Vec<ImportedAsset>> {
        let elements = std::mem::take(&mut markup.scripts);
        let mut bundles = self.bundle_modules(&elements)?;
        let (mut compiled, mut styles, mut assets) = (Vec::new(), Vec::new(), Vec::new());
        let libraries: Vec<_> = bundles.iter().flat_map(|(_, bundle)| bundle.libraries.clone()).collect();
        let mut import_map = None;
        for (index, element) in elements.iter().enumerate() {
            let program = if element.timing != Timing::Module {
                Some(self.classic(&element.script)?)
            } else if let Some(position) = bundles.iter().position(|(last, _)| *last == index) {
                let (_, bundle) = bundles.remove(position);
                bundle.files.iter().try_for_each(|file| self.files.count(file))?;
                self.site.warnings.extend(bundle.warnings);
                styles.extend(bundle.styles);
                assets.extend(bundle.assets);
                Some(bundle.program)
            } else {
                None
            };
            if let Some(program) = program.as_ref().filter(|_| element.has_file && element.timing != Timing::Module) {
                self.warn_of_own_url(program, &element.script);
            }
            if element.timing != Timing::Module && program.as_ref().is_some_and(|it| it.text().contains("import")) {
                import_map = self.remote_import_map();
            }
            let waits = element.follows_outside_script || (element.timing == Timing::Module && !libraries.is_empty());
            self.keep_original(index, element, program.as_ref())?;
            compiled.push(program.map(|program| match self.site.shim {
                Some(_) => PageScript { program, tag: Tag::named("script"), external: false },
                None => page_script(element, program, waits || self.access.keeps_script_places),
            }));
        }

        // Deferred scripts run when the parser is done, so they move to the end. That has a body, as they expect.
        let moves = !self.access.keeps_script_places;
        let is_deferred =
            |node: &mut Node| moves && matches!(node.kind, Kind::Script(it) if elements[it].timing != Timing::Blocking);
        if elements.iter().any(|element| element.timing != Timing::Blocking) {
            markup.open_body(self.site.page.text().len());
        }
        self.add_imported_styles(&styles, &mut markup)?;
        let first = elements.first().map_or(0, |element| element.span.start);
        self.add_library_loaders(import_map, libraries, first, &mut markup.nodes);
        if displays_scripts(&style_effects(&markup.nodes), &Tag::named("script")) {
            let head =
                markup.nodes.iter().take_while(|node| !matches!(&node.kind, Kind::Start(it) if it.name == "body"));
            for node in head {
                if let Kind::Script(index) = node.kind
                    && let Some(script) =
                        compiled[index].as_mut().filter(|_| elements[index].timing != Timing::Blocking)
                {
                    script.tag = script.tag.clone().with("style", "display:none");
                }
            }
        }
        let deferred: Vec<Node> = markup.nodes.extract_if(.., is_deferred).collect();
        markup.nodes.extend(deferred);
        self.join_runs(markup.nodes, compiled)?;
        Ok(assets)
    }

    /// Bundles each run of modules that no deferred classic script interrupts, and gives it with the index of its last.
    fn bundle_modules(&mut self, elements: &[ScriptElement]) -> Result<Vec<(usize, Bundle)>> {
        let late: Vec<usize> = (0..elements.len()).filter(|&it| elements[it].timing != Timing::Blocking).collect();
        let runs: Vec<&[usize]> =
            late.split(|&it| elements[it].timing == Timing::Deferred).filter(|it| !it.is_empty()).collect();
        let bundle_run = |run: &[usize]| -> Result<(usize, Bundle)> {
            let entries: Vec<Script> = run.iter().map(|&it| elements[it].script.clone()).collect();
            Ok((run[run.len() - 1], self.bundle(&entries, Platform::Browser, None)?))
        };
        let bundles = runs.iter().map(|run| bundle_run(run)).collect::<Result<Vec<_>>>()?;
        let mut seen = BTreeSet::new();
        let mut modules = bundles
            .iter()
            .flat_map(|(_, bundle)| &bundle.files)
            .filter(|file| is_among(&extension(file), SCRIPT_EXTENSIONS) && !file.to_string_lossy().ends_with(".d.ts"));
        if modules.all(|file| seen.insert(file)) {
            return Ok(bundles);
        }
        // Two bundles would each have their own copy of the shared module's state.
        let whole = bundle_run(&runs.concat())?;
        let page = self.site.page.clone();
        self.warn(
            &page,
            elements[whole.0].span.start,
            "modules that share imports now all run here, after the deferred scripts above",
        );
        Ok(vec![whole])
    }

    /// A classic script that is taken into the page has no URL of its own any more.
    fn warn_of_own_url(&mut self, program: &Program, script: &Script) {
        if let Some(offset) = program.text().find("currentScript.src") {
            self.warn_in(program, offset, "`currentScript.src` is empty in the build; write paths from the page");
        }
        let import = ["import(\".", "import('.", "import(`."].iter().find_map(|start| program.text().find(start));
        if let Some(offset) = import.filter(|_| script.source.path().parent() != Some(&self.base.folder)) {
            self.warn_in(program, offset, "in the build this path starts from the page; make the script a module");
        }
    }

    /// Gives the unoptimised page a file in place of the element.
    fn keep_original(&mut self, index: usize, element: &ScriptElement, program: Option<&Program>) -> Result<()> {
        let mut replacement = String::new();
        if let Some(program) = program {
            let stem = element.script.source.path().file_stem().unwrap_or_default().to_string_lossy();
            let name = format!("_smidge/{index}-{stem}.js");
            let tag = element.tag.clone().with("src", &quote::url_path(&name));
            // In a shim even a module runs while the page is parsed.
            let (timing, program) = match self.site.shim {
                Some(_) => (Timing::Blocking, smidge_js::as_script(program)?),
                None => (element.timing, program.clone()),
            };
            replacement = start_tag(&match timing {
                Timing::Blocking => tag,
                Timing::Deferred => tag.with("defer", ""),
                Timing::Module => tag.with("type", "module"),
            }) + "</script>";
            self.site.originals.programs.insert(name, program);
        }
        self.site.originals.edits.push((element.span.clone(), replacement));
        Ok(())
    }

    /// Puts the sheets that modules import at the end of the head, as Vite does.
    fn add_imported_styles(&mut self, paths: &[std::path::PathBuf], markup: &mut Markup) -> Result<()> {
        let Some((index, offset)) = markup.body.filter(|_| !paths.is_empty()) else { return Ok(()) };
        let (mut rules, mut links) = (Vec::new(), String::new());
        for path in paths {
            let name = site_path(&relative(&self.project.root, path));
            links += &start_tag(&Tag::named("link").with("rel", "stylesheet").with("href", &quote::url_path(&name)));
            rules.extend(self.read_sheet_file(&Found { path: path.clone(), name, aliased: false })?);
        }
        let mut element = Vec::new();
        push_element(Tag::named("style"), rules, &mut element);
        markup.nodes.splice(index..index, element);
        self.site.originals.edits.push((offset..offset, links));
        Ok(())
    }

    fn join_runs(&mut self, nodes: Vec<Node>, mut compiled: Vec<Option<PageScript>>) -> Result<()> {
        let is_held = |script: &PageScript| script.tag.get("defer").or(script.tag.get("type")).is_some();
        let mut held = false;
        let mut run: Vec<Program> = Vec::new();
        let mut spaces = Vec::new();
        for node in nodes {
            match &node.kind {
                Kind::Script(index) => {
                    let Some(mut script) = compiled[*index].take() else { continue };
                    // What follows a script that waits for the parser must wait too.
                    if held && !is_held(&script) && !self.access.keeps_script_places {
                        hold(&mut script);
                    }
                    held |= is_held(&script);
                    if script.tag.attributes.is_empty() {
                        run.push(script.program);
                    } else {
                        self.end_run(&mut run)?;
                        self.push_script(script);
                    }
                }
                Kind::Vacancy => self.site.nodes.push(node),
                Kind::Comment(_) if !run.is_empty() => {}
                Kind::Text { text, preformatted: false } if !run.is_empty() && is_blank(text) => spaces.push(node),
                _ => {
                    self.end_run(&mut run)?;
                    self.site.nodes.append(&mut spaces);
                    self.site.nodes.push(node);
                }
            }
        }
        self.end_run(&mut run)
    }

    fn end_run(&mut self, run: &mut Vec<Program>) -> Result<()> {
        if !run.is_empty() {
            for joined in smidge_js::join(&std::mem::take(run))? {
                self.push_script(PageScript { program: joined.program, tag: Tag::named("script"), external: false });
            }
        }
        Ok(())
    }

    fn push_script(&mut self, script: PageScript) {
        self.site.nodes.push(Node { kind: Kind::Script(self.site.scripts.len()), place: None });
        self.site.scripts.push(script);
    }
}

fn page_script(element: &ScriptElement, program: Program, stays: bool) -> PageScript {
    let text = program.text();
    // At the end of the page a script still sees the parser at work, which these would notice.
    let sees_parser =
        ["document.readyState", "document.write", "document.currentScript"].iter().any(|it| text.contains(it));
    let external = element.has_file && element.tag.get("onload").is_some();
    let mut script = PageScript { program, tag: element.tag.clone(), external };
    if element.timing != Timing::Blocking && (stays || sees_parser) {
        hold(&mut script);
    }
    script
}

/// Makes a script wait for the end of parsing, as its source did.
fn hold(script: &mut PageScript) {
    let tag = script.tag.clone();
    if script.program.goal() == smidge_js::Goal::Module {
        script.tag = tag.with("type", "module");
    } else {
        (script.tag, script.external) = (tag.with("defer", ""), true);
    }
}
