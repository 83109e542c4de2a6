//! What the author could change to save bytes. Each change is made to the text that ships, which is then packed again.

mod assets;
mod debugging;
mod duplicates;
mod names;

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use smidge_pack::{Effort, Job, Measure};
use smidge_source::{Edit, Place, Source, edited, relative, some_of};

use super::Ledger;
use crate::build::Build;
use crate::site::Site;

const LISTED: usize = 8;
/// Each trial packs the whole text, so only the likeliest of each kind are made.
const TRIALS_OF_A_KIND: usize = 5;
/// A smaller gain is lost among the changes that any edit brings.
const LEAST_GAIN: f64 = 5.0;
const CLIFF_BYTES: f64 = 100.0;
const LARGEST_WELL_DEFLATED: usize = 64 << 10;

#[derive(Serialize)]
pub struct Advice {
    kind: Topic,
    pub what: String,
    pub bytes: usize,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Names,
    Duplicate,
    Debug,
    Asset,
}

/// A change that may gain.
struct Trial {
    kind: Topic,
    what: String,
    /// The file and line to change.
    at: (String, usize),
    /// Of the text that ships.
    edits: Vec<Edit>,
    /// What it gains besides.
    other_gain: f64,
}

/// The build that the advice is about.
struct Subject<'a> {
    site: &'a Site,
    build: &'a Build,
    ledger: &'a Ledger,
    /// Of the text that ships.
    pieces: Vec<(Range<usize>, Place)>,
}

/// The largest gain first.
pub fn list(site: &Site, build: &Build, ledger: &Ledger) -> Vec<Advice> {
    let pieces = build.draft.text.pieces().into_iter().filter_map(|(range, place)| Some((range, place?))).collect();
    let subject = Subject { site, build, ledger, pieces };
    let kinds = [
        names::trials(site, build),
        duplicates::trials(&subject),
        debugging::trials(&subject),
        assets::trials(&subject),
    ];
    judged(build, kinds.into_iter().flat_map(|trials| trials.into_iter().take(TRIALS_OF_A_KIND)).collect(), LEAST_GAIN)
}

/// The single lines that cost so much that every build says so.
pub fn cliffs(site: &Site, build: &Build) -> Vec<Advice> {
    let mut trials = names::trials(site, build);
    trials.retain(|trial| trial.characters() as f64 > CLIFF_BYTES);
    trials.truncate(TRIALS_OF_A_KIND);
    judged(build, trials, CLIFF_BYTES)
}

fn judged(build: &Build, trials: Vec<Trial>, least_gain: f64) -> Vec<Advice> {
    let text = &build.draft.text.text;
    let Some(whole) = trials.first().and_then(|_| weigh(build, text)) else { return Vec::new() };
    let judge = |Trial { kind, what, at: (file, line), edits, other_gain }| {
        let after = if edits.is_empty() { whole } else { weigh(build, &edited(text, edits))? };
        let gain = whole - after + other_gain;
        (gain >= least_gain).then(|| Advice { kind, what, bytes: gain.round() as usize, file, line })
    };
    let mut advice: Vec<Advice> = trials.into_par_iter().filter_map(judge).collect();
    advice.sort_by_key(|it| Reverse(it.bytes));
    advice.truncate(LISTED);
    advice
}

/// The bytes that `text` would take in place of the build's own, give or take a constant.
fn weigh(build: &Build, text: &str) -> Option<f64> {
    let bare = Job { measure: Measure::Raw, ..Job::bare(text) };
    let bytes = match (&build.packed, &build.crushed) {
        (Some(packed), _) => {
            let job = Job { text, ..build.draft.job()? };
            return Some(smidge_pack::estimate_payload(&job, &packed.plan).ok()? / 8.0);
        }
        (_, Some(crushed)) => smidge_pack::crush_from(&bare, &crushed.rules, None, &()).ok()??.script.len(),
        _ if build.artefact.script_bytes.is_some() => text.len(),
        _ if build.draft.text.text.len() > LARGEST_WELL_DEFLATED => smidge_pack::deflate_roughly(text.as_bytes()).len(),
        _ => smidge_pack::deflate(text.as_bytes(), Effort::Fast).len(),
    };
    Some(bytes as f64)
}

impl Trial {
    /// How much text it replaces.
    fn characters(&self) -> usize {
        self.edits.iter().map(|(range, _)| range.len()).sum()
    }
}

impl Subject<'_> {
    fn text(&self) -> &str {
        &self.build.draft.text.text
    }

    /// What ships for a stretch of a source.
    fn shipped(&self, source: &Source, stretch: &Range<usize>) -> Vec<Range<usize>> {
        let is_inside = |place: &Place| stretch.contains(&place.offset) && place.source.path() == source.path();
        self.pieces.iter().filter(|(_, place)| is_inside(place)).map(|(range, _)| range.clone()).collect()
    }

    fn line_of(&self, source: &Source, offset: usize) -> (String, usize) {
        (relative(&self.site.project.root, source.path()), source.line_at(offset))
    }
}

fn listed(names: &[&str]) -> String {
    some_of(names.iter().map(|name| format!("`{name}`")), 3, ", ")
}
