//! Ships the files that are loaded by code outside the page's scripts: workers, further pages and the like.

use smidge_js::{Analysis, Outline, Page, Part, Program, Script, Sink};
use smidge_source::Result;

use super::files::Base;
use super::references::References;
use super::requests::{Request, Requests, as_program, code_in, known_pieces, runs_blobs};
use super::{Loader, images};

impl Loader<'_> {
    /// Ships, under their own names, the files that programs outside the page's scripts load.
    pub(super) fn add_loaded_by(&mut self, programs: &[Program], handlers: Vec<String>, base: &Base) -> Result<()> {
        let (analysis, requests) = self.analyse(programs, handlers)?;
        self.add_requests(&analysis, requests, base)
    }

    fn analyse(&self, programs: &[Program], handlers: Vec<String>) -> Result<(Analysis, Requests)> {
        // The page may tell them what to load.
        let texts = known_pieces(&self.site.analysis.stored_texts()).collect();
        let analysis = Analysis::of(programs, &Page { handlers, texts, ..Page::default() })?;
        Requests::of(&analysis, false, &[]).map(|requests| (analysis, requests))
    }

    fn add_requests(&mut self, analysis: &Analysis, mut requests: Requests, base: &Base) -> Result<()> {
        self.site.reads_bytes_elsewhere |= images::fetches_bytes(analysis);
        let reads = |names: &str| names.split(' ').any(|name| analysis.reads_by_name(name).is_some());
        // A worker's URLs start from its own file, and those of any other script from the place of what loads it.
        let starts_workers = reads("Worker SharedWorker");
        let loads_others = !starts_workers || reads("importScripts createElement") || analysis.imports_at_run_time();
        let outer = std::mem::take(&mut self.script_bases);
        for (url, found, group) in self.resolve(&requests, base) {
            let own = starts_workers.then(|| Base::of(&found.path, &found.name));
            self.script_bases = own.into_iter().chain(loads_others.then(|| base.clone())).collect();
            self.add_requested(url, base, &found, &Request { is_script: false, ..group[0].clone() })?;
        }
        // A whole name in a message is reason enough to ship any kind of file.
        if requests.meets_unknown && (analysis.has_member("data") || reads("data")) {
            let sent = self.site.analysis.sent_texts().into_iter();
            // The page's own address may stand ahead of it.
            let names = sent.filter_map(|parts| match &parts[..] {
                [Part::Known(name)] | [Part::Unknown, Part::Known(name)] => {
                    Some(name.trim_start_matches('/').to_owned())
                }
                _ => None,
            });
            requests.fillers.extend(names.filter(|name| !name.contains(char::is_whitespace)));
        }
        self.script_bases = vec![base.clone()];
        self.add_computed(&requests, base)?;
        self.script_bases = outer;
        Ok(())
    }

    /// The same for scripts that ship as they are. Their imports start from `own`, and their other URLs from `page`.
    pub(super) fn add_loaded_by_texts(
        &mut self,
        scripts: &[Script],
        handlers: Vec<String>,
        own: &Base,
        page: &Base,
    ) -> Result<()> {
        let mut programs = Vec::new();
        for script in scripts {
            // One that does not parse never runs.
            let Ok(outline) = Outline::of(script) else { continue };
            let imports = outline.imports.into_iter().filter(|it| it.starts_with(['.', '/']));
            self.add_references(References { linked: imports.collect(), ..References::default() }, own)?;
            let program = smidge_js::unbundled(script).and_then(|it| it.lying_in(&page.way_to(own)));
            programs.extend(program.ok());
        }
        if programs.is_empty() && handlers.is_empty() { Ok(()) } else { self.add_loaded_by(&programs, handlers, page) }
    }

    /// The same for workers that are made of a string, a function's text or a block of data.
    pub(super) fn add_loaded_by_blobs(&mut self) -> Result<()> {
        let (analysis, base) = (self.site.analysis.clone(), self.base.clone());
        if !runs_blobs(&analysis) {
            return Ok(());
        }
        let mut texts = self.data_blocks.clone();
        texts.extend(code_in(&analysis, Sink::Blob));
        texts.extend(analysis.printed_functions().map(|function| format!("({function})(event)")));
        let cause = analysis.reads_by_name("Worker").unwrap_or_default();
        // What does not parse is data, or a piece of a longer text.
        for program in texts.iter().filter_map(|code| as_program(code).ok()) {
            let (own, mut requests) = self.analyse(&[program], Vec::new())?;
            // Whole names are among the page's own requests.
            requests.all.retain(|request| request.parts.iter().any(|part| part.known().is_none()));
            requests.all.iter_mut().for_each(|request| request.cause = cause.clone());
            self.add_requests(&own, requests, &base)?;
        }
        Ok(())
    }
}
