//! What the page offers after a move, from `sights.js`.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sights {
    pub targets: Vec<Target>,
    /// The types of input event that have a listener.
    pub listened: Vec<String>,
    /// The keys that the game has asked `localStorage` for, and what that holds.
    pub sought_keys: Vec<String>,
    pub saved: BTreeMap<String, String>,
    /// Milliseconds until the last of the game's timers.
    pub longest_wait: f64,
    /// Mutations of the document, and frames of its animations, since the last move.
    pub page_changes: f64,
    /// How far down the first control lies, if all are below the window's edge; else 0.
    pub depth_of_controls: f64,
    pub readings: Vec<Reading>,
    pub is_locked: bool,
    pub width: f64,
    pub height: f64,
}

/// What a comparison with only one outcome so far did in the last move, from `gauges.js`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Reading {
    pub id: u32,
    pub outcome: bool,
    /// The least between its two sides, or less than 0 if it has now had both outcomes.
    pub distance: f64,
    /// That of the least.
    pub frame: u32,
    /// The distance at the end of the move, if the game was still making the comparison then.
    pub standing: Option<f64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Target {
    pub kind: TargetKind,
    /// Its text, or how it was drawn.
    pub label: String,
    /// How many targets have that label.
    pub alike: f64,
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    Control,
    Text,
    Shape,
}

impl Sights {
    /// Whether the game listens to an event whose type holds one of `words`.
    pub fn hears(&self, words: &[&str]) -> bool {
        self.listened.iter().any(|kind| words.iter().any(|word| kind.contains(word)))
    }
}
