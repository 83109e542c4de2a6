//! Writes inputs into a play, and knows what is being held.

use crate::{Finger, Input, Key, Play};

pub type Point = (f64, f64);

/// Pixels from one event of a drag to the next, and the most of them in a frame.
const STRIDE: f64 = 20.0;
const MOST_STRIDES: f64 = 5.0;

/// What the player holds down, and where the pointer is.
#[derive(Default)]
pub struct Hands {
    keys: Vec<Key>,
    point: Point,
    /// The mouse button that is down; on a phone, that the finger is.
    button: Option<u8>,
}

/// Hands at work on a play. Its calls must come in the order of their frames.
pub struct Pen<'a> {
    pub hands: Hands,
    pub play: &'a mut Play,
    pub frame: u32,
}

impl Pen<'_> {
    pub fn add(&mut self, input: Input) {
        self.play.add(self.frame, input);
    }

    pub fn wait(&mut self, frames: u32) {
        self.frame += frames;
    }

    pub fn holds(&self, key: &Key) -> bool {
        self.hands.keys.iter().any(|held| held.code == key.code)
    }

    pub fn set_key(&mut self, key: &Key, is_down: bool) {
        if is_down && !self.holds(key) {
            self.hands.keys.push(key.clone());
            self.add(Input::KeyDown(key.clone()));
        } else if !is_down && let Some(index) = self.hands.keys.iter().position(|held| held.code == key.code) {
            let held = self.hands.keys.remove(index);
            self.add(Input::KeyUp(held));
        }
    }

    pub fn tap(&mut self, key: &Key, frames: u32) {
        self.set_key(key, false);
        self.set_key(key, true);
        self.wait(frames);
        self.set_key(key, false);
    }

    pub fn release_keys(&mut self) {
        self.release_keys_but(|_| false);
    }

    pub fn release_keys_but(&mut self, stays: impl Fn(&Key) -> bool) {
        self.hands.keys.clone().iter().filter(|key| !stays(key)).for_each(|key| self.set_key(key, false));
    }

    pub fn point(&self) -> Point {
        self.hands.point
    }

    pub fn is_pressing(&self) -> bool {
        self.hands.button.is_some()
    }

    fn finger(&self) -> Finger {
        Finger { id: 0, x: self.hands.point.0, y: self.hands.point.1 }
    }

    pub fn move_to(&mut self, (x, y): Point) {
        let (from, (x, y)) = (self.point(), (x.round(), y.round()));
        self.hands.point = (x, y);
        if !self.play.screen.touch {
            self.add(Input::MouseMove { x, y, dx: x - from.0, dy: y - from.1 });
        } else if self.is_pressing() {
            self.add(Input::TouchMove(self.finger()));
        }
    }

    /// A drag passes over what lies on its way.
    pub fn glide_to(&mut self, to: Point) {
        let from = self.point();
        let strides = if self.is_pressing() { ((to.0 - from.0).hypot(to.1 - from.1) / STRIDE).ceil() } else { 1.0 };
        let strides = strides.clamp(1.0, MOST_STRIDES);
        for share in (1..=strides as u32).map(|stride| f64::from(stride) / strides) {
            self.move_to((from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share));
        }
    }

    /// Moves a mouse that is locked in place.
    pub fn look(&mut self, (dx, dy): Point) {
        let (x, y) = self.point();
        self.add(Input::MouseMove { x, y, dx: dx.round(), dy: dy.round() });
    }

    pub fn press(&mut self, button: u8) {
        self.release();
        self.hands.button = Some(button);
        self.add(if self.play.screen.touch { Input::TouchStart(self.finger()) } else { Input::MouseDown { button } });
    }

    pub fn release(&mut self) {
        let Some(button) = self.hands.button.take() else { return };
        self.add(if self.play.screen.touch { Input::TouchEnd(self.finger()) } else { Input::MouseUp { button } });
    }

    /// With time between the parts, for games that look at the mouse once a frame.
    pub fn click(&mut self, point: Point, button: u8) {
        self.release();
        self.move_to(point);
        self.wait(2);
        self.press(button);
        self.wait(2);
        self.release();
    }
}
