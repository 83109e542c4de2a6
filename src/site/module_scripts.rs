//! Bundles the page's module scripts: as one program where that changes nothing, and always with one copy of each module.

use std::collections::BTreeSet;

use smidge_js::{Bundle, BundleOptions, SCRIPT_EXTENSIONS, Script};
use smidge_source::{Result, extension, is_among};

use super::Loader;
use super::markup::{ScriptElement, Timing};

/// A bundle, and the element that each of its programs takes the place of.
type Placed = (Vec<usize>, Bundle);

impl Loader<'_> {
    pub(super) fn bundle_modules(&self, elements: &[ScriptElement]) -> Result<Vec<Placed>> {
        let late: Vec<usize> = (0..elements.len()).filter(|&it| elements[it].timing != Timing::Blocking).collect();
        let runs: Vec<&[usize]> =
            late.split(|&it| elements[it].timing == Timing::Deferred).filter(|it| !it.is_empty()).collect();
        let bundle = |run: &[usize], parts_entries: bool| -> Result<Placed> {
            let entries: Vec<Script> = run.iter().map(|&it| elements[it].script.clone()).collect();
            let bundle =
                smidge_js::bundle(&entries, &BundleOptions { parts_entries, ..self.bundle_options(&entries) })?;
            Ok((run[if parts_entries { 0 } else { run.len() - 1 }..].to_vec(), bundle))
        };
        let bundle_run = |run: &&[usize]| {
            // A promise's callback runs between two scripts, but not in the middle of one.
            let earlier = (run.len() > 1).then(|| bundle(&run[..run.len() - 1], false)).transpose()?;
            let analysis = earlier.map(|(_, earlier)| self.analysis_of(&[earlier.program])).transpose()?;
            // A joined script leaves no element for its `id` or its handlers.
            let has_attributes = run[..run.len() - 1].iter().any(|&it| !elements[it].tag.attributes.is_empty());
            bundle(run, has_attributes || analysis.is_some_and(|it| it.queues_microtask(0)))
        };
        let bundles = runs.iter().map(bundle_run).collect::<Result<Vec<_>>>()?;
        let mut seen = BTreeSet::new();
        let mut modules = bundles
            .iter()
            .flat_map(|(_, bundle)| &bundle.files)
            .filter(|file| is_among(&extension(file), SCRIPT_EXTENSIONS) && !file.to_string_lossy().ends_with(".d.ts"));
        if modules.all(|file| seen.insert(file)) { Ok(bundles) } else { Ok(vec![bundle(&runs.concat(), true)?]) }
    }
}
