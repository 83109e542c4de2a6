//! Steers play towards a branch that has never been taken, by how near its comparison comes to taking it.
//!
//! A *lead* is a comparison that has had only one outcome, with the gesture that came nearest to the other. A *pursuit*
//! varies that gesture. It is a *walk* if the game compares in every frame, as on the way to a door: each gesture then
//! starts where the last one ended. Otherwise it is a *throw*, as at a basket, and each starts afresh.

use std::collections::{BTreeMap, BTreeSet};

use super::chance::Chance;
use super::hands::Point;
use super::style::Style;
use crate::sights::{Reading, Sights};

/// A distance has shrunk if it is less than this share of what it was.
const NEARER: f64 = 0.98;
/// This many tries in a row that get no nearer end a pursuit, and so do more that set no record.
const PATIENCE: u32 = 8;
const MOST_TRIES: u32 = 30;
/// Other play is taken to be worth as much as a lead to this many characters.
const WORTH_OF_PLAY: f64 = 200.0;
/// In pixels, while it is not known how far the pointer is from where it should be.
const SHIFTS: [f64; 3] = [30.0, 80.0, 200.0];
/// A distance that has varied by this share surely answers to play.
const CLEAR_SPREAD: f64 = 0.2;

struct Lead {
    outcome: bool,
    nearest: f64,
    farthest: f64,
    gesture: Style,
    tries: u32,
    /// The move in which it was last read, and where a walk stood then.
    seen: u32,
    standing: Option<f64>,
}

struct Pursuit {
    id: u32,
    is_walk: bool,
    /// The last gesture that got nearer, and the distance to beat.
    gesture: Style,
    mark: f64,
    /// How the pointer's goal was shifted for the last try, and how it should be for the next.
    shift: Option<Point>,
    /// The end of a drag made no difference, so its start is shifted too.
    shifts_start: bool,
    /// The most that a pixel of shift has changed a throw.
    slope: f64,
    misses: u32,
    tries: u32,
}

#[derive(Default)]
pub struct Leads {
    open: BTreeMap<u32, Lead>,
    /// Those that have had both outcomes.
    closed: BTreeSet<u32>,
    pursuit: Option<Pursuit>,
    moves: u32,
}

impl Leads {
    pub fn interrupt(&mut self) {
        self.pursuit = None;
    }

    pub fn is_pursuing(&self) -> bool {
        self.pursuit.is_some()
    }

    /// Whether the last move was a try that set a record.
    pub fn is_closing_in(&self) -> bool {
        self.pursuit.as_ref().is_some_and(|pursuit| pursuit.tries == 1 && pursuit.misses == 0)
    }

    pub fn is_throwing(&self) -> bool {
        self.pursuit.as_ref().is_some_and(|pursuit| !pursuit.is_walk)
    }

    /// `gestures` are those of the last move, each with its first frame.
    pub fn learn(&mut self, readings: &[Reading], gestures: &[(u32, Style)]) {
        self.moves += 1;
        for reading in readings {
            self.note(reading, gestures.iter().rfind(|(start, _)| *start < reading.frame).map(|it| &it.1));
        }
        let Some(pursuit) = &mut self.pursuit else { return };
        let reading = readings.iter().find(|reading| reading.id == pursuit.id);
        pursuit.learn(reading.zip(gestures.last().map(|it| &it.1)));
        let lead = self.open.get_mut(&pursuit.id).map(|lead| lead.tries += 1);
        if lead.is_none() || pursuit.misses >= PATIENCE || pursuit.tries >= MOST_TRIES {
            self.pursuit = None;
        }
    }

    fn note(&mut self, &Reading { id, outcome, distance, standing, .. }: &Reading, gesture: Option<&Style>) {
        if distance < 0.0 || self.open.get(&id).is_some_and(|lead| lead.outcome != outcome) {
            self.open.remove(&id);
            self.closed.insert(id);
        }
        if let Some(lead) = self.open.get_mut(&id) {
            (lead.seen, lead.standing) = (self.moves, standing);
        }
        let Some(gesture) = gesture.filter(|_| !self.closed.contains(&id)) else { return };
        let (nearest, farthest, seen) = (distance, distance, self.moves);
        let new = || Lead { outcome, nearest, farthest, gesture: gesture.clone(), tries: 0, seen, standing };
        let lead = self.open.entry(id).or_insert_with(new);
        lead.farthest = lead.farthest.max(distance);
        if distance < lead.nearest * NEARER {
            (lead.nearest, lead.gesture, lead.tries) = (distance, gesture.clone(), lead.tries / 2);
            self.pursuit.iter_mut().filter(|it| it.id == id).for_each(|it| it.tries = 0);
        }
    }

