//! A play as data: what the player does in which frame. Time and chance are virtual, so the same play of the same
//! program has the same effects.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;
pub const FRAMES_PER_SECOND: u32 = 60;
pub(crate) const MAX_FRAMES: u32 = 2 * 3600 * FRAMES_PER_SECOND;
const MAX_SCREEN_SIDE: u32 = 8192;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Play {
    /// What findings call it. The opening has no name.
    #[serde(skip)]
    pub name: String,
    /// The frame to photograph, if not the last.
    #[serde(skip)]
    pub highlight: Option<u32>,
    /// What `localStorage` holds at the start.
    #[serde(skip)]
    pub storage: BTreeMap<String, String>,
    #[serde(skip)]
    pub has_headset: bool,
    /// The save or the headset is smidge's invention, so a rule that the game then breaks may be no fault of its own.
    #[serde(skip)]
    pub is_made_up: bool,
    pub version: u32,
    pub frames: u32,
    #[serde(default)]
    pub screen: Screen,
    /// Of `Math.random`.
    #[serde(default)]
    pub seed: u32,
    /// In order. Those of a frame are sent ahead of its timers and animation callbacks.
    pub inputs: Vec<Timed>,
}

/// In CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    /// Whether the page is told that it is on a phone.
    #[serde(default)]
    pub touch: bool,
}

impl Screen {
    pub const DESKTOP: Self = Self { width: 800, height: 600, touch: false };
    pub const PHONE: Self = Self { width: 390, height: 844, touch: true };
}

impl Default for Screen {
    fn default() -> Self {
        Self::DESKTOP
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    pub frame: u32,
    #[serde(flatten)]
    pub input: Input,
}

/// Places are in the viewport, as `clientX` and `clientY` are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Input {
    /// Of a key that is down already, a repeat.
    KeyDown(Key),
    KeyUp(Key),
    /// `dx` and `dy` are the movement, which is all that changes under pointer lock.
    MouseMove {
        x: f64,
        y: f64,
        dx: f64,
        dy: f64,
    },
    /// Puts the mouse on one of the page's buttons, if it has any.
    Control {
        nth: u32,
    },
    MouseDown {
        button: u8,
    },
    MouseUp {
        button: u8,
    },
    Wheel {
        dx: f64,
        dy: f64,
    },
    TouchStart(Finger),
    TouchMove(Finger),
    TouchEnd(Finger),
    /// The whole state of a standard gamepad, with a bit for each button.
    Gamepad {
        buttons: u32,
        axes: [f64; 4],
    },
    /// The player goes to another tab, or comes back.
    Tab {
        away: bool,
    },
    /// Ahead of each of the next `frames` frames time jumps by `milliseconds`, or to the end of a timer's wait.
    Skip {
        milliseconds: u32,
        frames: u32,
    },
    /// Sets the `nth` of the page's `select` and `input` elements, which then gets `event`.
    Value {
        nth: u32,
        value: String,
        event: String,
    },
    /// For the next `confirm` or `prompt`; none for Cancel.
    Answer {
        text: Option<String>,
    },
    /// For the page's `socket`th connection to the contest's relay.
    Relay {
        socket: u32,
        message: Message,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    Text(String),
    Bytes(Vec<u8>),
}

/// What a page must know of a recording while it loads, ahead of the inputs of its first frame.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Replies {
    answers: Vec<Option<String>>,
    /// The relay says what the recording holds, and no more.
    has_relay: bool,
}

/// As a `KeyboardEvent` has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub code: String,
    pub key: String,
    pub key_code: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finger {
    pub id: u32,
    pub x: f64,
    pub y: f64,
}

impl Play {
    /// With no input yet.
    pub fn new(frames: u32, screen: Screen) -> Self {
        Self {
            name: String::new(),
            highlight: None,
            storage: BTreeMap::new(),
            has_headset: false,
            is_made_up: false,
            version: VERSION,
            frames,
            screen,
            seed: 0,
            inputs: Vec::new(),
        }
    }

    pub fn parse(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        let unreadable = |error: serde_json::Error| Error::Play(format!("it is not a play: {error}"));
        let Versioned { version } = serde_json::from_str(json).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::Play(format!("it is a play of version {version}, and this smidge reads {VERSION}")));
        }
        // The bundler turns on `arbitrary_precision`, under which a flattened field takes a fraction only from a `Value`.
        let mut play: Self = serde_json::from_str(json).and_then(serde_json::from_value).map_err(unreadable)?;
        if !(1..=MAX_FRAMES).contains(&play.frames) {
            return Err(Error::Play(format!("it has {} frames, and a play has 1 to {MAX_FRAMES}", play.frames)));
        }
        let Screen { width, height, .. } = play.screen;
        if ![width, height].iter().all(|side| (1..=MAX_SCREEN_SIDE).contains(side)) {
            return Err(Error::Play(format!("its screen is {width} by {height}; a side is 1 to {MAX_SCREEN_SIDE}")));
        }
        play.inputs.sort_by_key(|timed| timed.frame);
        Ok(play)
    }

    /// Adds `input` after the others of its frame.
    pub fn add(&mut self, frame: u32, input: Input) {
        self.inputs.insert(self.inputs.partition_point(|timed| timed.frame <= frame), Timed { frame, input });
    }

    pub(crate) fn is_opening(&self) -> bool {
        self.name.is_empty()
    }

    pub(crate) fn inputs_in(&self, frames: std::ops::Range<u32>) -> &[Timed] {
        let index = |frame| self.inputs.partition_point(|timed| timed.frame < frame);
        &self.inputs[index(frames.start)..index(frames.end)]
    }

    pub(crate) fn replies_from(&self, frame: u32) -> Replies {
        let answer = |timed: &Timed| match &timed.input {
            Input::Answer { text } => Some(text.clone()),
            _ => None,
        };
        Replies {
            answers: self.inputs_in(frame..u32::MAX).iter().filter_map(answer).collect(),
            has_relay: self.inputs.iter().any(|timed| matches!(timed.input, Input::Relay { .. })),
        }
    }

    /// Drops the inputs from `frame` on.
    pub(crate) fn end_input_at(&mut self, frame: u32) {
        self.inputs.retain(|timed| timed.frame < frame);
    }

    /// Whether the player has pressed something before `frame`, so that sound may play.
    pub(crate) fn is_activated_at(&self, frame: u32) -> bool {
        let activates =
            |timed: &Timed| matches!(timed.input, Input::KeyDown(_) | Input::MouseDown { .. } | Input::TouchEnd(_));
        self.inputs_in(0..frame).iter().any(activates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_play_survives_its_file() {
        let play = crate::opening::opening(6, Screen::DESKTOP);
        let json = serde_json::to_string(&play).unwrap();
        assert!(json.contains(r#"{"frame":40,"type":"keydown","code":"Enter","key":"Enter","keyCode":13}"#), "{json}");
        assert_eq!(Play::parse(&format!("\u{feff}{json}\r\n")).unwrap(), play);
    }

    #[test]
    fn a_bad_play_is_refused_with_its_cause() {
        for (json, cause) in [
            ("", "not a play"),
            (r#"{"version":2}"#, "version 2"),
            (r#"{"version":1,"frames":0,"inputs":[]}"#, "0 frames"),
            (r#"{"version":1,"frames":9,"inputs":[{"frame":1,"type":"shake"}]}"#, "shake"),
            (r#"{"version":1,"frames":9,"screen":{"width":0,"height":9},"inputs":[]}"#, "0 by 9"),
        ] {
            assert!(Play::parse(json).unwrap_err().to_string().contains(cause), "{json}");
        }
    }
}
