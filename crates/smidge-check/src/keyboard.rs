//! A US keyboard.

use std::sync::LazyLock;

use crate::Key;

/// `code`, `key` and `keyCode` of the keys that are no letter, digit or function key.
const OTHERS: [(&str, &str, u32); 30] = [
    ("Enter", "Enter", 13),
    ("Space", " ", 32),
    ("ArrowLeft", "ArrowLeft", 37),
    ("ArrowUp", "ArrowUp", 38),
    ("ArrowRight", "ArrowRight", 39),
    ("ArrowDown", "ArrowDown", 40),
    ("Escape", "Escape", 27),
    ("Backspace", "Backspace", 8),
    ("Tab", "Tab", 9),
    ("ShiftLeft", "Shift", 16),
    ("ShiftRight", "Shift", 16),
    ("ControlLeft", "Control", 17),
    ("AltLeft", "Alt", 18),
    ("PageUp", "PageUp", 33),
    ("PageDown", "PageDown", 34),
    ("End", "End", 35),
    ("Home", "Home", 36),
    ("Insert", "Insert", 45),
    ("Delete", "Delete", 46),
    ("Semicolon", ";", 186),
    ("Equal", "=", 187),
    ("Comma", ",", 188),
    ("Minus", "-", 189),
    ("Period", ".", 190),
    ("Slash", "/", 191),
    ("Backquote", "`", 192),
    ("BracketLeft", "[", 219),
    ("Backslash", "\\", 220),
    ("BracketRight", "]", 221),
    ("Quote", "'", 222),
];

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let others = OTHERS.map(|(code, key, key_code)| Key { code: code.into(), key: key.into(), key_code });
    let typed = |prefix: &str, sign: char| Key {
        code: format!("{prefix}{sign}"),
        key: sign.to_ascii_lowercase().into(),
        key_code: sign.into(),
    };
    let function = |number: u32| Key { code: format!("F{number}"), key: format!("F{number}"), key_code: 111 + number };
    let letters = ('A'..='Z').map(|letter| typed("Key", letter));
    let digits = ('0'..='9').map(|digit| typed("Digit", digit));
    others.into_iter().chain(letters).chain(digits).chain((1..=12).map(function)).collect()
});

/// The keys whose codes are listed, with spaces between them.
pub fn keys(codes: &str) -> Vec<Key> {
    codes.split_whitespace().filter_map(|code| KEYS.iter().find(|key| key.code == code)).cloned().collect()
}