    /// May take up a lead. `prize` gives the characters that each stands in front of.
    pub fn take_up(&mut self, prize: impl Fn(u32) -> usize, chance: &mut Chance) {
        let leads = self.open.iter().filter(|(_, lead)| lead.nearest > 0.0);
        let leads = leads.map(|(&id, lead)| (Some((id, lead)), prize(id) as f64 * lead.hope(self.moves).powi(2)));
        let chosen = chance.weighted(leads.chain([(None, WORTH_OF_PLAY)])).flatten();
        self.pursuit = chosen.map(|(id, lead)| Pursuit {
            id,
            is_walk: lead.standing.is_some(),
            gesture: lead.gesture.clone(),
            mark: lead.standing.unwrap_or(lead.nearest),
            shift: None,
            shifts_start: false,
            slope: 0.0,
            misses: 0,
            tries: 0,
        });
    }

    /// The next try of the pursuit, which may borrow from a `fresh` style.
    pub fn next_gesture(&mut self, fresh: Style, sights: &Sights, chance: &mut Chance) -> Option<Style> {
        let Pursuit { is_walk, gesture, shift, shifts_start, mark, slope, misses, .. } = self.pursuit.as_mut()?;
        if *is_walk && *misses == 0 {
            return Some(gesture.clone());
        }
        if *is_walk
            && chance.happens(0.6)
            && let Some(turned) = gesture.holding_keys_of(&fresh, chance)
        {
            *shift = None;
            return Some(turned);
        }
        // A walk may have met a wall.
        if *is_walk && chance.happens(1.5 * f64::from(*misses) / f64::from(PATIENCE)) {
            return Some(fresh);
        }
        if shift.is_none() && chance.happens(gesture.share_of_keys(*is_walk)) {
            return Some(gesture.crossed(fresh, chance));
        }
        let reach = if *slope > 0.0 { (*mark / *slope).clamp(4.0, 200.0) } else { chance.one_of(&SHIFTS) };
        let (x, y) = shift.unwrap_or_else(|| (chance.around(1.0), chance.around(1.0)));
        let shift = shift.insert((x * reach / x.hypot(y), y * reach / x.hypot(y)));
        Some(gesture.shifted(*shift, *shifts_start, sights))
    }
}

impl Lead {
    /// From 0 to 1: how much it answers to play, and is still within reach.
    fn hope(&self, moves: u32) -> f64 {
        // A walk goes on only from where the game compares.
        let age = f64::from(moves - self.seen) / if self.standing.is_some() { 2.0 } else { 30.0 };
        ((1.0 - self.nearest / self.farthest) / CLEAR_SPREAD).min(1.0)
            / (1.0 + f64::from(self.tries) / 20.0).powi(2)
            / (1.0 + age)
    }
}

impl Pursuit {
    fn learn(&mut self, result: Option<(&Reading, &Style)>) {
        self.tries += 1;
        let distance = result.map_or(f64::INFINITY, |(it, _)| it.standing.unwrap_or(it.distance));
        if let Some((x, y)) = self.shift.filter(|_| !self.is_walk && result.is_some()) {
            self.slope = self.slope.max((distance - self.mark).abs() / x.hypot(y));
        }
        if let Some((_, gesture)) = result.filter(|_| distance < self.mark * NEARER) {
            (self.mark, self.gesture, self.misses) = (distance, gesture.clone(), 0);
            return;
        }
        self.misses += if result.is_some() { 1 } else { 2 };
        self.shifts_start |= !self.is_walk && self.shift.is_some() && distance == self.mark;
        // What made it worse may do good the other way round.
        let turns_back = !self.is_walk && self.misses.is_multiple_of(2);
        self.shift = self.shift.filter(|_| turns_back).map(|(x, y)| (-x, -y));
        if self.is_walk && result.is_some() {
            self.mark = distance;
        }
    }
}
