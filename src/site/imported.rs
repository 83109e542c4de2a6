//! Ships the files that an import or `new URL(.., import.meta.url)` names.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use smidge_js::{Analysis, ImportedAsset, Outline, Part, Role, SCRIPT_EXTENSIONS, Script, Sink};
use smidge_source::{Result, extension, is_among};

use super::Loader;
use super::files::Found;
use super::requests::{Requests, immovable_urls};

const TEXTS: &str = "txt text md csv tsv svg xml obj map lvl level shader";

/// Whether code may take a `URL` apart, or add to its text. A `data:` URL or a shorter name would then not do.
fn looks_into_links(analysis: &Analysis) -> bool {
    let is_extended = |pair: &[Part]| matches!(pair, [Part::Unknown, Part::Known(end)] if end.starts_with(['#', '?']));
    let mut rows = [Sink::Markup, Sink::Style].into_iter().flat_map(|sink| analysis.texts(sink).rows);
    analysis.inspects_address("href").is_some()
        || ["pathname", "searchParams", "search"].iter().any(|part| analysis.reads_by_name(part).is_some())
        || analysis.writes_by_name("search")
        || rows.any(|row| row.parts.windows(2).any(is_extended))
}

impl Loader<'_> {
    /// `roles` has the uses of each string literal.
    pub(super) fn add_imported(
        &mut self,
        imported: &[ImportedAsset],
        roles: &BTreeMap<String, Vec<Role>>,
    ) -> Result<()> {
        let (analysis, base) = (&*self.site.analysis.clone(), self.base.clone());
        let immovable = LazyCell::new(|| immovable_urls(analysis));
        let needs_real_url =
            LazyCell::new(|| looks_into_links(analysis) || immovable.iter().any(|url| url.contains(&Part::Unknown)));
        for (asset, roles) in imported.iter().filter_map(|asset| Some((asset, roles.get(&asset.url)?))) {
            let found =
                Found { path: self.project.aliased(&asset.path), name: base.name_of(&asset.url), aliased: false };
            let is_script =
                is_among(&extension(&found.path), SCRIPT_EXTENSIONS) && !self.files.is_excluded(&found.path);
            let is_linked = analysis.usage(&asset.url).is_linked;
            let is_named =
                |url: &Vec<Part>| url.first().and_then(Part::known).is_some_and(|it| it.starts_with(&asset.url));
            // A module for `import()` must keep its exports.
            if is_script && !(is_linked && analysis.imports_address("href") && self.is_for_import(&found)?) {
                self.add_program(&asset.url, &found)?;
            } else if is_script
                || roles.contains(&Role::Key)
                || is_linked && (asset.is_string || *needs_real_url)
                || immovable.iter().any(is_named)
            {
                self.add_unchanged(&asset.url, &base, &found)?;
            } else {
                self.add_literal(&asset.url, roles.len(), &found)?;
            }
        }
        Ok(())
    }

    /// Where there are workers too, its exports tell a module from one of those.
    fn is_for_import(&mut self, found: &Found) -> Result<bool> {
        let script = Script::whole(self.files.text(&found.path)?);
        Ok(!self.starts_workers() || is_among(&extension(&found.path), "js mjs") && Outline::of(&script)?.has_exports)
    }

    /// Some bundlers give the text of a file, where smidge gives its URL.
    pub(super) fn warn_of_unloaded(&mut self, imported: &[ImportedAsset], requests: &Requests) {
        for asset in imported {
            let (usage, kind) = (self.site.analysis.usage(&asset.url), extension(&asset.path));
            let names_it = |part: &Part| matches!(part, Part::Known(text) if text.contains(&asset.url));
            let may_load = usage.loaded
                || requests.all.iter().flat_map(|it| &it.parts).any(names_it)
                || requests.fillers.contains(&asset.url);
            if let Some(cause) = usage.read_at.filter(|_| !may_load && is_among(&kind, TEXTS)) {
                let advice =
                    format!("for its text, add `text_imports = [\"{kind}\"]` to smidge.toml, or import it with ?raw");
                self.warn_at(
                    &cause,
                    &format!("the import of {} gives its URL, which nothing loads; {advice}", asset.url),
                );
                self.site.unloaded_kinds.insert(kind);
            }
        }
    }
}
