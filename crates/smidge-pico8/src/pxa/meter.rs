//! What a text costs in PXA, kept up to date while single characters of it change.
//!
//! Copies are priced exactly. A literal's price depends on which other characters are literals, so that is taken from
//! the text that the meter was made for.

use super::SHORTEST_COPY;
use super::matches::WINDOWS;

/// Costs are counted in quarters of a bit.
pub const BIT: i32 = 4;
/// Zeros ahead of the text, which no code has, so that a comparison backwards stops there.
const MARGIN: usize = 8;
/// A longer copy is priced as several.
const LONGEST_COPY: usize = 64;
/// So many places on either side are compared, or text that repeats itself would take quadratic time.
const NEIGHBOURS: usize = 96;
/// A changed character takes as long as so many comparisons.
const CHANGE_WORK: usize = 60;
const CHAIN_BITS: u32 = 14;
/// So many literals are searched for the last one of the same character.
const RECENT_LITERALS: usize = 28;
/// About so many literals push a character past the 48th place.
const FORGETTING_LITERALS: usize = 250;

/// What is known of the text up to a character.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    /// The longest copy that ends here, from each window or a smaller one.
    copies: [u8; 3],
    literal: u8,
    /// How much more the cheapest way to here costs than that to the character before.
    step: i16,
}

pub struct Meter {
    text: Vec<u8>,
    cells: Vec<Cell>,
    /// For each hash of three characters, where they end, in order.
    chains: Vec<Vec<u32>>,
    /// Where the literals are, and for each position how many lie before it.
    literals: Vec<u32>,
    literals_before: Vec<u32>,
    /// For each character, as a literal that has not been met lately.
    far_costs: [u8; 256],
    /// By how much the change in hand has raised the cost.
    loss: i32,
    /// Counts comparisons and steps, as a measure of time.
    work: usize,
    old_cells: Vec<(usize, Cell)>,
    /// The positions whose copies may have shortened, and those whose steps must be found again.
    doubtful: Vec<usize>,
    stale: Vec<usize>,
}

fn window_of(distance: usize) -> Option<usize> {
    WINDOWS.iter().position(|&(reach, _)| distance <= reach)
}

fn copy_cost(window: usize, length: usize) -> i32 {
    (WINDOWS[window].1 + 3 * (1 + (length - SHORTEST_COPY) / 7)) as i32 * BIT
}

impl Meter {
    pub fn new(code: &[u8]) -> Self {
        let text = [&[0; MARGIN], code].concat();
        let mut meter = Self {
            cells: vec![Cell { literal: 7 * BIT as u8, ..Cell::default() }; text.len()],
            chains: vec![Vec::new(); 1 << CHAIN_BITS],
            text,
            literals: Vec::new(),
            literals_before: Vec::new(),
            far_costs: [0; 256],
            loss: 0,
            work: 0,
            old_cells: Vec::new(),
            doubtful: Vec::new(),
            stale: Vec::new(),
        };
        let positions = MARGIN..meter.text.len();
        for at in positions.clone() {
            meter.cells[at].copies = meter.longest_copies(at);
            meter.cells[at].step = meter.cheapest(at).0 as i16;
            let chain = meter.chain(at);
            meter.chains[chain].push(at as u32);
        }
        for _ in 0..2 {
            meter.find_literals();
            for at in positions.clone() {
                meter.cells[at].literal = meter.literal_cost(at);
                meter.cells[at].step = meter.cheapest(at).0 as i16;
            }
        }
        meter.work = 0;
        meter
    }

    pub fn work(&self) -> usize {
        self.work
    }

    /// Puts each character at its offset, unless that costs more than `slack`. Says whether it did.
    pub fn change_within(&mut self, changes: &[(usize, u8)], slack: i32) -> bool {
        let differing = changes.iter().map(|&(offset, new)| (offset + MARGIN, self.text[offset + MARGIN], new));
        let changes: Vec<_> = differing.filter(|(_, old, new)| old != new).collect();
        (self.loss, self.work) = (0, self.work + CHANGE_WORK * changes.len());
        self.old_cells.clear();
        self.change(&changes);
        if self.loss > slack {
            changes.iter().for_each(|&(at, old, _)| self.store(at, old));
            self.old_cells.iter().rev().for_each(|&(at, cell)| self.cells[at] = cell);
        }
        self.loss <= slack
    }

