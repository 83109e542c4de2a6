//! Anneals the names of symbols. A name keeps its length, so nothing in the code moves.

use rustc_hash::FxHashMap;

use crate::lua::builtins::is_system_name;
use crate::lua::nodes::*;
use crate::lua::passes::names::{LETTERS, SMALL_LETTERS};
use crate::pxa::meter::{BIT, Meter};

/// Of the space between a number and a name that would pass for its exponent.
const SPACE_COST: i32 = 6 * BIT;
/// The mean loss that is accepted at first. It falls to nothing.
const FIRST_SLACK: usize = 4 * BIT as usize;
/// Names are mostly taken from code that looks alike, and else made up.
const BORROWED_PERCENT: usize = 60;
/// A symbol with more places than this is tried less often, as it is slow to price.
const FEW_PLACES: usize = 16;

/// Choosing a change takes as long as so many of the meter's comparisons.
const TRY_WORK: usize = 8;

/// The symbols of one space all have different names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Fields,
    Globals,
}

/// A variable or a field, as it stands in the code.
pub struct Symbol {
    pub name: Text,
    pub is_fixed: bool,
    space: Option<Space>,
    /// The symbols outside its space that must not have its name.
    pub rivals: Vec<usize>,
    pub offsets: Vec<usize>,
    /// How many of its places follow a number.
    pub after_numbers: i32,
}

impl Symbol {
    pub fn new(name: &Text, space: Option<Space>, is_fixed: bool) -> Self {
        Self { name: name.clone(), is_fixed, space, rivals: Vec::new(), offsets: Vec::new(), after_numbers: 0 }
    }
}

/// Symbols, and their new names.
type Trade = Vec<(usize, Text)>;

pub struct Search {
    pub symbols: Vec<Symbol>,
    owners: FxHashMap<(Space, Text), usize>,
    meter: Meter,
    random: u64,
}

impl Search {
    pub fn new(code: &[u8], symbols: Vec<Symbol>, seed: u64) -> Self {
        let owners = symbols.iter().enumerate().filter_map(|(index, it)| Some(((it.space?, it.name.clone()), index)));
        Self { owners: owners.collect(), symbols, meter: Meter::new(code), random: seed }
    }

    /// Does `work`, as the part of a search of `total` that starts at `start`.
    pub fn run(&mut self, work: usize, start: usize, total: usize) {
        let is_free = |&index: &usize| !self.symbols[index].is_fixed && !self.symbols[index].offsets.is_empty();
        let free: Vec<usize> = (0..self.symbols.len()).filter(is_free).collect();
        let mut tries = 0;
        while let done = tries * TRY_WORK + self.meter.work()
            && done < work
            && !free.is_empty()
        {
            tries += 1;
            let symbol = free[self.below(free.len())];
            if self.below(self.symbols[symbol].offsets.len()) <= FEW_PLACES
                && let Some(trade) = self.proposal(symbol).and_then(|name| self.trade(symbol, name))
            {
                // Geometric, in place of the usual exponential, so that every platform draws the same.
                let halvings = 4 * (self.below(1 << 16) as u16).leading_zeros() as usize + self.below(4);
                let slack = (FIRST_SLACK * halvings) as u64 * (total - start - done) as u64 / (6 * total as u64);
                self.attempt(trade, slack as i32);
            }
        }
    }

    fn below(&mut self, count: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.random >> 32) * count as u64) >> 32) as usize
    }

    fn proposal(&mut self, symbol: usize) -> Option<Text> {
        let mut name = self.symbols[symbol].name.to_vec();
        if self.below(100) < BORROWED_PERCENT {
            let (place, draw) = (self.below(self.symbols[symbol].offsets.len()), self.below(1 << 20));
            name = self.meter.in_like_place(self.symbols[symbol].offsets[place], name.len(), draw)?.to_vec();
        } else {
            let kept = if name.len() > 1 { self.below(2 * name.len()) } else { 1 };
            for place in (0..name.len()).filter(|&place| place != kept) {
                let choice = 1 + self.below(SMALL_LETTERS);
                name[place] = LETTERS[self.below(choice)];
            }
        }
        let is_allowed = is_name(&name) && name.iter().all(u8::is_ascii_graphic) && !is_system_name(&name);
        (is_allowed && *name != *self.symbols[symbol].name).then(|| name.into())
    }

    /// All the symbols that must swap two names if `first` is to take `name`, unless they are many.
    fn trade(&self, first: usize, name: Text) -> Option<Trade> {
        let (mut trade, mut next) = (vec![(first, name)], 0);
        let mut places = 4 * self.symbols[first].offsets.len() + 10;
        while let Some((symbol, name)) = trade.get(next).cloned() {
            let symbol = Some(&self.symbols[symbol]).filter(|it| !it.is_fixed)?;
            places = places.checked_sub(symbol.offsets.len())?;
            let owner = symbol.space.and_then(|space| self.owners.get(&(space, name.clone())));
            for &rival in symbol.rivals.iter().chain(owner) {
                if self.symbols[rival].name == name && trade.iter().all(|it| it.0 != rival) {
                    trade.push((rival, symbol.name.clone()));
                }
            }
            next += 1;
        }
        Some(trade)
    }

    fn attempt(&mut self, trade: Trade, slack: i32) {
        let needs_space = |name: &[u8]| i32::from(matches!(name, [b'e' | b'E'] | [b'e' | b'E', b'0'..=b'9']));
        let (mut changes, mut spaces) = (Vec::new(), 0);
        for (symbol, name) in &trade {
            let symbol = &self.symbols[*symbol];
            changes.extend(symbol.offsets.iter().flat_map(|&offset| (offset..).zip(name.iter().copied())));
            spaces += symbol.after_numbers * (needs_space(name) - needs_space(&symbol.name));
        }
        if !self.meter.change_within(&changes, slack - spaces * SPACE_COST) {
            return;
        }
        for Symbol { space, name, .. } in trade.iter().map(|it| &self.symbols[it.0]) {
            space.map(|space| self.owners.remove(&(space, name.clone())));
        }
        for (symbol, name) in trade {
            self.owners.extend(self.symbols[symbol].space.map(|space| ((space, name.clone()), symbol)));
            self.symbols[symbol].name = name;
        }
    }
}
