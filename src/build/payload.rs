//! Tunes the minifier's choices by what the model spends on the text that it packs.

use smidge_pack::{Effort, Monitor, Plan};
use smidge_source::Result;

use super::choices::Choices;
use super::steps::Steps;
use crate::tune::{Price, Priced, Tuner};

/// Past this length, fewer changes are tried, so that the time stays about the same.
const FULLY_TUNED_BYTES: usize = 100 << 10;
/// The most single decisions that one pass tries to flip.
const MOST_FLIPS: usize = 200;
/// Less than a byte is not worth another trial.
const LEAST_GAIN_BITS: f64 = 8.0;

struct PayloadBits<'a> {
    steps: &'a Steps<'a>,
    plan: &'a Plan,
}

impl Price<Choices> for PayloadBits<'_> {
    type Detail = ();

    fn exact(&self, choices: &Choices, _: Option<&()>) -> Result<Option<(f64, ())>> {
        let draft = self.steps.draft(choices)?;
        let job = draft.as_ref().and_then(|draft| draft.job());
        Ok(job.map(|job| smidge_pack::estimate_payload(&job, self.plan)).transpose()?.map(|bits| (bits, ())))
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
        let (before, alternatives) = (best.cost, best.choices.alternatives());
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

/// The bytes that the payload would gain without each family of transformations.
pub fn savings(steps: &Steps, plan: &Plan, choices: &Choices) -> Result<Vec<(&'static str, i64)>> {
    let tuner = Tuner::new(PayloadBits { steps, plan }, &());
    // What is unused has no new name, so removing it is measured with the old names on both sides.
    let unrenamed = choices.with(|it| it.properties = choices.properties.without_renaming());
    let untouched = choices.with(|it| it.properties = smidge_js::PropertyChoices::untouched());
    let unused = tuner.savings(unrenamed, vec![("unused properties and methods", untouched)])?;
    Ok([tuner.savings(choices.clone(), choices.without_each())?, unused].concat())
}
