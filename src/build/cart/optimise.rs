//! Chooses how a cart's Lua is rewritten, and plays the result against the source before it is taken.

use std::sync::Arc;

use smidge_pack::Effort;
use smidge_pico8::lua::{Choices, Hindrance, Optimiser, Printed, Rewrite};
use smidge_pico8::machine::{self, Ending, Explorer, Input, Play};
use smidge_pico8::{Cart, MAX_TOKENS, lua};
use smidge_source::Result;

use super::Size;
use crate::project::config::LuaStyle;
use crate::site::CartSite;
use crate::tune::{Combine, Tuner};

/// No rewriting brings more than this under the limit.
const MOST_TOKENS: usize = 3 * MAX_TOKENS;
const SEED: u64 = 1;
const MOST_FRAMES: usize = 3000;
/// As much as leaves a full cart's build within three seconds.
const NAMING_WORK: usize = 70_000_000;

/// The rewrites that always pay, up to the naming of things.
const FOR_TOKENS: &[Rewrite] = Rewrite::ALL.split_at(Rewrite::SmallLetters as usize).0;
/// Those that save tokens, but often cost bytes.
const PACKING: &[Rewrite] = {
    use Rewrite::*;
    &[Numerals, Lists, Tails, Records, Methods, Environments, Order, Outlining, Repeats]
};
/// Those that repay a second try where bytes bind, the likeliest first. The search for names makes better use of time.
const DOUBTFUL_FOR_BYTES: &[Rewrite] = {
    use Rewrite::*;
    &[Merging, ShortPrints, ShortIfs, Repeats, Lists, Environments]
};
const SPELLING: &[Rewrite] = Rewrite::ALL.split_at(Rewrite::ShortIfs as usize).1;

const LETTERS: &[Rewrite] = Rewrite::ALL.split_at(FOR_TOKENS.len()).1;

impl Combine for Choices {
    fn with_change(&self, base: &Self, changed: &Self) -> Self {
        let differences = Rewrite::ALL.into_iter().filter(|&it| base.has(it) != changed.has(it));
        let both = differences.fold(*self, |both, it| both.with(it, changed.has(it)));
        both.spending(if base.generosity == changed.generosity { self } else { changed }.generosity)
    }
}

#[derive(Default)]
pub struct Outcome {
    /// `None` to keep the code as it is written.
    pub optimised: Option<Printed>,
    pub hindrances: Vec<Hindrance>,
    pub warning: Option<String>,
}

impl Outcome {
    fn as_written(why: &str) -> Self {
        let hindrances = vec![Hindrance { what: "all the code".into(), why: "the build warns of the cause", at: None }];
        Self { optimised: None, hindrances, warning: Some(format!("the Lua is left as it is written: {why}")) }
    }
}

pub fn optimise(source: &Cart, site: &CartSite, effort: Effort) -> Result<Outcome> {
    let written = || Size::of(&source.code);
    if site.style == LuaStyle::AsWritten || site.style == LuaStyle::Fit && !written().is_over(site.budget) {
        return Ok(Outcome::default());
    }
    if lua::count_tokens(&source.code).is_ok_and(|tokens| tokens > MOST_TOKENS) {
        return Ok(Outcome::as_written("it has more than three times the tokens that a cart may"));
    }
    let work = match effort {
        Effort::Fast => 4_000_000,
        Effort::Default => 30_000_000,
        Effort::Max => 1_000_000_000,
    };
    let inputs: Vec<Input> = Explorer::new(SEED).take(MOST_FRAMES).collect();
    let located = |error: lua::SyntaxError| site.listing.place(error.offset).error(error.message);
    let play = machine::play_within(source, &inputs, SEED, work).map_err(located)?;
    let warning = match &play.ending {
        Ending::Failed { offset, message } => {
            let error = site.listing.place(*offset).error(message);
            Some(format!("the source fails in frame {} of a trial play: {error}", play.frames.len() - 1))
        }
        _ => None,
    };
    let Some(mut optimiser) =
        Optimiser::new(&source.code, &|at| play.profile.peak(at), play.worst_frame()).map_err(located)?
    else {
        return Ok(Outcome::as_written("it is too tangled to follow, or assigns to the outermost `_ENV`"));
    };
    optimiser.is_hurried = effort == Effort::Fast;
    let fit = (site.style == LuaStyle::Fit).then(|| fitting(&optimiser, site.budget)).flatten();
    let Some(optimised) = fit.map_or_else(|| smallest(&optimiser, site.budget, effort), |it| Ok(Some(it)))? else {
        return Ok(Outcome::as_written("it has no room for more locals"));
    };
    Ok(match first_difference(source, &optimised, &play, &inputs) {
        Some(why) => Outcome::as_written(&format!("when optimised, {why}. Please report this")),
        None => Outcome { optimised: Some(optimised), hindrances: optimiser.hindrances(), warning },
    })
}

