//! What the page's controls do to each other: which lead to others, and which may be switches.

use std::collections::{BTreeMap, BTreeSet};

use super::scenes::Move;
use super::trials::{press_of, square};
use crate::sights::{Sights, TargetKind};

const MOVES_BEFORE_UNDOING: u32 = 6;
/// A screen whose controls keep changing is never finished.
const MOST_RETURNS: u32 = 12;

#[derive(Default)]
struct Pressed {
    times: u32,
    /// The controls that it last brought up.
    opens: BTreeSet<Move>,
}

#[derive(Default)]
pub struct Menus {
    pressed: BTreeMap<Move, Pressed>,
    on_offer: BTreeSet<Move>,
    /// Presses to make again, each with the move at which it is due.
    undoings: Vec<(u32, Move)>,
    moves: u32,
    has_opened_more: bool,
}

impl Menus {
    pub fn interrupt(&mut self) {
        self.undoings.clear();
    }

    /// `may_be_switch` says that the move ran new code, and is not about to be repeated anyway.
    pub fn learn(&mut self, made: &Move, may_be_switch: bool, sights: &Sights) {
        self.moves += 1;
        let controls = sights.targets.iter().filter(|target| target.kind == TargetKind::Control);
        let before = std::mem::replace(&mut self.on_offer, controls.map(press_of).collect());
        let is_press = matches!(made, Move::Press(..));
        self.has_opened_more = is_press && self.on_offer.difference(&before).any(|it| !self.pressed.contains_key(it));
        if is_press {
            let pressed = self.pressed.entry(made.clone()).or_default();
            *pressed = Pressed { times: pressed.times + 1, opens: &self.on_offer - &before };
            if pressed.times == 1 && may_be_switch {
                self.undoings.push((self.moves + MOVES_BEFORE_UNDOING, made.clone()));
            }
        }
    }

    /// A switch may shut out the usual play, so it is soon pressed again, whatever its label has become.
    pub fn undoing(&mut self, sights: &Sights) -> Option<Move> {
        self.undoings.first().filter(|(due, _)| *due <= self.moves)?;
        let (_, press) = self.undoings.remove(0);
        let mut controls = sights.targets.iter().filter(|target| target.kind == TargetKind::Control);
        matches!(&press, Move::Press(_, place) if controls.any(|it| square(it.x, it.y) == *place)).then_some(press)
    }

    /// Whether the last press brought up a control that has never been pressed.
    pub fn has_opened_more(&self) -> bool {
        self.has_opened_more
    }

    /// Whether a press brings up a control that is out of sight and has never been pressed.
    pub fn leads_further(&self, press: &Move) -> bool {
        let is_waiting = |control: &Move| !self.pressed.contains_key(control) && !self.on_offer.contains(control);
        self.pressed.get(press).is_some_and(|it| it.times <= MOST_RETURNS && it.opens.iter().any(is_waiting))
    }
}