    /// Each change is a position, its old character and its new one.
    fn change(&mut self, changes: &[(usize, u8, u8)]) {
        for &(at, ..) in changes {
            self.each_copy_over(at, |meter, end, window, length| {
                if meter.cells[end].copies[window] == length {
                    meter.doubtful.push(end);
                }
            });
        }
        changes.iter().for_each(|&(at, _, new)| self.store(at, new));
        let mut doubtful = std::mem::take(&mut self.doubtful);
        doubtful.sort_unstable();
        doubtful.dedup();
        for end in doubtful.drain(..) {
            let copies = self.longest_copies(end);
            self.set(end, Cell { copies, ..self.cells[end] });
        }
        self.doubtful = doubtful;
        for &(at, old, _) in changes {
            self.each_copy_over(at, |meter, end, window, length| {
                if meter.cells[end].copies[window] < length {
                    let mut cell = meter.cells[end];
                    cell.copies[window..].iter_mut().for_each(|longest| *longest = length.max(*longest));
                    meter.set(end, cell);
                }
            });
            self.reprice_literals(at, old);
        }
        self.find_steps();
    }

    /// What stands elsewhere in place of the `length` characters at `offset`, after or before the same three.
    pub fn in_like_place(&self, offset: usize, length: usize, draw: usize) -> Option<&[u8]> {
        let shift = if draw.is_multiple_of(2) { -1 } else { (length + SHORTEST_COPY) as isize - 1 };
        let end = (offset + MARGIN).checked_add_signed(shift).filter(|&end| end < self.text.len())?;
        let chain = &self.chains[self.chain(end)];
        let start = (*chain.get(draw / 2 % chain.len().max(1))? as usize).checked_add_signed(-shift)?;
        self.text.get(start..start + length)
    }

    fn set(&mut self, at: usize, cell: Cell) {
        if self.cells[at] != cell {
            self.old_cells.push((at, std::mem::replace(&mut self.cells[at], cell)));
            self.stale.push(at);
        }
    }

    fn store(&mut self, at: usize, character: u8) {
        if self.text[at] == character {
            return;
        }
        let ends = at..(at + SHORTEST_COPY).min(self.text.len());
        for is_new in [false, true] {
            for end in ends.clone() {
                let chain = self.chain(end);
                let chain = &mut self.chains[chain];
                let place = chain.partition_point(|&other| (other as usize) < end);
                if is_new { chain.insert(place, end as u32) } else { _ = chain.remove(place) }
            }
            self.text[at] = character;
        }
    }

    /// The eight characters up to `end`, with the last one highest.
    fn word(&self, end: usize) -> u64 {
        u64::from_le_bytes(self.text[end - 7..=end].try_into().expect("it has eight bytes"))
    }

    fn chain(&self, end: usize) -> usize {
        (((self.word(end) >> 40) as u32).wrapping_mul(0x9e37_79b1) >> (32 - CHAIN_BITS)) as usize
    }

    /// How many characters are the same, backwards from the two.
    fn likeness(&self, one: usize, other: usize) -> usize {
        let mut length = 0;
        loop {
            let same = (self.word(one - length) ^ self.word(other - length)).leading_zeros() as usize / 8;
            length += same;
            if same < 8 || length == LONGEST_COPY || one.min(other) - length < MARGIN {
                return length;
            }
        }
    }

    /// The nearest positions before `end` and from it on, at which the same three characters may end.
    fn neighbours(&self, end: usize) -> [&[u32]; 2] {
        let chain = &self.chains[self.chain(end)];
        let (before, after) = chain.split_at(chain.partition_point(|&other| (other as usize) < end));
        [&before[before.len().saturating_sub(NEIGHBOURS)..], &after[..after.len().min(NEIGHBOURS + 1)]]
    }

    fn longest_copies(&mut self, end: usize) -> [u8; 3] {
        let (mut copies, [earlier, _]) = ([0; 3], self.neighbours(end));
        for &other in earlier {
            let length = self.likeness(end, other as usize);
            if let Some(window) = window_of(end - other as usize).filter(|_| length >= SHORTEST_COPY) {
                copies[window] = copies[window].max(length as u8);
            }
        }
        self.work += earlier.len();
        [copies[0], copies[0].max(copies[1]), copies[0].max(copies[1]).max(copies[2])]
    }

