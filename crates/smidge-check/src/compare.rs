//! Compares the effects of an artefact with those of its source.
//!
//! Runs give one digest a frame. Only when two differ are both played again, up to that frame and with its effects in
//! words. Those replays also show whether each program agrees with itself.

use std::sync::Arc;

use smidge_source::Location;

use crate::play::FRAMES_PER_SECOND;
use crate::run::{Ending, Plan, Run, first_difference, first_difference_in_sketches, play};
use crate::{Browser, Comparison, Error, Finding, Play, Rule, Site};

/// How many times each side must repeat itself before the build is blamed.
const REPLAYS: usize = 2;

type Played<'a> = (&'a Arc<dyn Site>, &'a Run);

pub fn compare(
    browser: &mut Browser,
    (source, original): Played,
    (artefact, built): Played,
    plan: Plan,
) -> Result<(Comparison, Option<Finding>), Error> {
    let Some(frame) = first_difference(original, built) else {
        if built.is_whole() && !original.is_whole() {
            let message = "the source stops early where the build does not, so the two were compared only in part; \
                if it is only slow, raise --timeout";
            return Ok((Comparison::Incomplete, Some(Finding::new(Rule::Incomplete, message, None))));
        }
        return Ok((if built.is_whole() { Comparison::Same } else { Comparison::Incomplete }, None));
    };
    if original.lacks().is_some() && built.lacks().is_some() || built.ending == Ending::NeverLoaded {
        return Ok((Comparison::Incomplete, None));
    }
    let detailed = |frame| Plan { last_frame: Some(frame), is_detailed: true, ..plan };
    let mut replays = Vec::new();
    for _ in 0..REPLAYS {
        let again = play(browser, source, detailed(frame))?;
        if let Some(own_frame) = first_difference(original, &again) {
            return unstable(browser, source, detailed(own_frame));
        }
        let built_again = play(browser, artefact, detailed(frame))?;
        if first_difference(original, &built_again).is_none() {
            return unstable(browser, source, detailed(frame));
        }
        replays.push((again, built_again));
    }
    let named = replays.iter().find_map(|(original, built)| name_difference(source.as_ref(), original, built));
    let mut message = format!("the build differs from its source {}", when(plan.play, frame));
    if let Some(Difference { first, second, .. }) = &named {
        message += &format!(": the source has {first} where the build has {second}");
    } else if first_difference_in_sketches(original, built) == Some(frame) {
        message += ": a WebGL canvas or a translucent image shows another picture";
    }
    Ok((Comparison::Different, Some(Finding::new(Rule::Difference, message, named.and_then(|named| named.location)))))
}

/// Plays `source` a few more times, to catch it differing in the plan's detailed frame.
fn unstable(browser: &mut Browser, source: &Arc<dyn Site>, plan: Plan) -> Result<(Comparison, Option<Finding>), Error> {
    let first = play(browser, source, plan)?;
    let mut named = None;
    for _ in 0..REPLAYS {
        if named.is_none() {
            named = name_difference(source.as_ref(), &first, &play(browser, source, plan)?);
        }
    }
    let when = when(plan.play, plan.last_frame.unwrap_or_default());
    let mut message =
        format!("the program differs from itself between two runs {when}, so the build is not judged by it");
    if let Some(Difference { first, second, .. }) = &named {
        message += &format!(": one run has {first} where another has {second}");
    }
    message += "; take that out, or check the zip by its name, against the rules alone";
    Ok((Comparison::Unstable, Some(Finding::new(Rule::Unstable, message, named.and_then(|named| named.location)))))
}

fn when(play: &Play, frame: u32) -> String {
    let moment = match frame {
        0 => "at start-up".to_owned(),
        _ => format!("in frame {frame} ({:.2} s)", f64::from(frame) / f64::from(FRAMES_PER_SECOND)),
    };
    if play.is_opening() { moment } else { format!("{moment} of {}", play.name) }
}

struct Difference {
    first: String,
    second: String,
    location: Option<Location>,
}

/// The first effect in which two detailed runs differ. `first` is a run of `source`.
fn name_difference(source: &dyn Site, first: &Run, second: &Run) -> Option<Difference> {
    fn text(run: &Run, index: usize) -> Option<&str> {
        run.effects.get(index).map(|effect| effect.text.as_str())
    }
    let index = (0..first.effects.len().max(second.effects.len())).find(|&at| text(first, at) != text(second, at))?;
    let (one, other) = (text(first, index), text(second, index));
    let shared =
        one.unwrap_or_default().chars().zip(other.unwrap_or_default().chars()).take_while(|(a, b)| a == b).count();
    let quote =
        |text: Option<&str>| text.map_or("nothing more".to_owned(), |text| format!("`{}`", around(text, shared)));
    let location = first.effects.get(index).and_then(|effect| first.locate_text(source, &effect.stack));
    Some(Difference { first: quote(one), second: quote(other), location })
}

/// The start of a long text and the part around character `index`.
fn around(text: &str, index: usize) -> String {
    let part = |start: usize, length: usize| text.chars().skip(start).take(length).collect::<String>();
    let (kept, end) = match index {
        ..120 => (part(0, 160), 160),
        _ => (format!("{}…{}", part(0, 50), part(index - 30, 100)), index + 70),
    };
    if text.chars().count() > end { kept + "…" } else { kept }
}
