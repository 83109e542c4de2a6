//! Tells a game's screens apart, such as its title, its pause and the game itself, by the functions that run in every frame.

use std::collections::{BTreeMap, BTreeSet};

use crate::Key;
use crate::coverage::{Activity, Place};

/// Two moves were in the same scene if they share this much of those functions.
const LIKENESS: f64 = 0.7;
/// A scene with less than this share of another's functions is a sideshow to it.
const POORER: f64 = 0.65;

#[derive(Default)]
pub struct Scene {
    steady: BTreeSet<Place>,
    visits: u32,
    pub tries: BTreeMap<Move, u32>,
    /// How often each move has led to a richer scene.
    pub exits: BTreeMap<Move, u32>,
}

#[derive(Default)]
pub struct Scenes {
    all: Vec<Scene>,
    current: usize,
    /// The liveliness without haste, as far as that is known.
    usual_liveliness: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Richer,
    Poorer,
    Level,
}

impl Scenes {
    /// In a move that `is_hasty` a game may update many times a frame, and so seem richer than it is.
    pub fn enter(&mut self, activity: &Activity, frames: u32, is_hasty: bool) -> Change {
        let is_steady = |count: u64| count * 4 >= u64::from(frames) * 3;
        let steady: BTreeSet<Place> =
            activity.calls.iter().filter(|(_, count)| is_steady(*count)).map(|(place, _)| *place).collect();
        let likeness = |scene: &Scene| {
            let shared = scene.steady.intersection(&steady).count();
            (shared + 1) as f64 / (scene.steady.len() + steady.len() - shared + 1) as f64
        };
        let nearest = self.all.iter().map(likeness).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        self.current = nearest.filter(|(_, likeness)| *likeness >= LIKENESS).map_or(self.all.len(), |(index, _)| index);
        if self.current == self.all.len() {
            self.all.push(Scene { steady, ..Scene::default() });
        }
        self.all[self.current].visits += u32::from(!is_hasty);
        let before = self.usual_liveliness;
        self.usual_liveliness = if is_hasty { before.min(self.liveliness()) } else { self.liveliness() };
        match self.liveliness() {
            now if is_poorer(before, now) => Change::Richer,
            now if is_poorer(now, before) => Change::Poorer,
            _ => Change::Level,
        }
    }

    pub fn index(&self) -> usize {
        self.current
    }

    pub fn current(&self) -> &Scene {
        &self.all[self.current]
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Scene {
        &mut self.all[index]
    }

    /// How many functions run in every frame of the current scene.
    pub fn liveliness(&self) -> usize {
        self.current().steady.len()
    }

    /// Whether the game has had a much richer scene for more than a moment.
    pub fn is_sideshow(&self) -> bool {
        self.all.iter().any(|scene| scene.visits > 2 && is_poorer(self.liveliness(), scene.steady.len()))
    }
}

fn is_poorer(one: usize, other: usize) -> bool {
    (one as f64) < other as f64 * POORER
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    Tap(Key),
    Type(Vec<Key>),
    /// A few keys in every order, for a sequence that the code does not spell out.
    Mash,
    /// The target with this label in this square of the grid.
    Press(String, (u32, u32)),
    PressAnywhere,
    Wait,
    /// To another tab, and back.
    LookAway,
    Roam,
    /// A try at a branch that has never been taken.
    Pursue,
}
