//! Tunes a golfed program by a [`Gauge`]. Each round tries every choice and decision, and then anneals the letters.

use rayon::prelude::*;
use smidge_pack::{Effort, Gauge, Monitor, Variable};

use super::Choices;
use super::steps::Steps;
use crate::error::Result;

/// Past this length, fewer steps are taken, so that the time stays about the same.
const FULLY_TUNED_BYTES: usize = 2000;

/// How much each effort may try.
struct Allowance {
    rounds: usize,
    /// Changes of a choice or a decision, in a round.
    changes: usize,
    /// Changes of letters, in a round.
    renamings: usize,
}

#[derive(Clone)]
pub struct Priced {
    pub choices: Choices,
    pub gauge: Gauge,
}

pub struct GolfTuner<'a> {
    pub steps: &'a Steps<'a>,
    pub effort: Effort,
    pub monitor: &'a dyn Monitor,
}

impl GolfTuner<'_> {
    pub fn tune(&self, starts: &[Choices], gauge: &Gauge) -> Result<Priced> {
        let Allowance { rounds, changes, renamings } = match self.effort {
            Effort::Fast => Allowance { rounds: 1, changes: 0, renamings: 500 },
            Effort::Default => Allowance { rounds: 2, changes: 150, renamings: 8_000 },
            Effort::Max => Allowance { rounds: 16, changes: 400, renamings: 25_000 },
        };
        let starts = starts.iter().map(|start| self.priced(start.clone(), gauge)).collect::<Result<Vec<_>>>()?;
        let mut best = starts.into_iter().min_by_key(|start| start.gauge.bits()).expect("there is a start");
        let length = self.steps.plain(&best.choices)?.text.text().len();
        let scaled = |steps: usize| steps * FULLY_TUNED_BYTES / length.max(FULLY_TUNED_BYTES);
        // Each run of `max` starts from the last one's result, and so takes other steps.
        let first_seed =
            (best.choices.script.letters.values()).fold(0, |seed, &letter| (seed * 31 + letter as usize) % 9973);
        best = self.with_letters(best, scaled(renamings) / 8, first_seed)?;
        for round in (0..rounds).take_while(|_| changes > 0 && !self.monitor.stopped()) {
            self.monitor.progress(round, rounds);
            let seed = first_seed + round + 1;
            best = self.with_changes(best, scaled(changes), seed)?;
            best = self.with_letters(best, scaled(renamings), seed)?;
        }
        Ok(best)
    }

    /// The bytes that the artefact would gain without each family of transformations.
    pub fn savings(&self, choices: &Choices, gauge: &Gauge) -> Result<Vec<(&'static str, i64)>> {
        let base = self.priced(choices.clone(), gauge)?.gauge;
        let saving = |(name, without)| {
            let bits = i64::from(self.priced(without, &base)?.gauge.bits()) - i64::from(base.bits());
            Ok((name, bits / 8))
        };
        let mut trials = choices.without_each();
        let golfing = choices.script.without_each_golfing().into_iter();
        trials.extend(golfing.map(|(name, script)| (name, choices.with(|it| it.script = script))));
        let savings: Vec<_> = trials.into_par_iter().map(saving).collect::<Result<_>>()?;
        Ok(savings.into_iter().filter(|&(_, bytes)| bytes != 0).collect())
    }

    fn priced(&self, choices: Choices, gauge: &Gauge) -> Result<Priced> {
        Ok(Priced { gauge: gauge.measure(self.steps.plain(&choices)?.text.text().as_bytes()), choices })
    }

    fn with_letters(&self, base: Priced, steps: usize, seed: usize) -> Result<Priced> {
        let (draft, scripts) = (self.steps.plain(&base.choices)?, self.steps.scripts(&base.choices)?);
        let text = draft.text.text();
        let Some((script, start)) = scripts.iter().find_map(|it| Some((it, text.find(it.program.text())?))) else {
            return Ok(base);
        };
        let variables: Vec<Variable> = (script.variables.iter())
            .map(|it| Variable {
                places: it.places.iter().map(|place| start + place).collect(),
                conflicts: &it.conflicts,
                barred: &it.barred,
            })
            .collect();
        let (letters, gauge) =
            smidge_pack::choose_letters(text, &variables, &base.gauge, steps, seed as u64, self.monitor);
        let letters = script.variables.iter().map(|it| it.label.clone()).zip(letters).collect();
        let renamed = self.priced(base.choices.with(|it| it.script.letters = letters), &gauge)?;
        Ok(if renamed.gauge.bits() <= base.gauge.bits() { renamed } else { base })
    }

    /// Prices up to `most` changes alone. Then adds those that gain, the best first, each only if it still gains.
    fn with_changes(&self, base: Priced, most: usize, seed: usize) -> Result<Priced> {
        let (known, scripts) = (self.steps.plain(&base.choices)?, self.steps.scripts(&base.choices)?);
        let flip =
            |it: &String| base.choices.with(|all| all.script.flipped = &all.script.flipped ^ &[it.clone()].into());
        let mut changes = base.choices.alternatives();
        changes.retain(|change| change.script.suits_golfing());
        changes.extend(scripts.iter().flat_map(|script| &script.decisions).map(flip));
        // Where there are too many, each round takes the next stretch of them.
        let skipped = if changes.len() > most { (seed - 1) * most % changes.len() } else { 0 };
        changes.rotate_left(skipped);
        changes.truncate(most);

        let price = |choices: Choices| {
            let is_new = !self.monitor.stopped() && self.steps.plain(&choices)?.text.text() != known.text.text();
            is_new.then(|| self.priced(choices, &base.gauge)).transpose()
        };
        let priced = changes.into_par_iter().map(price).collect::<Result<Vec<_>>>()?;
        // A long search also takes some of the changes that make no difference, since they may open a way.
        let slack = |index: usize| u32::from(self.effort == Effort::Max && (index * 7 + seed).is_multiple_of(3));
        let mut gaining: Vec<(Priced, u32)> =
            priced.into_iter().flatten().enumerate().map(|(index, it)| (it, slack(index))).collect();
        gaining.retain(|(it, slack)| it.gauge.bits() < base.gauge.bits() + slack);
        gaining.sort_by_key(|(it, _)| it.gauge.bits());

        let mut best = base.clone();
        for (change, slack) in gaining.into_iter().take_while(|_| !self.monitor.stopped()) {
            let both = self.priced(best.choices.with_change(&base.choices, &change.choices), &best.gauge)?;
            if both.gauge.bits() < best.gauge.bits() + slack {
                best = both;
            }
        }
        Ok(best)
    }
}
