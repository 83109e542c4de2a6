//! The properties that kept their long names, and what the model spends on each past its first letter.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use smidge_js::{KeptProperty, Reason};
use smidge_pack::Job;
use smidge_source::{Edit, relative};

use crate::build::Build;

#[derive(Serialize)]
pub struct Property {
    pub name: String,
    pub bytes: usize,
    pub uses: usize,
    pub reason: Reason,
    pub explanation: String,
    /// The code that prevents renaming it, unless that is outside the scripts.
    pub file: Option<String>,
    pub line: Option<usize>,
}

/// Each that ships, with where it stands in the build's text.
pub fn in_text(build: &Build) -> Vec<(&KeptProperty, Vec<Range<usize>>)> {
    let text = &build.draft.text.text;
    let mut starts: HashMap<(&Path, usize), Vec<usize>> = HashMap::new();
    let pieces = build.draft.text.pieces();
    for (range, place) in &pieces {
        if let Some(place) = place {
            starts.entry((place.source.path(), place.offset)).or_default().push(range.start);
        }
    }
    let uses = |property: &KeptProperty| {
        let found = property.origins.iter().filter_map(|place| starts.get(&(place.source.path(), place.offset)));
        // A piece may start with the dot or the quote ahead of the name.
        let mut starts: Vec<usize> = (found.flatten())
            .filter_map(|&start| {
                (start..start + 3).find(|&it| text.get(it..).is_some_and(|rest| rest.starts_with(&property.name)))
            })
            .collect();
        starts.sort_unstable();
        starts.dedup();
        starts.into_iter().map(|start| start..start + property.name.len()).collect::<Vec<_>>()
    };
    build.kept.iter().map(|it| (it, uses(it))).filter(|(_, uses)| !uses.is_empty()).collect()
}

/// The dearest first.
pub fn kept(build: &Build, root: &Path) -> Vec<Property> {
    let (text, found) = (&build.draft.text.text, in_text(build));
    let plan = build.packed.as_ref().map(|packed| packed.plan.clone()).unwrap_or_default();
    let cost = found.first().and_then(|_| smidge_pack::cost(&Job::bare(text), &plan).ok());
    let bits = |(tail, _): Edit| cost.as_ref().map_or(0.0, |cost| cost.bits(tail));
    let mut properties: Vec<Property> = (found.iter())
        .map(|(kept, uses)| Property {
            name: kept.name.clone(),
            bytes: (shortening(text, uses).into_iter().map(bits).sum::<f64>() / 8.0).round() as usize,
            uses: uses.len(),
            reason: kept.reason,
            explanation: kept.reason.to_string(),
            file: kept.cause.as_ref().map(|cause| relative(root, &cause.path)),
            line: kept.cause.as_ref().map(|cause| cause.line),
        })
        .collect();
    properties.sort_by_key(|property| std::cmp::Reverse(property.bytes));
    properties
}

/// The edits that cut the name at each of `uses` down to its first letter.
pub fn shortening(text: &str, uses: &[Range<usize>]) -> Vec<Edit> {
    uses.iter().map(|name| (text.ceil_char_boundary(name.start + 1)..name.end, String::new())).collect()
}
