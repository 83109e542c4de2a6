//! A way of playing, kept up for a few seconds: some keys, each with a rhythm, and one use of the pointer.
//! Leaving most of the controls alone at a time gets further than pressing them all, since many cancel each other.

use super::aim::{Aim, spot, within};
use super::chance::Chance;
use super::hands::{Pen, Point};
use crate::sights::Sights;
use crate::{Finger, Input, Key};

#[derive(Clone)]
pub struct Style {
    /// Each with the mean number of frames for which it is down, and up.
    keys: Vec<(Key, f64, f64)>,
    pointer: Pointer,
    /// Where a gesture starts, and where a drag ends.
    aims: [Aim; 2],
    /// Added to each flick, so that together they may get somewhere.
    drift: Point,
    button: u8,
    /// Frames from one gesture to the next.
    period: u32,
    /// Milliseconds added to each frame, as on a slow machine. Most games then get further in a frame.
    haste: u32,
    turns_wheel: bool,
    /// The buttons that it may press, if it uses a gamepad.
    pad_buttons: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pointer {
    Rests,
    Hovers,
    Clicks,
    /// Stays down, wherever it goes.
    Holds,
    Drags,
    /// Drags a short way.
    Flicks,
}

const RHYTHMS: [(f64, f64); 7] =
    [(1e4, 1.0), (90.0, 15.0), (40.0, 40.0), (15.0, 45.0), (12.0, 12.0), (3.0, 4.0), (3.0, 30.0)];

/// Most games lead to the right.
const DRIFTS: [Point; 7] =
    [(0.0, 0.0), (0.0, 0.0), (200.0, 0.0), (-200.0, 0.0), (0.0, 200.0), (0.0, -200.0), (200.0, 0.0)];

impl Style {
    /// `keys` come with their weights.
    pub fn new(keys: &[(Key, f64)], sights: &Sights, is_phone: bool, chance: &mut Chance) -> Self {
        use Pointer::*;
        let mut chosen: Vec<(Key, f64, f64)> = Vec::new();
        for _ in 0..chance.one_of(&[1, 2, 3, 4, 6, 8]) {
            let unused = keys.iter().filter(|(key, _)| chosen.iter().all(|(other, ..)| other.code != key.code));
            let Some(key) = chance.weighted(unused.cloned()) else { break };
            let (down, up) = chance.one_of(&RHYTHMS);
            chosen.push((key, down, up));
        }
        let pointers: &[Pointer] = match (sights.hears(&["move"]) || is_phone, chosen.is_empty()) {
            _ if !is_phone && !sights.hears(&["mouse", "pointer", "click"]) => &[Rests],
            (false, false) => &[Rests, Rests, Clicks, Holds],
            (false, true) => &[Clicks, Clicks, Clicks, Holds, Drags],
            (true, false) => &[Rests, Hovers, Clicks, Clicks, Holds, Holds, Drags, Flicks],
            (true, true) => &[Clicks, Clicks, Holds, Drags, Drags, Drags, Flicks, Flicks],
        };
        Self {
            keys: chosen,
            pointer: chance.one_of(pointers),
            aims: [(); 2].map(|()| Aim::new(sights, chance)),
            drift: chance.one_of(&DRIFTS),
            button: if chance.happens(if sights.hears(&["contextmenu"]) { 0.15 } else { 0.05 }) { 2 } else { 0 },
            period: chance.one_of(&[6, 10, 15, 30]),
            haste: chance.one_of(&[0, 17, 34, 34, 84, 200]),
            turns_wheel: !is_phone && sights.hears(&["wheel"]) && chance.happens(0.3),
            pad_buttons: (sights.hears(&["gamepad"]) && chance.happens(0.25))
                .then(|| chance.within(0..1 << 16) & chance.within(0..1 << 16)),
        }
    }

    /// This style with one trait of the `other`.
    pub fn crossed(&self, other: Self, chance: &mut Chance) -> Self {
        let mut style = self.clone();
        match chance.within(0..6) {
            0 => (style.pointer, style.drift, style.button) = (other.pointer, other.drift, other.button),
            1 => {
                let end = chance.within(0..2) as usize;
                style.aims[end].clone_from(&other.aims[end]);
            }
            2 => (style.period, style.haste) = (other.period, other.haste),
            3 => style.keys = other.keys,
            _ => {
                let added = other.keys.first().filter(|_| chance.happens(0.7));
                style.keys.retain(|(key, ..)| added.is_none_or(|it| it.0.code != key.code) && chance.happens(0.75));
                style.keys.extend(added.cloned());
            }
        }
        style
    }

    /// This style with every gesture made between the same two points.
    fn pinned(&self, from: Point, to: Point) -> Self {
        let start = if matches!(self.pointer, Pointer::Holds | Pointer::Hovers) { to } else { from };
        let pointer = if self.pointer == Pointer::Flicks { Pointer::Drags } else { self.pointer };
        Self { pointer, aims: [Aim::Exactly(start), Aim::Exactly(to)], ..self.clone() }
    }

    /// A pinned style whose pointer ends elsewhere, so that a click becomes a drag; or, if `is_whole`, starts there too.
    pub fn shifted(&self, (right, down): Point, is_whole: bool, sights: &Sights) -> Self {
        let mut style = self.clone();
        if self.pointer == Pointer::Clicks && !is_whole {
            style.pointer = Pointer::Drags;
        }
        for aim in &mut style.aims[usize::from(style.pointer == Pointer::Drags && !is_whole)..] {
            if let Aim::Exactly((x, y)) = aim {
                (*x, *y) = within((*x + right, *y + down), sights);
            }
        }
        style
    }

