//! Decides every choice by size: many candidates by the packer's estimate, the finalists by packing them.
//!
//! The work is counted in steps, and ties go to the earlier candidate, so any machine finds the same result.

use rayon::prelude::*;
use smidge_pack::{Effort, Globals, Launch, MAX_TEXT_BYTES, Monitor, Plan};

use super::choices::Layout;
use super::script_tuner::ScriptTuner;
use super::steps::Steps;
use super::{Choices, SPARE_LETTERS, deflated_page};
use crate::artefact::zip_size;
use crate::error::Result;
use crate::lock::Lock;
use crate::progress::unless_abandoned;

/// What deflate spends on a byte of markup beside a decoder, and what a clean decoder costs over a dirty one.
const CLEAR_BYTE_COST: f64 = 0.85;
const CLEAN_DECODER_COST: f64 = 25.0;
/// What the decoder's call to `document.write` or `createElement` costs over one to `eval`.
const WRITE_COST: f64 = 9.0;
const SCRIPT_ELEMENT_COST: f64 = 40.0;
/// Up to this length a text packs in moments, and may be better off without a decoder.
const SHORT_TEXT_BYTES: usize = 8 << 10;

/// How much each effort may try.
struct Allowance {
    /// Layouts that are packed.
    finalists: usize,
    /// Assets, the closest calls first, that are packed both inlined and not.
    asset_trials: usize,
}

pub struct Tuner<'a> {
    steps: &'a Steps<'a>,
    effort: Effort,
    allowance: Allowance,
    monitor: &'a dyn Monitor,
}

impl<'a> Tuner<'a> {
    pub fn new(steps: &'a Steps<'a>, effort: Effort, monitor: &'a dyn Monitor) -> Self {
        let allowance = match effort {
            Effort::Fast => Allowance { finalists: 1, asset_trials: 0 },
            Effort::Default => Allowance { finalists: 3, asset_trials: 4 },
            Effort::Max => Allowance { finalists: 5, asset_trials: 32 },
        };
        Self { steps, effort, allowance, monitor }
    }

    /// The best choices, and the lock's plan for the packer to start from.
    pub fn tune(&self, lock: &Lock) -> Result<(Choices, Option<Plan>)> {
        unless_abandoned(self.monitor)?;
        let plan = lock.get::<Plan>();
        let mut gains = self.steps.assets.inlining_gains();
        let mut guess = Choices::default();
        guess.page.inlined = gains.iter().filter(|(_, gain)| *gain > 0.0).map(|(name, _)| name.to_string()).collect();
        let length = self.steps.plain(&guess)?.text.text().len();
        let regular = guess.with(|it| it.script = smidge_js::Choices::for_packing());
        let Some(guess) = self.layouts(&regular)?.into_iter().next() else { return Ok((guess, None)) };
        let mut hinted = guess.hinted(lock);
        hinted.page.inlined.retain(|name| gains.iter().any(|(known, _)| known == name));
        // A page that was best unpacked is tuned and priced like any other, and loses its decoder at the end.
        if hinted.page.layout == Layout::Plain {
            (hinted.page.layout, hinted.page.wrapped) = (guess.page.layout, guess.page.wrapped);
        }
        let start = self.smallest(vec![guess, hinted], plan.as_ref())?;

        let script_tuner = ScriptTuner::new(self.steps, plan.as_ref(), self.effort, self.monitor);
        let tuned = if length <= MAX_TEXT_BYTES { script_tuner.tune(start.clone())? } else { start.clone() };
        let is_short = length <= SHORT_TEXT_BYTES;
        // New names may leave the decoder other letters, so the layouts are ranked again.
        let mut finalists: Vec<_> = self.layouts(&tuned)?.into_iter().take(self.allowance.finalists).collect();
        if is_short || finalists.is_empty() {
            finalists.extend([start.with(|it| it.script = smidge_js::Choices::default()), start]);
        }
        let mut best = self.smallest(finalists, plan.as_ref())?;

        gains.sort_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
        gains.truncate(self.allowance.asset_trials.max(if is_short { 2 } else { 0 }));
        let mut best_size = None;
        for (name, _) in gains.into_iter().take_while(|_| !self.monitor.stopped()) {
            let flipped = best.with(|it| {
                if !it.page.inlined.remove(name) {
                    it.page.inlined.insert(name.to_owned());
                }
            });
            let known = || best_size.map_or_else(|| self.size(&best, plan.as_ref()), Ok);
            let (size, flipped_size) = rayon::join(known, || self.size(&flipped, plan.as_ref()));
            let (size, flipped_size) = (size?, flipped_size?);
            best_size = Some(size.min(flipped_size));
            if flipped_size < size {
                best = flipped;
            }
        }
        Ok((best, plan))
    }

