//! The search for a plan: rounds of hill climbing on a sample, each judged at its end by the exact size.
//!
//! Candidates come in batches of a fixed size and are compared only with the plan that the batch began with, so the
//! result does not depend on how many threads share a batch.

mod change;
mod mixer;
pub mod names;
mod sample;
mod simd;

use std::sync::Arc;

use rayon::prelude::*;

use crate::Monitor;
use crate::coder::{self, Coding};
use crate::context::Context;
use crate::plan::Plan;
use crate::random::Random;
use crate::text::Text;
use change::Change;
use mixer::{CHECKPOINTS, Costs, Mixer};
use sample::{Column, Sample};

const BATCH: usize = 8;
/// How far behind, in bits, a candidate may be at the start and still catch up.
const HEAD_START: f32 = 60.0;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub rounds: usize,
    pub batches: usize,
    /// In each round, the exact tries of rates that a sample cannot judge.
    pub exact_tries: usize,
    /// Bits with at least this error are all sampled. Lower is slower and more faithful.
    pub always_kept: f32,
}

pub struct Search<'a> {
    /// One plan must serve them all.
    pub texts: &'a [Text],
    /// What a bit of the texts counts for: more than 1 for an excerpt, less for several texts.
    pub scale: f64,
    /// The bits that the decoder of a plan takes.
    pub decoder_bits: &'a (dyn Fn(&Plan) -> f64 + Sync),
    pub monitor: &'a dyn Monitor,
}

/// A plan with its exact size.
pub struct Judged {
    pub plan: Plan,
    pub bits: f64,
    errors: Vec<Vec<f32>>,
}

/// A plan with its size on the samples. Lists have one item for each text.
struct Sampled {
    plan: Plan,
    columns: Vec<Vec<Arc<Column>>>,
    costs: Vec<Costs>,
    decoder_bits: f64,
    bits: f64,
}

impl Search<'_> {
    /// The smallest of the plans; the first, of equals. None if each needs too much memory.
    pub fn best_of(&self, plans: Vec<Plan>) -> Option<Judged> {
        let judge = |plan: Plan| {
            let encodings: Result<Vec<_>, _> =
                self.texts.par_iter().map(|text| coder::encode(text, &plan, Coding::USUAL)).collect();
            let encodings = encodings.ok()?;
            let bits =
                self.scale * encodings.iter().map(coder::Encoded::bits).sum::<f64>() + (self.decoder_bits)(&plan);
            Some(Judged { plan, bits, errors: encodings.into_iter().map(|encoded| encoded.errors).collect() })
        };
        let judged: Vec<_> = plans.into_par_iter().filter_map(judge).collect();
        judged.into_iter().min_by(|one, other| one.bits.total_cmp(&other.bits))
    }

    pub fn improve(&self, mut best: Judged, budget: Budget) -> Judged {
        // Seeded by the start, so that a search which goes on from a lock file does not repeat the last one.
        let mut random = Random::new(best.bits.to_bits());
        for round in 0..budget.rounds {
            let climbed = self.climb(&best, budget, round, &mut random);
            let turns = std::iter::repeat_with(|| Change::random_turn(&climbed, true, &mut random));
            let tries = if self.monitor.stopped() { 0 } else { budget.exact_tries };
            let turned: Vec<_> = turns.filter_map(|turn| turn.apply(&climbed)).take(tries).collect();
            if let Some(next) =
                self.best_of([climbed].into_iter().chain(turned).collect()).filter(|next| next.bits < best.bits)
            {
                best = next;
            }
            if self.monitor.stopped() {
                break;
            }
        }
        best
    }

    fn climb(&self, start: &Judged, budget: Budget, round: usize, random: &mut Random) -> Plan {
        let texts = self.texts.iter().zip(&start.errors);
        let samples: Vec<_> = texts
            .map(|(text, errors)| Sample::new(text, start.plan.rates, errors, budget.always_kept, random))
            .collect();
        let mut best = self.sampled(&samples, start.plan.clone(), None).expect("with no rival there is no limit");
        // Changes that were good but not the best of their batch get a try on top of the best.
        let mut runners_up: Vec<Change> = Vec::new();
        for batch in 0..budget.batches {
            if self.monitor.stopped() {
                break;
            }
            let changes = runners_up.drain(..).chain(std::iter::repeat_with(|| Change::random(&best.plan, random)));
            let candidates: Vec<_> =
                changes.filter_map(|change| Some((change.apply(&best.plan)?, change))).take(BATCH).collect();
            let better = |(plan, change)| {
                Some((self.sampled(&samples, plan, Some(&best)).filter(|next| next.bits < best.bits)?, change))
            };
            let mut winners: Vec<_> = candidates.into_par_iter().with_max_len(1).filter_map(better).collect();
            winners.sort_by(|one, other| one.0.bits.total_cmp(&other.0.bits));
            let mut winners = winners.into_iter();
            best = winners.next().map_or(best, |winner| winner.0);
            runners_up = winners.map(|winner| winner.1).collect();
            self.monitor.progress(round * budget.batches + batch + 1, budget.rounds * budget.batches);
        }
        best.plan
    }

    /// Prices a plan on the samples, with the rival's columns where they fit. None once it is far behind the rival.
    fn sampled(&self, samples: &[Sample], plan: Plan, rival: Option<&Sampled>) -> Option<Sampled> {
        let decoder_bits = (self.decoder_bits)(&plan);
        let saved = rival.map_or(0.0, |rival| (rival.decoder_bits - decoder_bits) / self.scale) as f32;
        let mut lead = 0.0;
        let (mut all_columns, mut all_costs) = (Vec::new(), Vec::new());
        for (index, sample) in samples.iter().enumerate() {
            let column = |context: &Context| {
                let known = rival.and_then(|rival| {
                    Some(&rival.columns[index][rival.plan.contexts.iter().position(|other| other == context)?])
                });
                known.cloned().unwrap_or_else(|| Arc::new(sample.column(context)))
            };
            let columns: Vec<_> = if rival.is_some() {
                plan.contexts.iter().map(column).collect()
            } else {
                plan.contexts.par_iter().map(column).collect()
            };
            let limits = std::array::from_fn(|checkpoint| {
                let done = (index * CHECKPOINTS + checkpoint + 1) as f32 / (samples.len() * CHECKPOINTS) as f32;
                let slack = HEAD_START * (samples.len() as f32).sqrt() * (1.0 - done) + saved * done;
                rival.map_or(f32::INFINITY, |rival| rival.costs[index][checkpoint] + lead + slack)
            });
            let borrowed: Vec<_> = columns.iter().map(Arc::as_ref).collect();
            let mixer = Mixer {
                points: &sample.points,
                columns: &borrowed,
                selectors: plan.selectors,
                rates: &plan.rates,
                limits: &limits,
            };
            let costs = simd::dispatch(mixer)?;
            lead += rival.map_or(0.0, |rival| rival.costs[index][CHECKPOINTS - 1] - costs[CHECKPOINTS - 1]);
            all_columns.push(columns);
            all_costs.push(costs);
        }
        let bits =
            self.scale * all_costs.iter().map(|costs| f64::from(costs[CHECKPOINTS - 1])).sum::<f64>() + decoder_bits;
        Some(Sampled { plan, columns: all_columns, costs: all_costs, decoder_bits, bits })
    }
}
