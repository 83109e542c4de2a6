//! Arithmetic on runs of digits, the same for both languages.

/// The longest runs that are tried.
pub const RUN_LIMITS: [u64; 7] = [3, 4, 6, 9, 16, 32, 57];

#[derive(Clone, Copy)]
pub struct Digit {
    pub value: u64,
    pub radix: u64,
}

/// Each run of up to `limit` equal digits, as its length less one and then its first digit.
pub fn run_lengths(digits: &[Digit], limit: u64) -> Vec<Digit> {
    let runs = digits.chunk_by(|a, b| a.value == b.value).flat_map(|run| run.chunks(limit as usize));
    runs.flat_map(|run| [Digit { value: run.len() as u64 - 1, radix: limit }, run[0]]).collect()
}

/// `count` digits to each number, the lowest first.
pub fn groups(digits: &[Digit], radix: u64, count: usize) -> Vec<u64> {
    digits.chunks(count).map(|group| group.iter().rev().fold(0, |sum, digit| sum * radix + digit.value)).collect()
}

/// All the digits as one long number in `base`, which a reader takes apart without ever holding much of it.
///
/// To read a digit: if the state is below `radix * slack`, multiply it by `base` and add the next figure; then the digit
/// is the state's remainder by `radix`, and the quotient is the new state. This is uniform ANS. No radix may exceed
/// `base`. More `slack` wastes less on rounding. Gives the first state and the figures.
pub fn mixed_radix(digits: &[Digit], base: u64, slack: u64) -> (u64, Vec<u64>) {
    let (mut state, mut figures) = (slack, Vec::new());
    for digit in digits.iter().rev() {
        state = state * digit.radix + digit.value;
        if state >= slack * base {
            figures.push(state % base);
            state /= base;
        }
    }
    figures.reverse();
    (state, figures)
}
