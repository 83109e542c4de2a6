//! What each byte of a text costs under a model.

use std::ops::Range;

/// The exact cost of a text, in total and by byte.
pub struct Cost {
    /// For each byte offset, the bits spent before it. The bytes of one character share its cost evenly.
    before: Vec<f64>,
    total: f64,
}

impl Cost {
    /// `running_bits` has the bits spent after each UTF-16 unit, of which the first `lead` are not the text's.
    pub(crate) fn new(text: &str, lead: usize, running_bits: &[f64]) -> Self {
        let spent = |units: usize| units.checked_sub(1).map_or(0.0, |last| running_bits[last]);
        let (mut before, mut units) = (vec![spent(lead)], lead);
        for char in text.chars() {
            let (start, end) = (spent(units), spent(units + char.len_utf16()));
            before
                .extend((1..=char.len_utf8()).map(|byte| start + (end - start) * byte as f64 / char.len_utf8() as f64));
            units += char.len_utf16();
        }
        Self { before, total: spent(running_bits.len()) }
    }

    /// The whole payload, with any tags that the launch puts around the text.
    pub fn total_bits(&self) -> f64 {
        self.total
    }

    /// The cost of a byte range of the text, in constant time.
    pub fn bits(&self, range: Range<usize>) -> f64 {
        self.before[range.end] - self.before[range.start]
    }
}
