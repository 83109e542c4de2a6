//! One deflate block, parsed for the fewest bits. Unlike zopfli it lets the caller say where blocks begin, and is
//! quick enough on a decoder's text to price every candidate of a search.

use std::ops::Range;

use super::huffman::{self, BitWriter, Header};
use crate::random::Random;

const WINDOW: usize = 32768;
const LONGEST_MATCH: usize = 258;
const CHAIN_LIMIT: usize = 128;
const END_OF_BLOCK: usize = 256;
const LITERALS: usize = 288;
const DISTANCES: usize = 30;

/// A literal has length 1 and no distance.
#[derive(Clone, Copy, Default)]
struct Token {
    length: u16,
    distance: u16,
}

/// A symbol, its extra bits, and their number.
type Coded = (usize, usize, u8);

fn code_length(length: u16) -> Coded {
    let excess = usize::from(length) - 3;
    match excess {
        0..8 => (257 + excess, 0, 0),
        255 => (285, 0, 0),
        _ => {
            let width = excess.ilog2() as usize - 2;
            (257 + 4 * width + (excess >> width), excess & ((1 << width) - 1), width as u8)
        }
    }
}

fn code_distance(distance: u16) -> Coded {
    let excess = usize::from(distance) - 1;
    let width = excess.max(2).ilog2() as usize - 1;
    (2 * width + (excess >> width), excess & ((1 << width) - 1), width as u8)
}

/// Something for each symbol of a block's two codes.
#[derive(Clone, Copy)]
struct BySymbol<T> {
    literals: [T; LITERALS],
    distances: [T; DISTANCES],
}

impl<T: Copy> BySymbol<T> {
    fn map<U>(&self, mut change: impl FnMut(T) -> U) -> BySymbol<U> {
        BySymbol { literals: self.literals.map(&mut change), distances: self.distances.map(&mut change) }
    }

    fn all(&self) -> impl Iterator<Item = T> {
        self.literals.into_iter().chain(self.distances)
    }
}

fn fixed_lengths() -> BySymbol<u8> {
    let literals = std::array::from_fn(|symbol| match symbol {
        144..256 => 9,
        256..280 => 7,
        _ => 8,
    });
    BySymbol { literals, distances: [5; DISTANCES] }
}

/// For each place of a range, the nearest match of each length, shortest first.
struct Matches {
    starts: Vec<usize>,
    tokens: Vec<Token>,
}

impl Matches {
    fn find(data: &[u8], range: &Range<usize>) -> Self {
        let first = range.start.saturating_sub(WINDOW);
        let mut heads = vec![u32::MAX; 1 << 12];
        let mut earlier = vec![u32::MAX; range.end - first];
        let (mut starts, mut tokens) = (Vec::with_capacity(range.len() + 1), Vec::new());
        for at in first..range.end {
            let ahead = &data[at..range.end.min(at + LONGEST_MATCH)];
            if let [one, two, three, ..] = *ahead {
                let hash = u32::from_le_bytes([one, two, three, 0]).wrapping_mul(0x9e37_79b1) >> 20;
                earlier[at - first] = std::mem::replace(&mut heads[hash as usize], at as u32);
            }
            if at < range.start {
                continue;
            }
            starts.push(tokens.len());
            let before =
                |place: usize| Some(earlier[place - first] as usize).filter(|&it| it < at && at - it <= WINDOW);
            let mut longest = 2;
            for place in std::iter::successors(before(at), |&place| before(place)).take(CHAIN_LIMIT) {
                if ahead.get(longest) != data.get(place + longest) {
                    continue;
                }
                let length = ahead.iter().zip(&data[place..]).take_while(|(one, other)| one == other).count();
                if length > longest {
                    longest = length;
                    tokens.push(Token { length: length as u16, distance: (at - place) as u16 });
                }
                if longest == ahead.len() {
                    break;
                }
            }
        }
        starts.push(tokens.len());
        Self { starts, tokens }
    }

    fn cheapest_parse(&self, bytes: &[u8], prices: &BySymbol<f32>) -> Vec<Token> {
        let mut best = vec![(0.0, Token::default()); bytes.len() + 1];
        for at in (0..bytes.len()).rev() {
            let mut cheapest =
                (prices.literals[usize::from(bytes[at])] + best[at + 1].0, Token { length: 1, distance: 0 });
            let mut shortest = 3;
            for &Token { length: longest, distance } in &self.tokens[self.starts[at]..self.starts[at + 1]] {
                let (symbol, _, width) = code_distance(distance);
                let distance_price = prices.distances[symbol] + f32::from(width);
                for length in shortest..=longest {
                    let (symbol, _, width) = code_length(length);
                    let price =
                        distance_price + prices.literals[symbol] + f32::from(width) + best[at + usize::from(length)].0;
                    if price < cheapest.0 {
                        cheapest = (price, Token { length, distance });
                    }
                }
                shortest = longest + 1;
            }
            best[at] = cheapest;
        }
        let places = std::iter::successors(Some(0), |&at| Some(at + usize::from(best[at].1.length)));
        places.take_while(|&at| at < bytes.len()).map(|at| best[at].1).collect()
    }
}

#[derive(Clone)]
pub struct Block<'a> {
    bytes: &'a [u8],
    tokens: Vec<Token>,
    counts: BySymbol<u32>,
    extra_bits: usize,
    lengths: BySymbol<u8>,
    /// None for the fixed code.
    header: Option<Header>,
}

