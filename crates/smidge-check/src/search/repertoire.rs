//! The styles that have been tried, and what each has earned. Most play goes to the best and to variations of them.

use std::collections::BTreeMap;

use super::chance::Chance;
use super::style::Style;
use crate::coverage::{Activity, Place};

/// What is left of a style's record after each of its moves.
const FADING: f64 = 0.95;
/// A style is picked in proportion to this power of its earnings.
const GREED: i32 = 8;
/// A record starts with this many moves of average earnings, so that one lucky move proves little.
const PRIOR_MOVES: f64 = 2.0;
/// The least chance of a wholly new style, and the chance that any other is a variation.
const NEW_SHARE: f64 = 0.2;
const VARIED_SHARE: f64 = 0.4;

struct Tried {
    style: Style,
    earned: f64,
    moves: f64,
}

#[derive(Default)]
pub struct Repertoire {
    /// The current one is the last.
    styles: Vec<Tried>,
    /// In how many of the moves each block ran.
    visits: BTreeMap<Place, u32>,
    moves: u32,
    /// Moves left in the current style.
    stint: u32,
}

impl Repertoire {
    pub fn current(&self) -> Option<&Style> {
        self.styles.last().map(|tried| &tried.style)
    }

    pub fn is_due(&self) -> bool {
        self.stint == 0
    }

    pub fn interrupt(&mut self) {
        self.stint = 0;
    }

    /// Good play is told by its events, such as a hit or a pick-up: blocks that few moves run. A move earns only if it
    /// `stayed_in_game`, since a menu and a death are rare too.
    pub fn learn(&mut self, activity: &Activity, stayed_in_game: bool) {
        self.stint = if activity.gain > 0 { self.stint.max(3) } else { self.stint.saturating_sub(1) };
        self.moves += 1;
        let mut surprise = 0.0;
        for block in &activity.blocks {
            let visits = self.visits.entry(*block).or_default();
            *visits += 1;
            surprise += (f64::from(self.moves) / f64::from(*visits + 1)).ln().max(0.0);
        }
        if let Some(tried) = self.styles.last_mut().filter(|_| stayed_in_game) {
            (tried.earned, tried.moves) = (tried.earned * FADING + surprise.sqrt(), tried.moves * FADING + 1.0);
        }
    }

    /// Starts a stint of a style that has just led to new code.
    pub fn adopt(&mut self, style: Style) {
        self.styles.push(Tried { style, earned: 0.0, moves: 0.0 });
        self.stint = 5;
    }

    /// Starts a stint of `fresh`, of a style that has done well, or of a cross of the two.
    pub fn change(&mut self, fresh: Style, chance: &mut Chance) {
        let total = |part: fn(&Tried) -> f64| self.styles.iter().map(part).sum::<f64>();
        let mean = total(|it| it.earned) / total(|it| it.moves).max(1.0);
        let promise = |it: &Tried| ((it.earned + PRIOR_MOVES * mean) / (it.moves + PRIOR_MOVES)).powi(GREED);
        let best = chance.weighted(self.styles.iter().map(promise).enumerate());
        let explores = chance.happens(NEW_SHARE.max(5.0 / (self.styles.len() + 2) as f64));
        self.stint = chance.within(2..6);
        let untried = |style| Tried { style, earned: 0.0, moves: 0.0 };
        let next = match best.filter(|_| !explores) {
            Some(index) if chance.happens(VARIED_SHARE) => untried(self.styles[index].style.crossed(fresh, chance)),
            Some(index) => {
                self.stint *= 2;
                self.styles.remove(index)
            }
            None => untried(fresh),
        };
        self.styles.push(next);
    }
}
