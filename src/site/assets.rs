//! The files that ship with the page, and how freely each may be moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use smidge_js::{Library, Platform, STYLE_ADDRESSES, Script, Sink, addresses};
use smidge_page::{Link, Node, NodeKind, Observers, Part, Tag};
use smidge_source::{Cause, Result, Source, extension, is_among, normalise, relative};

use super::files::{self, Base, Found, MEDIA, is_local, is_remote, site_path, split_url};
use super::listings::Listing;
use super::references::{self, References};
use super::{Loader, observers, preprocess};
use crate::project::PAGE_NAME;

/// Files that make the browser load others.
const LINKING: &str = "html htm css svg webmanifest gltf js mjs";
const COMPILED: &str = "html htm css scss sass js mjs cjs jsx ts mts cts tsx";
/// Files that lose their origin or their base as a `data:` URL, or that other tools look up by name.
const IMMOVABLE: &str = "html htm css webmanifest gltf js mjs";

/// What may be done with an asset. Each use of it can only lower this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// It keeps its name and format: not every use is known.
    Fixed,
    Rename,
    /// It may also become a `data:` URL.
    Inline,
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub path: PathBuf,
    /// Its path in the zip, unless it gets a shorter one.
    pub name: String,
    pub data: Vec<u8>,
    pub freedom: Freedom,
    /// It is not recompressed.
    pub keeps_bytes: bool,
    /// The string literals that stand for it and can be rewritten, each with the query or fragment that must stay.
    pub literals: BTreeMap<String, String>,
    /// It ships even if the code that holds those literals turns out to be dead.
    pub required: bool,
    /// How many copies inlining would make.
    pub uses: usize,
}

impl super::Site {
    /// Code that takes markup or a timer's code from a string which is not followed may have fetched it.
    pub(super) fn add_loaded_texts(&mut self) {
        let texts: Vec<&str> = self.assets.iter().filter_map(|asset| std::str::from_utf8(&asset.data).ok()).collect();
        let is_open = |sink| !texts.is_empty() && self.analysis.texts(sink).meets_unknown;
        let (takes_markup, takes_code) = (is_open(Sink::Markup), is_open(Sink::Handler));
        let taken = texts.into_iter().filter(|text| takes_markup && text.contains('<') || takes_code);
        self.outside.texts.extend(taken.map(str::to_owned));
    }

    /// The sinks to which code may give an edited text of the page's own markup or styles, which loads a file.
    pub(super) fn edited_loads(&self) -> Vec<Sink> {
        let is_link = |part: &Part| !matches!(part, Part::Text(_));
        let has = |name: &str| {
            let mut attributes = self.nodes.iter().filter_map(Node::tag).flat_map(|tag| &tag.attributes);
            attributes.any(|it| it.name.ends_with(name) && it.rewritten.iter().flatten().any(is_link))
        };
        let loads =
            |tag: &Tag| tag.attributes.iter().any(|it| references::is_loaded(tag, &it.name) && is_local(&it.value));
        let in_node = |node: &Node| match &node.kind {
            NodeKind::Start(tag) => loads(tag),
            NodeKind::Verbatim(text) => References::in_markup(text).loaded.iter().any(|url| is_local(url)),
            _ => false,
        };
        let in_sheet = |node: &Node| matches!(&node.kind, NodeKind::Css(parts) if parts.iter().any(is_link));
        let edits = |members: &str| members.split_whitespace().any(|member| self.analysis.edits_address(member));
        let has_styles = has("style") || self.nodes.iter().any(in_sheet);
        let in_markup = (has_styles || has("srcset") || self.nodes.iter().any(in_node)) && edits("innerHTML outerHTML")
            || self.assets.iter().any(|asset| self.is_filled_template(asset));
        let in_link = (has("href") || !self.originals.sheets.is_empty()) && edits("href baseVal")
            || has("srcset") && edits("srcset");
        let edits_sheet = || {
            let Observers { code, styles } = observers::observers(self);
            code.reads_text.and(observers::finds_sheet("style", &self.nodes, &self.analysis, &styles)).is_some()
        };
        let in_style = has_styles && (edits(STYLE_ADDRESSES) || edits_sheet());
        let sinks = [(in_markup, Sink::Markup), (in_link, Sink::Link), (in_style, Sink::Style)];
        sinks.into_iter().filter_map(|(is_edited, sink)| is_edited.then_some(sink)).collect()
    }

