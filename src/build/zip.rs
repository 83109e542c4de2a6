//! The js13k target: a page for the model packer. Its layout and its assets are chosen by the size of the zip.

use smidge_pack::{Effort, Globals, Launch, MAX_TEXT_BYTES, Monitor, Plan};
use smidge_source::Result;

use super::artefact::{Format, Member, zip_size};
use super::choices::{Choices, Layout, PageChoices};
use super::steps::{SHORT_TEXT_BYTES, Steps};
use super::{Build, Recipe, SPARE_LETTERS, Settings, TOO_LONG_TO_PACK, payload};
use crate::project::lock::Lock;
use crate::site::Site;
use crate::tune::{Price, Stretch, Tuner, unless_abandoned};

/// What deflate spends on a byte of markup beside a decoder, and what a clean decoder costs over a dirty one.
const CLEAR_BYTE_COST: f64 = 0.85;
const CLEAN_DECODER_COST: f64 = 25.0;
/// What the decoder's call to `document.write` or `createElement` costs over one to `eval`.
const WRITE_COST: f64 = 9.0;
const SCRIPT_ELEMENT_COST: f64 = 40.0;
/// The share of the progress bar that tuning takes, in percent. The packer's own search takes the rest.
const TUNING_SHARE: usize = 30;

pub fn build(site: &Site, settings: Settings, mut lock: Lock, monitor: &dyn Monitor) -> Result<Build> {
    let (effort, steps) = (settings.effort, Steps::new(site, settings, None)?);
    let choices = tune(&steps, &lock, &Stretch { whole: monitor, from: 0, to: TUNING_SHARE })?;
    unless_abandoned(monitor)?;
    let (plain, draft) = (steps.plain(&choices)?, steps.draft(&choices)?);
    let searching = Stretch { whole: monitor, from: TUNING_SHARE, to: 100 };
    let pack = |job| smidge_pack::pack(&job, lock.get::<Plan>().as_ref(), effort, &searching);
    let (page, packed, choices) = match draft.as_ref().and_then(|draft| draft.job()).map(pack).transpose()? {
        None => (Member::deflated(&plain.file(), effort), None, choices),
        Some(packed) => {
            let page = Member::page(&packed.file, packed.deflated.clone());
            match Member::deflated_within(&plain.file(), page.entry.body_bytes(), effort) {
                Some(smaller) => (smaller, None, choices.unpacked()),
                None => (page, Some(packed), choices),
            }
        }
    };
    choices.save(&mut lock);
    packed.iter().for_each(|packed| lock.set(&packed.plan));
    let mut build = Build::new(&steps, Recipe { choices, is_golfed: false, rules: None }, page, lock)?;
    if packed.is_none() && plain.text.text.len() > MAX_TEXT_BYTES {
        build.warnings.push(TOO_LONG_TO_PACK.to_owned());
    }
    Ok(Build { packed, ..build })
}

/// The size of the zip at fast effort, within a few bytes, in the time that it takes to minify.
pub fn estimate(site: &Site, page: &mut Option<PageChoices>, monitor: &dyn Monitor) -> Result<Option<usize>> {
    let mut steps = Steps::new(site, Settings::new(Format::Zip, Effort::Fast), None)?;
    steps.minifier.rewrites_late = true;
    let lock = site.lock.clone().unwrap_or_default();
    let (choices, plan) = (tune_from(&steps, &lock, page.as_ref(), monitor)?, lock.get::<Plan>());
    *page = Some(choices.page.clone());
    let price = ZipBytes { steps: &steps, plan: plan.as_ref() }.exact(&choices, None)?;
    let entry = Member::page("", Vec::new()).entry.zip_bytes();
    Ok(price.map(|(bytes, ())| bytes.round() as usize + entry))
}

pub fn tune(steps: &Steps, lock: &Lock, monitor: &dyn Monitor) -> Result<Choices> {
    tune_from(steps, lock, None, monitor)
}

