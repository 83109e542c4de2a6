//! Finds the files that a path made at run time may lead to. One file too many costs bytes; one too few, the game.

use std::collections::BTreeSet;

use smidge_js::{Literal, Role};

use super::Loader;
use super::files::{self, split_url};
use super::mentions::{MAX_NAME_BYTES, is_extension};
use crate::error::Result;
use crate::page::is_among;
use crate::project::extension;
use crate::survey::SCRIPT_EXTENSIONS;

/// How many literals may lie between the start of a computed path and its extension.
const MAX_PIECES_BETWEEN: usize = 3;
/// Symbolic links may form a loop.
const MAX_FOLDERS_DEEP: usize = 4;

/// The strings that the program could put a path together from.
struct Words(BTreeSet<String>);

impl Words {
    /// Whether `text` is a row of words and numbers. Any text is a row of letters, so those count only on their own.
    fn spell(&self, text: &str) -> bool {
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        let is_lone_letter = text.matches(char::is_alphabetic).count() == 1;
        let is_word = |word: &str| {
            !word.contains(char::is_alphabetic) || (self.0.contains(word) && (word.len() > 1 || is_lone_letter))
        };
        for start in 0..text.len() {
            for end in start + 1..=text.len() {
                reached[end] |= reached[start] && text.get(start..end).is_some_and(is_word);
            }
        }
        reached[text.len()]
    }
}

/// `.png`, `-big.png` or `/idle.png`, without its query, if the code may put it at the end of a path.
fn ending_of(literal: &Literal) -> Option<String> {
    // `".png)"` and `".png'>"`
    let (ending, _) = split_url(literal.value.split([')', '>', '"', '\'']).next()?);
    let (before, kind) = ending.rsplit_once('.')?;
    let is_appended = literal.role == Role::Piece || (literal.role == Role::Whole && before.is_empty());
    (is_appended && is_extension(kind) && !ending.contains(' ')).then_some(ending)
}

impl Loader<'_> {
    pub(super) fn add_computed(&mut self, literals: &[Literal]) -> Result<()> {
        let literals: Vec<&Literal> = literals.iter().filter(|it| it.value.len() <= MAX_NAME_BYTES).collect();
        let mut done = BTreeSet::new();
        // A file that is found may be a list that names more.
        loop {
            let urls: Vec<String> = self.computed_urls(&literals).difference(&done).cloned().collect();
            if urls.is_empty() {
                return Ok(());
            }
            for url in urls {
                // A script that is part of the page already is not loaded again.
                let found = self.files.find(&url, &self.base).filter(|found| {
                    !(self.files.is_read(&found.path) && is_among(&extension(&found.path), SCRIPT_EXTENSIONS))
                });
                if let Some(found) = found {
                    self.add_unchanged(&url, &self.base.clone(), &found)?;
                }
                done.insert(url);
            }
        }
    }

    fn computed_urls(&self, literals: &[&Literal]) -> BTreeSet<String> {
        let listed = self.listed_names.iter().map(String::as_str).filter(|name| name.len() <= MAX_NAME_BYTES);
        let values: BTreeSet<&str> = literals.iter().map(|it| it.value.as_str()).chain(listed).collect();
        let folders = self.named_folders(literals, &values);
        let mut urls = BTreeSet::new();

        // `'art/' + name`, where 'hero.png' is written elsewhere.
        let names = values.iter().flat_map(|value| value.split([' ', ',']).chain([*value]));
        for name in names.filter(|name| is_extension(&extension(name))) {
            urls.extend(folders.iter().map(|folder| format!("{folder}{}", name.trim_start_matches('/'))));
        }
        let mut words = None;
        for (index, ending) in literals.iter().enumerate().filter_map(|(index, it)| Some((index, ending_of(it)?))) {
            let words = &*words.get_or_insert_with(|| self.words(&values));
            // `name + '.png'`, where 'hero' is written elsewhere, or `number + '.png'`.
            for folder in folders.iter().map(String::as_str).chain([""]) {
                let is_spelt =
                    |url: &String| url[folder.len()..url.len() - ending.len()].split('/').all(|it| words.spell(it));
                urls.extend(self.urls_between(folder, &ending, words).into_iter().filter(is_spelt));
            }
            // `'levels/' + anything + '.json'`, perhaps after the name of a further folder.
            let before = literals[index.saturating_sub(MAX_PIECES_BETWEEN + 1)..index].iter();
            for start in before.filter(|it| it.role == Role::Piece && it.value.contains(char::is_alphanumeric)) {
                // `"url(art/"` and `"<img src='art/"`
                let start = start.value.rsplit(['(', '=', '"', '\'']).next().unwrap_or_default();
                for folder in folders.iter().map(String::as_str).chain([""]).filter(|_| !start.is_empty()) {
                    urls.extend(self.urls_between(&format!("{folder}{start}"), &ending, words));
                }
            }
        }
        urls
    }

    /// The folders that the code names, each with a `/` at its end.
    fn named_folders(&self, literals: &[&Literal], values: &BTreeSet<&str>) -> BTreeSet<String> {
        let adds_slash = literals.iter().any(|it| it.role != Role::Key && it.value.starts_with('/'));
        let ends = values.iter().filter_map(|value| value.rsplit(['(', '=', '"', '\'']).next());
        let names = ends.filter(|name| name.contains(char::is_alphanumeric) && (adds_slash || name.ends_with('/')));
        let folders = names.filter(|url| self.files.places(url, &self.base).any(|place| place.path.is_dir()));
        folders.map(|name| format!("{}/", name.trim_end_matches('/'))).collect()
    }

    /// The strings, their parts as in `"hero foe".split(" ")`, and the keys of objects.
    fn words(&self, values: &BTreeSet<&str>) -> Words {
        let parts = values.iter().flat_map(|value| value.split([' ', ',', '|', '/']).chain([*value]));
        let heads = self.site.scripts.iter().flat_map(|script| script.program.text().split(':'));
        let keys = heads.filter_map(|head| head.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next());
        Words(parts.chain(keys).map(str::to_owned).collect())
    }

    /// The URLs of the files that start and end like this, also in further folders whose names the code can spell.
    fn urls_between(&self, start: &str, ending: &str, words: &Words) -> Vec<String> {
        let (mut urls, mut pending) = (Vec::new(), vec![(start.to_owned(), 0)]);
        while let Some((next, depth)) = pending.pop() {
            let (folder, stem) = next.split_at(next.rfind('/').map_or(0, |slash| slash + 1));
            let places = self.files.places(if folder.is_empty() { "." } else { folder }, &self.base);
            let places: BTreeSet<_> = places.map(|place| place.path).collect();
            for path in places.iter().flat_map(|place| files::list(place)) {
                let Some(name) = path.file_name().and_then(|name| name.to_str()) else { continue };
                let (Some(rest), url) = (name.strip_prefix(stem), format!("{folder}{name}")) else { continue };
                if url[start.len()..].ends_with(ending) {
                    urls.push(url);
                } else if !start.is_empty() && depth < MAX_FOLDERS_DEEP && path.is_dir() && words.spell(rest) {
                    pending.push((url + "/", depth + 1));
                }
            }
        }
        urls
    }
}
