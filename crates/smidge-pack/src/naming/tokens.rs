//! A text as words and signs. A word of one or two characters is known by its spelling, so a name can equal it.

use rustc_hash::FxHashMap;

use super::Hole;

/// The first character in the low byte, and a number for the rest above it: zero if there is no more.
pub type Token = u32;

pub const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$0123456789";
/// How many of [`LETTERS`] may start a name.
pub const FIRST_LETTERS: usize = 54;

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub fn is_word(token: Token) -> bool {
    is_in_word(token as u8)
}

pub fn is_short(token: Token) -> bool {
    token >> 16 == 0
}

/// The spelling of a short token.
pub fn spelling(token: Token) -> String {
    token.to_le_bytes().into_iter().take_while(|&byte| byte != 0).map(char::from).collect()
}

#[derive(Default)]
pub struct Tokens {
    pub tokens: Vec<Token>,
    /// The position of each hole.
    pub holes: Vec<usize>,
}

impl Tokens {
    pub fn new(text: &str, holes: &[Hole], names: &[String]) -> Self {
        let mut long_words: FxHashMap<&[u8], u32> = FxHashMap::default();
        let mut result = Self::default();
        let (bytes, mut at, mut holes) = (text.as_bytes(), 0, holes.iter().peekable());
        while at < bytes.len() {
            let hole = holes.next_if(|hole| hole.range.start <= at);
            let length = bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count().max(1);
            let word = hole.map_or(&bytes[at..at + length], |hole| names[hole.variable].as_bytes());
            result.holes.extend(hole.map(|_| result.tokens.len()));
            let count = long_words.len() as u32;
            let rest = match word {
                [_] => 0,
                &[_, second] => u32::from(second),
                _ => *long_words.entry(word).or_insert(count + 256),
            };
            result.tokens.push(rest << 8 | u32::from(word[0]));
            at += length;
        }
        result
    }
}
