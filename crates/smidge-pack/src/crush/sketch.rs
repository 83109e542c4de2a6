//! A quick greedy crush, as the estimate for a tuner. It starts from the rules of a similar text, so that a small
//! change to the text takes one or two passes over it.

use super::LONGEST_RULE;
use crate::random::Random;

const MOST_RULES: usize = 120;
const NONE: u32 = u32::MAX;
const BUCKETS: usize = 2048;
/// Symbols below this are bytes, and the others rules.
const FIRST_RULE: u16 = 256;
const SEPARATOR: u16 = u16::MAX;
/// The length of each unpacker, without its list or its class.
const LIST_BYTES: i32 = 53;
const SCAN_BYTES: i32 = 61;
const PATTERN_BYTES: i32 = 61;

#[derive(Clone, Default)]
pub struct Sketch {
    text: Vec<u8>,
    /// The start and the length of each rule in `text`.
    rules: Vec<(usize, usize)>,
    /// About the size of the crushed script.
    pub bytes: u32,
}

impl Sketch {
    pub fn of_rules(rules: &[String]) -> Self {
        let mut sketch = Self::default();
        for rule in rules.iter().filter(|rule| (2..=LONGEST_RULE).contains(&rule.len())).take(MOST_RULES) {
            sketch.rules.push((sketch.text.len(), rule.len()));
            sketch.text.extend(rule.bytes());
        }
        sketch
    }

    pub fn rules(&self) -> Vec<String> {
        let rules = self.rules.iter().map(|&(start, length)| self.text[start..start + length].to_vec());
        rules.filter_map(|rule| String::from_utf8(rule).ok()).collect()
    }

    /// The sketch of another text.
    pub fn after(&self, text: &[u8]) -> Self {
        let mut rules: Vec<&[u8]> = self.rules.iter().map(|&(start, length)| &self.text[start..][..length]).collect();
        // Where letters were only exchanged, a rule may live on under the new ones.
        for &(start, length) in self.rules.iter().filter(|_| text.len() == self.text.len()) {
            let moved = &text[start..][..length];
            if *moved != self.text[start..][..length] && !rules.contains(&moved) {
                rules.push(moved);
            }
        }
        Fit::new(text, &rules).settled()
    }

    /// The same text with a rule taken away or reshaped, which may lead out of a local minimum.
    pub fn shaken(&self, random: &mut Random) -> Self {
        let mut other = self.clone();
        if !other.rules.is_empty() {
            let (start, length) = other.rules.swap_remove(random.below(self.rules.len()));
            let (from, to) = ((start + random.below(5)).saturating_sub(2), start + length + random.below(5) - 2);
            if from + 2 <= to && to <= self.text.len() && !random.one_in(3) {
                other.rules.push((from, to - from));
            }
        }
        other.after(&self.text)
    }
}

#[derive(Clone, Copy, Default)]
struct Rule {
    start: usize,
    /// 0 once it is dropped.
    length: usize,
    /// The bytes of its definition.
    bytes: i32,
    uses: i32,
}

impl Rule {
    /// What it saves if it has this many uses.
    fn saving(self, uses: i32) -> i32 {
        uses * (self.bytes - 1) - self.bytes - 1
    }
}

#[derive(Clone, Copy)]
struct Placed {
    symbol: u16,
    start: u32,
}

/// Rules that are being fitted to a text, on the way to a [`Sketch`].
struct Fit<'t> {
    text: &'t [u8],
    alphabet: Alphabet,
    rules: Vec<Rule>,
    /// For each place, the head of a list in `matches`, whose items are a rule and the next item.
    first_match: Vec<u32>,
    matches: Vec<(u32, u32)>,
    /// Scratch: from each place to the end of a span, the fewest bytes and the first symbol.
    cheapest: Vec<(i32, u16)>,
    /// The spelling of each rule and of the text, each followed by a separator.
    symbols: Vec<Placed>,
}

fn bucket(one: u16, two: u16) -> usize {
    (usize::from(one) * 389 + usize::from(two)) % BUCKETS
}

impl<'t> Fit<'t> {
    fn new(text: &'t [u8], wanted: &[&[u8]]) -> Self {
        let mut fit = Self {
            text,
            alphabet: Alphabet::of(text),
            rules: vec![Rule::default(); wanted.len()],
            first_match: vec![NONE; text.len()],
            matches: Vec::with_capacity(text.len()),
            cheapest: vec![(0, 0); text.len() + 1],
            symbols: Vec::with_capacity(text.len() + MOST_RULES),
        };
        let mut heads = [SEPARATOR; BUCKETS];
        let enter = |(index, rule): (usize, &&[u8])| {
            std::mem::replace(&mut heads[bucket(rule[0].into(), rule[1].into())], index as u16)
        };
        let next: Vec<u16> = wanted.iter().enumerate().map(enter).collect();
        for (at, pair) in text.windows(2).enumerate() {
            let mut index = usize::from(heads[bucket(pair[0].into(), pair[1].into())]);
            while let Some(rule) = wanted.get(index) {
                if rule.len() <= text.len() - at && rule.iter().zip(&text[at..]).all(|(one, other)| one == other) {
                    fit.add_match(index, at, rule.len());
                }
                index = usize::from(next[index]);
            }
        }
        fit
    }

