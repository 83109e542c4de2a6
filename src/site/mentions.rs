//! Ships the files that code loads. A string that only mentions a file ships nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use smidge_js::{ImportedAsset, Part, Platform, Role, Row, SCRIPT_EXTENSIONS, Script, Sink};
use smidge_page::quote;
use smidge_source::{Result, Source, extension, is_among};

use super::assets::lasting_suffix;
use super::files::{self, Base, Found, MAX_NAME_BYTES, is_local, split_url};
use super::listings::Listing;
use super::references::References;
use super::requests::{Request, Requests};
use super::{Freedom, Loader};
use crate::project::PAGE_NAME;

pub fn is_extension(text: &str) -> bool {
    (1..=11).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn last_part(url: &str) -> String {
    split_url(url).0.rsplit('/').next().unwrap_or_default().to_owned()
}

impl Loader<'_> {
    pub(super) fn find_assets(&mut self, imported: &[ImportedAsset], is_first: bool) -> Result<()> {
        let analysis = &*self.site.analysis.clone();
        let mut roles: BTreeMap<String, Vec<Role>> = BTreeMap::new();
        for program in analysis.programs() {
            program
                .literals()?
                .into_iter()
                .for_each(|literal| roles.entry(literal.value).or_default().push(literal.role));
        }
        let base = self.base.clone();
        self.add_imported(imported, &roles)?;
        let has_library = self.site.outside.has_libraries || self.site.outside.open;
        let edited_loads = self.site.edited_loads();
        let mut requests = Requests::of(analysis, has_library, &edited_loads)?;
        if !edited_loads.is_empty() {
            requests.stored.extend(self.site.assets.iter().map(|asset| asset.name.clone()));
        }
        // The scripts that have turned up since were searched on their own, each from its own folder.
        requests.all.retain(|request| is_first || request.cause.place.is_some());
        self.site.add_custom_properties(&mut requests);
        self.warn_of_unloaded(imported, &requests);
        // What the page offers to save is never loaded.
        for name in self.site.nodes.iter().filter_map(|node| node.tag()?.get("download")) {
            requests.stored.remove(name);
        }
        let reloads_script = analysis.loads_address("src");
        requests.all.retain(|request| {
            let [Part::Known(url)] = &request.parts[..] else { return true };
            imported.iter().all(|it| it.url != *url) && (reloads_script || !self.own_urls.contains(url))
        });
        for (url, found, group) in self.resolve(&requests, &base) {
            let (usage, own) = (analysis.usage(url), roles.get(url).map_or(&[][..], Vec::as_slice));
            let is_elsewhere = usage.is_in_unchanged_code
                || group.iter().any(|it| {
                    it.is_repeated || (it.is_embedded && roles.keys().any(|other| other != url && other.contains(url)))
                });
            let is_rewritable = !own.is_empty() && own.iter().all(|&role| role == Role::Whole) && !is_elsewhere;
            if !self.may_ship(&found, group[0]) {
                continue;
            } else if self.is_worker(&found, &group) && is_rewritable {
                self.add_program(url, &found)?;
            } else if !is_rewritable || self.is_worker(&found, &group) || !(usage.loaded || usage.read_at.is_some()) {
                self.add_requested(url, &base, &found, group.iter().find(|it| it.is_script).unwrap_or(&group[0]))?;
            } else if let Some(index) = self.add_literal(url, own.len(), &found)?
                && let Some(cause) = usage.read_at
                && std::mem::replace(&mut self.site.assets[index].freedom, Freedom::Fixed) != Freedom::Fixed
                && group[0].is_certain
                && !self.is_included(&found)
            {
                let advice = "import the file to save bytes, or list it under `include`";
                self.warn_at(&cause, &format!("{url} keeps its name, which may matter here; {advice}"));
            }
        }
        self.read_drawings()?;
        self.add_loaded_by_blobs()?;
        self.add_computed(&requests, &base)?;
        self.add_loaded_by_inserted_texts()?;
        self.read_drawings()?;
        self.add_listed_files()?;
        self.add_loaded_by_outputs()?;
        self.read_drawings()
    }

    /// A module that is bundled and that the browser also imports would run twice, each time with variables of its own.
    pub(super) fn refuse_second_copies(&self) -> Result<()> {
        let analysis = &self.site.analysis;
        let import = analysis.texts(Sink::Module).rows.into_iter().find(|row| row.is_certain);
        let is_script = |row: &Row| matches!(&row.parts[..], [Part::Known(tag)] if tag.eq_ignore_ascii_case("script"));
        let mut tags = analysis.texts(Sink::Tag).rows.into_iter();
        let tag = tags.find(|row| row.is_certain && is_script(row) && analysis.usage("module").read_at.is_some());
        let is_bundled = |path: &Path| self.bundled.contains(path) && is_among(&extension(path), SCRIPT_EXTENSIONS);
        let Some(asset) = self.site.assets.iter().find(|asset| is_bundled(&asset.path)) else { return Ok(()) };
        let (row, culprit, advice) = match (import, tag) {
            (Some(row), _) => {
                (row, "`import()`", "write the start of the path in the call, as in import(`./${name}.js`)")
            }
            (_, Some(row)) => (row, "script element", "load its module with `import()`"),
            _ => return Ok(()),
        };
        let name = &asset.name;
        Err(row.cause.error(format!(
            "this {culprit} is left to the browser, which would load a second copy of {name}; {advice}"
        )))
    }

    /// A server reads files in ways that are not followed, so an asset that it may name keeps that name.
    fn add_loaded_by_outputs(&mut self) -> Result<()> {
        let outputs = self.site.extras.iter().filter(|extra| self.project.config.outputs.contains_key(&extra.name));
        for (name, program) in outputs.map(|extra| (extra.name.clone(), extra.program.clone())).collect::<Vec<_>>() {
            if program.platform() == Platform::Browser {
                self.add_loaded_by(
                    std::slice::from_ref(&program),
                    Vec::new(),
                    &Base::of(&self.base.folder.join(&name), &name),
                )?;
            }
            let literals = program.literals()?;
            for asset in
                self.site.assets.iter_mut().filter(|asset| literals.iter().any(|it| it.value.contains(&asset.name)))
            {
                (asset.freedom, asset.required) = (Freedom::Fixed, true);
            }
        }
        Ok(())
    }

    /// Each whole URL that leads to a file, with its requests, the certain ones first. One that does not is a warning.
    pub(super) fn resolve<'r>(
        &mut self,
        requests: &'r Requests,
        base: &Base,
    ) -> Vec<(&'r str, Found, Vec<&'r Request>)> {
        let mut groups: BTreeMap<&str, Vec<&Request>> = BTreeMap::new();
        for request in &requests.all {
            if let [Part::Known(url)] = &request.parts[..]
                && is_local(url)
                && split_url(url).0.len() <= MAX_NAME_BYTES
            {
                groups.entry(url).or_default().push(request);
            }
        }
        let (mut resolved, mut missing) = (Vec::new(), Vec::new());
        for (url, mut group) in groups {
            group.sort_by_key(|request| !request.is_certain);
            let is_certain = group[0].is_certain;
            if self.note_library(url) {
                continue;
            }
            // Unknown code gets all sorts of words, and a file may happen to have one for its name.
            let is_plain =
                |found: &Found| is_certain || (is_extension(&extension(&found.name)) && !self.is_compiled(found));
            match self.find_linked(url, base) {
                Some(found) => resolved.extend(is_plain(&found).then_some((url, found, group))),
                // With a query and no extension, it is a route of the game's own server.
                None if url.contains('?') && !last_part(url).contains('.') => {}
                // A function that takes a sprite as a file's name or as rows of text gets both.
                None if url.contains('\n') && !url.contains('.') => {}
                None if is_certain && !last_part(url).is_empty() && !self.is_provided(&base.name_of(url)) => {
                    missing.push((url, group[0]))
                }
                None => {}
            }
        }
        // Where a folder and a name each have several values, not every pair is meant.
        let found: BTreeSet<String> = resolved.iter().map(|(url, ..)| last_part(url)).collect();
        for (url, request) in missing.into_iter().filter(|(url, _)| !found.contains(&last_part(url))) {
            self.warn_at(&request.cause, &format!("cannot find {url}, which the code loads"));
        }
        resolved
    }

    /// A link to a folder means its page.
    fn find_linked(&self, url: &str, base: &Base) -> Option<Found> {
        self.files.find(url, base).or_else(|| self.files.find(&format!("{}/{PAGE_NAME}", url.strip_suffix('/')?), base))
    }

    /// Whether a file is a script or stylesheet that is part of the page already.
    pub(super) fn is_compiled(&self, found: &Found) -> bool {
        let kind = extension(&found.path);
        self.files.is_read(&found.path)
            && (is_among(&kind, SCRIPT_EXTENSIONS) || is_among(&kind, "html htm css scss sass"))
            && self.site.assets.iter().all(|asset| asset.path != found.path)
    }

    fn is_included(&self, found: &Found) -> bool {
        self.project.is_bundled(&found.path) || self.listed_paths.contains(&found.path)
    }

    /// A string in code is not enough to publish a hidden file, or one from outside the project.
    fn may_ship(&mut self, found: &Found, request: &Request) -> bool {
        let real = self.real(&found.path);
        let is_private =
            [&self.project.root, &self.base.folder].iter().all(|top| files::is_private(&real, &self.real(top)));
        let may_ship = !is_private
            || found.aliased
            || self.is_included(found)
            || self.site.assets.iter().any(|it| it.path == found.path);
        if !may_ship
            && !self.is_left_out(found)
            && (request.is_certain || !files::is_private(found.name.as_ref(), "".as_ref()))
        {
            let message = format!(
                "{} is hidden or outside the project, and is left out; import it, or list it under `include`",
                found.path.display()
            );
            self.warn_at(&request.cause, &message);
        }
        may_ship
    }

    /// A module for `import()` must keep its exports, so it ships as it is.
    fn is_worker(&self, found: &Found, requests: &[&Request]) -> bool {
        requests.iter().any(|request| request.is_script)
            && requests.iter().all(|request| !request.is_module)
            && is_among(&extension(&found.path), SCRIPT_EXTENSIONS)
            && !self.files.is_excluded(&found.path)
            && self.starts_workers()
    }

    pub(super) fn starts_workers(&self) -> bool {
        ["Worker", "SharedWorker", "addModule"].iter().any(|name| self.site.analysis.reads_by_name(name).is_some())
    }

    pub(super) fn add_program(&mut self, literal: &str, found: &Found) -> Result<()> {
        let name = self.add_worker(found)?;
        self.site.program_urls.insert(literal.to_owned(), quote::url_path(&name) + &lasting_suffix(literal));
        Ok(())
    }

    /// Ships a file whose URL cannot be rewritten.
    pub(super) fn add_requested(&mut self, url: &str, base: &Base, found: &Found, request: &Request) -> Result<()> {
        match self.may_ship(found, request) {
            true if self.is_worker(found, &[request]) && extension(&found.name) == "js" => {
                self.add_worker(found).map(drop)
            }
            true => self.add_unchanged(url, base, found),
            false => Ok(()),
        }
    }

    /// Ships a file that the code names only by `uses` copies of one literal, and gives its index.
    pub(super) fn add_literal(&mut self, literal: &str, uses: usize, found: &Found) -> Result<Option<usize>> {
        if self.is_left_out(found) {
            return Ok(None);
        }
        let suffix = lasting_suffix(literal);
        let freedom = match suffix.is_empty() {
            _ if self.site.has_frames() => Freedom::Fixed,
            true => Freedom::Inline,
            false => Freedom::Rename,
        };
        let index = self.add_asset(found, freedom)?;
        if self.site.assets[index].literals.insert(literal.to_owned(), suffix).is_none() {
            self.site.assets[index].uses += uses;
        }
        Ok(Some(index))
    }

    /// Ships what tags and styles name, under those names.
    pub(super) fn add_references(&mut self, found: References, base: &Base) -> Result<()> {
        for url in found.loaded.iter().chain(&found.linked).filter(|url| url.len() <= MAX_NAME_BYTES) {
            if let Some(file) = self.find_linked(url, base) {
                self.add_unchanged(url, base, &file)?;
            }
        }
        self.listings.extend(found.data.iter().map(|(attribute, text)| Listing::of(attribute.as_deref(), text, base)));
        // Code may make a worker of a block of data.
        let blocks = found.data.into_iter().filter(|(attribute, text)| attribute.is_none() && !text.starts_with('['));
        let blocks: Vec<_> = blocks.map(|(_, text)| text).collect();
        self.data_blocks.extend(blocks.iter().cloned());
        let scripts: Vec<_> = (found.scripts.into_iter().chain(blocks))
            .map(|code| Script::whole(Source::new(base.folder.join("script.js"), code)))
            .collect();
        self.add_loaded_by_texts(&scripts, found.handlers, base, base)
    }
}
