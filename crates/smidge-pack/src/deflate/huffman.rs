//! Huffman codes as deflate stores them (RFC 1951, 3.2.2 and 3.2.7).

/// The order in which a header lists the lengths of its own code.
const HEADER_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

#[derive(Default)]
pub struct BitWriter {
    pub bytes: Vec<u8>,
    bits: usize,
}

impl BitWriter {
    pub fn number(&mut self, value: usize, width: u8) {
        for shift in 0..width {
            if self.bits.is_multiple_of(8) {
                self.bytes.push(0);
            }
            self.bytes[self.bits / 8] |= (value >> shift & 1) as u8 * (1 << (self.bits % 8));
            self.bits += 1;
        }
    }

    pub fn symbol(&mut self, (code, length): (u16, u8)) {
        self.number(usize::from(code.reverse_bits() >> (16 - length)), length);
    }
}

/// Each symbol's code and its length.
pub fn codes(lengths: &[u8]) -> Vec<(u16, u8)> {
    let mut codes = vec![(0, 0); lengths.len()];
    let mut next = 0u32;
    for length in 1..=15 {
        next *= 2;
        for symbol in (0..lengths.len()).filter(|&symbol| lengths[symbol] == length) {
            codes[symbol] = (next as u16, length);
            next += 1;
        }
    }
    codes
}

/// Code lengths for these counts. The code always has two symbols or more: some unzippers refuse one with fewer.
pub fn lengths<const N: usize>(counts: &[u32; N], limit: u8) -> [u8; N] {
    let mut leaves: Vec<(u32, usize)> = (0..N).filter(|&at| counts[at] > 0).map(|at| (counts[at], at)).collect();
    let padding = 2usize.saturating_sub(leaves.len());
    leaves.extend((0..N).filter(|&at| counts[at] == 0).take(padding).map(|at| (1, at)));
    leaves.sort_unstable();
    loop {
        let depths = depths(&leaves);
        if depths[0] <= limit {
            let mut lengths = [0; N];
            leaves.iter().zip(depths).for_each(|(leaf, depth)| lengths[leaf.1] = depth);
            return lengths;
        }
        leaves.iter_mut().for_each(|leaf| leaf.0 = leaf.0 / 2 + 1);
    }
}

/// The depth of each of the sorted leaves in a Huffman tree. The first is the deepest.
fn depths(leaves: &[(u32, usize)]) -> Vec<u8> {
    let count = leaves.len();
    let mut weights = Vec::with_capacity(2 * count);
    weights.extend(leaves.iter().map(|leaf| leaf.0));
    let mut parents = vec![0; 2 * count - 1];
    let (mut leaf, mut branch) = (0, count);
    for parent in count..2 * count - 1 {
        let mut sum = 0;
        for _ in 0..2 {
            let take_leaf = leaf < count && (branch == parent || weights[leaf] <= weights[branch]);
            let child = if take_leaf { &mut leaf } else { &mut branch };
            sum += weights[*child];
            parents[*child] = parent;
            *child += 1;
        }
        weights.push(sum);
    }
    let mut depths = vec![0; 2 * count - 1];
    for node in (0..2 * count - 2).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(count);
    depths
}

/// A dynamic block's description of its two codes.
#[derive(Clone)]
pub struct Header {
    literals: usize,
    distances: usize,
    /// Symbols of the header's own code, each with its extra value.
    runs: Vec<(u8, u8)>,
    own_lengths: [u8; 19],
    pub bits: usize,
}

fn extra_width(symbol: u8) -> u8 {
    match symbol {
        16 => 2,
        17 => 3,
        18 => 7,
        _ => 0,
    }
}

impl Header {
    pub fn new(literal_lengths: &[u8], distance_lengths: &[u8]) -> Self {
        let used = |lengths: &[u8]| lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1);
        let (literals, distances) = (used(literal_lengths), used(distance_lengths));
        let all = [&literal_lengths[..literals], &distance_lengths[..distances]].concat();
        let mut prices = [3; 19];
        let attempts = (0..2).map(|_| {
            let runs = cheapest_runs(&all, &prices);
            let mut counts = [0; 19];
            runs.iter().for_each(|run| counts[usize::from(run.0)] += 1);
            let own_lengths = lengths(&counts, 7);
            prices = own_lengths.map(|length| if length == 0 { 9 } else { length });
            let body: usize =
                runs.iter().map(|run| usize::from(own_lengths[usize::from(run.0)] + extra_width(run.0))).sum();
            Self { literals, distances, runs, own_lengths, bits: 14 + 3 * listed(&own_lengths) + body }
        });
        attempts.min_by_key(|header| header.bits).expect("there are attempts")
    }

    pub fn write(&self, writer: &mut BitWriter) {
        let listed = listed(&self.own_lengths);
        writer.number(self.literals - 257, 5);
        writer.number(self.distances - 1, 5);
        writer.number(listed - 4, 4);
        HEADER_ORDER[..listed].iter().for_each(|&symbol| writer.number(self.own_lengths[symbol].into(), 3));
        let codes = codes(&self.own_lengths);
        for &(symbol, extra) in &self.runs {
            writer.symbol(codes[usize::from(symbol)]);
            writer.number(extra.into(), extra_width(symbol));
        }
    }
}

fn listed(own_lengths: &[u8; 19]) -> usize {
    HEADER_ORDER.iter().rposition(|&symbol| own_lengths[symbol] > 0).map_or(0, |last| last + 1).max(4)
}

/// The cheapest run-length coding of `lengths` at these prices.
fn cheapest_runs(lengths: &[u8], prices: &[u8; 19]) -> Vec<(u8, u8)> {
    // From each place to the end: the price, and the first symbol with its span.
    let mut best = vec![(0u32, 0u8, 0u8); lengths.len() + 1];
    let mut same = 0;
    for at in (0..lengths.len()).rev() {
        let length = lengths[at];
        same = if lengths.get(at + 1) == Some(&length) { same + 1 } else { 1 };
        let option = |symbol: u8, span: usize| {
            (u32::from(prices[usize::from(symbol)] + extra_width(symbol)) + best[at + span].0, symbol, span as u8)
        };
        let mut cheapest = option(length, 1);
        if at > 0 && lengths[at - 1] == length {
            cheapest = (3..=same.min(6)).map(|span| option(16, span)).fold(cheapest, Ord::min);
        }
        if length == 0 {
            cheapest = (3..=same.min(10)).map(|span| option(17, span)).fold(cheapest, Ord::min);
            if same >= 11 {
                cheapest = cheapest.min(option(18, same.min(138)));
            }
        }
        best[at] = cheapest;
    }
    let (mut runs, mut at) = (Vec::new(), 0);
    while at < lengths.len() {
        let (_, symbol, span) = best[at];
        runs.push((symbol, span - [1, 3, 3, 11][usize::from(symbol.saturating_sub(15))]));
        at += usize::from(span);
    }
    runs
}