    /// The packed layouts that are possible, the likeliest winner first.
    fn layouts(&self, choices: &Choices) -> Result<Vec<Choices>> {
        let variants = Layout::PACKED.into_iter().flat_map(|layout| [(layout, false), (layout, true)]);
        self.ranked(variants.map(|variant| choices.with(|it| (it.page.layout, it.page.wrapped) = variant)).collect())
    }

    /// The possible candidates, by their estimates.
    fn ranked(&self, candidates: Vec<Choices>) -> Result<Vec<Choices>> {
        unless_abandoned(self.monitor)?;
        // The first fills the caches that the others share.
        candidates.first().map(|first| self.steps.draft(first)).transpose()?;
        let estimates = candidates.par_iter().map(|it| self.estimate(it)).collect::<Result<Vec<_>>>()?;
        let mut ranked: Vec<_> =
            estimates.into_iter().zip(candidates).filter_map(|(bytes, it)| Some((bytes?, it))).collect();
        ranked.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        Ok(ranked.into_iter().map(|(_, choices)| choices).collect())
    }

    /// A figure in bytes, for comparing candidates with the same further files.
    fn estimate(&self, choices: &Choices) -> Result<Option<f64>> {
        let Some(draft) = self.steps.draft(choices)? else { return Ok(None) };
        let Some(job) = draft.job() else { return Ok(None) };
        let launch = match job.launch {
            Launch::Eval => 0.0,
            Launch::Write => WRITE_COST,
            Launch::Script => SCRIPT_ELEMENT_COST,
        };
        let is_dirty = matches!(job.globals, Globals::Dirty { avoid } if avoid.len() <= SPARE_LETTERS);
        let decoder = launch + if is_dirty { 0.0 } else { CLEAN_DECODER_COST };
        let clear = CLEAR_BYTE_COST * (job.before.len() + job.after.len()) as f64;
        Ok(Some(smidge_pack::estimate(job.text) / 8.0 + decoder + clear))
    }

    /// The candidate with the smallest zip. A lone one, or the first after Ctrl-C, wins without a trial.
    fn smallest(&self, mut candidates: Vec<Choices>, plan: Option<&Plan>) -> Result<Choices> {
        unless_abandoned(self.monitor)?;
        let mut seen = std::collections::HashSet::new();
        candidates.retain(|candidate| seen.insert(candidate.clone()));
        if candidates.len() == 1 || self.monitor.stopped() {
            return Ok(candidates.swap_remove(0));
        }
        let sizes = candidates.par_iter().map(|it| self.size(it, plan)).collect::<Result<Vec<_>>>()?;
        let best = (0..sizes.len()).min_by_key(|&index| sizes[index]).unwrap_or(0);
        Ok(candidates.swap_remove(best))
    }

    /// The size of the zip with no search, packed or not, whichever is smaller.
    fn size(&self, choices: &Choices, plan: Option<&Plan>) -> Result<usize> {
        let draft = self.steps.draft(choices)?;
        let Some(job) = draft.as_ref().and_then(|draft| draft.job()) else { return Ok(usize::MAX) };
        let mut page = smidge_pack::pack_unsearched(&job, plan)?.deflated.len();
        if job.text.len() <= SHORT_TEXT_BYTES {
            page = page.min(deflated_page(&self.steps.plain(choices)?.file(), Effort::Fast).entry.body_bytes());
        }
        Ok(page + zip_size(&self.steps.further_files(choices)))
    }
}
