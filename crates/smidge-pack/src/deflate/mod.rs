//! Deflate: zopfli for any data, and blocks of our own where we know better where they should begin.

mod block;
mod huffman;

use std::num::NonZeroU64;
use std::ops::Range;

use rayon::prelude::*;

use crate::Effort;
pub(crate) use block::{Block, Code};

/// Up to here one block is often best, and ours has the better header.
const ONE_BLOCK_LIMIT: usize = 20_000;
/// Below this, the search for the ends of blocks takes nearly all of zopfli's time, and seldom gains.
const SHORT_LIMIT: usize = 4_000;
/// Blocks of this size follow a text whose kind changes on the way.
const ROUGH_BLOCK: usize = 8 << 10;

fn rounds(effort: Effort, bytes: usize) -> usize {
    let work = match effort {
        Effort::Fast => 40_000,
        Effort::Default => 400_000,
        Effort::Max => 4_000_000,
    };
    (work / bytes.max(1000)).max(3)
}

fn zopfli(data: &[u8], iterations: u64, effort: Effort) -> Vec<u8> {
    let iteration_count = NonZeroU64::new(iterations).unwrap_or(NonZeroU64::MIN);
    let mut options = zopfli::Options { iteration_count, ..Default::default() };
    if effort == Effort::Fast && data.len() < SHORT_LIMIT {
        options.maximum_block_splits = 1;
    }
    let mut stream = Vec::new();
    zopfli::compress(options, zopfli::Format::Deflate, data, &mut stream).expect("a Vec takes any write");
    stream
}

/// `data` as a raw deflate stream.
pub fn deflate(data: &[u8], effort: Effort) -> Vec<u8> {
    // More iterations are not always better, since they move the block boundaries.
    let iterations: &[u64] = match (effort, data.len()) {
        (_, 200_000..) => &[1],
        (Effort::Fast, ..SHORT_LIMIT) => &[2],
        (Effort::Fast, 8_000..) => &[2],
        (Effort::Fast, _) | (Effort::Default, 30_000..) => &[15],
        (Effort::Default, _) => &[15, 40],
        (Effort::Max, _) => &[15, 40, 200],
    };
    let own = || {
        (data.len() <= ONE_BLOCK_LIMIT)
            .then(|| block::stream(&[Block::parsed(data, 0..data.len(), rounds(effort, data.len()))]))
    };
    let (own, zopflis) =
        rayon::join(own, || iterations.par_iter().map(|&count| zopfli(data, count, effort)).collect::<Vec<_>>());
    own.into_iter().chain(zopflis).min_by_key(Vec::len).expect("zopfli ran")
}

/// `data` as a raw deflate stream, in a small part of the time that [`deflate`] takes, and a few percent longer.
pub fn deflate_roughly(data: &[u8]) -> Vec<u8> {
    let in_blocks = |size: usize| {
        let ranges = (0..data.len().max(1)).step_by(size).map(|start| start..data.len().min(start + size));
        block::stream(&ranges.map(|range| Block::parsed(data, range, 2)).collect::<Vec<_>>())
    };
    let (whole, parts) = rayon::join(|| in_blocks(data.len().max(1)), || in_blocks(ROUGH_BLOCK));
    if parts.len() < whole.len() { parts } else { whole }
}

/// About the bits of a file, once a payload that holds `payload_bits` is put in at `place`.
pub(crate) fn bits_with_payload(file: &[u8], place: usize, payload_bits: f64) -> f64 {
    /// A payload's block has a header, and its rarest character gives half of its code to the end of the block.
    const HEADER_BITS: f64 = 160.0;
    const GROWTH: f64 = 1.0025;
    let parts = [0..place, place..file.len()].map(|part| Block::parsed(file, part, 4).bits());
    parts.iter().sum::<usize>() as f64 + HEADER_BITS + GROWTH * payload_bits
}

/// Deflates a file that holds a payload. Returns the stream, and the bytes of it that the payload takes.
pub(crate) fn around_payload(file: &[u8], payload: Range<usize>, effort: Effort) -> (Vec<u8>, usize) {
    let parsed = |range: Range<usize>| Block::parsed(file, range.clone(), rounds(effort, range.len()));
    let own_block = Block::literal(&file[payload.clone()]);
    let payload_bytes = own_block.bits().div_ceil(8);
    let apart = block::stream(&[parsed(0..payload.start), own_block, parsed(payload.end..file.len())]);
    // A short payload is not worth a header, and long surroundings may want several blocks.
    let worth_trying = payload.len() < 1000 || file.len() - payload.len() > 4000;
    match worth_trying.then(|| deflate(file, effort)) {
        Some(whole) if whole.len() < apart.len() => (whole, (payload.len() * 6).div_ceil(8)),
        _ => (apart, payload_bytes),
    }
}
