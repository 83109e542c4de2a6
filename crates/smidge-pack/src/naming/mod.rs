//! Chooses the names that fill a text's holes so that it packs small: simulated annealing on a [`Proxy`].

mod counts;
mod proxy;
mod tokens;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Monitor;
use crate::random::Random;
use proxy::{Proxy, env};
use tokens::{FIRST_LETTERS, LETTERS, Token, Tokens};

/// The most variables that one move renames.
const MOST_MOVED: usize = 8;
/// Holes are alike if so many tokens on one side of them are.
const LIKENESS_TOKENS: usize = 12;

/// Where a variable's name goes. It covers one whole word of the text.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Hole {
    pub range: Range<usize>,
    pub variable: usize,
    /// It follows `key:`, which is left out if the name is the key.
    pub follows_key: bool,
}

/// A text with holes, and the rules for filling them.
pub struct Blanks<'a> {
    pub text: &'a str,
    /// In the order of the text.
    pub holes: &'a [Hole],
    /// A name for each variable that keeps the rules.
    pub names: &'a [String],
    /// What each variable was called once. Those of one name are likely to be used alike.
    pub originals: &'a [&'a str],
    /// Groups of variables that must all have different names.
    pub distinct: &'a [Vec<usize>],
    pub allows: &'a dyn Fn(usize, &str) -> bool,
}

/// Better names, found in about `steps` look-ups. Names of more than two characters stay as they are.
pub fn choose_names(blanks: &Blanks, steps: usize, seed: u64, monitor: &dyn Monitor) -> Vec<String> {
    if blanks.holes.is_empty() {
        return blanks.names.to_vec();
    }
    let mut search = Search::new(blanks, seed);
    let first_temperature = env("T", 1.0);
    let mut spent = 0;
    while spent < steps && !monitor.stopped() {
        let before = search.proxy.counts.steps;
        search.step(first_temperature * (1.0 - spent as f64 / steps as f64));
        spent += 10 + search.proxy.counts.steps - before;
    }
    let name =
        |(&token, old): (&Token, &String)| if tokens::is_short(token) { tokens::spelling(token) } else { old.clone() };
    search.names.iter().zip(blanks.names).map(name).collect()
}

struct Search<'a> {
    blanks: &'a Blanks<'a>,
    proxy: Proxy,
    random: Random,
    names: Vec<Token>,
    /// For each variable: its holes by their indices, and its groups.
    holes: Vec<Vec<usize>>,
    groups: Vec<Vec<u32>>,
    positions: Vec<usize>,
    /// Which variable has a name in a group.
    holders: FxHashMap<(u32, Token), usize>,
    /// The holes sorted by the text before them and by the text after them, and each hole's place there.
    orders: [(Vec<usize>, Vec<usize>); 2],
    /// The variables of each original name, and each variable's family.
    families: Vec<Vec<usize>>,
    family: Vec<usize>,
    /// For each variable, the positions after a key that its name may make a shorthand of.
    shorthands: Vec<Vec<usize>>,
    shorthand_bits: f64,
    group_odds: usize,
    dependents: Vec<(u32, u32)>,
}

impl<'a> Search<'a> {
    fn new(blanks: &'a Blanks<'a>, seed: u64) -> Self {
        let text = Tokens::new(blanks.text, blanks.holes, blanks.names);
        let (proxy, count) = (Proxy::new(&text), blanks.names.len());
        let (mut names, mut holes, mut shorthands) =
            (vec![Token::MAX; count], vec![Vec::new(); count], vec![Vec::new(); count]);
        for (index, (hole, &position)) in blanks.holes.iter().zip(&text.holes).enumerate() {
            names[hole.variable] = text.tokens[position];
            holes[hole.variable].push(index);
            if hole.follows_key && position >= 2 {
                shorthands[hole.variable].push(position);
                if index > 0 && text.holes[index - 1] == position - 2 {
                    shorthands[blanks.holes[index - 1].variable].push(position);
                }
            }
        }
        let (mut groups, mut holders) = (vec![Vec::new(); count], FxHashMap::default());
        for (group, members) in (0..).zip(blanks.distinct) {
            for &member in members {
                groups[member].push(group);
                holders.insert((group, names[member]), member);
            }
        }

        let shapes = &proxy.shapes;
        let before = |hole: usize| shapes[..text.holes[hole]].iter().rev().take(LIKENESS_TOKENS);
        let after = |hole: usize| shapes[text.holes[hole]..].iter().take(LIKENESS_TOKENS);
        let orders = [true, false].map(|looks_back| {
            let mut order: Vec<usize> = (0..text.holes.len()).collect();
            order.sort_by(|&a, &b| if looks_back { before(a).cmp(before(b)) } else { after(a).cmp(after(b)) });
            let mut places = vec![0; order.len()];
            order.iter().enumerate().for_each(|(place, &hole)| places[hole] = place);
            (order, places)
        });

        let mut by_original: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        blanks
            .originals
            .iter()
            .enumerate()
            .for_each(|(variable, name)| by_original.entry(name).or_default().push(variable));
        let (families, mut family) = (by_original.into_values().collect::<Vec<_>>(), vec![0; count]);
        for (index, members) in families.iter().enumerate() {
            members.iter().for_each(|&member| family[member] = index);
        }
        let (random, positions) = (Random::new(seed), text.holes);
        Self {
            blanks,
            proxy,
            random,
            names,
            holes,
            groups,
            positions,
            holders,
            orders,
            families,
            family,
            shorthands,
            shorthand_bits: env("S", 6.0),
            group_odds: env("G", 8.0) as usize,
            dependents: Vec::new(),
        }
    }

