//! Picks the next move. It tries each key and button once in each scene, plays in between, and learns which moves start
//! the game and which interrupt it.

use std::collections::BTreeMap;

use super::aim::spot;
use super::chance::Chance;
use super::hands::{Hands, Pen};
use super::hints::{Hints, Likelihood};
use super::menus::Menus;
use super::prizes::Prizes;
use super::pursuit::Leads;
use super::repertoire::Repertoire;
use super::scenes::{Change, Move, Scenes};
use super::style::Style;
use super::trials::{GRID, Offer, square};
use crate::coverage::{Activity, Coverage};
use crate::keyboard::keys;
use crate::sights::Sights;
use crate::{Input, Key, Play, Screen};

const ROAM_FRAMES: u32 = 30;
/// The fewest frames of a try on a walk.
const SHORTEST_TRY: u32 = 12;
/// Frames after a press, for the next scene to show.
const SETTLING_FRAMES: u32 = 8;
const WAIT_FRAMES: u32 = 30;
/// An idle player loses interest after this many moves without news.
const IDLE_MOVES: u32 = 5;
/// What keys usually do, before anything is known of the game.
const PLAYING_KEYS: &str = "ArrowUp ArrowDown ArrowLeft ArrowRight KeyW KeyA KeyS KeyD Space";
const DISRUPTING_KEYS: &str = "Escape KeyP KeyR KeyM Backspace Tab";

#[derive(Default)]
struct Record {
    tries: u32,
    /// The times that it reached new code.
    gains: u32,
    /// Tries outside a sideshow, and those of them that led into one.
    risks: u32,
    harms: u32,
}

impl Record {
    fn is_harmful(&self) -> bool {
        self.harms * 2 > self.risks
    }
}

#[derive(Default)]
pub struct Player {
    chance: Chance,
    hints: Hints,
    scenes: Scenes,
    records: BTreeMap<Move, Record>,
    repertoire: Repertoire,
    menus: Menus,
    leads: Leads,
    prizes: Prizes,
    /// Those of the last move, each with its first frame.
    gestures: Vec<(u32, Style)>,
    sights: Sights,
    hands: Hands,
    is_phone: bool,
    /// Moves left in which to do nothing but wait.
    idling: u32,
    /// With the scene that it was made in, and whether that was a sideshow.
    last_move: Option<(Move, usize, bool)>,
    next_move: Option<Move>,
}

impl Player {
    /// Sits down at a page that is about to load.
    pub fn start(&mut self, screen: Screen, is_idle: bool) {
        if self.is_phone != screen.touch {
            (self.repertoire, self.scenes, self.leads) = Default::default();
        }
        (self.hands, self.last_move, self.next_move) = Default::default();
        self.repertoire.interrupt();
        self.leads.interrupt();
        self.menus.interrupt();
        (self.is_phone, self.idling) = (screen.touch, if is_idle { IDLE_MOVES } else { 0 });
    }

    /// Takes in what the last move did, and tells how much is going on in the game.
    pub fn learn(&mut self, activity: &Activity, sights: Sights, frames: u32) -> usize {
        for text in &activity.texts {
            self.hints.read(&text.code);
            self.prizes.read(text);
        }
        let (gestures, was_pursuing) = (std::mem::take(&mut self.gestures), self.leads.is_pursuing());
        self.leads.learn(&sights.readings, &gestures);
        // A feat is often to be done again.
        if let Some((_, gesture)) =
            gestures.last().filter(|_| was_pursuing && activity.gain > 0 && !self.leads.is_pursuing())
        {
            self.repertoire.adopt(gesture.loosened());
        }
        self.sights = sights;
        self.idling = if self.idling > 0 && activity.gain > 0 { IDLE_MOVES } else { self.idling.saturating_sub(1) };
        let is_hasty = matches!(self.last_move, Some((Move::Wait, ..))) || gestures.iter().any(|it| it.1.is_hasty());
        let change = self.scenes.enter(activity, frames, is_hasty);
        let Some((made, scene, was_sideshow)) = self.last_move.take() else { return self.scenes.liveliness() };
        let record = self.records.entry(made.clone()).or_default();
        record.tries += 1;
        record.gains += u32::from(activity.gain > 0);
        record.risks += u32::from(!was_sideshow);
        record.harms += u32::from(!was_sideshow && change == Change::Poorer);
        let scene = self.scenes.get_mut(scene);
        *scene.tries.entry(made.clone()).or_default() += 1;
        if change == Change::Richer {
            *scene.exits.entry(made.clone()).or_default() += 1;
        }
        let has_paused = change == Change::Poorer && !was_sideshow;
        self.menus.learn(&made, activity.gain > 0 && !has_paused, &self.sights);
        match made {
            Move::Roam => {
                let is_level = change == Change::Level || is_hasty && change == Change::Richer;
                self.repertoire.learn(activity, !was_sideshow && is_level);
            }
            // What pauses a game usually resumes it.
            Move::Tap(_) | Move::Press(..) if has_paused => self.next_move = Some(made),
            _ => {}
        }
        self.scenes.liveliness()
    }

