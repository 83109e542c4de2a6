//! Anneals the one-letter names in a small text, so that they make repeats and leave characters free for tokens.

use rayon::prelude::*;

use crate::approximate::exp2;
use crate::random::Random;
use crate::{Gauge, Monitor};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$";
/// Independent searches. Fixed, so that the result does not depend on the number of cores.
const CHAINS: u64 = 2;

/// A letter that may be exchanged for another.
pub struct Variable<'a> {
    /// Where it stands in the text. There is at least one place.
    pub places: Vec<usize>,
    /// The variables that must have other letters. Each of them lists this one too.
    pub conflicts: &'a [usize],
    /// The letters that it must not have.
    pub barred: &'a str,
}

/// Each variable's letter, and the gauge of the text with those. `gauge` must have measured `text`.
pub fn choose_letters(
    text: &str,
    variables: &[Variable],
    gauge: &Gauge,
    steps: usize,
    seed: u64,
    monitor: &dyn Monitor,
) -> (Vec<char>, Gauge) {
    let anneal = |chain| {
        let search = Search { variables, random: Random::new(seed * CHAINS + chain) };
        search.anneal(text.as_bytes().to_vec(), gauge.clone(), steps, monitor)
    };
    let results: Vec<_> = (0..CHAINS).into_par_iter().map(anneal).collect();
    let (text, gauge) = results.into_iter().min_by_key(|(_, gauge)| gauge.bits()).expect("there are chains");
    (variables.iter().map(|variable| char::from(text[variable.places[0]])).collect(), gauge)
}

struct Search<'a> {
    variables: &'a [Variable<'a>],
    random: Random,
}

impl Search<'_> {
    fn anneal(mut self, mut text: Vec<u8>, mut gauge: Gauge, steps: usize, monitor: &dyn Monitor) -> (Vec<u8>, Gauge) {
        let mut best = (text.clone(), gauge.clone());
        for step in (0..steps).take_while(|_| !self.variables.is_empty() && !monitor.stopped()) {
            let shaken = self.random.one_in(5).then(|| gauge.shaken(&mut self.random)).flatten();
            let (other_text, other) = match shaken {
                Some(other) => (None, other),
                None => {
                    let Some(renamed) = (0..8).find_map(|_| self.renamed(&text)) else { continue };
                    let other = gauge.measure(&renamed);
                    (Some(renamed), other)
                }
            };
            let coldness = (3.0 + 6.0 * step as f32 / steps as f32) / gauge.grain();
            let loss = other.bits().saturating_sub(gauge.bits());
            if loss == 0 || loss < 64 && self.random.fraction() < exp2(-coldness * loss as f32) {
                (text, gauge) = (other_text.unwrap_or(text), other);
                if gauge.bits() <= best.1.bits() {
                    best = (text.clone(), gauge.clone());
                }
            }
        }
        best
    }

    fn renamed(&mut self, text: &[u8]) -> Option<Vec<u8>> {
        let index = self.random.below(self.variables.len());
        let letter_of = |index: usize| text[self.variables[index].places[0]];
        let new = match self.random.below(8) {
            0 => *self.random.pick(LETTERS),
            1 => *self.random.pick(text),
            2 | 3 => letter_of(self.random.below(self.variables.len())),
            _ => {
                let place = *self.random.pick(&self.variables[index].places);
                letter_in_like_place(text, place, &mut self.random)?
            }
        };
        let old = letter_of(index);
        if old == new || !LETTERS.contains(&new) {
            return None;
        }
        // A variable that is in the way takes the old letter, which may displace others in turn.
        let mut moved = vec![index];
        if self.random.one_in(4) {
            moved = (0..self.variables.len()).filter(|&other| letter_of(other) == old).collect();
        }
        let (mut renamed, mut done) = (text.to_vec(), 0);
        while let Some(&index) = moved.get(done) {
            let (variable, letter) = (&self.variables[index], old ^ new ^ letter_of(index));
            if variable.barred.as_bytes().contains(&letter) {
                return None;
            }
            variable.places.iter().for_each(|&place| renamed[place] = letter);
            for &other in variable.conflicts {
                if letter_of(other) == letter && !moved.contains(&other) {
                    moved.push(other);
                }
            }
            done += 1;
        }
        Some(renamed)
    }
}

/// Another letter that stands among the same characters as the one at `place` does. Longer likenesses are preferred.
fn letter_in_like_place(text: &[u8], place: usize, random: &mut Random) -> Option<u8> {
    let (mut total, mut chosen) = (0, None);
    for (at, &letter) in text.iter().enumerate() {
        if letter.is_ascii_alphabetic() && letter != text[place] {
            let alike = |(one, other): &(&u8, &u8)| one == other;
            let after = text[at + 1..].iter().zip(&text[place + 1..]).take_while(alike).count();
            let before = text[..at].iter().rev().zip(text[..place].iter().rev()).take_while(alike).count();
            let weight = (before + after).min(6).saturating_sub(1).pow(3);
            total += weight;
            if weight > 0 && random.below(total) < weight {
                chosen = Some(letter);
            }
        }
    }
    chosen
}
