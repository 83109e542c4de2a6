//! A stand-in for the model that prices a change of names without reading the whole text again.
//!
//! A chain is a list of ever vaguer contexts. A token is counted in the first that has seen it before, and in all
//! ahead of that (a Pitman-Yor process with one table to a symbol). The total cost does not depend on the order of the
//! tokens, so any token can be taken out and another put in, for the price of a few look-ups.

use super::counts::Counts;
use super::tokens::{Token, Tokens, is_word};

/// What a context sees of the text before a token.
#[derive(Clone, Copy)]
struct Level {
    /// So many tokens as they are.
    exact: usize,
    /// So many with all names alike.
    shapes: usize,
    /// So many words, whatever signs lie between.
    words: usize,
}

struct Chain {
    weight: f64,
    levels: Vec<Level>,
    /// For each position and level, the hash of what names do not change.
    fixed: Vec<u64>,
}

pub fn env(name: &str, usual: f64) -> f64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

const MOST_EXACT: usize = 8;
const MOST_WORDS: usize = 3;

fn mix(hash: u64, value: u32) -> u64 {
    (hash.rotate_left(23) ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub struct Proxy {
    pub tokens: Vec<Token>,
    /// The tokens with every hole as zero.
    pub shapes: Vec<Token>,
    /// For each position, that of the word before it.
    word_before: Vec<u32>,
    chains: Vec<Chain>,
    pub counts: Counts,
    discount: f64,
    prior: f64,
    length_bits: f64,
}

impl Proxy {
    pub fn new(text: &Tokens) -> Self {
        let mut shapes = text.tokens.clone();
        text.holes.iter().for_each(|&hole| shapes[hole] = 0);
        let last_word = |last: &mut u32, (position, &token)| {
            Some(std::mem::replace(last, if is_word(token) { position as u32 } else { *last }))
        };
        let word_before = text.tokens.iter().enumerate().scan(0, last_word).collect();
        let written = std::env::var("CHAINS")
            .unwrap_or("0.5:6.6.0,4.4.0,3.3.0,2.2.0,1.1.0,0.0.0/0.5:0.12.0,0.6.0,0.3.0,0.1.0,0.0.0".into());
        let chains: Vec<Chain> = written
            .split('/')
            .enumerate()
            .map(|(number, chain)| {
                let (weight, levels) = chain.split_once(':').unwrap();
                let levels: Vec<Level> = levels
                    .split(',')
                    .map(|it| {
                        let n: Vec<usize> = it.split('.').map(|n| n.parse().unwrap()).collect();
                        Level { exact: n[0], shapes: n[1], words: n[2] }
                    })
                    .collect();
                let hash = |position: usize, depth: usize| {
                    let before = &shapes[position.saturating_sub(levels[depth].shapes)..position];
                    before.iter().fold(mix(number as u64 + 1, depth as u32 + 99), |hash, &shape| mix(hash, shape))
                };
                let fixed = (0..shapes.len())
                    .flat_map(|at| (0..levels.len()).map(move |depth| (at, depth)))
                    .map(|(at, depth)| hash(at, depth))
                    .collect();
                Chain { weight: weight.parse().unwrap(), levels, fixed }
            })
            .collect();
        let levels: usize = chains.iter().map(|chain| chain.levels.len()).sum();
        let counts = Counts::with_room_for(2 * levels * shapes.len() + 1024);
        let mut proxy = Self {
            tokens: text.tokens.clone(),
            shapes,
            word_before,
            chains,
            counts,
            discount: env("D", 0.7),
            prior: env("P", 0.3),
            length_bits: env("L", 0.3),
        };
        proxy.recount();
        proxy
    }

    pub fn recount(&mut self) {
        self.counts.clear();
        for position in 0..self.tokens.len() {
            (0..self.chains.len()).for_each(|chain| _ = self.count::<true>(chain, position));
            self.counts.commit();
        }
    }

    /// Adds each chain and position whose cost depends on the token at `hole`.
    pub fn add_dependents(&self, hole: usize, dependents: &mut Vec<(u32, u32)>) {
        for (index, chain) in self.chains.iter().enumerate() {
            let Level { exact, words, .. } = chain.levels[0];
            let mut passed = 0;
            for position in (hole..self.tokens.len()).take(16) {
                if position > hole + exact && passed > words.saturating_sub(1) + usize::from(words > 0) {
                    break;
                }
                if position > hole + exact && words == 0 {
                    break;
                }
                dependents.push((position as u32, index as u32));
                passed += usize::from(is_word(self.tokens[position]));
            }
        }
    }

    /// Puts the token at `position` into one chain's counts or takes it out, and gives its share of the bits.
    pub fn count<const ADDS: bool>(&mut self, chain: usize, position: usize) -> f64 {
        let Chain { weight, levels, fixed } = &self.chains[chain];
        let mut exact = [0; MOST_EXACT + 1];
        for length in 1..=levels[0].exact.min(position) {
            exact[length] = mix(exact[length - 1], self.tokens[position - length]);
        }
        let (mut words, mut word) = ([0; MOST_WORDS + 1], position);
        for length in 1..=levels[0].words {
            word = self.word_before[word] as usize;
            words[length] = mix(words[length - 1] + 7, if position - word < 16 { self.tokens[word] } else { 0 });
        }

        // As in the model, a word's first character is told before the rest.
        let token = self.tokens[position];
        let parts = [(0, token & 255), (token & 255, token >> 8)];
        let mut chance = 1.0;
        for &(known, symbol) in &parts[..1 + usize::from(is_word(token))] {
            let mut unseen = if known != 0 && symbol == 0 { 0.5 } else { 1.0 / 64.0 };
            for (level, &fixed) in levels.iter().zip(&fixed[position * levels.len()..]) {
                let context = mix(fixed ^ exact[level.exact] ^ words[level.words], known);
                let pair = self.counts.entry(mix(context, symbol + 1));
                let others = if ADDS { pair.times } else { pair.times.saturating_sub(1) };
                pair.times = others + u32::from(ADDS);
                let (all, is_new) = (self.counts.entry(context), u32::from(others == 0));
                if !ADDS {
                    (all.times, all.kinds) = (all.times.saturating_sub(1), all.kinds.saturating_sub(is_new));
                }
                let share = if others == 0 {
                    self.prior + self.discount * f64::from(all.kinds)
                } else {
                    f64::from(others) - self.discount
                };
                chance *= share / (f64::from(all.times) + self.prior);
                if ADDS {
                    (all.times, all.kinds) = (all.times + 1, all.kinds + is_new);
                }
                if others > 0 {
                    unseen = 1.0;
                    break;
                }
            }
            chance *= unseen;
        }
        let length = if token >> 8 == 0 { 0.0 } else { self.length_bits };
        weight * (length - f64::from(libm::log2f(chance as f32)))
    }
}