    pub fn is_pursuing(&self) -> bool {
        self.leads.is_pursuing()
    }

    /// Whether the last move made new code likelier, even if it ran none.
    pub fn has_got_on(&self) -> bool {
        self.leads.is_closing_in() || self.menus.has_opened_more()
    }

    /// Adds a move to `play` from `frame` on, and gives the frame that follows it.
    pub fn make_move(&mut self, play: &mut Play, frame: u32, coverage: &Coverage) -> u32 {
        let chosen =
            self.next_move.take().or((self.idling > 0).then_some(Move::Wait)).unwrap_or_else(|| self.choose(coverage));
        let mut pen = Pen { hands: std::mem::take(&mut self.hands), play, frame };
        self.perform(&chosen, &mut pen);
        self.hands = pen.hands;
        self.last_move = Some((chosen, self.scenes.index(), self.scenes.is_sideshow()));
        pen.frame
    }

    fn choose(&mut self, coverage: &Coverage) -> Move {
        if self.leads.is_pursuing() {
            return Move::Pursue;
        }
        if let Some(press) = self.menus.undoing(&self.sights) {
            return press;
        }
        let (scene, is_sideshow) = (self.scenes.current(), self.scenes.is_sideshow());
        let mut moves = self.offer().trials();
        for (trial, weight) in moves.iter_mut().filter(|(trial, _)| !self.menus.leads_further(trial)) {
            let tries = f64::from(scene.tries.get(trial).copied().unwrap_or(0));
            let is_repeatable = matches!(trial, Move::Mash | Move::PressAnywhere | Move::Wait);
            *weight /= (1.0 + tries).powi(if is_repeatable { 1 } else { 3 });
            if let Some(record) = self.records.get(trial) {
                *weight *= f64::from(1 + 2 * record.gains) / f64::from(1 + record.tries);
                *weight *= if !is_sideshow && record.is_harmful() { 0.02 } else { 1.0 };
            }
        }
        // However much there is to try, playing gets its share.
        let to_try: f64 = moves.iter().map(|(_, weight)| weight).sum();
        moves.push((Move::Roam, if is_sideshow { 1.0 + to_try / 8.0 } else { 6.0 + to_try / 3.0 }));
        if is_sideshow {
            // A move may have met the change by chance, so it counts by the share of its tries that did.
            let odds = |(exit, &times): (&Move, &u32)| (exit.clone(), f64::from(times) / f64::from(scene.tries[exit]));
            let is_on_offer = |(exit, _): &(Move, f64)| moves.iter().any(|(offered, _)| offered == exit);
            let exits: Vec<(Move, f64)> = scene.exits.iter().map(odds).filter(is_on_offer).collect();
            let weight = (4.0 + to_try / 2.0) / exits.len() as f64;
            moves.extend(exits.into_iter().map(|(exit, odds)| (exit, weight * odds.powi(2))));
        }
        let chosen = self.chance.weighted(moves).unwrap_or(Move::Roam);
        if chosen == Move::Roam && self.repertoire.is_due() {
            self.leads.take_up(|id| self.prizes.of(id, coverage), &mut self.chance);
        }
        if self.leads.is_pursuing() { Move::Pursue } else { chosen }
    }