impl<'a> Block<'a> {
    /// The best block for `data[range]` that `rounds` parses find. Matches may reach back before the range.
    pub fn parsed(data: &'a [u8], range: Range<usize>, rounds: usize) -> Self {
        let matches = Matches::find(data, &range);
        let bytes = &data[range];
        let parse = |prices: &BySymbol<f32>| Self::fixed(bytes, matches.cheapest_parse(bytes, prices));
        let mut best = parse(&fixed_lengths().map(f32::from));
        // Typical of minified code.
        let mut prices = BySymbol {
            literals: std::array::from_fn(|at| if at < 256 { 5.6 } else { 6.0 }),
            distances: [4.0; DISTANCES],
        };
        let mut random = Random::new(0);
        for round in 0..rounds {
            let block = parse(&prices);
            let block = block.with_code_for(&block.counts);
            // The first rounds settle. Later ones shake the best so far, to leave a local minimum.
            let (source, shake) = if round < 3 || best.header.is_none() { (&block, 0.0) } else { (&best, 1.5) };
            prices = source
                .lengths
                .map(|length| if length == 0 { 12.0 } else { f32::from(length) + shake * (random.fraction() - 0.5) });
            if block.bits() <= best.bits() {
                best = block;
            }
        }
        best.polished(rounds.saturating_sub(3) * 4)
    }

    /// A block with no matches, for bytes that have none worth their price.
    pub fn literal(bytes: &'a [u8]) -> Self {
        let fixed = Self::fixed(bytes, vec![Token { length: 1, distance: 0 }; bytes.len()]);
        let dynamic = fixed.with_code_for(&fixed.counts);
        if dynamic.bits() < fixed.bits() { dynamic } else { fixed }
    }

    fn fixed(bytes: &'a [u8], tokens: Vec<Token>) -> Self {
        let mut counts = BySymbol { literals: [0; LITERALS], distances: [0; DISTANCES] };
        let (mut at, mut extra_bits) = (0, 0);
        for token in &tokens {
            if token.length == 1 {
                counts.literals[usize::from(bytes[at])] += 1;
            } else {
                let (length, distance) = (code_length(token.length), code_distance(token.distance));
                counts.literals[length.0] += 1;
                counts.distances[distance.0] += 1;
                extra_bits += usize::from(length.2 + distance.2);
            }
            at += usize::from(token.length);
        }
        counts.literals[END_OF_BLOCK] = 1;
        Self { bytes, tokens, counts, extra_bits, lengths: fixed_lengths(), header: None }
    }

    fn with_code_for(&self, counts: &BySymbol<u32>) -> Self {
        let lengths = BySymbol {
            literals: huffman::lengths(&counts.literals, 15),
            distances: huffman::lengths(&counts.distances, 15),
        };
        Self { lengths, header: Some(Header::new(&lengths.literals, &lengths.distances)), ..self.clone() }
    }

    /// Tries codes for slightly wrong counts: one of them often has a shorter header.
    fn polished(mut self, tries: usize) -> Self {
        // Weights drift upwards, and their sum must fit in 32 bits.
        const HEAVIEST: u32 = 1 << 22;
        let mut random = Random::new(1);
        let mut weights = self.counts.map(|count| count * 16);
        for _ in 0..if self.header.is_some() { tries } else { 0 } {
            let shaken = weights.map(|weight| match weight {
                1.. if random.one_in(12) => HEAVIEST.min((weight as f32 * (0.7 + 0.7 * random.fraction())) as u32) + 1,
                _ => weight,
            });
            let block = self.with_code_for(&shaken);
            if block.bits() <= self.bits() {
                (self, weights) = (block, shaken);
            }
        }
        self
    }

    pub fn bits(&self) -> usize {
        let symbols: usize =
            self.counts.all().zip(self.lengths.all()).map(|(count, length)| count as usize * usize::from(length)).sum();
        3 + self.header.as_ref().map_or(0, |header| header.bits) + symbols + self.extra_bits
    }

    fn write(&self, writer: &mut BitWriter, last: bool) {
        writer.number(last.into(), 1);
        writer.number(if self.header.is_some() { 2 } else { 1 }, 2);
        if let Some(header) = &self.header {
            header.write(writer);
        }
        let (literals, distances) = (huffman::codes(&self.lengths.literals), huffman::codes(&self.lengths.distances));
        let mut at = 0;
        for token in &self.tokens {
            if token.length == 1 {
                writer.symbol(literals[usize::from(self.bytes[at])]);
            } else {
                for (codes, (symbol, extra, width)) in
                    [(&literals, code_length(token.length)), (&distances, code_distance(token.distance))]
                {
                    writer.symbol(codes[symbol]);
                    writer.number(extra, width);
                }
            }
            at += usize::from(token.length);
        }
        writer.symbol(literals[END_OF_BLOCK]);
    }
}

/// The code that suited a text, as the start for pricing a similar one.
#[derive(Clone, Default)]
pub struct Code(Option<BySymbol<u8>>);

impl Code {
    /// The code for `data`, and the bits of its block.
    pub fn after(&self, data: &[u8]) -> (Self, usize) {
        let Some(lengths) = &self.0 else {
            let block = Block::parsed(data, 0..data.len(), 3);
            return Self(Some(block.lengths)).after(data);
        };
        let prices = lengths.map(|length| if length == 0 { 10.0 } else { f32::from(length) });
        let block = Block::fixed(data, Matches::find(data, &(0..data.len())).cheapest_parse(data, &prices));
        let block = block.with_code_for(&block.counts);
        (Self(Some(block.lengths)), block.bits())
    }
}

/// The blocks as one raw deflate stream.
pub fn stream(blocks: &[Block]) -> Vec<u8> {
    let mut writer = BitWriter::default();
    for (index, block) in blocks.iter().enumerate() {
        block.write(&mut writer, index + 1 == blocks.len());
    }
    writer.bytes
}
