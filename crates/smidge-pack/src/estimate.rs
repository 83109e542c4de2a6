//! What the model spends on a text, without the coder: within a few bytes, and far quicker.

use crate::Plan;
use crate::search::bits_under;
use crate::text::Text;

/// A longer text is priced in pieces, so that memory is bounded.
const PIECE_UNITS: usize = 1 << 18;

/// The bits of the payload under the default plan.
pub fn estimate(text: &str) -> f64 {
    payload_bits(&Text::new(text), &Plan::default())
}

pub(crate) fn payload_bits(text: &Text, plan: &Plan) -> f64 {
    text.pieces(PIECE_UNITS).map(|piece| bits_under(&piece, plan)).sum()
}
