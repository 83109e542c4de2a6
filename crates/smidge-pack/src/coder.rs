//! The arithmetic coder, and the two ways through the model: encoding and decoding.

use std::sync::mpsc;

use crate::model::{Model, Storage};
use crate::plan::{Plan, tenths};
use crate::text::{self, Text};

/// The most that the decoder's own data may take. The engine itself needs the rest of 256 MB.
const DECODER_MEMORY: usize = 175_000_000;
/// How far an engine's `**` may be from ours, as a fraction: some 45 times the last bit.
const POWER_TOLERANCE: f64 = 1e-14;

/// A range is below 64 to this power, so all later sums together carry at most 1 out of this many last digits.
const OPEN_DIGITS: usize = 6;
/// Digits go to the decoder in batches of about this many.
const DIGITS_IN_BATCH: usize = 64;

/// What the decoder must be told beside the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coding {
    pub storage: Storage,
    /// The part of the range that a 1 never gets: at least 2, so that a 0 stays possible. Another value gives an
    /// unrelated payload of the same length.
    pub reserve: u32,
}

impl Coding {
    pub const USUAL: Self = Self { storage: Storage::Trees, reserve: 2 };
}

pub struct Encoded {
    /// Characters 28 to 91: one run, which deflate describes cheaply, with no backslash, backtick or brace.
    pub payload: String,
    /// For each unit of the text, the bits spent up to its end.
    pub running_bits: Vec<f64>,
    /// No probability lay so near a rounding boundary that another engine might round it the other way.
    pub portable: bool,
    /// The payload has been decoded, and gave the text.
    pub verified: bool,
}

/// The decoder would need too much memory, or would mix up two things in it.
pub struct OutOfMemory;

struct Splitter {
    ln_base: f64,
    reserve: u32,
    portable: bool,
}

impl Splitter {
    fn new(plan: &Plan, coding: Coding) -> Self {
        Self { ln_base: libm::log(tenths(plan.rates.base)), reserve: coding.reserve, portable: true }
    }

    /// How much of the range stands for a 1.
    fn split(&mut self, range: u32, log_odds: f64) -> u32 {
        let odds = libm::exp(log_odds * self.ln_base);
        let split = |odds: f64| (f64::from(range - self.reserve) / (1.0 + odds)) as u32 | 1;
        // A power of zero is exactly 1 by the language's rules.
        let tolerance = if log_odds == 0.0 { 0.0 } else { POWER_TOLERANCE };
        let (low, high) = (split(odds * (1.0 + tolerance)), split(odds * (1.0 - tolerance)));
        self.portable &= low == high;
        low
    }
}

fn error(bit: bool, split: u32, range: u32) -> f64 {
    f64::from(u8::from(bit)) - f64::from(split) / f64::from(range)
}

/// Adds to a number that is kept as digits in base 64, highest first.
fn add(digits: &mut [u8], mut amount: u32) {
    for digit in digits.iter_mut().rev() {
        if amount == 0 {
            break;
        }
        amount += u32::from(*digit);
        (*digit, amount) = (amount as u8 & 63, amount >> 6);
    }
}

pub fn encode(text: &Text, plan: &Plan, coding: Coding) -> Result<Encoded, OutOfMemory> {
    encode_to(text, plan, coding, |_| {})
}

/// Encodes, while a second thread decodes the payload as it grows. With one thread, that follows afterwards.
pub fn encode_and_verify(text: &Text, plan: &Plan, coding: Coding) -> Result<Encoded, OutOfMemory> {
    let (sender, receiver) = mpsc::channel();
    let (encoded, verified) = rayon::join(
        // The decoder hangs up at the first wrong unit.
        move || encode_to(text, plan, coding, |piece| drop(sender.send(piece.as_bytes().to_vec()))),
        || decodes(receiver.into_iter().flatten(), text, plan, coding),
    );
    Ok(Encoded { verified, ..encoded? })
}

/// `tell` gets the payload piece by piece, each as soon as no carry can reach it.
fn encode_to(text: &Text, plan: &Plan, coding: Coding, mut tell: impl FnMut(&str)) -> Result<Encoded, OutOfMemory> {
    let (mut payload, mut settled) = (String::new(), 0);
    let mut settle = |digits: &[u8]| {
        let start = payload.len();
        payload.extend(digits.iter().map(|&digit| char::from(if digit < 28 { digit + 64 } else { digit })));
        tell(&payload[start..]);
    };
    let mut model = Model::new(plan, text, coding.storage);
    let mut splitter = Splitter::new(plan, coding);
    let (mut low, mut range) = (Vec::new(), 1);
    let mut running_bits = Vec::with_capacity(text.units.len());
    for &unit in &text.units {
        for bit in text::bits(model.alphabet.leaf(unit)) {
            let log_odds = model.predict();
            while range < model.least_range() {
                low.push(0);
                range *= 64;
            }
            let split = splitter.split(range, log_odds);
            let error = error(bit, split, range);
            if bit {
                range = split;
            } else {
                add(&mut low, split);
                range -= split;
            }
            model.learn(bit, error);
        }
        running_bits.push(6.0 * low.len() as f64 - libm::log2(range.into()));
        if model.decoder_memory() > DECODER_MEMORY || model.may_have_strayed() {
            return Err(OutOfMemory);
        }
        if low.len() > settled + OPEN_DIGITS + DIGITS_IN_BATCH {
            // A carry stops at a digit that has room for it.
            let count = low[settled..low.len() - OPEN_DIGITS].iter().rposition(|&digit| digit < 63).unwrap_or(0);
            settle(&low[settled..settled + count]);
            settled += count;
        }
    }

    // Any number in the last range will do. The decoder reads zeros past the end, so take one that ends in many.
    let spare_digits = range.ilog(64);
    add(&mut low, 64u32.pow(spare_digits) - 1);
    low.truncate(low.len() - spare_digits as usize);
    settle(&low[settled..]);
    Ok(Encoded { payload, running_bits, portable: splitter.portable, verified: false })
}

/// Whether the digits decode to `text`. The model takes from `text` only what the JavaScript decoder is told.
fn decodes(mut digits: impl Iterator<Item = u8>, text: &Text, plan: &Plan, coding: Coding) -> bool {
    let mut model = Model::new(plan, text, coding.storage);
    let mut splitter = Splitter::new(plan, coding);
    let (mut code, mut range) = (0, 1);
    let mut next_bit = || {
        let log_odds = model.predict();
        while range < model.least_range() {
            code = (code * 64) | u32::from(digits.next().unwrap_or(0) & 63);
            range *= 64;
        }
        let split = splitter.split(range, log_odds);
        let bit = code < split;
        let error = error(bit, split, range);
        if bit {
            range = split;
        } else {
            (code, range) = (code - split, range - split);
        }
        model.learn(bit, error)
    };
    text.units.iter().all(|&unit| std::iter::repeat_with(&mut next_bit).flatten().next() == Some(unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_is_verified_and_a_damaged_one_is_not() {
        let (text, plan) = (Text::new(include_str!("coder.rs")), Plan::default());
        let Ok(encoded) = encode_and_verify(&text, &plan, Coding::USUAL) else { panic!("a short text fits") };
        assert!(encoded.verified);
        let mut digits = encoded.payload.into_bytes();
        assert!(decodes(digits.iter().copied(), &text, &plan, Coding::USUAL));
        digits[500] ^= 1;
        assert!(!decodes(digits.into_iter(), &text, &plan, Coding::USUAL));
    }
}