/// If the layout of `known` is possible, no other is tried.
fn tune_from(steps: &Steps, lock: &Lock, known: Option<&PageChoices>, monitor: &dyn Monitor) -> Result<Choices> {
    // How many layouts are packed, and how many assets both inlined and not.
    let (layout_trials, asset_trials) = match steps.settings.effort {
        Effort::Fast => (1, 0),
        Effort::Default => (3, 4),
        Effort::Max => (5, 32),
    };
    unless_abandoned(monitor)?;
    let plan = lock.get::<Plan>();
    let tuner = Tuner::new(ZipBytes { steps, plan: plan.as_ref() }, monitor);
    let layouts = |choices: &Choices| {
        let same =
            known.map(|known| choices.with(|it| (it.page.layout, it.page.wrapped) = (known.layout, known.wrapped)));
        if let Some(same) = same.filter(|it| it.page.layout != Layout::Plain)
            && steps.draft(&same)?.is_some()
        {
            return Ok(vec![same]);
        }
        // This fills the caches that the layouts share.
        steps.scripts(&choices.with(|it| it.page.layout = Layout::Script))?;
        let variants = Layout::PACKED.into_iter().flat_map(|layout| [(layout, false), (layout, true)]);
        tuner
            .likeliest(variants.map(|variant| choices.with(|it| (it.page.layout, it.page.wrapped) = variant)).collect())
    };

    let mut gains = steps.assets.inlining_gains();
    let mut regular = Choices::for_packing();
    regular.page.inlined = gains.iter().filter(|(_, gain)| *gain > 0.0).map(|(name, _)| name.to_string()).collect();
    let (length, plain) =
        (steps.plain(&regular)?.text.text.len(), Choices { page: regular.page.clone(), ..Choices::default() });
    let ranked = layouts(&regular)?;
    let Some(guess) = ranked.first().cloned() else { return payload::tune_unpacked(steps, plain, monitor) };
    let mut hinted = guess.hinted(lock);
    hinted.page.inlined.retain(|name| gains.iter().any(|(known, _)| known == name));
    // A page that was best unpacked is tuned and priced like any other, and loses its decoder at the end.
    if hinted.page.layout == Layout::Plain {
        (hinted.page.layout, hinted.page.wrapped) = (guess.page.layout, guess.page.wrapped);
    }
    let start = tuner.best(vec![guess.clone(), hinted])?;

    let is_tuned = length <= MAX_TEXT_BYTES && steps.settings.effort > Effort::Fast;
    let tuned = if is_tuned { payload::tune(steps, plan.as_ref(), &start, monitor)? } else { start.clone() };
    let is_short = length <= SHORT_TEXT_BYTES;
    // New names may leave the decoder other letters, so the layouts are ranked again.
    let mut finalists = if tuned == guess { ranked } else { layouts(&tuned)? };
    finalists.truncate(layout_trials);
    if is_short || finalists.is_empty() {
        let unpacked = payload::tune_unpacked(steps, Choices { page: start.page.clone(), ..plain }, monitor)?;
        finalists.extend([unpacked, start]);
    }
    let mut best = tuner.best(finalists)?;

    // The closest calls come first.
    gains.sort_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
    for (name, _) in gains.into_iter().take(asset_trials.max(if is_short { 2 } else { 0 })) {
        let flipped = best.with(|it| it.page.inlined = &it.page.inlined ^ &[name.to_owned()].into());
        best = tuner.best(vec![best, flipped])?;
    }
    Ok(best)
}

/// The size of the zip with no search by the packer, packed or not, whichever is smaller.
struct ZipBytes<'a> {
    steps: &'a Steps<'a>,
    plan: Option<&'a Plan>,
}

impl Price<Choices> for ZipBytes<'_> {
    type Detail = ();

    fn exact(&self, choices: &Choices, _: Option<&()>) -> Result<Option<(f64, ())>> {
        let draft = self.steps.draft(choices)?;
        let Some(job) = draft.as_ref().and_then(|draft| draft.job()) else { return Ok(None) };
        let mut page = smidge_pack::estimate_packed(&job, self.plan)?;
        let plain = self.steps.plain(choices)?;
        if plain.text.text.len() <= SHORT_TEXT_BYTES {
            page = page.min(Member::deflated(&plain.file(), Effort::Fast).entry.body_bytes() as f64);
        }
        Ok(Some((page + zip_size(&self.steps.further_files(choices)) as f64, ())))
    }

    /// It leaves out the further files.
    fn estimate(&self, choices: &Choices) -> Result<Option<f64>> {
        let draft = self.steps.draft(choices)?;
        let Some(job) = draft.as_ref().and_then(|draft| draft.job()) else { return Ok(None) };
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
}
