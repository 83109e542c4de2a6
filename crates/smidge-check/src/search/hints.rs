//! The keys, and the sequences of keys, that a game's code mentions. A wrong guess costs one step of the search.

use std::collections::BTreeMap;

use super::tokens::{Token, tokens};
use crate::Key;
use crate::keyboard::KEYS;

/// A letter or a number is likely to mean a key within this many tokens of a word for keys, or of another key.
const NEARBY: usize = 40;
const LONGEST_SEQUENCE: usize = 16;
const MAX_SEQUENCES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Possible,
    Likely,
}

#[derive(Debug, Default)]
pub struct Hints {
    pub keys: BTreeMap<Key, Likelihood>,
    pub sequences: Vec<(Vec<Key>, Likelihood)>,
}

impl Hints {
    pub fn read(&mut self, script: &str) {
        let tokens = tokens(script);
        let mut last_cue = None;
        // Keys that are mentioned one after another, as in a list or in the branches of a state machine.
        let mut row: Vec<Key> = Vec::new();
        let (mut row_end, mut row_likelihood) = (0, Likelihood::Possible);
        for (index, &token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map_or(Token::Sign(";"), |index| tokens[index]);
            let after = tokens.get(index + 1).copied().unwrap_or(Token::Sign(";"));
            if matches!(token, Token::Name(word) | Token::Text(word) if speaks_of_keys(word)) {
                last_cue = Some(index);
            }
            let is_near = last_cue.is_some_and(|cue| index - cue <= NEARBY);
            let by_place = if is_near { Likelihood::Likely } else { Likelihood::Possible };
            let stands_alone = stands_alone(before, after);
            let found = match token {
                // A minifier makes names like `F1`.
                Token::Name(name)
                    if name.len() > 2
                        && let Some(key) = named(name) =>
                {
                    Some((key, Likelihood::Likely))
                }
                Token::Text(name) if let Some(key) = named(name) => Some((key, Likelihood::Likely)),
                Token::Text(text) if stands_alone && let Some(key) = typed(text) => Some((key, by_place)),
                Token::Text(text) => {
                    let spelled = spelled(text).filter(|_| stands_alone);
                    let listed = listed(text).map(|keys| (keys, Likelihood::Likely));
                    if let Some((keys, likelihood)) = listed.or(spelled.map(|keys| (keys, by_place))) {
                        self.add_sequence(keys, likelihood);
                    }
                    None
                }
                // `keys.w`
                Token::Name(name) if before == Token::Sign(".") && index >= 2 => match tokens[index - 2] {
                    Token::Name(owner) if speaks_of_keys(owner) => typed(name).map(|key| (key, Likelihood::Likely)),
                    _ => None,
                },
                Token::Number(digits) if stands_alone => numbered(digits).map(|key| (key, by_place)),
                _ => None,
            };
            let Some((key, likelihood)) = found else { continue };
            let is_in_list = before == Token::Sign(",") && index - row_end == 2;
            let is_compared = [before, after].contains(&Token::Sign("==")) || before == Token::Name("case");
            if !(is_in_list || is_compared && is_near && index - row_end <= NEARBY) {
                self.add_sequence(std::mem::take(&mut row), row_likelihood);
                row_likelihood = Likelihood::Possible;
            }
            if likelihood == Likelihood::Likely && is_compared {
                last_cue = Some(index);
            }
            self.add_key(key.clone(), likelihood);
            row.push(key);
            (row_end, row_likelihood) = (index, row_likelihood.max(likelihood));
        }
        self.add_sequence(row, row_likelihood);
    }

    fn add_key(&mut self, key: Key, likelihood: Likelihood) {
        let known = self.keys.entry(key).or_insert(likelihood);
        *known = likelihood.max(*known);
    }

    fn add_sequence(&mut self, keys: Vec<Key>, likelihood: Likelihood) {
        let rivals = self.sequences.iter().filter(|(_, other)| *other == likelihood).count();
        let is_new = self.sequences.iter().all(|(known, _)| *known != keys);
        if (2..=LONGEST_SEQUENCE).contains(&keys.len()) && is_new && rivals < MAX_SEQUENCES {
            keys.iter().for_each(|key| self.add_key(key.clone(), Likelihood::Possible));
            self.sequences.push((keys, likelihood));
        }
    }
}

fn speaks_of_keys(word: &str) -> bool {
    word.len() < 30 && !word.contains(' ') && (matches!(word, "which" | "code") || word.to_lowercase().contains("key"))
}

