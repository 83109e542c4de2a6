//! The longest earlier match at each position, for each of the three widths of a distance.

use std::collections::BTreeSet;

/// The furthest that each width reaches, and the bits that a copy takes before its length.
pub const WINDOWS: [(usize, usize); 3] = [(32, 8), (1024, 13), (32_767, 17)];

#[derive(Clone, Copy, Default)]
pub struct Match {
    pub distance: usize,
    pub length: usize,
}

/// The suffixes in sorted order, and the place of each in that order. Found by doubling the length compared.
fn sorted_suffixes(code: &[u8]) -> (Vec<usize>, Vec<usize>) {
    let mut ranks: Vec<usize> = code.iter().map(|&byte| byte.into()).collect();
    let mut reach = 1;
    loop {
        let key = |start: usize| (ranks[start] as u64) << 20 | ranks.get(start + reach).map_or(0, |&it| it as u64 + 1);
        let mut keyed: Vec<u64> = (0..code.len()).map(|start| key(start) << 16 | start as u64).collect();
        keyed.sort_unstable();
        let mut distinct = 0;
        for alike in keyed.chunk_by(|a, b| a >> 16 == b >> 16) {
            alike.iter().for_each(|&entry| ranks[usize::from(entry as u16)] = distinct);
            distinct += 1;
        }
        if distinct == code.len() {
            return (keyed.into_iter().map(|entry| usize::from(entry as u16)).collect(), ranks);
        }
        reach *= 2;
    }
}

/// The longest match in a window is one of the two suffixes in it that sort next to this one.
pub fn longest(code: &[u8]) -> Vec<[Match; 3]> {
    let (suffixes, ranks) = sorted_suffixes(code);
    let mut matches = vec![[Match::default(); 3]; code.len()];
    for (width, (reach, _)) in WINDOWS.into_iter().enumerate() {
        let mut window = BTreeSet::new();
        // Each neighbour matches at most one byte less than it did a position earlier.
        let mut lengths = [0usize; 2];
        for (position, &rank) in ranks.iter().enumerate() {
            let neighbours = [window.range(..rank).next_back(), window.range(rank..).next()];
            for (neighbour, length) in neighbours.into_iter().zip(&mut lengths) {
                *length = if neighbour.is_some() { length.saturating_sub(1) } else { 0 };
                let Some(start) = neighbour.map(|&rank: &usize| suffixes[rank]) else { continue };
                while position + *length < code.len() && code[start + *length] == code[position + *length] {
                    *length += 1;
                }
                if *length > matches[position][width].length {
                    matches[position][width] = Match { distance: position - start, length: *length };
                }
            }
            window.insert(rank);
            if position >= reach {
                window.remove(&ranks[position - reach]);
            }
        }
    }
    matches
}
