//! What the build left as it is at a cost, other than properties, and the line that is the cause.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use smidge_source::relative;

use crate::build::Build;

#[derive(Serialize)]
pub struct Entry {
    pub what: String,
    pub why: String,
    /// `None` if the cause has no line, as for a handler or a remote script.
    pub file: Option<String>,
    pub line: Option<usize>,
}

/// Where each name that was left alone stands in the text that ships.
pub fn named_words(build: &Build) -> HashMap<&str, Vec<Range<usize>>> {
    let names: HashSet<&str> = build.left_alone.iter().filter_map(|it| it.name.as_deref()).collect();
    let is_break = |character: char| !character.is_alphanumeric() && !"_$".contains(character);
    let (mut words, mut start) = (HashMap::<_, Vec<_>>::new(), 0);
    for piece in build.draft.text.text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        if names.contains(word) {
            words.entry(word).or_default().push(start..start + word.len());
        }
        start += piece.len();
    }
    words
}

/// Single names cost least, so they come last.
pub fn entries(build: &Build, root: &Path) -> Vec<Entry> {
    let words = named_words(build);
    // A name that went with dead code costs nothing.
    let mut costly: Vec<_> =
        build.left_alone.iter().filter(|it| it.name.as_deref().is_none_or(|name| words.contains_key(name))).collect();
    costly.sort_by_key(|it| it.name.is_some());
    let entries = costly.into_iter().map(|it| {
        let location = it.cause.location();
        let (file, line) = location.map(|location| (relative(root, &location.path), location.line)).unzip();
        Entry { what: it.what.clone(), why: it.why.clone(), file, line }
    });
    // One line of code that cannot be followed answers many questions.
    let mut seen = HashSet::new();
    entries.filter(|it| seen.insert((it.what.clone(), it.file.clone(), it.line))).collect()
}