    fn add_match(&mut self, rule: usize, at: usize, length: usize) {
        (self.rules[rule].start, self.rules[rule].length) = (at, length);
        self.matches.push((rule as u32, self.first_match[at]));
        self.first_match[at] = self.matches.len() as u32 - 1;
    }

    fn length(&self, symbol: u16) -> usize {
        symbol.checked_sub(FIRST_RULE).map_or(1, |rule| self.rules[usize::from(rule)].length)
    }

    /// Spells a span with the rules that are shorter than it, and gives the bytes.
    fn spell(&mut self, start: usize, end: usize) -> i32 {
        self.cheapest[end].0 = 0;
        let mut best = (0, 0);
        for at in (start..end).rev() {
            best = (best.0 + i32::from(self.alphabet.bytes[usize::from(self.text[at])]), u16::from(self.text[at]));
            let mut item = self.first_match[at];
            while let Some(&(rule, next)) = self.matches.get(item as usize) {
                let length = self.rules[rule as usize].length;
                if (1..end - start).contains(&length) && at + length <= end && self.cheapest[at + length].0 < best.0 {
                    best = (self.cheapest[at + length].0 + 1, FIRST_RULE + rule as u16);
                }
                item = next;
            }
            self.cheapest[at] = best;
        }
        let mut at = start;
        while at < end {
            let symbol = self.cheapest[at].1;
            self.symbols.push(Placed { symbol, start: at as u32 });
            if let Some(rule) = symbol.checked_sub(FIRST_RULE) {
                self.rules[usize::from(rule)].uses += 1;
            }
            at += self.length(symbol);
        }
        self.symbols.push(Placed { symbol: SEPARATOR, start: end as u32 });
        best.0
    }

    /// Spells everything, drops the rules that do not pay, and gives the bytes without the unpacker.
    fn pruned(&mut self) -> i32 {
        loop {
            self.symbols.clear();
            self.rules.iter_mut().for_each(|rule| rule.uses = 0);
            let mut bytes = self.spell(0, self.text.len());
            // The longest first, so that all uses of a rule are known by its turn.
            let mut order: Vec<usize> = (0..self.rules.len()).filter(|&it| self.rules[it].length > 0).collect();
            order.sort_unstable_by_key(|&it| (std::cmp::Reverse(self.rules[it].length), it));
            for index in order {
                let Rule { start, length, uses, .. } = self.rules[index];
                if uses == 0 {
                    self.rules[index].length = 0;
                } else {
                    self.rules[index].bytes = self.spell(start, start + length);
                    bytes += 1 + self.rules[index].bytes;
                }
            }
            let living = self.rules.iter_mut().filter(|rule| rule.length > 0);
            match living.min_by_key(|rule| rule.saving(rule.uses)).filter(|rule| rule.saving(rule.uses) < 0) {
                Some(rule) => rule.length = 0,
                None => return bytes,
            }
        }
    }

    /// The span of text that would save most as a further rule.
    fn best_repeat(&self) -> Option<(usize, usize)> {
        let (mut heads, mut earlier) = ([NONE; BUCKETS], vec![NONE; self.symbols.len()]);
        let mut shared = Vec::new();
        for (at, pair) in self.symbols.windows(2).enumerate() {
            if pair[0].symbol != SEPARATOR && pair[1].symbol != SEPARATOR {
                let index = bucket(pair[0].symbol, pair[1].symbol);
                earlier[at] = std::mem::replace(&mut heads[index], at as u32);
                if earlier.get(earlier[at] as usize) == Some(&NONE) {
                    shared.push(index);
                }
            }
        }
        let (mut best, mut places) = ((0, None), Vec::new());
        for index in shared {
            places.clear();
            let chain =
                std::iter::successors(Some(heads[index]), |&at| Some(earlier[at as usize]).filter(|&it| it != NONE));
            places.extend(chain.map(|at| at as usize));
            self.extend(&mut places, 0, 0, &mut best);
        }
        best.1
    }

