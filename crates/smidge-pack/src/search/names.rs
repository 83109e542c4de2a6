//! The search for the letters that make a decoder deflate smallest.

use rayon::prelude::*;

use crate::decoder::Decoder;
use crate::deflate::Block;
use crate::random::Random;
use crate::{Job, Measure, Monitor};

const BATCH: usize = 4;
/// Only the text near the decoder shares its block for certain.
const NEARBY: usize = 600;

/// What the decoder and the text beside it take, by a quick deflate.
pub fn decoder_bits(job: &Job, decoder: &Decoder, letters: &[char]) -> usize {
    let before = &job.before[job.before.ceil_char_boundary(job.before.len().saturating_sub(NEARBY))..];
    let (file, payload) =
        decoder.file(&Job { before, after: &job.after[..job.after.floor_char_boundary(NEARBY)], ..*job }, letters, "");
    match job.measure {
        Measure::Raw => 8 * file.len(),
        Measure::Deflated => [0..payload.start, payload.end..file.len()]
            .map(|part| Block::parsed(file.as_bytes(), part, 2).bits())
            .iter()
            .sum(),
    }
}

pub fn improve(job: &Job, decoder: &Decoder, names: &str, batches: usize, monitor: &dyn Monitor) -> String {
    let priced = |letters: Vec<char>| (decoder_bits(job, decoder, &letters), letters);
    let mut best = priced(decoder.letters(names)).min(priced(decoder.letters("")));
    let mut random = Random::new(best.0 as u64);
    for _ in (0..batches).take_while(|_| job.measure == Measure::Deflated && !monitor.stopped()) {
        let swapped = std::iter::repeat_with(|| {
            let mut letters = best.1.clone();
            // Letters that no variable has are seldom a help.
            let reach = if random.one_in(3) { letters.len() } else { decoder.variables() };
            letters.swap(random.below(decoder.variables()), random.below(reach));
            letters
        });
        let swapped: Vec<_> = swapped.take(BATCH).collect();
        let next = swapped.into_par_iter().map(priced).min().expect("a batch is not empty");
        if next.0 <= best.0 {
            best = next;
        }
    }
    best.1[..decoder.variables()].iter().collect()
}
