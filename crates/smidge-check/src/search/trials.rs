//! What there is to try on a page: its keys, sequences and targets.

use super::hints::{Hints, Likelihood};
use super::scenes::Move;
use crate::Key;
use crate::keyboard::{KEYS, keys};
use crate::sights::{Sights, Target, TargetKind};

/// Targets this many pixels apart are different ones.
pub const GRID: f64 = 24.0;
const STARTING_KEYS: &str = "Enter Space";

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub hints: &'a Hints,
    pub sights: &'a Sights,
    pub is_phone: bool,
}

impl<'a> Offer<'a> {
    /// Every move but playing, weighted by its promise before it is tried.
    pub fn trials(&self) -> Vec<(Move, f64)> {
        let mut moves = vec![(Move::Wait, if self.sights.longest_wait > 0.0 { 4.0 } else { 1.0 })];
        moves.extend(self.sights.hears(&["blur", "visibility", "resize"]).then_some((Move::LookAway, 1.5)));
        if self.uses_keys() {
            let starting = keys(STARTING_KEYS);
            for (key, likelihood) in self.known_keys() {
                let weight = match likelihood {
                    _ if starting.contains(key) => 8.0,
                    Some(Likelihood::Likely) => 3.0,
                    Some(Likelihood::Possible) => 0.2,
                    None => 0.04,
                };
                moves.push((Move::Tap(key.clone()), weight));
            }
            for likelihood in [Likelihood::Likely, Likelihood::Possible] {
                let sequences = || self.hints.sequences.iter().filter(|(_, other)| *other == likelihood);
                let all = if likelihood == Likelihood::Likely { 6.0 } else { 1.5 };
                let weight = all / (sequences().count() as f64).max(2.0);
                moves.extend(sequences().map(|(keys, _)| (Move::Type(keys.clone()), weight)));
            }
            moves.push((Move::Mash, 0.7));
        }
        if self.is_phone || self.sights.hears(&["mouse", "pointer", "click"]) || self.offers(TargetKind::Control) > 0.0
        {
            moves.push((Move::PressAnywhere, 3.0));
            for (kind, each, all) in
                [(TargetKind::Control, 8.0, 60.0), (TargetKind::Text, 5.0, 30.0), (TargetKind::Shape, 1.5, 6.0)]
            {
                let weight = f64::min(each, all / self.offers(kind));
                moves.extend(self.sights.targets.iter().filter(|it| it.kind == kind).map(|it| (press_of(it), weight)));
            }
        }
        moves
    }

    fn offers(&self, kind: TargetKind) -> f64 {
        self.sights.targets.iter().filter(|target| target.kind == kind).count() as f64
    }

    pub fn uses_keys(&self) -> bool {
        !self.is_phone && self.sights.hears(&["key"])
    }

    pub fn known_keys(self) -> impl Iterator<Item = (&'a Key, Option<Likelihood>)> {
        let others = KEYS.iter().filter(move |key| !self.hints.keys.contains_key(key)).map(|key| (key, None));
        self.hints.keys.iter().map(|(key, likelihood)| (key, Some(*likelihood))).chain(others)
    }
}

pub fn press_of(target: &Target) -> Move {
    // A score is the same text, whatever its number.
    Move::Press(target.label.replace(|sign: char| sign.is_ascii_digit(), ""), square(target.x, target.y))
}

pub fn square(x: f64, y: f64) -> (u32, u32) {
    ((x / GRID) as u32, (y / GRID) as u32)
}
