//! One line that keeps the long names of properties or variables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use smidge_js::Reason;
use smidge_source::{Location, relative};

use super::{Topic, Trial, listed};
use crate::build::Build;
use crate::report::{left_alone, properties};
use crate::site::Site;

/// A name that stays, with where it stands in the text that ships.
struct Kept<'a> {
    name: &'a str,
    uses: Vec<Range<usize>>,
    why: String,
    is_property: bool,
}

/// The most text first.
pub(super) fn trials(site: &Site, build: &Build) -> Vec<Trial> {
    let mut by_line: BTreeMap<_, Vec<Kept>> = BTreeMap::new();
    for (cause, kept) in kept_properties(build).chain(kept_variables(build)) {
        by_line.entry((relative(&site.project.root, &cause.path), cause.line)).or_default().push(kept);
    }
    let trials = by_line.into_iter().map(|(at, kept)| {
        let names: Vec<&str> = kept.iter().map(|it| it.name).collect();
        let cure = if kept[0].is_property { ", or use `[props] rename` if nothing else knows them" } else { "" };
        let what = format!("This line keeps {} from being renamed: {}. Change it{cure}.", listed(&names), kept[0].why);
        let mut edits: Vec<_> =
            kept.iter().flat_map(|it| properties::shortening(&build.draft.text.text, &it.uses)).collect();
        // A global may be a property too.
        edits.sort_by_key(|(range, _)| range.start);
        edits.dedup();
        Trial { kind: Topic::Names, what, at, edits, other_gain: 0.0 }
    });
    let mut trials: Vec<Trial> = trials.collect();
    trials.sort_by_key(|trial| Reverse(trial.characters()));
    trials
}

fn kept_properties(build: &Build) -> impl Iterator<Item = (Location, Kept<'_>)> {
    properties::in_text(build).into_iter().filter_map(|(property, uses)| {
        // The browser's names and the language's cannot change, and the author has asked for the others.
        let must_stay =
            matches!(property.reason, Reason::Browser | Reason::GivenToBrowser | Reason::Builtin | Reason::Configured);
        let kept = Kept { name: &property.name, uses, why: property.reason.to_string(), is_property: true };
        Some((property.cause.clone().filter(|_| !must_stay)?, kept))
    })
}

fn kept_variables(build: &Build) -> impl Iterator<Item = (Location, Kept<'_>)> {
    let mut words: HashMap<&str, Vec<Range<usize>>> = left_alone::named_words(build);
    build.left_alone.iter().filter_map(move |it| {
        let (name, uses) = words.remove_entry(it.name.as_deref()?)?;
        Some((it.cause.location()?, Kept { name, uses, why: it.why.clone(), is_property: false }))
    })
}
