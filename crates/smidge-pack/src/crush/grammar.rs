//! Chooses which repeated strings become rules.
//!
//! A set of rules is priced by the cheapest way to spell the text and each rule with it, so the order in which a
//! greedy crusher would have replaced them plays no part. Annealing then adds, drops and reshapes rules.

use std::collections::BinaryHeap;

use super::LONGEST_RULE;
use crate::Monitor;
use crate::approximate::exp2;
use crate::random::Random;

/// By one step of annealing, in bytes.
const MOST_LOST: u32 = 3;

/// A string that the text holds more than once.
struct Repeat {
    length: usize,
    starts: Vec<u32>,
}

/// The text, what its characters cost, and its repeats.
pub struct Problem {
    /// The bytes that the text takes up to each character.
    bytes_before: Vec<u32>,
    repeats: Vec<Repeat>,
    /// For each place, the repeats that start there: that of one character, of two, and so on.
    repeats_at: Vec<Vec<u32>>,
    /// What the unpacker takes, by the number of rules. There are no tokens for more.
    unpacker_bytes: Vec<UnpackerBytes>,
}

#[derive(Clone, Copy)]
pub struct UnpackerBytes {
    pub any: u32,
    /// If the text itself uses every rule but one.
    pub direct: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// The text's character at this place.
    Char(usize),
    Rule(usize),
}

impl Problem {
    pub fn new(text: &[char], bytes: impl Fn(char) -> usize, unpacker_bytes: Vec<UnpackerBytes>) -> Self {
        let mut bytes_before = vec![0];
        for &char in text {
            bytes_before.push(bytes_before[bytes_before.len() - 1] + bytes(char) as u32);
        }
        let (mut repeats, mut repeats_at) = (Vec::new(), vec![Vec::new(); text.len()]);
        let mut groups: Vec<Vec<u32>> = vec![(0..text.len() as u32).collect()];
        for length in 1..=LONGEST_RULE {
            let last = |start: &u32| text.get(*start as usize + length - 1);
            let mut longer = Vec::new();
            for mut group in groups {
                group.sort_by_key(last);
                let alike = group.chunk_by(|one, other| last(one) == last(other));
                longer
                    .extend(alike.filter(|starts| starts.len() > 1 && last(&starts[0]).is_some()).map(<[u32]>::to_vec));
            }
            for starts in &longer {
                starts.iter().for_each(|&start| repeats_at[start as usize].push(repeats.len() as u32));
                repeats.push(Repeat { length, starts: starts.clone() });
            }
            groups = longer;
        }
        Self { bytes_before, repeats, repeats_at, unpacker_bytes }
    }

    /// The most that a rule can save, which it does when it is the only one.
    fn promise(&self, id: u32) -> i64 {
        let Repeat { length, starts } = &self.repeats[id as usize];
        let start = starts[0] as usize;
        let bytes = i64::from(self.bytes_before[start + length] - self.bytes_before[start]);
        (bytes - 1) * starts.len() as i64 - bytes - 1
    }

    /// The same string, a little longer or shorter at one end.
    fn neighbour(&self, id: u32, random: &mut Random) -> Option<u32> {
        let Repeat { length, starts } = &self.repeats[id as usize];
        let (start, by) = (*random.pick(starts) as usize, *random.pick(&[1, 1, 1, 2, 2, 3, 5]));
        let (start, length) = match random.below(4) {
            0 => (start, length + by),
            1 => (start, length.checked_sub(by)?),
            2 => (start.checked_sub(by)?, length + by),
            _ => (start + by, length.checked_sub(by)?),
        };
        self.repeats_at.get(start)?.get(length.checked_sub(1)?).copied()
    }
}

#[derive(Clone)]
pub struct Grammar<'a> {
    problem: &'a Problem,
    rules: Vec<u32>,
    /// For each place, the lengths of the rules that start there.
    lengths_at: Vec<Vec<u8>>,
    /// Scratch: the cheapest spelling from each place to the end of the span in hand.
    cheapest: Vec<u32>,
    /// The size of the script, but for escapes that depend on neighbours.
    pub bytes: u32,
}