    fn offer(&self) -> Offer<'_> {
        Offer { hints: &self.hints, sights: &self.sights, is_phone: self.is_phone }
    }

    /// The keys to play with, and their weights.
    fn playing_keys(&self) -> Vec<(Key, f64)> {
        let (playing, disrupting) = (keys(PLAYING_KEYS), keys(DISRUPTING_KEYS));
        let weigh = |(key, likelihood): (&Key, Option<Likelihood>)| {
            let is_among = |keys: &[Key]| keys.iter().any(|other| other.code == key.code);
            let mut weight = match (likelihood, is_among(&playing)) {
                (Some(Likelihood::Likely), true) => 4.0,
                (Some(Likelihood::Likely), false) | (_, true) => 1.0,
                (Some(Likelihood::Possible), false) => 0.03,
                (None, false) => 0.005,
            };
            if let Some(record) = self.records.get(&Move::Tap(key.clone())) {
                weight *= if record.is_harmful() { 0.02 } else { f64::from(1 + record.gains.min(1)) };
            }
            (key.clone(), if is_among(&disrupting) { weight / 10.0 } else { weight })
        };
        self.offer().known_keys().filter(|_| self.offer().uses_keys()).map(weigh).collect()
    }

    fn perform(&mut self, chosen: &Move, pen: &mut Pen) {
        if self.scenes.is_sideshow() && !matches!(chosen, Move::Roam | Move::Pursue)
            || matches!(chosen, Move::Type(_) | Move::Mash)
        {
            pen.release_keys();
            pen.release();
        }
        match chosen {
            Move::Roam => return self.roam(pen),
            Move::Pursue => return self.pursue(pen),
            Move::Wait => {
                let wait = self.sights.longest_wait.clamp(5000.0, 600_000.0) * 1.25;
                pen.add(Input::Skip { milliseconds: wait as u32 / WAIT_FRAMES, frames: WAIT_FRAMES });
                return pen.wait(WAIT_FRAMES);
            }
            Move::LookAway => {
                pen.release_keys();
                pen.release();
                pen.add(Input::Tab { away: true });
                pen.wait(2);
                pen.add(Input::Tab { away: false });
            }
            Move::Tap(key) => pen.tap(key, 3),
            // Twice, since the game may be in the middle of a sequence.
            Move::Type(keys) => keys.iter().chain(keys).for_each(|key| {
                pen.tap(key, 1);
                pen.wait(1);
            }),
            Move::Mash => self.mash(pen),
            Move::Press(_, place) => {
                let target = self.sights.targets.iter().find(|target| square(target.x, target.y) == *place);
                let centre = |index: u32| (f64::from(index) + 0.5) * GRID;
                pen.click(target.map_or((centre(place.0), centre(place.1)), |target| (target.x, target.y)), 0);
            }
            Move::PressAnywhere => pen.click(spot(&self.sights, &mut self.chance), 0),
        }
        pen.wait(SETTLING_FRAMES);
    }

    fn roam(&mut self, pen: &mut Pen) {
        if self.repertoire.is_due() {
            pen.release_keys();
            pen.release();
            let fresh = Style::new(&self.playing_keys(), &self.sights, self.is_phone, &mut self.chance);
            self.repertoire.change(fresh, &mut self.chance);
        }
        if let Some(style) = self.repertoire.current() {
            self.gestures = style.play(pen, ROAM_FRAMES, &self.sights, &mut self.chance);
        }
    }

    fn pursue(&mut self, pen: &mut Pen) {
        let fresh = Style::new(&self.playing_keys(), &self.sights, self.is_phone, &mut self.chance);
        let Some(style) = self.leads.next_gesture(fresh, &self.sights, &mut self.chance) else { return };
        style.let_go_of_others(pen);
        // What was last thrown may still be on its way back.
        if self.leads.is_throwing() {
            pen.wait(SETTLING_FRAMES);
            self.gestures = style.play(pen, style.period(), &self.sights, &mut self.chance);
            return;
        }
        self.gestures =
            style.play(pen, style.period() * SHORTEST_TRY.div_ceil(style.period()), &self.sights, &mut self.chance);
    }

    fn mash(&mut self, pen: &mut Pen) {
        let gains = |key: &Key| self.records.get(&Move::Tap(key.clone())).map_or(0, |record| record.gains);
        let weigh = |(key, likelihood): (&Key, Option<Likelihood>)| {
            let weight = [0.001, 0.05, 1.0][likelihood.map_or(0, |likelihood| 1 + likelihood as usize)];
            (key.clone(), weight + f64::from(gains(key)))
        };
        let mut weighted: Vec<(Key, f64)> = self.offer().known_keys().map(weigh).collect();
        let mut few = Vec::new();
        for _ in 0..self.chance.within(3..6) {
            few.extend(self.chance.weighted(weighted.iter().cloned()));
            weighted.retain(|(key, _)| !few.contains(key));
        }
        for _ in 0..60 {
            pen.tap(&few[self.chance.within(0..few.len() as u32) as usize], 1);
        }
    }
}