    /// Whether code may fetch this file, and fill in a URL of its markup, as in `<img src="{{icon}}">`.
    fn is_filled_template(&self, asset: &Asset) -> bool {
        let has_gap = |url: &String| url.contains(['{', '$', '%', '<']);
        ["replace", "replaceAll"].iter().any(|method| self.analysis.has_member(method))
            && is_among(&extension(&asset.path), "html htm")
            && self.may_fetch(asset)
            && References::in_markup(&String::from_utf8_lossy(&asset.data)).loaded.iter().any(has_gap)
    }

    /// Where code may look into the URL of an asset that it finds in the page.
    pub fn url_inspection(&self) -> Option<Cause> {
        // What these give is not followed.
        const READERS: &str = "attributes getAttributeNode getAttributeNodeNS getAttributeNS getHTML serializeToString \
            computedStyleMap attributeStyleMap dataTransfer getEntries getEntriesByName getEntriesByType";
        let mut attributes = self.nodes.iter().filter_map(Node::tag).flat_map(|tag| &tag.attributes);
        let has_links = attributes.any(|it| it.name.ends_with("href") && it.rewritten.is_some());
        // `content` is far more often a template's than a style's.
        let mut holders = addresses().filter(|&member| member != "content" && (member != "href" || has_links));
        let inspected = holders.find_map(|member| self.analysis.inspects_address(member));
        inspected.or_else(|| READERS.split(' ').find_map(|member| self.analysis.reads_by_name(member)))
    }
}

