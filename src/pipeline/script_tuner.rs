//! Tunes the minifier's choices and the variables' names, by the exact cost of the text that is packed.
//!
//! Many changes are priced side by side, each against the same base, and those that gain are then put together.

use rayon::prelude::*;
use smidge_pack::{Blanks, Effort, Hole, Monitor, Plan};

use super::Choices;
use super::steps::Steps;
use crate::error::Result;

/// A change whose estimate is this many bits worse is not worth pricing exactly.
const HOPELESS_BITS: f64 = 8.0 * 25.0;
/// Past this length, the time for one pass over the choices is better left unspent.
const LONGEST_TUNED: usize = 200 << 10;
/// The most single decisions that one pass tries to flip.
const MOST_FLIPS: usize = 150;

/// How much each effort may try.
struct Allowance {
    /// Passes over the choices.
    passes: usize,
    flips_decisions: bool,
    /// The steps of the name search for each use of a name, before the passes and after each.
    first_name_steps: usize,
    name_steps: usize,
}

pub struct ScriptTuner<'a> {
    steps: &'a Steps<'a>,
    plan: Plan,
    allowance: Allowance,
    monitor: &'a dyn Monitor,
}

struct Priced {
    choices: Choices,
    bits: f64,
}

impl<'a> ScriptTuner<'a> {
    pub fn new(steps: &'a Steps<'a>, plan: Option<&Plan>, effort: Effort, monitor: &'a dyn Monitor) -> Self {
        let allowance = match effort {
            Effort::Fast => Allowance { passes: 0, flips_decisions: false, first_name_steps: 1500, name_steps: 0 },
            Effort::Default => {
                Allowance { passes: 1, flips_decisions: false, first_name_steps: 1500, name_steps: 8000 }
            }
            Effort::Max => Allowance { passes: 3, flips_decisions: true, first_name_steps: 8000, name_steps: 80_000 },
        };
        Self { steps, plan: plan.cloned().unwrap_or_default(), allowance, monitor }
    }

