//! The names that code can make of its strings, for the gaps of a computed path.

use std::collections::BTreeSet;

use super::files::split_url;
use super::mentions::MAX_NAME_BYTES;

const SEPARATORS: &[char] = &[' ', ',', '|', ';', '\n', '\r', '\t', '#', '='];
/// As in `wK.png`.
const MOST_INITIALS: usize = 2;

/// The strings that a gap may be made of.
pub struct Words {
    pub all: BTreeSet<String>,
    /// They are in lower case, and stand for any.
    ignores_case: bool,
}

impl Words {
    pub fn of<'t>(texts: impl Iterator<Item = &'t String>) -> Self {
        let words = texts.flat_map(|text| text.split(SEPARATORS).chain([text.as_str()]));
        let short = words.filter(|word| word.len() <= MAX_NAME_BYTES);
        Self {
            all: short.map(|word| split_url(word).0.trim_start_matches("./").to_owned()).collect(),
            ignores_case: false,
        }
    }

    /// What code can make of them by `replace`, `split` or a change of case.
    pub fn edited(&self) -> Self {
        let pieces =
            self.all.iter().flat_map(|word| word.split(|it: char| !it.is_alphanumeric()).chain([word.as_str()]));
        Self { all: pieces.map(str::to_lowercase).collect(), ignores_case: true }
    }

    /// Code may take a string apart into letters, and name a file by one or two of them.
    pub fn has_initials(&self, name: &str) -> bool {
        let is_had = |letter: char| self.all.iter().any(|word| word.contains(letter));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        stem.chars().count() <= MOST_INITIALS && stem.to_lowercase().chars().all(is_had)
    }

    /// Any text is a row of letters, so a letter counts only as a whole name.
    pub fn has(&self, name: &str, start: usize, end: usize) -> bool {
        let (word, is_letter) = (&name[start..end], char::is_alphabetic);
        let stands_alone = !name[..start].ends_with(is_letter) && !name[end..].starts_with(is_letter);
        let is_known =
            || if self.ignores_case { self.all.contains(&word.to_lowercase()) } else { self.all.contains(word) };
        !word.contains(is_letter) || (is_known() && (word.len() > 1 || stands_alone))
    }
}

/// Whether a text has both words and file names, as a message does and a list does not.
pub fn is_sentence(text: &str) -> bool {
    let kinds: BTreeSet<bool> = text.split_whitespace().map(|word| word.contains('.')).collect();
    kinds.len() > 1
}