/// Whether a literal is compared, an index, an item, an argument or a constant, and no part of a sum.
fn stands_alone(before: Token, after: Token) -> bool {
    let is_operator = |token| matches!(token, Token::Sign("+" | "-" | "*" | "/" | "%" | "^"));
    [before, after].contains(&Token::Sign("==")) || !is_operator(before) && !is_operator(after)
}

/// By a `code` or a `key` that is a word.
fn named(name: &str) -> Option<Key> {
    KEYS.iter().find(|key| name.len() > 1 && (key.code == name || key.key == name)).cloned()
}

/// By the one character that it types.
fn typed(text: &str) -> Option<Key> {
    let mut signs = text.chars();
    let sign = signs.next().filter(|_| signs.next().is_none())?;
    let on_keyboard = KEYS.iter().find(|key| key.key.eq_ignore_ascii_case(text));
    let (code, key_code) =
        on_keyboard.map_or((format!("Unidentified{sign}"), 0), |key| (key.code.clone(), key.key_code));
    Some(Key { code, key: text.to_owned(), key_code })
}

fn numbered(digits: &str) -> Option<Key> {
    let number = digits.strip_prefix("0x").map_or(digits.parse().ok(), |hex| u32::from_str_radix(hex, 16).ok())?;
    KEYS.iter().find(|key| key.key_code == number).cloned()
}

/// A word that a player might type.
fn spelled(text: &str) -> Option<Vec<Key>> {
    let has_one_case = text == text.to_lowercase() || text == text.to_uppercase();
    let is_word = text.len() <= LONGEST_SEQUENCE && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_word && has_one_case && !speaks_of_keys(text))
        .then(|| text.chars().filter_map(|sign| typed(&sign.to_string())).collect())
}

/// Keys that were joined: `38,38,40`, `q-z-m` or `ArrowUpArrowDown`.
fn listed(text: &str) -> Option<Vec<Key>> {
    if text.len() > LONGEST_SEQUENCE * 12 {
        return None;
    }
    let parts: Vec<&str> = text.split([',', ' ', '-', '|', '+']).filter(|part| !part.is_empty()).collect();
    if parts.len() > 1 {
        return parts.into_iter().map(|part| named(part).or_else(|| typed(part)).or_else(|| numbered(part))).collect();
    }
    let (mut keys, mut rest) = (Vec::new(), text);
    while let Some(key) = KEYS.iter().find(|key| rest.starts_with(&key.code)) {
        keys.push(key.clone());
        rest = &rest[key.code.len()..];
    }
    (rest.is_empty() && keys.len() > 1).then_some(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hints(script: &str) -> Hints {
        let mut hints = Hints::default();
        hints.read(script);
        hints
    }

    #[test]
    fn finds_a_key_in_any_spelling() {
        for script in [
            "if (event.code === 'KeyQ') fire()",
            "e.key=='q'&&f()",
            "switch (e.which) { case 0x51: f() }",
            "onkeydown = e => k[e.keyCode] = 1; x += k[81] - 1",
            "if (held.KeyQ) f()",
            "if (keys.q) f()",
            "a = b / 2; /* ' */ c = /['\"]/; 81 == e.keyCode || e.keyCode == 81",
        ] {
            let keys = hints(script).keys;
            assert!(keys.iter().any(|(key, how)| key.code == "KeyQ" && *how == Likelihood::Likely), "{script}");
        }
        for script in ["x = 81 * y", "// e.code == 'KeyQ'", "point.q", "'", "/*", "`a b\\", "'é\\"] {
            assert!(hints(script).keys.is_empty(), "{script}");
        }
    }

    #[test]
    fn finds_a_sequence_in_any_spelling() {
        for script in [
            "const secret = ['q', 'z', 'm']",
            "secret = [81, 90, 77]",
            "typed.endsWith('qzm')",
            "/qzm$/.test(typed) || /qzm/.test(typed)",
            "last.join() == 'KeyQ,KeyZ,KeyM'",
            "last == 'KeyQKeyZKeyM'",
            "if (e.key == 'q') s = 1; else if (s == 1 && e.key == 'z') s = 2; else if (s == 2 && e.key == 'm') f()",
        ] {
            let spells = |(keys, _): &(Vec<Key>, _)| keys.iter().map(|key| &key.key).eq(["q", "z", "m"]);
            assert!(hints(script).sequences.iter().any(spells), "{script}");
        }
    }
}
