//! Compiles the page's scripts, and joins those that run one after the other.

use std::sync::Arc;

use smidge_js::{Analysis, Bundle, BundleOptions, ImportedAsset, Platform, Program, Script};
use smidge_page::{Node, NodeKind, Tag, is_displayed_in_body, missing_ends, quote, start_tag};
use smidge_source::{Cause, LeftAlone, Place, Result, relative};

use super::files::{Found, site_path, split_url};
use super::joining::{Placed, finds_scripts, is_looked_up, is_read_as_text, page_script};
use super::markup::{Markup, ScriptElement, Timing, element_nodes};
use super::observers::style_effects;
use super::{Loader, PageScript, styles};

/// The page's URL as it was loaded, whatever `pushState` has done since.
const FIRST_ADDRESS: &str = "performance.getEntriesByType('navigation')[0].name";

impl Loader<'_> {
    /// For a program in a file of its own, with the `name` that it has in a browser.
    pub(super) fn bundle(&self, entries: &[Script], platform: Platform, name: Option<&str>) -> Result<Bundle> {
        let usual = self.bundle_options(entries);
        // A worker has no document, and its location is its own file.
        let up = name.map(|name| "../".repeat(name.matches('/').count()));
        let root_url = up.map(|up| format!("self.document?.baseURI ?? new URL('./{up}', location)"));
        let (root_url, own_name) = (root_url.or(usual.root_url.clone()), name.map(str::to_owned));
        smidge_js::bundle(entries, &BundleOptions { platform, root_url, own_name, ..usual })
    }

    pub(super) fn bundle_options(&self, entries: &[Script]) -> BundleOptions {
        BundleOptions {
            vfs: self.project.vfs.clone(),
            root: entries.first().map_or(&*self.project.root, |it| self.project.root_for(it.source.path())).to_owned(),
            defines: self.defines.clone(),
            globals: self.project.config.globals.clone(),
            markers: self.project.config.markers(),
            // A file that does not exist can only stand in a tag, as the name of another tool's output.
            aliases: self.project.aliases().filter(|(from, _)| self.project.vfs.exists(from)).collect(),
            imports: self.imports.clone(),
            map_folder: self.project.vfs.real_path(&self.base.folder).unwrap_or_default(),
            generator: Some(self.modules.clone()),
            root_url: self.access.moves_address.then(|| FIRST_ADDRESS.to_owned()),
            excluded: self.files.excluded.clone(),
            texts: self.access.module_names.clone(),
            ..BundleOptions::default()
        }
    }

    pub(super) fn take_notes(&mut self, bundle: &Bundle) {
        self.site.warnings.extend_from_slice(&bundle.warnings);
        self.site.module_names = self.site.module_names.take().or(bundle.takes_texts.then(Vec::new));
    }

    /// Fills in the site's nodes and scripts, and gives the assets that modules import.
    pub(super) fn compile_scripts(&mut self, mut markup: Markup) -> Result<Vec<ImportedAsset>> {
        let elements = std::mem::take(&mut markup.scripts);
        let (mut programs, mut styles, mut assets) = (vec![None; elements.len()], Vec::new(), Vec::new());
        let mut libraries = Vec::new();
        for (places, bundle) in self.bundle_modules(&elements)? {
            bundle.files.iter().try_for_each(|file| self.files.count(file))?;
            self.take_notes(&bundle);
            self.bundled.extend(bundle.modules);
            styles.extend(bundle.styles);
            assets.extend(bundle.assets);
            libraries.extend(bundle.libraries);
            for (place, program) in places.into_iter().zip([bundle.program].into_iter().chain(bundle.later)) {
                programs[place] = Some(program);
            }
        }
        let places = || (0..elements.len()).filter(|&place| elements[place].timing != Timing::Module);
        let markers = self.project.config.markers();
        let classics: Vec<Script> =
            places().map(|place| markers.apply(&elements[place].script)).collect::<Result<_>>()?;
        for (place, program) in places().zip(smidge_js::classics(&classics, &self.defines, &self.project.vfs)?) {
            programs[place] = Some(program);
        }
        let scripts: Vec<Program> = programs.iter().flatten().cloned().collect();
        let (mut compiled, analysis) = self.place_scripts(&elements, programs, !libraries.is_empty(), &mut markup)?;
        let import_map = if analysis.imports_at_run_time() { self.lasting_import_map(&scripts)? } else { None };

        // Deferred scripts run when the parser is done, so they move to the end. That has a body, as they expect.
        let moves = !self.access.keeps_script_places;
        let is_deferred = |node: &mut Node| {
            moves && matches!(node.kind, NodeKind::Script(it) if elements[it].timing != Timing::Blocking)
        };
        if elements.iter().any(|element| element.timing != Timing::Blocking) {
            markup.open_body(self.site.page.text().len());
        }
        self.add_imported_styles(&styles, &mut markup)?;
        let first = elements.first().map_or(0, |element| element.span.start);
        self.add_library_loaders(import_map, libraries, first, &mut markup.nodes);
        let shows_scripts = is_displayed_in_body(&style_effects(&markup.nodes), &Tag::named("script"));
        if shows_scripts {
            for node in markup.nodes.iter().take_while(|node| !node.starts("body")) {
                if let NodeKind::Script(index) = node.kind
                    && let Some(Placed { script, .. }) =
                        compiled[index].as_mut().filter(|_| elements[index].timing != Timing::Blocking)
                {
                    script.tag = script.tag.clone().with("style", "display:none");
                }
            }
        }
        let deferred: Vec<Node> = markup.nodes.extract_if(.., is_deferred).collect();
        if !deferred.is_empty() {
            markup.nodes.extend(missing_ends(&markup.nodes));
        }
        markup.nodes.extend(deferred);
        self.join_runs(markup.nodes, compiled, analysis)?;
        // The element of a file has a box there, but no text to show in it.
        let has_files = elements.iter().any(|element| element.url.is_some());
        for script in
            self.site.scripts.iter_mut().filter(|it| shows_scripts && has_files && it.tag.get("style").is_none())
        {
            script.tag = script.tag.clone().with("style", "font:0/0 a");
        }
        Ok(assets)
    }

    /// Analyses the elements' programs in the order in which they run, and gives each the element that it needs.
    fn place_scripts(
        &mut self,
        elements: &[ScriptElement],
        mut programs: Vec<Option<Program>>,
        imports_libraries: bool,
        markup: &mut Markup,
    ) -> Result<(Vec<Option<Placed>>, Arc<Analysis>)> {
        let mut order: Vec<usize> = (0..elements.len()).filter(|&element| programs[element].is_some()).collect();
        order.sort_by_key(|&element| elements[element].timing != Timing::Blocking);
        let analyse = |loader: &Self, order: &[usize], programs: &[Option<Program>]| {
            loader.analysis_of(&order.iter().filter_map(|&element| programs[element].clone()).collect::<Vec<_>>())
        };
        let mut analysis = analyse(self, &order, &programs)?;

        if self.keep_own_urls(elements, &order, &mut programs, &analysis)? {
            analysis = analyse(self, &order, &programs)?;
        }
        // A script whose text is data ships as it was written.
        let is_inline = |element: &ScriptElement| element.url.is_none() && element.timing == Timing::Blocking;
        let is_data = |&(index, &element): &(usize, &usize)| {
            is_inline(&elements[element]) && is_read_as_text(&elements[element], index, &analysis)
        };
        let verbatim: Vec<usize> = order.iter().enumerate().filter(is_data).map(|(_, &element)| element).collect();
        for &index in &verbatim {
            self.site.outside.scripts.extend(programs[index].take());
            self.keep_verbatim(index, &elements[index], markup);
        }
        if !verbatim.is_empty() {
            order.retain(|element| !verbatim.contains(element));
            analysis = analyse(self, &order, &programs)?;
        }
        // A deferred script must not move past one that may look for its element.
        let last_blocking = elements.iter().rposition(|element| element.timing == Timing::Blocking).unwrap_or(0);
        let is_wanted =
            |element: &ScriptElement| element.timing != Timing::Blocking && is_looked_up(element, &analysis);
        self.access.keeps_script_places |= elements[..last_blocking].iter().any(is_wanted);
        let mut placed: Vec<Option<Placed>> = elements.iter().map(|_| None).collect();
        for (index, &element) in order.iter().enumerate() {
            let ScriptElement { follows_outside_script, timing, .. } = elements[element];
            let waits = follows_outside_script || timing == Timing::Module && imports_libraries;
            let script = match self.site.shim {
                Some(_) => PageScript {
                    program: analysis.programs()[index].clone(),
                    tag: Tag::named("script"),
                    external: false,
                    contents: String::new(),
                },
                None => page_script(&elements[element], index, &analysis, waits || self.access.keeps_script_places),
            };
            placed[element] = Some(Placed { script, index });
        }
        for (index, element) in elements.iter().enumerate().filter(|(index, _)| !verbatim.contains(index)) {
            self.keep_original(index, element, programs[index].as_ref())?;
        }
        Ok((placed, analysis))
    }

    fn keep_verbatim(&mut self, index: usize, element: &ScriptElement, markup: &mut Markup) {
        let Some(position) =
            markup.nodes.iter().position(|node| matches!(node.kind, NodeKind::Script(it) if it == index))
        else {
            return;
        };
        let kind = NodeKind::Verbatim(element.script.text().replace("\r\n", "\n"));
        let nodes =
            element_nodes(element.tag.clone(), vec![Node { kind, place: markup.nodes[position].place.clone() }]);
        // It also fills the vacancy that stands ahead of it.
        if let Some((body, _)) = markup.body.as_mut().filter(|(body, _)| *body > position) {
            *body += nodes.len() - 2;
        }
        markup.nodes.splice(position - 1..=position, nodes);
        self.site.left_alone.push(LeftAlone {
            what: "a script ships as it was written".to_owned(),
            why: "code may read the text of its element".to_owned(),
            cause: Cause { place: Some(Place { source: element.script.source.clone(), offset: element.span.start }) },
            name: None,
        });
    }

    /// A classic script that is taken into the page has no URL of its own any more. Says whether any is changed for that.
    fn keep_own_urls(
        &mut self,
        elements: &[ScriptElement],
        order: &[usize],
        programs: &mut [Option<Program>],
        analysis: &Analysis,
    ) -> Result<bool> {
        let mut is_changed = false;
        let may_read_url = analysis.reads("src").or_else(|| analysis.reads("getAttribute")).is_some();
        let are_found = may_read_url && finds_scripts(analysis);
        for (index, &place) in order.iter().enumerate() {
            let (element, Some(program)) = (&elements[place], &mut programs[place]) else { continue };
            let Some(url) = element.url.as_ref().filter(|_| element.timing != Timing::Module) else { continue };
            if let Some((folder, _)) = split_url(url).0.rsplit_once('/').filter(|_| analysis.imports_at_run_time()) {
                (*program, is_changed) = (program.importing_from(&format!("./{folder}/").replace(".//", "./"))?, true);
            }
            let looks = |_| analysis.reads_while_loading(index, "currentScript");
            if are_found || may_read_url && analysis.reads_by_name("currentScript").and_then(looks).is_some() {
                (*program, is_changed) = (program.with_source_attribute(url)?, true);
                self.own_urls.insert(url.clone());
            }
        }
        Ok(is_changed)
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
        let (mut sheets, mut links) = (Vec::new(), String::new());
        for path in paths {
            let name = site_path(&relative(&self.project.root, path));
            links += &start_tag(&Tag::named("link").with("rel", "stylesheet").with("href", &quote::url_path(&name)));
            sheets.push(self.read_sheet_file(&Found { path: path.clone(), name, aliased: false })?);
        }
        let groups = sheets.chunk_by(|one, next| !styles::must_stand_alone(one) && !styles::must_stand_alone(next));
        markup.nodes.splice(index..index, groups.flat_map(|group| element_nodes(Tag::named("style"), group.concat())));
        self.site.originals.edits.push((offset..offset, links));
        Ok(())
    }
}
