//! The names that code can make of its strings, for the gaps of a computed path.

use std::collections::BTreeSet;

use smidge_source::is_among;

use super::files::{MAX_NAME_BYTES, split_url};

const SEPARATORS: &[char] = &[' ', ',', '|', ';', '\n', '\r', '\t', '#', '='];
/// As of `wK.png` and the other pieces. Fewer are more likely an `og.png` and a `bg.png`.
const SMALLEST_SET: usize = 4;
/// A name with more is a date, and not the number of a level.
const MOST_DIGITS: usize = 5;

/// The strings that a gap may be made of.
pub struct Words {
    pub all: BTreeSet<String>,
    /// They are in lower case, and stand for any.
    ignores_case: bool,
    /// A gap may also be the code of a character in hexadecimal, as `1f600` is.
    pub has_codes: bool,
}

impl Words {
    pub fn of<'t>(texts: impl Iterator<Item = &'t String>) -> Self {
        let words = texts.flat_map(|text| text.split(SEPARATORS).chain([text.as_str()]));
        let short = words.filter(|word| word.len() <= MAX_NAME_BYTES);
        // Code may escape a name such as `C#`.
        let paths = short.flat_map(|word| [split_url(word).0, word.to_owned()]);
        Self {
            all: paths.map(|path| path.trim_start_matches("./").to_owned()).collect(),
            ignores_case: false,
            has_codes: false,
        }
    }

    /// What code can make of them by `replace`, `split` or a change of case.
    pub fn edited(&self) -> Self {
        let pieces =
            self.all.iter().flat_map(|word| word.split(|it: char| !it.is_alphanumeric()).chain([word.as_str()]));
        // `die1` may become `die2`.
        let pieces = pieces.flat_map(|piece| [piece, piece.trim_end_matches(char::is_numeric)]);
        Self { all: pieces.map(str::to_lowercase).collect(), ignores_case: true, ..*self }
    }

    /// The titles of several words, as `Dark Cave` is, with only their letters and digits.
    pub fn slugs<'t>(texts: impl Iterator<Item = &'t String>) -> Self {
        let titles = texts.filter(|text| text.len() <= MAX_NAME_BYTES && text.trim().contains(' '));
        Self { all: titles.map(|title| slug(title)).collect(), ignores_case: true, has_codes: false }
    }

    /// Whether a file has the name of a whole title, as `dark-cave.txt` has.
    pub fn has_slug(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(stem, _)| self.all.contains(&slug(stem)))
    }

    /// Code may take a string apart into letters, and name a file by one, or each of a set of `others` by two.
    pub fn has_initials<'n>(&self, name: &str, others: impl Iterator<Item = &'n String>) -> bool {
        let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
        let is_had = |letter: char| self.all.iter().any(|word| word.contains(letter));
        let is_spelt = |name: &str, letters: usize| stem(name).len() == letters && stem(name).chars().all(is_had);
        is_spelt(name, 1) || is_spelt(name, 2) && others.filter(|other| is_spelt(other, 2)).count() >= SMALLEST_SET
    }

    /// Any text is a row of letters, so a letter counts only as a whole name.
    pub fn has(&self, name: &str, start: usize, end: usize) -> bool {
        let (word, is_letter) = (&name[start..end], char::is_alphabetic);
        let stands_alone = !name[..start].ends_with(is_letter) && !name[end..].starts_with(is_letter);
        let is_known =
            || if self.ignores_case { self.all.contains(&word.to_lowercase()) } else { self.all.contains(word) };
        let is_number = !word.contains(is_letter) && name.matches(char::is_numeric).count() <= MOST_DIGITS;
        let is_whole =
            !name[..start].ends_with(char::is_alphanumeric) && !name[end..].starts_with(char::is_alphanumeric);
        let is_code =
            || word.len() <= MOST_DIGITS && word.contains(char::is_numeric) && u32::from_str_radix(word, 16).is_ok();
        is_number || self.has_codes && is_whole && is_code() || (is_known() && (word.len() > 1 || stands_alone))
    }
}

/// Whether some of the `pieces` in a row spell `name`. Any name is a row of letters, so those do not count.
pub fn is_made_of(name: &str, pieces: &[impl AsRef<str>]) -> bool {
    let mut ends = BTreeSet::from([0]);
    for start in 0..name.len() {
        if ends.contains(&start) {
            let fitting = pieces.iter().map(AsRef::as_ref).filter(|it| it.len() > 1 && name[start..].starts_with(it));
            ends.extend(fitting.map(|piece| start + piece.len()));
        }
    }
    ends.contains(&name.len())
}

/// Whether a number or a boolean may be written so.
pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.contains(char::is_numeric) || is_among(text, "true false Infinity NaN")
}

fn slug(text: &str) -> String {
    text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

/// Whether a text has both words and file names, as a message does and a list does not.
pub fn is_sentence(text: &str) -> bool {
    let kinds: BTreeSet<bool> = text.split_whitespace().map(|word| word.contains('.')).collect();
    kinds.len() > 1
}

/// Whether a text is marked as a comment, or has several plain words and more of them than file names.
pub fn is_prose(text: &str) -> bool {
    let count = |is_it: fn(&&str) -> bool| text.split_whitespace().filter(is_it).count();
    let plain = count(|word| word.chars().all(char::is_alphabetic));
    let is_comment = ["# ", "//", "; "].iter().any(|mark| text.trim_start().starts_with(mark));
    is_comment || plain >= 3 && plain > count(|word| word.contains('.'))
}