    pub fn tune(&self, start: Choices) -> Result<Choices> {
        let Allowance { passes, first_name_steps, name_steps, .. } = self.allowance;
        let Some(length) = self.steps.draft(&start)?.map(|draft| draft.text.text().len()) else { return Ok(start) };
        // Each run of `max` starts from other names, and so takes another path.
        let seed = start
            .script
            .names
            .values()
            .flat_map(|name| name.bytes())
            .fold(0u64, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte));
        let start = if passes > 0 && length <= LONGEST_TUNED { self.with_best_properties(start)? } else { start };
        let mut best = self.with_better_names(start, first_name_steps, seed)?;
        for pass in (0..passes).take_while(|_| !self.monitor.stopped()) {
            self.monitor.progress(2 * pass, 2 * passes);
            if length <= LONGEST_TUNED {
                let script = &best.choices.script;
                let changes = (0..smidge_js::Choices::COUNT).flat_map(|index| script.alternatives(index)).collect();
                best = self.with_best_of(best, changes)?;
                if self.allowance.flips_decisions {
                    let flips = self.flips(&best.choices, seed as usize % 1000 + pass)?;
                    best = self.with_best_of(best, flips)?;
                }
            }
            self.monitor.progress(2 * pass + 1, 2 * passes);
            best = self.with_better_names(best.choices, name_steps, seed.wrapping_add(1 + pass as u64))?;
        }
        Ok(best.choices)
    }

    /// The exact cost of the packed text; infinite if the choices are impossible.
    pub fn bits(&self, choices: &Choices) -> Result<f64> {
        let draft = self.steps.draft(choices)?;
        let Some(job) = draft.as_ref().and_then(|draft| draft.job()) else { return Ok(f64::INFINITY) };
        Ok(smidge_pack::cost(&job, &self.plan)?.total_bits())
    }

    fn priced(&self, choices: Choices) -> Result<Priced> {
        Ok(Priced { bits: self.bits(&choices)?, choices })
    }

    /// Changes one choice about properties at a time, and keeps each change that gains.
    fn with_best_properties(&self, start: Choices) -> Result<Choices> {
        let mut best = self.priced(start)?;
        for index in (0..smidge_js::PropertyChoices::COUNT).take_while(|_| !self.monitor.stopped()) {
            let others = best.choices.properties.alternatives(index).into_par_iter();
            let others = others.map(|properties| self.priced(best.choices.with(|it| it.properties = properties)));
            for other in others.collect::<Result<Vec<_>>>()? {
                if other.bits < best.bits {
                    best = other;
                }
            }
        }
        Ok(best.choices)
    }

    fn with_better_names(&self, choices: Choices, steps_for_a_hole: usize, seed: u64) -> Result<Priced> {
        let scripts = self.steps.scripts(&choices)?;
        let namings = scripts.iter().map(|script| &script.naming);
        let Some(naming) = namings.max_by_key(|naming| naming.holes.len()) else { return self.priced(choices) };
        let search = || {
            let hole = |it: &smidge_js::Hole| Hole {
                range: it.range.clone(),
                variable: it.variable,
                follows_key: it.key_length.is_some(),
            };
            let blanks = Blanks {
                text: &naming.text,
                holes: &naming.holes.iter().map(hole).collect::<Vec<_>>(),
                names: &naming.variables.iter().map(|variable| variable.name.clone()).collect::<Vec<_>>(),
                originals: &naming.variables.iter().map(|variable| variable.original.as_str()).collect::<Vec<_>>(),
                distinct: &naming.distinct,
                allows: &|variable, name| naming.allows(variable, name),
            };
            if let Ok(path) = std::env::var("DUMP") {
                let keys: Vec<_> = naming.holes.iter().map(|it| it.key_length).collect();
                std::fs::write(
                    path,
                    serde_json::json!([
                        blanks.text,
                        blanks.holes,
                        blanks.names,
                        blanks.originals,
                        blanks.distinct,
                        keys
                    ])
                    .to_string(),
                )
                .unwrap();
            }
            let names = smidge_pack::choose_names(&blanks, steps_for_a_hole * naming.holes.len(), seed, self.monitor);
            let labels = naming.variables.iter().map(|variable| variable.label.clone());
            self.priced(choices.with(|it| it.script.names = labels.zip(names).collect()))
        };
        let (renamed, bits) = rayon::join(search, || self.bits(&choices));
        let (renamed, bits) = (renamed?, bits?);
        if std::env::var("TRACE").is_ok() {
            eprintln!("names {:.0} -> {:.0}", bits / 8.0, renamed.bits / 8.0);
        }
        Ok(if renamed.bits < bits { renamed } else { Priced { choices, bits } })
    }

    /// The choices with one decision flipped, for a stretch of the decisions that `turn` picks.
    fn flips(&self, choices: &Choices, turn: usize) -> Result<Vec<smidge_js::Choices>> {
        let scripts = self.steps.scripts(choices)?;
        let decisions: Vec<&String> = scripts.iter().flat_map(|script| &script.decisions).collect();
        let picked = decisions.iter().cycle().skip(turn * MOST_FLIPS % decisions.len().max(1));
        let flip = |&decision: &&String| {
            let mut script = choices.script.clone();
            script.flipped = &script.flipped ^ &[decision.clone()].into();
            script
        };
        Ok(picked.take(MOST_FLIPS.min(decisions.len())).map(flip).collect())
    }

    /// Prices each change alone. Then adds those that gain, the best first, each only if it still gains.
    fn with_best_of(&self, base: Priced, changes: Vec<smidge_js::Choices>) -> Result<Priced> {
        let Some(known) = self.steps.draft(&base.choices)? else { return Ok(base) };
        let bar = smidge_pack::estimate(known.text.text()) + HOPELESS_BITS;
        let price = |script: smidge_js::Choices| {
            let choices = base.choices.with(|it| it.script = script);
            let draft = if self.monitor.stopped() { None } else { self.steps.draft(&choices)? };
            let text = draft.as_ref().map(|draft| draft.text.text());
            if std::env::var("TRACE").is_ok()
                && let Some(text) = text
                && text != known.text.text()
            {
                let (a, b) = (serde_json::json!(base.choices.script), serde_json::json!(choices.script));
                let what: Vec<_> = b
                    .as_object()
                    .unwrap()
                    .iter()
                    .filter(|(k, v)| a[k.as_str()] != **v)
                    .map(|(k, v)| format!("{k}={v}"))
                    .collect();
                eprintln!(
                    "{} {:.0} est {:.0}",
                    what.join(" "),
                    (self.bits(&choices)? - base.bits) / 8.0,
                    (smidge_pack::estimate(text) - bar + HOPELESS_BITS) / 8.0
                );
                return Ok(None);
            }
            let has_hope = text.is_some_and(|text| text != known.text.text() && smidge_pack::estimate(text) < bar);
            has_hope.then(|| self.priced(choices)).transpose()
        };
        let priced = changes.into_par_iter().map(price).collect::<Result<Vec<_>>>()?;
        let mut gaining: Vec<Priced> = priced.into_iter().flatten().filter(|it| it.bits < base.bits).collect();
        gaining.sort_by(|a, b| a.bits.total_cmp(&b.bits));

        let mut gaining = gaining.into_iter();
        let Some(mut best) = gaining.next() else { return Ok(base) };
        for change in gaining.take_while(|_| !self.monitor.stopped()) {
            let script = best.choices.script.with_change(&base.choices.script, &change.choices.script);
            let both = self.priced(best.choices.with(|it| it.script = script))?;
            if both.bits < best.bits {
                best = both;
            }
        }
        Ok(best)
    }
}
