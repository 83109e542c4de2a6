//! Builds again with choices that are known, and searches for nothing.

use smidge_pack::Effort;
use smidge_source::Result;

use super::artefact::{Format, Member};
use super::steps::Steps;
use super::{Build, Recipe, Settings, script};
use crate::project::lock::Lock;
use crate::site::Site;

/// The same text as the build that gave `recipe` and `lock`, or as near to it as a changed site allows.
/// Its size means nothing.
pub fn remake(site: &Site, recipe: &Recipe, lock: &Lock) -> Result<Build> {
    let format = if site.shim.is_some() { Format::Js } else { Format::Zip };
    with_steps(site, format, recipe, lock, |steps| {
        let choices = &recipe.choices;
        let draft = steps.draft(choices)?.map_or_else(|| steps.plain(choices), Ok)?;
        let text = match (draft.job(), &recipe.rules) {
            (Some(job), _) => smidge_pack::pack_unsearched(&job, Some(&lock.get().unwrap_or_default()))?.file,
            (None, Some(rules)) => script::shipped(steps, choices, rules, None, &())?.0,
            (None, None) => draft.file(),
        };
        Build::new(steps, recipe.clone(), Member::rough(&text), lock.clone())
    })
}

/// Lends `work` the steps of the build that gave `recipe` and `lock`.
pub(super) fn with_steps<T>(
    site: &Site,
    format: Format,
    recipe: &Recipe,
    lock: &Lock,
    work: impl FnOnce(&Steps) -> Result<T>,
) -> Result<T> {
    let recoded = lock.get().map(|encodings| site.with_encodings(encodings)).transpose()?;
    let golf = site.project.config.golf().filter(|_| recipe.is_golfed);
    work(&Steps::new(recoded.as_ref().unwrap_or(site), Settings::new(format, Effort::Fast), golf)?)
}