    fn step(&mut self, temperature: f64) {
        let variable = self.random.below(self.names.len());
        if self.holes[variable].is_empty() {
            return;
        }
        let (old, new) = (self.names[variable], self.propose(variable));
        if old == new || !tokens::is_short(old) || !tokens::is_short(new) || !tokens::is_word(new) {
            return;
        }
        let mut moved = vec![variable];
        if self.random.one_in(self.group_odds) {
            let family = self.families[self.family[variable]].iter();
            moved.extend(family.filter(|&&other| other != variable && self.names[other] == old).take(MOST_MOVED * 4));
        }
        let Some(moved) = self.with_displaced(moved, old, new) else { return };
        let leeway = -temperature * f64::from(libm::log2f(1.0 - self.random.fraction()));
        if !self.try_swap(&moved, old ^ new, leeway) {
            return;
        }
        for &variable in &moved {
            self.groups[variable]
                .iter()
                .for_each(|&group| _ = self.holders.remove(&(group, self.names[variable] ^ old ^ new)));
        }
        for &variable in &moved {
            self.holders.extend(self.groups[variable].iter().map(|&group| ((group, self.names[variable]), variable)));
        }
        if self.proxy.counts.is_crowded() {
            self.proxy.recount();
        }
    }

    /// A name that stands in a similar place, that a namesake has, or that is common or new.
    fn propose(&mut self, variable: usize) -> Token {
        let random = &mut self.random;
        let first = Token::from(*random.pick(&LETTERS[..FIRST_LETTERS]));
        let second = Token::from(*random.pick(LETTERS)) << 8;
        let at_hole = |hole: usize| self.proxy.tokens[self.positions[hole]];
        let own = self.names[variable];
        let name = match random.below(16) {
            0..=7 => {
                let (order, places) = random.pick(&self.orders);
                let place = places[*random.pick(&self.holes[variable])] + random.below(9);
                at_hole(order[place.saturating_sub(4).min(order.len() - 1)])
            }
            8 | 9 => self.names[*random.pick(&self.families[self.family[variable]])],
            10 if !self.shorthands[variable].is_empty() => {
                let position = *random.pick(&self.shorthands[variable]);
                return self.proxy.tokens[position] ^ self.proxy.tokens[position - 2] ^ own;
            }
            10..=13 => at_hole(random.below(self.positions.len())),
            _ => first,
        };
        let common_second = (at_hole(random.below(self.positions.len())) & 255) << 8;
        match random.below(if own >> 8 == 0 { 24 } else { 5 }) {
            0 => name & 255 | second,
            1 => name & 255 | common_second,
            2 => name & 255 | own & 0xff00,
            3 => own & 255 | common_second,
            _ => name,
        }
    }

    /// Adds the variables that must swap the two names too, so that no group has a name twice (a Kempe chain).
    fn with_displaced(&self, mut moved: Vec<usize>, old: Token, new: Token) -> Option<Vec<usize>> {
        let (limit, mut next) = (moved.len() + MOST_MOVED, 0);
        while let Some(&variable) = moved.get(next) {
            let name = self.names[variable] ^ old ^ new;
            for &group in &self.groups[variable] {
                moved.extend(self.holders.get(&(group, name)).filter(|holder| !moved.contains(holder)));
                if moved.len() > limit {
                    return None;
                }
            }
            next += 1;
        }
        let is_allowed =
            |&variable: &usize| (self.blanks.allows)(variable, &tokens::spelling(self.names[variable] ^ old ^ new));
        moved.iter().all(is_allowed).then_some(moved)
    }

    /// Renames the variables if that costs at most `leeway` bits more.
    fn try_swap(&mut self, moved: &[usize], change: Token, leeway: f64) -> bool {
        let mut dependents = std::mem::take(&mut self.dependents);
        dependents.clear();
        for &hole in moved.iter().flat_map(|&variable| &self.holes[variable]) {
            self.proxy.add_dependents(self.positions[hole], &mut dependents);
        }
        dependents.sort_unstable();
        dependents.dedup();

        let mut allowance = leeway - self.shorthand_gain(moved);
        for &(position, chain) in &dependents {
            allowance += self.proxy.count::<false>(chain as usize, position as usize);
        }
        self.rename(moved, change);
        allowance += self.shorthand_gain(moved);
        let is_kept = dependents.iter().all(|&(position, chain)| {
            allowance -= self.proxy.count::<true>(chain as usize, position as usize);
            allowance > 0.0
        });
        if is_kept {
            self.proxy.counts.commit();
        } else {
            self.proxy.counts.roll_back();
            self.rename(moved, change);
        }
        self.dependents = dependents;
        is_kept
    }

    fn rename(&mut self, moved: &[usize], change: Token) {
        for &variable in moved {
            self.names[variable] ^= change;
            self.holes[variable].iter().for_each(|&hole| self.proxy.tokens[self.positions[hole]] ^= change);
        }
    }

    fn shorthand_gain(&self, moved: &[usize]) -> f64 {
        let tokens = &self.proxy.tokens;
        let positions = moved.iter().flat_map(|&variable| &self.shorthands[variable]);
        self.shorthand_bits * positions.filter(|&&position| tokens[position] == tokens[position - 2]).count() as f64
    }
}