impl<'a> Grammar<'a> {
    fn empty(problem: &'a Problem) -> Self {
        let places = problem.bytes_before.len();
        Self { problem, rules: Vec::new(), lengths_at: vec![Vec::new(); places], cheapest: vec![0; places], bytes: 0 }
    }

    /// Of the rules at these spans, as many of the first as pay for their tokens.
    pub fn of_spans(problem: &'a Problem, spans: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut grammar = Self::empty(problem);
        grammar.bytes = grammar.script_bytes();
        let mut best = grammar.clone();
        for (start, length) in spans {
            if let Some(&id) = problem.repeats_at[start].get(length - 1).filter(|id| !grammar.rules.contains(id))
                && grammar.rules.len() + 1 < problem.unpacker_bytes.len()
            {
                grammar.toggle(id);
                grammar.bytes = grammar.script_bytes();
                if grammar.bytes <= best.bytes {
                    best = grammar.clone();
                }
            }
        }
        best
    }

    /// Adds the rule that saves most until none saves anything.
    pub fn greedy(problem: &'a Problem) -> Self {
        let mut grammar = Self::empty(problem);
        let mut bytes = grammar.spelling_bytes();
        let mut queue: BinaryHeap<_> = (0..problem.repeats.len() as u32).map(|id| (problem.promise(id), id)).collect();
        // A rule seldom saves more for having company, so only the most promising is priced again.
        while let Some((1.., id)) = queue.pop()
            && grammar.rules.len() + 1 < problem.unpacker_bytes.len()
        {
            grammar.toggle(id);
            let with_it = grammar.spelling_bytes();
            let saved = i64::from(bytes) - i64::from(with_it);
            if saved > 0 && queue.peek().is_none_or(|next| saved >= next.0) {
                bytes = with_it;
            } else {
                grammar.toggle(id);
                queue.push((saved, id));
            }
        }
        grammar.bytes = grammar.script_bytes();
        grammar
    }

    pub fn annealed(mut self, steps: usize, seed: u64, monitor: &dyn Monitor) -> Self {
        let problem = self.problem;
        let promising: Vec<_> = (0..problem.repeats.len() as u32).filter(|&id| problem.promise(id) >= 0).collect();
        let (mut random, mut best) = (Random::new(seed), self.clone());
        for step in (0..steps).take_while(|_| !promising.is_empty() && !monitor.stopped()) {
            if seed == 0 && step % 1024 == 0 {
                monitor.progress(step, steps);
            }
            let own = self.rules.get(random.below(self.rules.len().max(1))).copied();
            let near = own.and_then(|id| problem.neighbour(id, &mut random));
            // Picked by place, so that a string comes up as often as it occurs.
            let at_a_place =
                random.pick(&problem.repeats_at).get(1 + random.below(3) + random.below(3) * random.below(3)).copied();
            let new = if random.one_in(2) { at_a_place } else { Some(*random.pick(&promising)) };
            let toggled = match random.below(10) {
                0 => [own, None],
                1..4 => [near.and(own), near],
                4 => [None, near],
                5..8 => [None, new],
                _ => [own, new],
            };
            if toggled[0] == toggled[1] {
                continue;
            }
            toggled.into_iter().flatten().for_each(|id| self.toggle(id));
            let bytes = self.script_bytes();
            let coldness = 4.0 + 8.0 * step as f32 / steps as f32;
            if bytes <= self.bytes
                || bytes - self.bytes <= MOST_LOST && random.fraction() < exp2(-coldness * (bytes - self.bytes) as f32)
            {
                self.bytes = bytes;
                if bytes < best.bytes {
                    best = self.clone();
                }
            } else {
                toggled.into_iter().flatten().for_each(|id| self.toggle(id));
            }
        }
        best
    }

