//! The values of one variable, and who is told of them.

use super::{Action, At, Var};

/// Up to this many values are quicker to look through than to look up.
const MOST_UNINDEXED: usize = 12;

#[derive(Default)]
pub(crate) struct Set {
    /// In the order of arrival.
    pub values: Vec<usize>,
    /// A bit for each value, once there are many.
    index: Vec<u64>,
    /// How many of the values the targets and watchers have seen.
    pub seen: usize,
    pub targets: Vec<Var>,
    pub watchers: Vec<(Action, At)>,
}

impl Set {
    /// Says whether it is new.
    pub fn insert(&mut self, value: usize) -> bool {
        if self.contains(value) {
            return false;
        }
        self.values.push(value);
        if self.values.len() > MOST_UNINDEXED {
            let first = if self.index.is_empty() { 0 } else { self.values.len() - 1 };
            for &value in &self.values[first..] {
                self.index.resize(self.index.len().max(value / 64 + 1), 0);
                self.index[value / 64] |= 1 << (value % 64);
            }
        }
        true
    }

    pub fn contains(&self, value: usize) -> bool {
        match self.index.is_empty() {
            true => self.values.contains(&value),
            false => self.index.get(value / 64).is_some_and(|bits| bits >> (value % 64) & 1 == 1),
        }
    }
}
