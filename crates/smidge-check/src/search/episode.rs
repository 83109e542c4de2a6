//! One visit to the page: how long it may go on, and how much of it is kept.

use super::occasions::Occasion;
use crate::Play;
use crate::opening::QUIET_FRAMES;

pub struct Episode {
    pub play: Play,
    pub occasion: Occasion,
    /// The frames that are worth keeping.
    pub worth: u32,
    /// How many kinds of code ran in the liveliest frame, and that frame.
    pub liveliest: (usize, u32),
    /// The steps that the page took to load.
    pub loading: f64,
    pub moves: u32,
    pub moves_at_gain: u32,
}

impl Episode {
    pub fn new(play: Play, occasion: Occasion) -> Self {
        Self { play, occasion, worth: 0, liveliest: (0, 0), loading: 0.0, moves: 0, moves_at_gain: 0 }
    }

    /// The longer that it took to find the last news, the longer it waits for more.
    pub fn has_lost_patience(&self) -> bool {
        self.moves > self.occasion.patience() + 2 * self.moves_at_gain
    }

    /// The play, if it found anything, and how lively it got.
    pub fn finish(self) -> Option<(usize, Play)> {
        let Self { mut play, worth, liveliest: (liveliness, frame), .. } = self;
        play.end_input_at(worth);
        play.frames = worth + QUIET_FRAMES;
        play.highlight = Some(frame).filter(|&frame| frame > 0);
        (worth > 0).then_some((liveliness, play))
    }
}
