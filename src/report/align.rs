//! Lines one text up with another that resembles it, token by token.

use xxhash_rust::xxh3::xxh3_64;

/// How many tokens of each text are compared at a time, which keeps the time linear.
const WINDOW: usize = 300;
const LOOK_AHEAD: usize = 1500;
/// A match is worth passing over this many tokens, so that a stray comma does not lead far ahead.
const MATCH_SCORE: u32 = 4;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub offset: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|it| is_word_part(it) && !it.is_ascii_digit())
    }

    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    /// Equal for equal tokens. All that `are_alike` share one.
    pub fn key(&self, are_alike: bool) -> u64 {
        if are_alike { 0 } else { xxh3_64(self.text.as_bytes()) }
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Words and single signs. White space, quotes and escapes are left out, since minifying changes them.
pub fn tokens(text: &str, skips_comments: bool) -> impl Iterator<Item = Token<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[offset..];
            let first = rest.chars().next()?;
            let up_to = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
            let (length, counts) = match first {
                '/' if skips_comments && rest.starts_with("//") => (up_to("\n"), false),
                '/' if skips_comments && rest.starts_with("/*") => (up_to("*/"), false),
                '\\' => (rest.ceil_char_boundary(2.min(rest.len())), false),
                _ if is_word_part(first) => (rest.find(|it| !is_word_part(it)).unwrap_or(rest.len()), true),
                _ => (first.len_utf8(), !first.is_whitespace() && !"\"'`".contains(first)),
            };
            offset += length;
            if counts {
                return Some(Token { offset: offset - length, text: &rest[..length] });
            }
        }
    })
}

/// The indices of the keys that go together, in rising order.
pub fn pairs(one: &[u64], other: &[u64]) -> Vec<(usize, usize)> {
    let (mut pairs, mut row, mut column) = (Vec::new(), 0, 0);
    while row < one.len() && column < other.len() {
        if one[row] == other[column] {
            pairs.push((row, column));
            (row, column) = (row + 1, column + 1);
            continue;
        }
        let rows = &one[row..one.len().min(row + WINDOW)];
        let found = best_pairs(rows, &other[column..other.len().min(column + LOOK_AHEAD)]);
        // The end of a window is matched without knowing what follows, so it is left for the next.
        let settled = if rows.len() < WINDOW { rows.len() } else { WINDOW / 2 };
        pairs.extend(found.into_iter().filter(|pair| pair.0 < settled).map(|pair| (row + pair.0, column + pair.1)));
        (row, column) = (row + settled, pairs.last().map_or(0, |pair| pair.1 + 1));
    }
    pairs
}

fn best_pairs(one: &[u64], other: &[u64]) -> Vec<(usize, usize)> {
    // The best score for the rest of both, from each row and column.
    let mut scores = vec![vec![0_u32; other.len() + 1]; one.len() + 1];
    for row in (0..one.len()).rev() {
        for column in (0..other.len()).rev() {
            let matched = if one[row] == other[column] { scores[row + 1][column + 1] + MATCH_SCORE } else { 0 };
            scores[row][column] = matched.max(scores[row + 1][column]).max(scores[row][column + 1].saturating_sub(1));
        }
    }
    let (mut pairs, mut row, mut column) = (Vec::new(), 0, 0);
    while scores[row][column] > 0 {
        if one[row] == other[column] && scores[row][column] == scores[row + 1][column + 1] + MATCH_SCORE {
            pairs.push((row, column));
            (row, column) = (row + 1, column + 1);
        } else if scores[row][column] == scores[row + 1][column] {
            row += 1;
        } else {
            column += 1;
        }
    }
    pairs
}