    /// Visits the end, the window and the length of each longest copy that comes from `at` or writes it.
    fn each_copy_over(&mut self, at: usize, mut visit: impl FnMut(&mut Self, usize, usize, u8)) {
        let mut others = Vec::new();
        for end in at..(at + SHORTEST_COPY).min(self.text.len()) {
            // A copy that reaches further back was met at an earlier end.
            let is_new = |&other: &usize| {
                other != end && (end == at || self.text[other - SHORTEST_COPY] != self.text[end - SHORTEST_COPY])
            };
            others.extend(self.neighbours(end).into_iter().flatten().map(|&other| other as usize).filter(is_new));
            for other in others.drain(..) {
                let Some(window) = window_of(end.abs_diff(other)) else { continue };
                let (mut source, mut target) = (end.min(other), end.max(other));
                let mut length = self.likeness(end, other);
                let last = (target + LONGEST_COPY - 1 - (end - at)).min(self.text.len() - 1);
                while length >= SHORTEST_COPY {
                    self.work += 1;
                    visit(self, target, window, length.min(LONGEST_COPY) as u8);
                    (source, target, length) = (source + 1, target + 1, length + 1);
                    if target > last || self.text[source] != self.text[target] {
                        break;
                    }
                }
            }
        }
    }

    /// The step at `end`, and the length of what ends there on the cheapest way.
    fn cheapest(&self, end: usize) -> (i32, usize) {
        let Cell { copies, literal, .. } = self.cells[end];
        let (mut best, mut window) = ((i32::from(literal), 1), 0);
        let mut passed = i32::from(self.cells[end - 1].step);
        for length in SHORTEST_COPY..=usize::from(copies[2]) {
            passed += i32::from(self.cells[end + 1 - length].step);
            while usize::from(copies[window]) < length {
                window += 1;
            }
            best = best.min((copy_cost(window, length) - passed, length));
        }
        best
    }

    fn find_steps(&mut self) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable();
        let (mut at, mut last_changed) = (0, 0);
        for start in stale.drain(..) {
            if start < at {
                continue;
            }
            at = start;
            while at == start || self.cells.get(at).is_some_and(|it| at - last_changed < it.copies[2].into()) {
                let step = self.cheapest(at).0;
                self.work += 1 + usize::from(self.cells[at].copies[2]) / 4;
                if step != i32::from(self.cells[at].step) {
                    self.old_cells.push((at, self.cells[at]));
                    self.loss += step - i32::from(std::mem::replace(&mut self.cells[at].step, step as i16));
                    last_changed = at;
                }
                at += 1;
            }
        }
        self.stale = stale;
    }

    fn find_literals(&mut self) {
        let ends = std::iter::successors(Some(self.text.len() - 1), |&end| {
            (end >= MARGIN).then(|| end - self.cheapest(end).1)
        });
        self.literals = ends.filter(|&end| end >= MARGIN && self.cheapest(end).1 == 1).map(|end| end as u32).collect();
        self.literals.reverse();
        let before = |at: usize| self.literals.partition_point(|&it| (it as usize) < at) as u32;
        self.literals_before = (0..=self.text.len()).map(before).collect();
        let mut counts = [0; 256];
        self.literals.iter().for_each(|&at| counts[usize::from(self.text[at as usize])] += 1);
        self.far_costs = counts.map(|count| {
            let meetings = count * FORGETTING_LITERALS;
            let forgotten = (2 * BIT as usize * self.literals.len()).div_ceil(self.literals.len() + meetings + 1);
            (8 * BIT + 1 + forgotten as i32) as u8
        });
    }

    fn literal_cost(&self, at: usize) -> u8 {
        let before = &self.literals[..self.literals_before[at] as usize];
        let mut seen = 0u128;
        for &other in before.iter().rev().take(RECENT_LITERALS) {
            if self.text[other as usize] == self.text[at] {
                // Near the edge of the first sixteen places, later changes may push it either way.
                return 6 * BIT as u8 + (2 * (seen.count_ones() as u8).saturating_sub(13)).min(2 * BIT as u8);
            }
            seen |= 1 << (self.text[other as usize] % 128);
        }
        self.far_costs[usize::from(self.text[at])]
    }

    /// That at `at`, and if it is a literal, the next ones of its old and its new character.
    fn reprice_literals(&mut self, at: usize, old: u8) {
        self.set(at, Cell { literal: self.literal_cost(at), ..self.cells[at] });
        let next = self.literals_before[at + 1] as usize;
        if next == self.literals_before[at] as usize {
            return;
        }
        for character in [old, self.text[at]] {
            let mut following = self.literals[next..].iter().take(RECENT_LITERALS).map(|&it| it as usize);
            if let Some(other) = following.find(|&other| self.text[other] == character) {
                self.set(other, Cell { literal: self.literal_cost(other), ..self.cells[other] });
            }
        }
    }
}