    fn toggle(&mut self, id: u32) {
        fn toggle_in<T: PartialEq>(items: &mut Vec<T>, item: T) {
            match items.iter().position(|other| *other == item) {
                Some(at) => drop(items.swap_remove(at)),
                None => items.push(item),
            }
        }
        let repeat = &self.problem.repeats[id as usize];
        toggle_in(&mut self.rules, id);
        repeat.starts.iter().for_each(|&start| toggle_in(&mut self.lengths_at[start as usize], repeat.length as u8));
    }

    /// Where a rule first stands in the text.
    fn span(&self, rule: usize) -> (usize, usize) {
        let repeat = &self.problem.repeats[self.rules[rule] as usize];
        (repeat.starts[0] as usize, repeat.starts[0] as usize + repeat.length)
    }

    /// Prices a span with the rules that are shorter than it.
    fn spell(&mut self, (start, end): (usize, usize)) -> u32 {
        let before = &self.problem.bytes_before;
        let mut cheapest = 0;
        self.cheapest[end] = 0;
        for at in (start..end).rev() {
            cheapest += before[at + 1] - before[at];
            for length in self.lengths_at[at].iter().map(|&length| usize::from(length)) {
                if at + length <= end && length < end - start {
                    cheapest = cheapest.min(1 + self.cheapest[at + length]);
                }
            }
            self.cheapest[at] = cheapest;
        }
        cheapest
    }

    /// The text, and each rule with its separator.
    fn spelling_bytes(&mut self) -> u32 {
        let rules: u32 = (0..self.rules.len()).map(|rule| 1 + self.spell(self.span(rule))).sum();
        rules + self.spell((0, self.lengths_at.len() - 1))
    }

    fn script_bytes(&mut self) -> u32 {
        let Some(&UnpackerBytes { any, direct }) = self.problem.unpacker_bytes.get(self.rules.len()) else {
            return u32::MAX;
        };
        let spelling = self.spelling_bytes();
        // A candidate that has lost already needs no closer look.
        if direct == any || self.bytes > 0 && spelling + direct > self.bytes + MOST_LOST {
            return spelling + any;
        }
        let mut unused = self.rules.clone();
        for id in self.trace((0, self.lengths_at.len() - 1)).filter_map(|(_, id)| id) {
            unused.retain(|&it| it != id);
        }
        spelling + if unused.len() <= 1 { direct } else { any }
    }

    /// The cheapest spelling of the span that was priced last: each symbol's place, and its repeat if it is a rule.
    fn trace(&self, (start, end): (usize, usize)) -> impl Iterator<Item = (usize, Option<u32>)> {
        let mut next = start;
        std::iter::from_fn(move || {
            let at = Some(next).filter(|&at| at < end)?;
            let fits = |&length: &usize| {
                at + length <= end && length < end - start && self.cheapest[at] == 1 + self.cheapest[at + length]
            };
            let length = self.lengths_at[at].iter().map(|&length| usize::from(length)).filter(fits).max();
            next += length.unwrap_or(1);
            Some((at, length.map(|length| self.problem.repeats_at[at][length - 1])))
        })
    }

    /// Each rule's symbols, and last the text's. A rule uses only those before it.
    pub fn spellings(mut self) -> Vec<Vec<Symbol>> {
        let problem = self.problem;
        self.rules.sort_by_key(|&id| (problem.repeats[id as usize].length, id));
        let spans: Vec<_> =
            (0..self.rules.len()).map(|rule| self.span(rule)).chain([(0, self.lengths_at.len() - 1)]).collect();
        let spelling = |span| {
            self.spell(span);
            let rule = |id| self.rules.iter().position(|&it| Some(it) == id);
            self.trace(span).map(|(at, id)| rule(id).map_or(Symbol::Char(at), Symbol::Rule)).collect()
        };
        spans.into_iter().map(spelling).collect()
    }
}
