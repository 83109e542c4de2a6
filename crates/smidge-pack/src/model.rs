//! The model, with exactly the arithmetic of `decoder.js`: doubles, rounded to floats where the table stores them.
//! A *lane* is one context's input to the mixer. Lanes are visited from the last to the first, as there; it matters to
//! sums, and when two lanes share a node.
//!
//! These gain less than their decoder code costs: priming with the decoder's own source (about 60 bytes); and, at about
//! 0.2% each, a weight set chosen by how many contexts were seen before, weight sets that learn more slowly with age, a
//! learned weight in every node, and contexts of all the open brackets, of the pair of braces or of the last assignment.

use rustc_hash::FxHashMap;

use crate::context::Followers;
use crate::history::History;
use crate::plan::{MAX_CONTEXTS, MAX_SELECTORS, Plan, hundredths, tenths};
use crate::prefetch::prefetch;
use crate::text::{Alphabet, Text};

const FIRST_NODE_NUMBER: u32 = 4_000_000;
/// What a node of a tree takes of the decoder's table.
const NODE_FLOATS: u32 = 5;
const CACHE_NODES: usize = 5_000_000;
/// Each context takes its new nodes from a block of its own, so that those of one character lie together in memory.
const BLOCK: u32 = 1024;
const FORGET_EVERY: usize = 4096;

/// How the decoder finds its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Each context has a tree of its own, and nothing is forgotten.
    Trees,
    /// A cache of fixed size, for a text whose trees would take too much memory.
    Cache,
}

impl Storage {
    pub fn hash_shift(self) -> u32 {
        match self {
            Self::Trees => 8,
            Self::Cache => 2,
        }
    }

    /// The length of the decoder's table.
    pub fn floats(self) -> usize {
        match self {
            Self::Trees => 50_000_000,
            Self::Cache => 4 * CACHE_NODES,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// In the cache, the first is the check instead.
    children: [u32; 2],
    /// Between -1 and 1: which bit it expects, and how firmly.
    lean: f32,
    bias: f32,
    energy: f32,
    /// Zero until it selects a set.
    weight_set: u32,
}

pub struct Model<'a> {
    plan: &'a Plan,
    storage: Storage,
    pub alphabet: Alphabet,
    /// For each context, its number, and what is left of that at its recall.
    paths: Vec<(u32, u32)>,
    history: History,
    chars: usize,
    last_char: u32,
    recalled: FxHashMap<u32, u32>,
    /// The lowest key of `recalled` that is above every hash. Only a hash that equals a lane's number leads to one.
    stray_key: u32,
    roots: FxHashMap<u32, u32>,
    nodes: Vec<Node>,
    node_count: u32,
    /// For each context, the next node of its block.
    fresh: [u32; MAX_CONTEXTS],
    weight_sets: Vec<[f64; MAX_CONTEXTS]>,
    hashes: [u32; MAX_CONTEXTS],
    current: [u32; MAX_CONTEXTS],
    current_sets: [usize; MAX_SELECTORS],
    /// The bits of this character so far, behind a leading 1.
    pub bits: u32,
}

impl<'a> Model<'a> {
    /// Of `text` it takes only what the decoder is told: the length, the alphabet, the quote and whether it has pictures.
    pub fn new(plan: &'a Plan, text: &Text, storage: Storage) -> Self {
        let radix = plan.reads().len() as u32 + 1;
        let paths = plan.contexts.iter().zip(plan.paths()).map(|(context, path)| {
            let before_recall = context.recall().map_or(0, |(at, _)| at);
            (path, path / radix.pow(before_recall as u32))
        });
        let likely_roots = if storage == Storage::Trees { 5 * text.units.len() } else { 0 };
        let mut model = Self {
            plan,
            storage,
            alphabet: text.alphabet(plan.rates.offset),
            paths: paths.collect(),
            history: History::new(text),
            chars: 0,
            last_char: 0,
            recalled: FxHashMap::default(),
            stray_key: u32::MAX,
            roots: FxHashMap::with_capacity_and_hasher(likely_roots, Default::default()),
            nodes: vec![Node::default(); if storage == Storage::Cache { CACHE_NODES } else { 0 }],
            node_count: 0,
            fresh: [0; MAX_CONTEXTS],
            weight_sets: vec![[0.0; MAX_CONTEXTS]],
            hashes: [0; MAX_CONTEXTS],
            current: [0; MAX_CONTEXTS],
            current_sets: [0; MAX_SELECTORS],
            bits: 1,
        };
        model.hash_contexts();
        model
    }

    /// The coder reads on while its range is below this.
    pub fn least_range(&self) -> u32 {
        match self.storage {
            Storage::Trees => FIRST_NODE_NUMBER + self.node_count,
            Storage::Cache => 100_000,
        }
    }

    /// Whether a recall may have overwritten a set of weights: with trees, the decoder keeps both in one object.
    pub fn may_have_strayed(&self) -> bool {
        self.storage == Storage::Trees && self.stray_key <= NODE_FLOATS * (FIRST_NODE_NUMBER + self.node_count)
    }

    /// An upper estimate of what the decoder holds by now, in bytes, from the sizes of V8's objects.
    pub fn decoder_memory(&self) -> usize {
        let sets = 400 * self.weight_sets.len();
        match self.storage {
            Storage::Trees => {
                (4 << 24) + 20 * self.node_count as usize + 332 * self.chars + 72 * self.recalled.len() + sets
            }
            // Forgotten records stay until the heap has grown to about twice what is live.
            Storage::Cache => 4 * (self.storage.floats() + 5_000_000) + 20 * self.chars + 2 * sets,
        }
    }

