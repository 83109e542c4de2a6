//! What each family of transformations saves. Only a report asks, so a build does not wait for it.

use smidge_pack::Gauge;
use smidge_source::Result;

use super::artefact::Format;
use super::golf::GaugedBits;
use super::remake::with_steps;
use super::{Build, payload};
use crate::site::Site;
use crate::tune::Tuner;

/// In bytes; none for a page that is neither packed nor golfed.
pub fn savings(site: &Site, build: &Build) -> Result<Vec<(&'static str, i64)>> {
    let (recipe, choices) = (&build.recipe, &build.recipe.choices);
    if build.packed.is_none() && !recipe.is_golfed {
        return Ok(Vec::new());
    }
    let format = if site.shim.is_some() { Format::Js } else { build.artefact.format };
    with_steps(site, format, recipe, &build.lock, |steps| {
        let gauge = match (&build.packed, &recipe.rules) {
            (Some(packed), _) => return payload::savings(steps, &packed.plan, choices),
            (None, Some(rules)) => Gauge::crushed(rules),
            (None, None) if site.shim.is_some() => Gauge::plain(),
            (None, None) => Gauge::deflated(),
        };
        let golfing = choices.script.without_each_golfing().into_iter();
        let mut trials = choices.without_each();
        trials.extend(golfing.map(|(name, script)| (name, choices.with(|it| it.script = script))));
        Tuner::new(GaugedBits { steps, gauge }, &()).savings(choices.clone(), trials)
    })
}
