//! Golfing, for a budget that has no room for the model. Each round tries every choice and decision against a
//! [`Gauge`], and then anneals the letters.

use serde::{Deserialize, Serialize};
use smidge_pack::{Effort, Gauge, Monitor, Variable};
use smidge_source::{Error, Result};

use super::artefact::{Format, Member};
use super::choices::Choices;
use super::draft::Draft;
use super::steps::Steps;
use super::{Build, Recipe, Settings};
use crate::project::lock::{Hint, Lock};
use crate::site::Site;
use crate::tune::{Price, Priced, Tuner};

/// Past this length, fewer steps are taken, so that the time stays about the same.
const FULLY_TUNED_BYTES: usize = 2000;
/// A page with more than this after minifying is far past any tiny budget.
const LARGEST_GOLFED_PAGE: usize = 8 << 10;

#[derive(Clone, Serialize, Deserialize)]
struct Findings {
    choices: Choices,
    /// The crusher's.
    rules: Vec<String>,
    /// Of the text that the choices gave. While it holds, only `max` searches further.
    checksum: u64,
}

impl Hint for Findings {
    const SECTION: &str = "golf";
    const VERSION: u32 = 1;
}

/// FNV-1a.
fn checksum(draft: &Draft) -> u64 {
    let hash = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    draft.file().bytes().fold(0x811c_9dc5, hash).into()
}

/// The choices to start from, the lock's rules, and whether its findings are for this very text.
pub fn starts(steps: &Steps, lock: &Lock, least_gain: f64) -> Result<(Vec<Choices>, Vec<String>, bool)> {
    let mut guess = Choices { script: smidge_js::Choices::for_golfing(), ..Choices::default() };
    let gains = steps.assets.inlining_gains().into_iter();
    guess.page.inlined = gains.filter(|&(_, gain)| gain > least_gain).map(|(name, _)| name.to_owned()).collect();
    let Some(Findings { choices, rules, checksum: known }) = lock.get() else {
        return Ok((vec![guess], Vec::new(), false));
    };
    let hinted = Choices { page: guess.page.clone(), ..choices };
    let is_current = checksum(&*steps.plain(&hinted)?) == known;
    Ok((if is_current { vec![hinted] } else { vec![hinted, guess] }, rules, is_current))
}

pub struct GaugedBits<'a> {
    pub steps: &'a Steps<'a>,
    pub gauge: Gauge,
}

impl Price<Choices> for GaugedBits<'_> {
    type Detail = Gauge;

    fn exact(&self, choices: &Choices, near: Option<&Gauge>) -> Result<Option<(f64, Gauge)>> {
        let gauge = near.unwrap_or(&self.gauge).measure(self.steps.plain(choices)?.text.text.as_bytes());
        Ok(Some((gauge.bits().into(), gauge)))
    }

    fn are_alike(&self, one: &Choices, other: &Choices) -> Result<bool> {
        Ok(self.steps.plain(one)?.text.text == self.steps.plain(other)?.text.text)
    }
}

pub fn tune(steps: &Steps, starts: &[Choices], gauge: Gauge, monitor: &dyn Monitor) -> Result<Priced<Choices, Gauge>> {
    let (rounds, most_changes, renamings) = match steps.settings.effort {
        Effort::Fast => (0, 0, 500),
        Effort::Default => (4, 150, 4_000),
        Effort::Max => (16, 400, 25_000),
    };
    let tuner = Tuner::new(GaugedBits { steps, gauge }, monitor);
    let with_letters = |base: Priced<Choices, Gauge>, renamings: usize, seed: usize| {
        let (text, scripts) = (&steps.plain(&base.choices)?.text.text, steps.scripts(&base.choices)?);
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
            smidge_pack::choose_letters(text, &variables, &base.detail, renamings, seed as u64, monitor);
        let letters = script.variables.iter().map(|it| it.label.clone()).zip(letters).collect();
        let renamed = tuner.priced_near(base.choices.with(|it| it.script.letters = letters), Some(&gauge))?;
        Ok::<_, Error>(renamed.filter(|renamed| renamed.cost <= base.cost).unwrap_or(base))
    };

    let mut best = tuner.ranked(starts.to_vec())?.swap_remove(0);
    let length = steps.plain(&best.choices)?.text.text.len();
    let scaled = |steps: usize| steps * FULLY_TUNED_BYTES / length.max(FULLY_TUNED_BYTES);
    // Each run of `max` starts from the last one's result, and so takes other steps.
    let first_seed = best.choices.script.letters.values().fold(0, |seed, &letter| (seed * 31 + letter as usize) % 9973);
    best = with_letters(best, scaled(renamings) / 8, first_seed)?;
    for round in (0..rounds).take_while(|_| !monitor.stopped()) {
        monitor.progress(round, rounds);
        let (seed, most, mut changes) = (first_seed + round + 1, scaled(most_changes), best.choices.alternatives());
        changes.retain(|change| change.script.suits_golfing());
        changes.extend(steps.flips(&best.choices)?);
        // Where there are too many, each round takes the next stretch of them.
        let skipped = if changes.len() > most { (seed - 1) * most % changes.len() } else { 0 };
        changes.rotate_left(skipped);
        changes.truncate(most);
        // A long search also takes some of the changes that make no difference, since they may open a way.
        let slack =
            |index: usize| (steps.settings.effort == Effort::Max && (index * 7 + seed).is_multiple_of(3)).into();
        best = with_letters(tuner.climb(best, changes, None, slack)?, scaled(renamings), seed)?;
    }
    Ok(best)
}

/// The build of `main`, which `choices` and the crusher's `rules` gave.
pub fn finish(steps: &Steps, recipe: Recipe, main: Member, mut lock: Lock) -> Result<Build> {
    let (choices, rules) = (recipe.choices.clone(), recipe.rules.clone().unwrap_or_default());
    lock.set(&Findings { checksum: checksum(&*steps.plain(&choices)?), choices: choices.clone(), rules });
    Build::new(steps, recipe, main, lock)
}

/// The page with no decoder, golfed for deflate; `None` unless the budget and the page are tiny.
pub fn build_page(site: &Site, settings: Settings, lock: Lock, monitor: &dyn Monitor) -> Result<Option<Build>> {
    // Golfing takes over globals, which a page that is not known or a second script may have a use for.
    let golf = site.project.config.golf().filter(|_| site.scripts.len() == 1 && settings.format != Format::Js);
    let Some(steps) = golf.map(|golf| Steps::new(site, settings, Some(golf))).transpose()? else { return Ok(None) };
    let (starts, _, is_current) = starts(&steps, &lock, 0.0)?;
    if steps.plain(&starts[0])?.text.text.len() > LARGEST_GOLFED_PAGE {
        return Ok(None);
    }
    let mut finalists = vec![starts[0].clone()];
    if !is_current || settings.effort == Effort::Max {
        finalists.push(tune(&steps, &starts, Gauge::deflated(), monitor)?.choices);
    }
    // So small a page deflates in moments, and a lock file's size must not depend on the effort.
    let effort = if settings.effort == Effort::Fast && !is_current { Effort::Fast } else { Effort::Max };
    let deflated = |choices: &Choices| {
        let page = Member::deflated(&steps.plain(choices)?.file(), effort);
        Ok(Some((page.entry.body_bytes() as f64, page)))
    };
    let Priced { choices, detail: page, .. } = Tuner::new(deflated, &()).ranked(finalists)?.swap_remove(0);
    finish(&steps, Recipe { choices, is_golfed: true, rules: None }, page, lock).map(Some)
}