    fn hash_contexts(&mut self) {
        for (lane, (context, &(path, path_at_recall))) in self.plan.contexts.iter().zip(&self.paths).enumerate().rev() {
            // The decoder keeps each lane's last hash in the same table, under the lane's number.
            let recall = |hash: u32| {
                // The cache's table is a typed array: it has fewer keys, and holds zero where nothing was stored.
                let (key, unset) = if self.storage == Storage::Cache { (hash >> 8, Some(0)) } else { (hash, None) };
                if let Some(earlier) = self.recalled.get(&(lane as u32)).copied().or(unset) {
                    let followers = self.recalled.entry(earlier).or_default();
                    *followers = context.recall().map_or(Followers::Last, |it| it.1).after(*followers, self.last_char);
                    if earlier >= NODE_FLOATS * FIRST_NODE_NUMBER {
                        self.stray_key = self.stray_key.min(earlier);
                    }
                }
                self.recalled.insert(lane as u32, key);
                path_at_recall ^ self.recalled.get(&key).copied().unwrap_or(0)
            };
            self.hashes[lane] = self.history.hash(context, path, self.storage.hash_shift(), recall);
        }
    }

    fn find_nodes(&mut self) {
        for lane in (0..self.plan.contexts.len()).rev() {
            let hash = self.hashes[lane];
            self.current[lane] = if self.storage == Storage::Cache {
                let slot = (hash + self.bits) as usize % CACHE_NODES;
                let check = hash % 9_999_991;
                let node = &mut self.nodes[slot];
                if node.children[0] != check {
                    *node = Node { children: [check, 0], weight_set: node.weight_set, ..Node::default() };
                }
                slot as u32
            } else {
                let fresh = &mut self.fresh[lane];
                if fresh.is_multiple_of(BLOCK) {
                    *fresh = self.nodes.len() as u32 + 1;
                    self.nodes.resize(self.nodes.len() + BLOCK as usize, Node::default());
                }
                let pointer = match self.bits {
                    1 => self.roots.entry(hash).or_default(),
                    bits => &mut self.nodes[self.current[lane] as usize].children[bits as usize & 1],
                };
                // Written without a branch, which the processor could not foresee.
                let is_new = u32::from(*pointer == 0);
                *pointer |= *fresh * is_new;
                *fresh += is_new;
                self.node_count += is_new;
                let index = *pointer;
                if self.bits == 1 {
                    prefetch(&self.nodes, index);
                }
                index
            };
        }
        for selector in 0..self.plan.selectors {
            let node = &mut self.nodes[self.current[selector] as usize];
            if node.weight_set == 0 {
                node.weight_set = self.weight_sets.len() as u32;
                self.weight_sets.push([hundredths(self.plan.rates.first_weight); MAX_CONTEXTS]);
            }
            self.current_sets[selector] = node.weight_set as usize;
        }
    }

    /// The logarithm of the odds against a 1, in the plan's base. Call it once for each bit.
    pub fn predict(&mut self) -> f64 {
        self.find_nodes();
        let curve = tenths(self.plan.rates.curve);
        let mut weights = self.weight_sets[self.current_sets[0]];
        for &set in &self.current_sets[1..self.plan.selectors] {
            weights.iter_mut().zip(&self.weight_sets[set]).for_each(|(sum, weight)| *sum += weight);
        }
        let mut log_odds = 0.0;
        for (&node, weight) in self.current[..self.plan.contexts.len()].iter().zip(weights).rev() {
            let node = &self.nodes[node as usize];
            if self.storage == Storage::Trees {
                node.children.iter().for_each(|&child| prefetch(&self.nodes, child));
            }
            let lean = f64::from(node.lean);
            log_odds -= lean / (curve - lean * lean) * weight + f64::from(node.bias);
        }
        log_odds
    }

    /// Learns the bit, where `error` is the bit less its probability. Returns the unit that it completes, if any.
    pub fn learn(&mut self, bit: bool, error: f64) -> Option<u16> {
        let rates = &self.plan.rates;
        let sign = if bit { 1.0 } else { -1.0 };
        let surprise = if rates.surprise == 0 { 0.0 } else { sign * error / f64::from(rates.surprise) };
        let steps = [surprise + hundredths(rates.step), hundredths(rates.first_step)];
        let (curve, weight_divisor) = (tenths(rates.curve), f64::from(rates.weight_divisor));
        let mut changes = [0.0; MAX_CONTEXTS];
        for (&node, change) in self.current[..self.plan.contexts.len()].iter().zip(&mut changes).rev() {
            let node = &mut self.nodes[node as usize];
            if rates.bias_divisor != 0 {
                let energy = if rates.damped == 0 { 0.0 } else { f64::from(node.energy) + error * error };
                node.energy = energy as f32;
                node.bias = (f64::from(node.bias) + error / (f64::from(rates.bias_divisor) + energy)) as f32;
            }
            let lean = f64::from(node.lean);
            node.lean = (lean + (sign - lean) * steps[usize::from(lean == 0.0)]) as f32;
            *change = lean;
        }
        changes.iter_mut().for_each(|lean| *lean = *lean / (curve - *lean * *lean) * error / weight_divisor);
        for &set in &self.current_sets[..self.plan.selectors] {
            self.weight_sets[set].iter_mut().zip(changes).for_each(|(weight, change)| *weight += change);
        }

        self.bits = 2 * self.bits + u32::from(bit);
        self.alphabet.is_leaf(self.bits).then(|| self.finish_char())
    }

    fn finish_char(&mut self) -> u16 {
        let char = self.alphabet.char(self.bits);
        (self.bits, self.last_char) = (1, char as u32);
        self.chars += 1;
        if self.storage == Storage::Cache && self.chars.is_multiple_of(FORGET_EVERY) {
            self.history.forget();
        }
        self.history.push(char);
        self.hash_contexts();
        char as u16
    }
}
