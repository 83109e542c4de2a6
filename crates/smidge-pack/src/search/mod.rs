//! The search for a plan: hill climbing, with each candidate priced by the [mixer].
//!
//! Candidates come in batches of a fixed size and are compared only with the plan that the batch began with, so the
//! result does not depend on how many threads share a batch.

mod change;
mod columns;
mod mixer;
pub mod names;
mod simd;

use std::sync::Arc;

use rayon::prelude::*;

use crate::Monitor;
use crate::context::Context;
use crate::plan::{MAX_CONTEXTS, Plan};
use crate::random::Random;
use crate::text::Text;
use change::Change;
use columns::{Column, Records, Schedule};
use mixer::{CHECKPOINTS, Costs, Mixer, NO_LIMITS};

const BATCH: usize = 8;
/// How far behind, in bits, a candidate may be at the start and still catch up.
const HEAD_START: f64 = 20.0;
/// Two contexts that stand in for each other both look useless, so only this many go before all are priced again.
const MOST_DROPPED: usize = 3;

/// What the model spends on a text.
pub fn bits_under(text: &Text, plan: &Plan) -> f64 {
    let (records, schedule) = (Records::new(text), &Schedule::new(text, plan.rates.offset));
    let columns: Vec<_> = plan.contexts.iter().map(|context| records.column(context)).collect();
    let costs = simd::dispatch(Mixer { plan, columns: &Vec::from_iter(&columns), schedule, limits: &NO_LIMITS });
    costs.expect("there are no limits")[CHECKPOINTS - 1]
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

/// A plan with its size, and its run over each text.
struct Priced {
    plan: Plan,
    runs: Vec<Run>,
    decoder_bits: f64,
    bits: f64,
}

struct Run {
    columns: Vec<Arc<Column>>,
    schedule: Arc<Schedule>,
    costs: Costs,
}

impl Search<'_> {
    /// The best plan that so many batches of changes find, from the smallest of `starts`; the first, of equals.
    pub fn improve(&self, starts: Vec<Plan>, batches: usize) -> Plan {
        let records: Vec<_> = self.texts.par_iter().map(Records::new).collect();
        let starts: Vec<_> = starts.into_par_iter().filter_map(|plan| self.priced(&records, plan, None)).collect();
        let mut best = starts.into_iter().min_by(|one, other| one.bits.total_cmp(&other.bits)).expect("one is given");
        let most_contexts = self.texts.iter().map(|text| text.most_contexts).min().unwrap_or(MAX_CONTEXTS);
        while best.plan.contexts.len() > most_contexts && batches > 0 {
            best = self.thinned(&records, best, most_contexts);
        }
        // Seeded by the start, so that a search which goes on from a lock file does not repeat the last one.
        let mut random = Random::new(best.bits.to_bits());
        // Changes that were good but not the best of their batch get a try on top of the best.
        let mut runners_up: Vec<Change> = Vec::new();
        for batch in (0..batches).take_while(|_| !self.monitor.stopped()) {
            let fresh = std::iter::repeat_with(|| Change::random(&best.plan, &mut random));
            let changes = runners_up.drain(..).chain(fresh);
            let applied = changes.filter_map(|change| Some((change.apply(&best.plan)?, change)));
            let candidates: Vec<_> = applied.filter(|it| it.0.contexts.len() <= most_contexts).take(BATCH).collect();
            let better = |(plan, change)| {
                Some((self.priced(&records, plan, Some(&best)).filter(|next| next.bits < best.bits)?, change))
            };
            let mut winners: Vec<_> = candidates.into_par_iter().with_max_len(1).filter_map(better).collect();
            winners.sort_by(|one, other| one.0.bits.total_cmp(&other.0.bits));
            let mut winners = winners.into_iter();
            best = winners.next().map_or(best, |winner| winner.0);
            runners_up = winners.map(|winner| winner.1).collect();
            self.monitor.progress(batch + 1, batches);
        }
        best.plan
    }

    /// The plan without a few of the contexts that it misses least.
    fn thinned(&self, records: &[Records], mut whole: Priced, most_contexts: usize) -> Priced {
        // It lends its columns, and beats no one.
        whole.runs.iter_mut().for_each(|run| run.costs = NO_LIMITS);
        let without = |lanes: &[usize]| {
            let kept = whole.plan.contexts.iter().enumerate().filter(|(lane, _)| !lanes.contains(lane));
            let plan = Plan { contexts: kept.map(|(_, context)| context.clone()).collect(), ..whole.plan.clone() };
            self.priced(records, plan, Some(&whole)).expect("there are no limits")
        };
        let lanes = (whole.plan.selectors..whole.plan.contexts.len()).into_par_iter();
        let mut losses: Vec<(f64, usize)> = lanes.map(|lane| (without(&[lane]).bits, lane)).collect();
        losses.sort_by(|one, other| one.0.total_cmp(&other.0));
        let count = MOST_DROPPED.min(whole.plan.contexts.len() - most_contexts);
        without(&Vec::from_iter(losses.iter().take(count).map(|&(_, lane)| lane)))
    }

    /// Prices a plan, with the rival's columns where they fit. None once it is far behind the rival.
    fn priced(&self, records: &[Records], plan: Plan, rival: Option<&Priced>) -> Option<Priced> {
        let decoder_bits = (self.decoder_bits)(&plan);
        let saved = rival.map_or(0.0, |rival| (rival.decoder_bits - decoder_bits) / self.scale);
        let (mut runs, mut lead) = (Vec::new(), 0.0);
        for (index, (text, records)) in self.texts.iter().zip(records).enumerate() {
            let rival = rival.map(|rival| (&rival.plan, &rival.runs[index]));
            let column = |context: &Context| {
                let known =
                    rival.and_then(|(plan, run)| run.columns.get(plan.contexts.iter().position(|it| it == context)?));
                known.cloned().unwrap_or_else(|| Arc::new(records.column(context)))
            };
            let columns: Vec<_> = plan.contexts.iter().map(column).collect();
            // Another tree has other bits ahead of each checkpoint.
            let alike = rival.filter(|(other, _)| other.rates.offset == plan.rates.offset).map(|(_, run)| run);
            let schedule =
                alike.map_or_else(|| Arc::new(Schedule::new(text, plan.rates.offset)), |run| run.schedule.clone());
            let limits = &std::array::from_fn(|checkpoint| {
                let done = (index * CHECKPOINTS + checkpoint + 1) as f64 / (self.texts.len() * CHECKPOINTS) as f64;
                let slack = HEAD_START * (self.texts.len() as f64).sqrt() * (1.0 - done) + saved * done;
                let known = if checkpoint + 1 == CHECKPOINTS { rival.map(|(_, run)| run) } else { alike };
                known.map_or(f64::INFINITY, |run| run.costs[checkpoint] + lead + slack)
            });
            let borrowed: Vec<_> = columns.iter().map(Arc::as_ref).collect();
            let costs = simd::dispatch(Mixer { plan: &plan, columns: &borrowed, schedule: &schedule, limits })?;
            lead += rival.map_or(0.0, |(_, run)| run.costs[CHECKPOINTS - 1] - costs[CHECKPOINTS - 1]);
            runs.push(Run { columns, schedule, costs });
        }
        let bits = self.scale * runs.iter().map(|run| run.costs[CHECKPOINTS - 1]).sum::<f64>() + decoder_bits;
        Some(Priced { plan, runs, decoder_bits, bits })
    }
}