    /// Looks at the repeats that are longer than the `length` symbols, of `bytes` bytes, which all `places` share.
    fn extend(&self, places: &mut [usize], length: usize, bytes: i32, best: &mut (i32, Option<(usize, usize)>)) {
        let next = |at: &usize| self.symbols[at + length].symbol;
        places.sort_unstable_by_key(|at| (next(at), *at));
        for group in places.chunk_by_mut(|one, other| next(one) == next(other)).filter(|group| group.len() > 1) {
            let (first, symbol) = (self.symbols[group[0]], next(&group[0]));
            if symbol == SEPARATOR {
                continue;
            }
            let span = (first.start as usize, (self.symbols[group[0] + length + 1].start - first.start) as usize);
            if span.1 > LONGEST_RULE {
                continue;
            }
            let bytes = bytes + self.alphabet.bytes.get(usize::from(symbol)).map_or(1, |&it| i32::from(it));
            let apart = |(uses, free), &at: &usize| if at >= free { (uses + 1, at + length + 1) } else { (uses, free) };
            let (uses, _) = group.iter().fold((0, 0), apart);
            // A rule at either end may be left with too few uses, and then goes.
            let relief = |symbol: u16| {
                let rule = symbol.checked_sub(FIRST_RULE).map(|rule| self.rules[usize::from(rule)]);
                rule.map_or(0, |rule| (-rule.saving((rule.uses - uses + 1).max(1))).max(0))
            };
            let saving = Rule { bytes, ..Rule::default() }.saving(uses) + relief(first.symbol) + relief(symbol);
            if length > 0 && saving > best.0 {
                *best = (saving, Some(span));
            }
            self.extend(group, length + 1, bytes, best);
        }
    }

    fn settled(mut self) -> Sketch {
        let mut bytes = self.pruned();
        while let Some((start, length)) = self.best_repeat()
            && self.rules.iter().filter(|rule| rule.length > 0).count() < MOST_RULES
        {
            let (text, index) = (self.text, self.rules.len());
            let rule = &text[start..start + length];
            self.rules.push(Rule::default());
            for (at, window) in text.windows(length).enumerate() {
                if window[0] == rule[0] && window[1] == rule[1] && window == rule {
                    self.add_match(index, at, length);
                }
            }
            let fewer = self.pruned();
            if std::mem::replace(&mut bytes, fewer) <= fewer {
                break;
            }
        }
        self.rules.retain(|rule| rule.length > 0);
        self.rules.sort_by_key(|rule| -rule.saving(rule.uses));
        // Tokens are few, and each may lengthen the unpacker, so the weakest rules may have to do without.
        let mut least = i32::MAX;
        for (count, unpacker) in self.alphabet.unpacker_bytes(self.rules.len()).into_iter().enumerate().rev() {
            bytes += self.rules.get(count).map_or(0, |rule| rule.saving(rule.uses));
            least = least.min(bytes.saturating_add(unpacker));
        }
        let rules = self.rules.iter().map(|rule| (rule.start, rule.length)).collect();
        Sketch { text: self.text.to_vec(), rules, bytes: least as u32 }
    }
}

/// What each byte takes inside the string, and the tokens that the text leaves.
struct Alphabet {
    bytes: [u8; 256],
    counts: [u32; 256],
}

impl Alphabet {
    fn of(text: &[u8]) -> Self {
        let (mut bytes, mut counts) = ([1; 256], [0; 256]);
        text.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let count = |byte: u8| counts[usize::from(byte)];
        let escapes = |&quote: &u8| count(quote) + if quote == b'`' { count(b'$') } else { count(b'\n') };
        let quote = [b'\'', b'"', b'`'].into_iter().min_by_key(escapes).expect("there are three");
        for byte in [quote, b'\\', b'\r', if quote == b'`' { quote } else { b'\n' }] {
            bytes[usize::from(byte)] = 2;
        }
        bytes[0] = 4;
        Self { bytes, counts }
    }

    /// For each number of rules up to `most`; `i32::MAX` where there are too few tokens.
    fn unpacker_bytes(&self, most: usize) -> Vec<i32> {
        let ascii: [usize; 127] = std::array::from_fn(|index| index + 1);
        let is_token = |&&byte: &&usize| self.bytes[byte] == 1 && !matches!(byte as u8, b'<' | 0x1b);
        let runs = ascii.split(|&byte| self.counts[byte] > 0);
        let mut gaps: Vec<usize> = runs.map(|run| run.iter().filter(is_token).count()).collect();
        let low = gaps[0];
        gaps.sort_unstable_by(|one, other| other.cmp(one));
        // A range in the class takes three characters, however many it holds.
        let mut steps = gaps.into_iter().flat_map(|gap| (0..gap).map(|index| i32::from(index < 3)));
        let mut class = 0;
        let unpacker = |count: usize| {
            let Some(step) = (if count == 0 { Some(0) } else { steps.next() }) else { return i32::MAX };
            class += step;
            (LIST_BYTES + count as i32).min(if count <= low { SCAN_BYTES } else { PATTERN_BYTES + class })
        };
        (0..=most).map(unpacker).collect()
    }
}
