//! Tunes the minifier's choices by the exact cost of the text that is packed.
//!
//! Many changes are priced side by side, each against the same base, and those that gain are then put together.

use rayon::prelude::*;
use smidge_pack::{Effort, Monitor, Plan};

use super::Choices;
use super::steps::Steps;
use crate::error::Result;
use crate::progress::unless_abandoned;

/// A change that adds this share to the estimate is not worth pricing exactly.
const UNLIKELY: f64 = 0.002;
/// The same for `max`.
const HOPELESS: f64 = 0.005;
/// Past this length, fewer changes are tried, so that the time stays about the same.
const FULLY_TUNED_BYTES: usize = 100 << 10;
/// The most single decisions that one pass tries to flip.
const MOST_FLIPS: usize = 200;

pub struct ScriptTuner<'a> {
    steps: &'a Steps<'a>,
    plan: Plan,
    effort: Effort,
    monitor: &'a dyn Monitor,
}

struct Priced {
    choices: Choices,
    bits: f64,
}

impl<'a> ScriptTuner<'a> {
    pub fn new(steps: &'a Steps<'a>, plan: Option<&Plan>, effort: Effort, monitor: &'a dyn Monitor) -> Self {
        Self { steps, plan: plan.cloned().unwrap_or_default(), effort, monitor }
    }

    pub fn tune(&self, start: Choices) -> Result<Choices> {
        let passes = match self.effort {
            Effort::Fast => return Ok(start),
            Effort::Default => 1,
            Effort::Max => 3,
        };
        let mut best = self.priced(start)?;
        for pass in 0..passes {
            self.monitor.progress(pass, passes);
            let (before, base) = (best.bits, best.choices.clone());
            best = self.with_best_of(best, base.alternatives())?;
            if self.effort == Effort::Max {
                // Each run starts from the last one's result, and so picks other decisions.
                let flips = self.flips(&best.choices, best.bits as usize)?;
                best = self.with_best_of(best, flips)?;
            }
            if best.bits >= before {
                break;
            }
        }
        Ok(best.choices)
    }

    /// The bytes that the payload would gain without each family of transformations.
    pub fn savings(&self, choices: &Choices) -> Result<Vec<(&'static str, i64)>> {
        let base = self.priced(choices.clone())?.bits;
        let saving = |(name, without, base): (_, Choices, f64)| {
            let bits = self.priced(without)?.bits - base;
            Ok(bits.is_finite().then(|| (name, (bits / 8.0).round() as i64)))
        };
        let mut trials: Vec<_> =
            choices.without_each().into_iter().map(|(name, without)| (name, without, base)).collect();
        // What is unused has no new name, so removing it is measured with the old names on both sides.
        let unrenamed = self.priced(choices.with(|it| it.properties = choices.properties.without_renaming()))?.bits;
        let untouched = choices.with(|it| it.properties = smidge_js::PropertyChoices::untouched());
        trials.push(("unused properties and methods", untouched, unrenamed));
        let savings: Vec<_> = trials.into_par_iter().map(saving).collect::<Result<_>>()?;
        Ok(savings.into_iter().flatten().filter(|&(_, bytes)| bytes != 0).collect())
    }

    /// With the exact cost of the packed text, which is infinite if the choices are impossible.
    fn priced(&self, choices: Choices) -> Result<Priced> {
        unless_abandoned(self.monitor)?;
        let draft = self.steps.draft(&choices)?;
        let cost = draft.as_ref().and_then(|draft| draft.job()).map(|job| smidge_pack::cost(&job, &self.plan));
        Ok(Priced { choices, bits: cost.transpose()?.map_or(f64::INFINITY, |cost| cost.total_bits()) })
    }

    /// The choices with one decision flipped, for each of a stretch of the decisions that `seed` picks.
    fn flips(&self, choices: &Choices, seed: usize) -> Result<Vec<Choices>> {
        let scripts = self.steps.scripts(choices)?;
        let decisions: Vec<&String> = scripts.iter().flat_map(|script| &script.decisions).collect();
        let picked = decisions.iter().cycle().skip(seed % decisions.len().max(1)).take(MOST_FLIPS.min(decisions.len()));
        Ok(picked
            .map(|&decision| choices.with(|it| it.script.flipped = &it.script.flipped ^ &[decision.clone()].into()))
            .collect())
    }

    /// Prices each change alone. Then adds those that gain, the best first, each only if it still gains.
    fn with_best_of(&self, base: Priced, mut changes: Vec<Choices>) -> Result<Priced> {
        let Some(known) = self.steps.draft(&base.choices)? else { return Ok(base) };
        let known = known.text.text();
        changes.truncate(changes.len() * FULLY_TUNED_BYTES / known.len().max(FULLY_TUNED_BYTES));
        let bar = smidge_pack::estimate(known) * (1.0 + if self.effort == Effort::Max { HOPELESS } else { UNLIKELY });
        let price = |choices: Choices| {
            let draft = if self.monitor.stopped() { None } else { self.steps.draft(&choices)? };
            let text = draft.as_ref().map(|draft| draft.text.text());
            let has_hope = text.is_some_and(|text| text != known && smidge_pack::estimate(text) < bar);
            has_hope.then(|| self.priced(choices)).transpose()
        };
        let priced = changes.into_par_iter().map(price).collect::<Result<Vec<_>>>()?;
        // Less than a byte is not worth another trial.
        let mut gaining: Vec<Priced> = priced.into_iter().flatten().filter(|it| it.bits < base.bits - 8.0).collect();
        gaining.sort_by(|a, b| a.bits.total_cmp(&b.bits));

        let mut gaining = gaining.into_iter();
        let Some(mut best) = gaining.next() else { return Ok(base) };
        for change in gaining.take_while(|_| !self.monitor.stopped()) {
            let both = self.priced(best.choices.with_change(&base.choices, &change.choices))?;
            if both.bits < best.bits {
                best = both;
            }
        }
        Ok(best)
    }
}