/// A frame in which the source fails or is cut short is not compared, as the optimised cart may get further in it.
fn first_difference(source: &Cart, optimised: &Printed, play: &Play, inputs: &[Input]) -> Option<String> {
    let mut cart = source.clone();
    cart.code = optimised.code.clone();
    let frames = play.frames.len().saturating_sub(1);

    let is_whole = !play.is_cut_short && !matches!(play.ending, Ending::Failed { .. });
    match machine::play(&cart, &inputs[..frames], SEED) {
        Err(error) => Some(format!("it does not compile ({})", error.message)),
        Ok(built) => play
            .difference(&built)
            .filter(|it| is_whole || it.frame < frames)
            .map(|it| format!("{} differs in frame {}", it.what, it.frame)),
    }
}

/// The fewest rewrites that make it fit, from those that leave it easiest to read.
fn fitting(optimiser: &Optimiser, budget: usize) -> Option<Printed> {
    let (mut chosen, mut rewrites) = (Choices::of(&[]), FOR_TOKENS.iter());
    loop {
        let printed = optimiser.finish(chosen)?;
        let size = Size::of(&printed.code);
        if !size.is_over(budget) {
            return Some(printed);
        }
        // A rewrite for tokens is no use where only bytes are lacking.
        chosen = chosen.with(*rewrites.find(|it| size.tokens > MAX_TOKENS || SPELLING.contains(it))?, true);
    }
}

fn smallest(optimiser: &Optimiser, budget: usize, effort: Effort) -> Result<Option<Printed>> {
    let price = |choices: &Choices| {
        let sized = optimiser.finish(*choices).map(|printed| (Size::of(&printed.code), Arc::new(printed)));
        Ok(sized.map(|it| (it.0.cost(budget), it)))
    };
    let tuner = Tuner::new(price, &());
    let for_tokens = Choices::of(FOR_TOKENS);
    let lettered = for_tokens.with(Rewrite::SmallLetters, true).with(Rewrite::NamesByPlace, true);
    let for_bytes = PACKING.iter().chain(&[Rewrite::ShortIfs]).fold(lettered, |all, &it| all.with(it, false));
    if effort != Effort::Fast {
        // Side by side, ahead of their use.
        tuner.ranked(vec![for_tokens, for_bytes])?;
    }
    let tokens_bind = tuner.priced(for_tokens)?.is_some_and(|it| it.detail.0.is_bound_by_tokens(budget));
    let mut starts = tuner.ranked(if tokens_bind { vec![for_tokens] } else { vec![for_tokens, for_bytes] })?;
    if starts.is_empty() {
        starts = tuner.ranked(vec![Choices::of(&FOR_TOKENS[Rewrite::ShortIfs as usize..])])?;
    }
    let Some(mut best) = starts.into_iter().next() else { return Ok(None) };
    let (rounds, doubtful) = match effort {
        Effort::Fast => (0, Vec::new()),
        Effort::Default if tokens_bind => (1, [&[Rewrite::Records, Rewrite::Outlining], LETTERS].concat()),
        Effort::Default => {
            let tries = 2 * (MAX_TOKENS / best.detail.0.tokens.max(1)).max(1);
            (1, DOUBTFUL_FOR_BYTES.iter().copied().take(tries).collect())
        }
        Effort::Max => (3, Rewrite::ALL.to_vec()),
    };
    for _ in 0..rounds {
        let base = best.choices;
        let flips = doubtful.iter().map(|&it| base.with(it, !base.has(it)));
        let generosities =
            (0..=Choices::MOST_GENEROUS).filter(|&it| it != base.generosity && (tokens_bind || effort == Effort::Max));
        best = tuner.climb(best, flips.chain(generosities.map(|it| base.spending(it))).collect(), None, |_| 0.0)?;
    }
    let (size, printed) = best.detail;
    let work = match effort {
        Effort::Default if !size.is_bound_by_tokens(budget) => NAMING_WORK,
        Effort::Max => 20 * NAMING_WORK,
        _ => return Ok(Some(Arc::unwrap_or_clone(printed))),
    };
    let polished = optimiser.polished(best.choices, work).filter(|it| Size::of(&it.code).cost(budget) < best.cost);
    Ok(Some(polished.unwrap_or_else(|| Arc::unwrap_or_clone(printed))))
}