impl Loader<'_> {
    /// Gives the index of the asset, which is added if it is new.
    pub(super) fn add_asset(&mut self, found: &Found, freedom: Freedom) -> Result<usize> {
        let assets = &mut self.site.assets;
        if let Some(index) = assets.iter().position(|it| it.name == found.name && it.path == found.path) {
            assets[index].freedom = assets[index].freedom.min(freedom);
            return Ok(index);
        }
        let (index, kind) = (assets.len(), extension(&found.path));
        let data = self.files.bytes(&found.path)?;
        // Tiled's tile sets are `.tsx` too.
        if is_among(&kind, "ts tsx mts jsx scss") && !data.starts_with(b"<?xml") {
            let cause = "only the entry page's scripts and styles are compiled; list a script under [outputs]";
            self.site.warnings.push(format!("{} ships as it is: {cause}", found.path.display()));
        }
        let text = (is_among(&kind, LINKING) || !is_among(&kind, MEDIA)).then(|| self.decoded(&kind, &data));
        self.site.assets.push(Asset {
            path: found.path.clone(),
            name: found.name.clone(),
            data,
            freedom: if is_among(&kind, IMMOVABLE) { Freedom::Fixed } else { freedom },
            literals: BTreeMap::new(),
            keeps_bytes: false,
            required: false,
            uses: 0,
        });
        if let Some(text) = text {
            self.site.outside.open |= is_among(&kind, "html htm");
            let own = Base::of(&found.path, &found.name);
            match kind.as_str() {
                "svg" if freedom > Freedom::Fixed => self.drawings.push((index, text)),
                "html" | "htm" | "svg" => self.read_document(index, &text)?,
                "css" => self.add_urls(references::in_css(&text), &own)?,
                "webmanifest" | "gltf" => self.add_urls(references::in_manifest(&text), &own)?,
                "js" | "mjs" => {
                    self.add_late_script(&text);
                    self.add_loaded_by_file(Script::whole(Source::new(&found.path, text)), &own)?;
                }
                _ => self.listings.push(Listing::of(None, &text, &own)),
            }
        }
        Ok(index)
    }

    /// A file that ships as it is, as a browser reads it.
    fn decoded(&self, kind: &str, data: &[u8]) -> String {
        let charset = match kind {
            "html" | "htm" => &smidge_page::declared_charset(data),
            "css" => preprocess::declared_charset(data).unwrap_or(&self.files.charset),
            _ => "",
        };
        smidge_source::decode(data, charset).0.into_owned()
    }

    /// Ships what a script loads, from each place that its URLs may start from.
    fn add_loaded_by_file(&mut self, script: Script, own: &Base) -> Result<()> {
        let mut bases = self.script_bases.clone();
        if bases.is_empty() {
            let may_be_worker =
                ["Worker", "SharedWorker"].iter().any(|it| self.site.analysis.reads_by_name(it).is_some());
            bases.push(self.base.clone());
            bases.extend(Some(own.clone()).filter(|own| may_be_worker && own.folder != self.base.folder));
        }
        let (known, mut warnings) = (self.site.warnings.len(), Vec::new());
        for base in &bases {
            self.add_loaded_by_texts(std::slice::from_ref(&script), Vec::new(), own, base)?;
            warnings.push(self.site.warnings.split_off(known));
        }
        // A file is missing only if it is found from none of them.
        let is_common = |warning: &&String| warnings.iter().all(|it| it.contains(warning));
        self.site.warnings.extend(warnings[0].iter().filter(is_common).cloned());
        Ok(())
    }

    /// Ships what the markup or the rules in a file load, where code may put that file's text in the page.
    pub(super) fn add_loaded_by_inserted_texts(&mut self) -> Result<()> {
        let is_open = |sink| {
            let texts = self.site.analysis.texts(sink);
            texts.meets_unknown && texts.rows.iter().any(|row| row.is_certain)
        };
        let (is_inserted, is_styled) = (is_open(Sink::Markup), is_open(Sink::Style));
        let is_applied = is_inserted || is_styled || is_open(Sink::Content);
        let (base, mut next) = (self.base.clone(), 0);
        let in_tags = |text: &str| {
            if is_inserted && text.contains('<') { References::in_markup(text).loaded } else { Vec::new() }
        };
        for text in if is_inserted || is_styled { self.names_in_data().embedding } else { Vec::new() } {
            self.add_urls([references::in_css(&text), in_tags(&text)].concat(), &base)?;
        }
        while let Some(asset) = self.site.assets.get(next) {
            let text = std::str::from_utf8(&asset.data).unwrap_or_default().trim_start_matches('\u{feff}');
            let urls = match extension(&asset.path).as_str() {
                // It goes into the page string by string, and never whole.
                "json" => Vec::new(),
                "css" if is_applied => references::in_css(text),
                _ => in_tags(text),
            };
            self.add_urls(urls, &base)?;
            next += 1;
        }
        Ok(())
    }

    /// Ships a file under its own name.
    pub(super) fn add_fixed(&mut self, found: &Found) -> Result<()> {
        if !self.is_left_out(found) {
            let index = self.add_asset(found, Freedom::Fixed)?;
            self.site.assets[index].required = true;
        }
        Ok(())
    }

    /// The same, for a URL that cannot be rewritten, and so must work from the folder where the zip is unpacked.
    pub(super) fn add_unchanged(&mut self, url: &str, base: &Base, found: &Found) -> Result<()> {
        if base.is_left_by(url) && !self.is_left_out(found) {
            let name = &found.name;
            let warning = format!("{url} cannot be rewritten, and finds {name} only if the game is at a server's root");
            self.site.warnings.push(warning);
        }
        self.add_fixed(found)
    }

    /// Whether a file is no asset: it is excluded or hosted, or the page or a further program has its name.
    pub(super) fn is_left_out(&self, found: &Found) -> bool {
        self.files.is_excluded(&found.path)
            || self.site.hosted.contains_key(&found.name)
            || Library::at(&format!("/{}", found.name)).is_some()
            || found.name.eq_ignore_ascii_case(PAGE_NAME)
            || self.project.config.outputs.contains_key(&found.name)
            || self.site.extras.iter().any(|extra| extra.name == found.name)
    }

    /// Whether a path will be answered although the project has no such file. Its own server may answer any route.
    pub(super) fn is_provided(&self, name: &str) -> bool {
        let has_server = self.site.extras.iter().any(|extra| extra.program.platform() == Platform::Node);
        (has_server && extension(name).is_empty())
            || self.project.config.outputs.contains_key(name)
            || self.site.hosted.contains_key(name)
    }

    pub(super) fn find_hosted(&mut self) -> Result<()> {
        for url in &self.project.config.hosted {
            if !is_local(&url.path) {
                return Err(self
                    .project
                    .config
                    .error(url, "`hosted` takes paths on the game's own server, such as \"api/scores\""));
            }
            let file = self.files.find(&url.path, &self.base).map(|found| found.path);
            self.site.hosted.insert(self.base.name_of(&url.path), file);
        }
        Ok(())
    }

    /// Resolves a URL that the browser will load. One that leads nowhere stays as it is, with a warning.
    pub(super) fn link(
        &mut self,
        url: &str,
        base: &Base,
        freedom: Freedom,
        source: &Source,
        offset: usize,
    ) -> Result<Option<Link>> {
        if self.note_library(url) {
            return Ok(None);
        }
        let Some(found) = self.files.find(url, base) else {
            if is_remote(url) {
                self.warn(source, offset, &format!("{url} is an outside resource, which js13k forbids"));
            } else if is_local(url) && !self.is_provided(&base.name_of(url)) {
                self.warn(source, offset, &format!("cannot find {url}"));
            }
            return Ok(None);
        };
        if self.is_left_out(&found) {
            if self.files.is_excluded(&found.path) && !self.is_provided(&found.name) {
                self.warn(source, offset, &format!("{url} is excluded, so the browser will ask for it in vain"));
            }
            return Ok(None);
        }
        let suffix = lasting_suffix(url);
        let asset = self.add_asset(&found, if suffix.is_empty() { freedom } else { freedom.min(Freedom::Rename) })?;
        self.site.assets[asset].required = true;
        self.site.assets[asset].uses += 1;
        Ok(Some(Link { asset, suffix }))
    }

    pub(super) fn add_urls(&mut self, loaded: Vec<String>, base: &Base) -> Result<()> {
        self.add_references(References { loaded, ..References::default() }, base)
    }

    /// Adds `include`, and what is left of `public/`.
    pub(super) fn add_listed_files(&mut self) -> Result<()> {
        let public = self.project.public();
        let named: Vec<_> = self
            .project
            .config
            .include
            .iter()
            .map(|item| self.project.as_on_disk(&normalise(&self.project.root.join(&item.path))))
            .collect();
        for path in self.listed_paths.clone() {
            // A folder's scripts and styles need not ship a second time.
            let is_compiled = self.files.is_read(&self.project.aliased(&path)) && is_among(&extension(&path), COMPILED);
            let folder =
                named.iter().find(|item| path.starts_with(item)).map_or(path.parent().unwrap_or(&path), |it| it);
            if !named.contains(&path) && (is_compiled || self.warn_if_linked_out(&path, folder)) {
                continue;
            }
            let folder = [&public, &self.base.folder].into_iter().find(|folder| path.starts_with(folder));
            let name = site_path(&relative(folder.unwrap_or(&self.project.root), &path));
            self.add_fixed(&Found { path: self.project.aliased(&path), name, aliased: false })?;
        }
        for path in files::walk(self.project, &public) {
            let found = Found { name: relative(&public, &path), path, aliased: false };
            if let Some(asset) = self.site.assets.iter_mut().find(|asset| asset.path == found.path) {
                asset.required = true;
            } else if !self.files.is_read(&found.path)
                && !self.project.is_by_product(&found.path)
                && !self.warn_if_linked_out(&found.path, self.project.root_for(&found.path))
            {
                self.add_fixed(&found)?;
            }
        }
        Ok(())
    }

    pub(super) fn real(&self, path: &Path) -> PathBuf {
        self.project.vfs.real_path(path).unwrap_or_else(|_| path.to_owned())
    }

    /// Whether a symbolic link leads from `folder` to a file that is hidden, or outside it and the project.
    fn warn_if_linked_out(&mut self, path: &Path, folder: &Path) -> bool {
        let (real, folder) = (self.real(path), self.real(folder));
        let is_private = [&self.project.root, &folder].iter().all(|top| files::is_private(&real, top))
            && !self.files.is_excluded(path);
        if is_private {
            let advice = "list it under `include` to ship it";
            self.site.warnings.push(format!(
                "{} is left out, since it is a link to {}; {advice}",
                path.display(),
                real.display()
            ));
        }
        is_private
    }
}

/// A query only defeats caches, except on a page or script, which can read it. A fragment picks a part.
pub fn lasting_suffix(url: &str) -> String {
    let (path, suffix) = split_url(url);
    if is_among(&extension(path), IMMOVABLE) { suffix } else { &suffix[suffix.find('#').unwrap_or(suffix.len())..] }
        .to_owned()
}
