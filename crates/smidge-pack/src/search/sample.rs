//! A text made cheap to search on: a sample of its bits, and each context's opinions of them.
//!
//! Most bits are so easy that they teach and cost almost nothing. So a bit is kept with a chance in proportion to
//! the current plan's error on it, and counts for the inverse of that chance. A node's lean depends on the mixer only
//! through that error, which differs little between candidates; so a context's column is worked out once.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::history::History;
use crate::plan::{Rates, hundredths, tenths};
use crate::random::Random;
use crate::text::{self, Text};

/// The most bits that a kept one may stand for.
const HEAVIEST: f32 = 64.0;

#[derive(Clone, Copy)]
pub struct Point {
    /// 0 or 1.
    pub bit: f32,
    pub weight: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub opinion: f32,
    /// Numbers the nodes that the sample meets more than once. Slot 0 stands for any other.
    pub slot: u32,
}

/// One context's view of each point.
pub struct Column {
    pub entries: Vec<Entry>,
    pub slots: usize,
}

#[derive(Clone, Copy)]
struct Bit {
    one: bool,
    kept: bool,
    /// How far a node that has been seen before moves towards it.
    step: f32,
}

pub struct Sample {
    pub points: Vec<Point>,
    bits: Vec<Bit>,
    /// For each character, its leaf.
    leaves: Vec<u32>,
    history: History,
    rates: Rates,
}

#[derive(Clone, Copy, Default)]
struct Node {
    children: [u32; 2],
    lean: f32,
    /// One more than its slot, or zero.
    slot: u32,
}

thread_local! {
    /// Fresh memory would cost as much as the work done in it.
    static NODES: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
}

impl Sample {
    /// Every bit with an error of `always_kept` or more is kept.
    pub fn new(text: &Text, rates: Rates, errors: &[f32], always_kept: f32, random: &mut Random) -> Self {
        let alphabet = text.alphabet(rates.offset);
        let leaves: Vec<_> = text.units.iter().map(|&unit| alphabet.leaf(unit)).collect();
        let mut history = History::new(text.quote);
        leaves.iter().for_each(|&leaf| history.push(alphabet.char(leaf)));

        let surprise = if rates.surprise == 0 { 0.0 } else { 1.0 / f32::from(rates.surprise) };
        let mut points = Vec::new();
        let bits = leaves.iter().flat_map(|&leaf| text::bits(leaf)).zip(errors).map(|(one, error)| {
            let chance = (error.abs() / always_kept).clamp(1.0 / HEAVIEST, 1.0);
            let kept = random.fraction() < chance;
            points.extend(kept.then(|| Point { bit: f32::from(u8::from(one)), weight: 1.0 / chance }));
            Bit { one, kept, step: error.abs() * surprise + hundredths(rates.step) as f32 }
        });
        let bits = bits.collect();
        Self { points, bits, leaves, history, rates }
    }

    pub fn column(&self, context: &Context) -> Column {
        let (curve, first_step) = (tenths(self.rates.curve) as f32, hundredths(self.rates.first_step) as f32);
        let mut recalled = FxHashMap::default();
        let mut roots = FxHashMap::with_capacity_and_hasher(self.leaves.len() / 2, Default::default());
        // The spare entry takes the writes of bits that are not kept, which saves a branch.
        let mut entries = vec![Entry::default(); self.points.len() + 1];
        let mut nodes = NODES.take();
        nodes.clear();
        nodes.resize(self.bits.len() + 2, Node::default());
        let (mut bits, mut kept, mut slots, mut fresh) = (self.bits.iter(), 0, 0, 1);
        for (place, &leaf) in self.leaves.iter().enumerate() {
            let hash = self.history.hash(place, context, 1 << 20, 0, |hash| recalled.insert(hash, leaf).unwrap_or(0));
            let mut pointer: &mut u32 = roots.entry(hash).or_default();
            for bit in bits.by_ref().take(leaf.ilog2() as usize) {
                let is_new = *pointer == 0;
                let index = if is_new { fresh } else { *pointer };
                *pointer = index;
                fresh += u32::from(is_new);

                let node = &mut nodes[index as usize];
                let needs_slot = bit.kept & (node.slot == 0);
                slots += u32::from(needs_slot);
                node.slot |= slots * u32::from(needs_slot);
                entries[kept] = Entry { opinion: node.lean, slot: node.slot };
                kept += usize::from(bit.kept);

                let sign = f32::from(u8::from(bit.one)) * 2.0 - 1.0;
                node.lean += (sign - node.lean) * [bit.step, first_step][usize::from(is_new)];
                pointer = &mut node.children[usize::from(bit.one)];
            }
        }
        entries.pop();
        NODES.set(nodes);

        // Most nodes are met once. They can all share slot 0, which keeps the rest in the processor's cache.
        let mut numbers = vec![0u32; slots as usize + 1];
        entries.iter().for_each(|entry| numbers[entry.slot as usize] += 1);
        let mut shared = 0;
        for number in &mut numbers {
            let is_shared = u32::from(*number > 1);
            shared += is_shared;
            *number = shared * is_shared;
        }
        for entry in &mut entries {
            let lean = entry.opinion;
            *entry = Entry { opinion: lean / (curve - lean * lean), slot: numbers[entry.slot as usize] };
        }
        Column { entries, slots: shared as usize + 1 }
    }
}
