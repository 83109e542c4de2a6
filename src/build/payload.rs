//! Tunes the minifier's choices by what the model, or deflate, spends on the text.

use std::collections::HashSet;

use smidge_pack::{Effort, Gauge, Job, Monitor, Plan};
use smidge_source::Result;

use super::choices::Choices;
use super::golf::GaugedBits;
use super::steps::{SHORT_TEXT_BYTES, Steps};
use crate::tune::{Price, Priced, Tuner};

/// Past this length, fewer changes are tried, so that the time stays about the same.
const FULLY_TUNED_BYTES: usize = 100 << 10;
/// The most single decisions that one pass tries to flip.
const MOST_FLIPS: usize = 200;
/// Less than a byte is not worth another trial.
const LEAST_GAIN_BITS: f64 = 8.0;

/// Leaves out the first copy of each long `data:` URL, which costs the same under all choices and takes time to price.
fn without_data(text: &str) -> String {
    const LONG_URL_BYTES: usize = 500;
    let is_in_url = |it: char| it.is_ascii_alphanumeric() || "%+/=;,!-_".contains(it);
    let mut seen = HashSet::new();
    let pieces = text.split_inclusive("data:").map(|piece| {
        let (url, rest) = piece.split_at(piece.find(|it| !is_in_url(it)).unwrap_or(piece.len()));
        if url.len() >= LONG_URL_BYTES && seen.insert(url) { rest } else { piece }
    });
    pieces.collect()
}

struct PayloadBits<'a> {
    steps: &'a Steps<'a>,
    plan: &'a Plan,
}

impl Price<Choices> for PayloadBits<'_> {
    type Detail = ();

    fn exact(&self, choices: &Choices, _: Option<&()>) -> Result<Option<(f64, ())>> {
        let draft = self.steps.draft(choices)?;
        let Some(job) = draft.as_ref().and_then(|draft| draft.job()) else { return Ok(None) };
        let text = &without_data(job.text);
        Ok(Some((smidge_pack::estimate_payload(&Job { text, ..job }, self.plan)?, ())))
    }

    fn are_alike(&self, one: &Choices, other: &Choices) -> Result<bool> {
        let drafts = self.steps.draft(one)?.zip(self.steps.draft(other)?);
        Ok(drafts.is_some_and(|(one, other)| one.text.text == other.text.text))
    }
}

pub fn tune(steps: &Steps, plan: Option<&Plan>, start: &Choices, monitor: &dyn Monitor) -> Result<Choices> {
    let is_long = steps.settings.effort == Effort::Max;
    let passes = if is_long { 3 } else { 1 };
    let plan = plan.cloned().unwrap_or_default();
    let tuner = Tuner::new(PayloadBits { steps, plan: &plan }, monitor);
    let climb = |base: Priced<Choices, ()>, mut changes: Vec<Choices>| {
        let length = steps.draft(&base.choices)?.map_or(0, |draft| draft.text.text.len());
        changes.truncate(changes.len() * FULLY_TUNED_BYTES / length.max(FULLY_TUNED_BYTES));
        tuner.climb(base, changes, None, |_| -LEAST_GAIN_BITS)
    };
    let Some(mut best) = tuner.priced(start.clone())? else { return Ok(start.clone()) };
    for pass in 0..passes {
        monitor.progress(pass, passes);
        let (before, mut alternatives) = (best.cost, best.choices.alternatives());
        alternatives.retain(|it| is_long || it.long_shots() <= best.choices.long_shots());
        best = climb(best, alternatives)?;
        if is_long {
            // Each run starts from the last one's result, and so picks other decisions.
            let mut flips = steps.flips(&best.choices)?;
            let skipped = best.cost as usize % flips.len().max(1);
            flips.rotate_left(skipped);
            flips.truncate(MOST_FLIPS);
            best = climb(best, flips)?;
        }
        if best.cost >= before {
            break;
        }
    }
    Ok(best.choices)
}

/// The choices that deflate likes best, for a page that ships without a decoder.
pub fn tune_unpacked(steps: &Steps, start: Choices, monitor: &dyn Monitor) -> Result<Choices> {
    if steps.settings.effort == Effort::Fast || steps.plain(&start)?.text.text.len() > SHORT_TEXT_BYTES {
        return Ok(start);
    }
    let tuner = Tuner::new(GaugedBits { steps, gauge: Gauge::deflated() }, monitor);
    let Some(base) = tuner.priced(start.clone())? else { return Ok(start) };
    Ok(tuner.climb(base, start.alternatives(), None, |_| 0.0)?.choices)
}

/// The bytes that the payload would gain without each family of transformations.
pub fn savings(steps: &Steps, plan: &Plan, choices: &Choices) -> Result<Vec<(&'static str, i64)>> {
    let tuner = Tuner::new(PayloadBits { steps, plan }, &());
    // What is unused has no new name, so removing it is measured with the old names on both sides.
    let unrenamed = choices.with(|it| it.properties = choices.properties.without_renaming());
    let untouched = choices.with(|it| it.properties = smidge_js::PropertyChoices::untouched());
    let unused = tuner.savings(unrenamed, vec![("unused properties and methods", untouched)])?;
    Ok([tuner.savings(choices.clone(), choices.without_each())?, unused].concat())
}