    /// This style with one or two keys of the `other` held down, in place of its own.
    pub fn holding_keys_of(&self, other: &Self, chance: &mut Chance) -> Option<Self> {
        let (down, up) = RHYTHMS[0];
        let keys = other.keys.iter().take(chance.within(1..3) as usize).map(|(key, ..)| (key.clone(), down, up));
        Some(Self { keys: keys.collect(), ..self.clone() }).filter(|style| !style.keys.is_empty())
    }

    /// How likely it is that something other than the pointer's goal decides a walk, or a throw.
    pub fn share_of_keys(&self, is_walk: bool) -> f64 {
        match self.pointer {
            Pointer::Rests => 1.0,
            _ if is_walk && !self.keys.is_empty() => 0.4,
            _ => 0.15,
        }
    }

    /// A pinned style that aims less exactly.
    pub fn loosened(&self) -> Self {
        let loosen = |aim| if let Aim::Exactly(point) = aim { Aim::Near(point) } else { aim };
        Self { aims: self.aims.clone().map(loosen), ..self.clone() }
    }

    /// Releases what is held and is not this style's to hold.
    pub fn let_go_of_others(&self, pen: &mut Pen) {
        pen.release_keys_but(|held| self.keys.iter().any(|(key, ..)| key.code == held.code));
        if self.pointer != Pointer::Holds {
            pen.release();
        }
    }

    pub fn is_hasty(&self) -> bool {
        self.haste > 0
    }

    /// The frames of one gesture.
    pub fn period(&self) -> u32 {
        self.period
    }

    /// Gives the gestures that it made, each pinned and with its first frame.
    pub fn play(&self, pen: &mut Pen, frames: u32, sights: &Sights, chance: &mut Chance) -> Vec<(u32, Self)> {
        let mut gestures = Vec::new();
        if self.haste > 0 {
            pen.add(Input::Skip { milliseconds: self.haste, frames });
        }
        if self.turns_wheel {
            pen.add(Input::Wheel { dx: 0.0, dy: chance.one_of(&[-100.0, 100.0]) });
        }
        // A second thumb, as on a pad with two halves.
        let thumb = (pen.play.screen.touch && self.pointer == Pointer::Holds).then(|| spot(sights, chance));
        let thumb = thumb.map(|(x, y)| Finger { id: 1, x, y });
        let (mut from, mut to) = (pen.point(), pen.point());
        for index in 0..frames {
            for (key, down, up) in &self.keys {
                let is_down = pen.holds(key);
                if chance.happens(1.0 / if is_down { down } else { up }) {
                    pen.set_key(key, !is_down);
                }
            }
            let beat = index % self.period;
            if beat == 0 {
                from = if matches!(self.pointer, Pointer::Holds | Pointer::Hovers) {
                    to
                } else {
                    self.aims[0].point(sights, chance)
                };
                to = match self.pointer {
                    Pointer::Flicks => within(
                        (from.0 + self.drift.0 + chance.around(90.0), from.1 + self.drift.1 + chance.around(90.0)),
                        sights,
                    ),
                    Pointer::Clicks => from,
                    Pointer::Drags => self.aims[1].point(sights, chance),
                    _ => self.aims[0].point(sights, chance),
                };
                gestures.push((pen.frame, self.pinned(from, to)));
            }
            self.use_pointer(pen, beat, (from, to), sights);
            match self.pad_buttons {
                Some(_) if index == frames - 1 => pen.add(Input::Gamepad { buttons: 0, axes: [0.0; 4] }),
                Some(buttons) if beat == 0 => {
                    let axes = [(); 4].map(|()| chance.one_of(&[-1.0, -0.5, 0.0, 0.5, 1.0]));
                    pen.add(Input::Gamepad { buttons: buttons & chance.within(0..1 << 16), axes });
                }
                _ => {}
            }
            match thumb {
                Some(finger) if index == 4 => pen.add(Input::TouchStart(finger)),
                Some(finger) if index == frames - 4 => pen.add(Input::TouchEnd(finger)),
                _ => {}
            }
            pen.wait(1);
        }
        gestures
    }

    fn use_pointer(&self, pen: &mut Pen, beat: u32, (from, to): (Point, Point), sights: &Sights) {
        if self.pointer == Pointer::Rests {
            return;
        }
        let (first, last) = (2, self.period - 2);
        let is_travelling = from != to && beat > first && beat <= last && (beat == last || beat.is_multiple_of(2));
        if beat == 0 || is_travelling {
            let share = f64::from(beat.saturating_sub(first)) / f64::from(last - first);
            if sights.is_locked && !pen.play.screen.touch {
                pen.look(((to.0 - sights.width / 2.0) / 3.0, (to.1 - sights.height / 2.0) / 30.0));
            } else {
                pen.glide_to((from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share));
            }
        }
        if beat == first && self.pointer != Pointer::Hovers && !pen.is_pressing() {
            pen.press(self.button);
        } else if beat == last + 1 && self.pointer != Pointer::Holds {
            pen.release();
        }
    }
}
