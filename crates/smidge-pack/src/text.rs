//! The text as the decoder builds it: UTF-16 units, each a path down a binary tree.

use crate::plan::MAX_CONTEXTS;
use crate::{Job, Launch};

/// An escape and its 16 bits end past this leaf, and not before.
const ESCAPE_END: u32 = 9_000_000;

const LEAST_PIXELS: usize = 1500;

#[derive(Clone, Debug)]
pub struct Text {
    pub units: Vec<u16>,
    /// How many units stand ahead of the job's own text.
    pub lead: usize,
    /// What the decoder's last statement does. It writes a script that has its tags among the units.
    pub launch: Launch,
    /// The commonest of the three quotes.
    pub quote: u16,
    /// It has enough rows of pixels to pay for the code that looks at the row above.
    pub has_pictures: bool,
    /// Pixels lengthen the text, and so the game's start. Up to a quarter fewer contexts make up for that.
    pub most_contexts: usize,
    /// The lowest and the highest unit.
    span: (u16, u16),
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self::of_units(text.encode_utf16().collect(), 0, Launch::Eval)
    }

    pub fn of_job(job: &Job) -> Self {
        let (lead, tail, launch) = match job.launch {
            // Writing a script's tags is shorter than making its element.
            Launch::Script if survives_html_parser(job.text) => ("<script>", "</script>", Launch::Write),
            launch => ("", "", launch),
        };
        Self::of_units([lead, job.text, tail].into_iter().flat_map(str::encode_utf16).collect(), lead.len(), launch)
    }

    fn of_units(units: Vec<u16>, lead: usize, launch: Launch) -> Self {
        let count = |quote: &u16| units.iter().filter(|&unit| unit == quote).count();
        let quote = b"'`\"".map(u16::from).into_iter().max_by_key(count).expect("there are three quotes");
        let span = (units.iter().copied().min().unwrap_or(64), units.iter().copied().max().unwrap_or(64));
        let pixels = units_under_rows(&units);
        let most_contexts = MAX_CONTEXTS - MAX_CONTEXTS * pixels.min(units.len() / 4) / units.len().max(1);
        Self { has_pictures: pixels >= LEAST_PIXELS, most_contexts, units, lead, launch, quote, span }
    }

    /// At most `limit` units, in a few long pieces from all over the text, for a search to work on.
    pub fn excerpt(&self, limit: usize) -> Self {
        const PIECES: usize = 4;
        if self.units.len() <= limit {
            return self.clone();
        }
        let pieces = self.units.chunks(self.units.len().div_ceil(PIECES));
        let units = pieces.flat_map(|piece| piece.iter().take(limit / PIECES)).copied().collect();
        Self { units, lead: 0, ..*self }
    }

    pub fn pieces(&self, length: usize) -> impl Iterator<Item = Self> {
        self.units.chunks(length).map(|piece| Self { units: piece.to_vec(), lead: 0, ..*self })
    }

    pub fn alphabet(&self, offset: u16) -> Alphabet {
        let offset = u32::from(offset);
        let leaves = (128 + offset).div_ceil(2);
        let plain = leaves - offset..2 * leaves - offset;
        let escapes = ![self.span.0, self.span.1].iter().all(|&unit| plain.contains(&u32::from(unit)));
        Alphabet { offset, leaves, escapes }
    }
}

/// How many units lie in a row that is as long as the one before it. A row is a long word between two `%`.
fn units_under_rows(units: &[u16]) -> usize {
    let in_word = |&unit: &u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let rows = units.split(|&unit| unit == u16::from(b'%')).filter(|row| row.len() > 4 && row.iter().all(in_word));
    let lengths: Vec<usize> = rows.map(<[u16]>::len).collect();
    lengths.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[1]).sum()
}

/// Inside `<script>`, the parser changes CR and NUL, and reads the two openers as markup.
fn survives_html_parser(text: &str) -> bool {
    !text.contains(['\r', '\0']) && !text.contains("<!--") && !text.to_ascii_lowercase().contains("</script")
}

/// A complete binary tree whose root is 1 and whose leaves are `leaves..2 * leaves`.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet {
    pub offset: u32,
    pub leaves: u32,
    /// Some unit has no leaf, so the last leaf is an escape.
    pub escapes: bool,
}

impl Alphabet {
    pub fn last_plain_leaf(&self) -> u32 {
        2 * self.leaves - 1 - u32::from(self.escapes)
    }

    /// The unit's bits, behind a leading 1.
    pub fn leaf(&self, unit: u16) -> u32 {
        let leaf = u32::from(unit) + self.offset;
        if (self.leaves..=self.last_plain_leaf()).contains(&leaf) {
            leaf
        } else {
            (2 * self.leaves - 1) << 16 | leaf & 0xffff
        }
    }

    pub fn is_leaf(&self, bits: u32) -> bool {
        bits >= self.leaves && (bits <= self.last_plain_leaf() || bits >= ESCAPE_END)
    }

    /// The decoder's `char`: the unit, with the escape's bits above it.
    pub fn char(&self, leaf: u32) -> i32 {
        (leaf - self.offset) as i32
    }
}

/// The bits of a leaf, from the root down.
pub fn bits(leaf: u32) -> impl Iterator<Item = bool> {
    (0..leaf.ilog2()).rev().map(move |shift| leaf >> shift & 1 == 1)
}
