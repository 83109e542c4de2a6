//! The circumstances of each visit to the page. Some code needs another screen, an idle player, a headset or a saved game,
//! and no input reaches it.

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::Activity;
use crate::sights::Sights;
use crate::{Play, Screen};

/// Made-up saves end after this many in a row that show nothing new.
const MOST_MISSES: u32 = 2;
const WIDE: Screen = Screen { width: 1100, height: 460, touch: false };
/// A centred page moves down as its window grows, so that gets twice the depth of the controls, up to this.
const TALLEST: f64 = 4000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occasion {
    First,
    /// In a window that is high enough to show the page's controls.
    Tall,
    Headset,
    Phone,
    /// The player begins by watching the title screen, in a window of another shape.
    Idle,
    /// With what the game saved in earlier visits.
    Return,
    /// With a made-up save, whose numbers are this much higher.
    Ahead(u32),
    Fresh,
}

impl Occasion {
    /// Moves without news that end the visit.
    pub fn patience(self) -> u32 {
        if matches!(self, Self::Idle | Self::Return | Self::Ahead(_)) { 6 } else { 80 }
    }

    /// The share of the search that the visit may take, beside loading the page.
    pub fn share(self) -> f64 {
        match self {
            Self::First | Self::Tall | Self::Fresh => 1.0,
            Self::Headset => 0.6,
            _ => 0.08,
        }
    }
}

#[derive(Default)]
pub struct Occasions {
    screen: Screen,
    /// Only for a comparison: by the rules alone, such a play would prove nothing.
    may_make_up: bool,
    visits: u32,
    past: BTreeSet<Occasion>,
    knows_touch: bool,
    asks_for_headset: bool,
    /// The height that the page needs, if the window's is too little.
    needed_height: Option<u32>,
    /// What the game has saved, and the keys that it has looked for.
    saved: BTreeMap<String, String>,
    sought: BTreeSet<String>,
    /// That of the last made-up save that showed new code.
    best_lead: u32,
}

impl Occasions {
    pub fn new(screen: Screen, may_make_up: bool) -> Self {
        Self { screen, may_make_up, ..Self::default() }
    }

    pub fn learn(&mut self, occasion: Occasion, activity: &Activity, sights: &Sights) {
        let mentions = |word: &&str| activity.texts.iter().any(|text| text.code.contains(word));
        self.knows_touch |= sights.hears(&["touch"]) || ["touchstart", "TouchPoints", "coarse"].iter().any(mentions);
        self.asks_for_headset |= sights.hears(&["headset"]);
        // What counts is where the first visit ends up.
        if occasion == Occasion::First {
            let height = (2.0 * sights.depth_of_controls).min(TALLEST) as u32;
            self.needed_height = (height > 0).then_some(height);
        }
        self.sought.extend(sights.sought_keys.iter().cloned());
        match occasion {
            Occasion::Ahead(lead) if activity.gain > 0 => self.best_lead = lead,
            Occasion::Ahead(_) | Occasion::Headset => {}
            _ => self.saved.extend(sights.saved.clone()),
        }
    }

    /// Those that the game calls for and has not had, in order.
    pub fn due(&self) -> impl Iterator<Item = Occasion> {
        let wanted = [
            (Occasion::First, true),
            (Occasion::Headset, self.may_make_up && self.asks_for_headset && !self.screen.touch),
            (Occasion::Phone, self.knows_touch && !self.screen.touch),
            (Occasion::Idle, true),
            (Occasion::Return, !self.saved.is_empty()),
        ];
        let makes_up_saves = self.may_make_up && !self.sought.is_empty();
        let saves = (1..=self.best_lead + MOST_MISSES).map(move |lead| (Occasion::Ahead(lead), makes_up_saves));
        // It comes last, since it takes what is left of the search.
        let tall = (Occasion::Tall, self.needed_height.is_some());
        let wanted = wanted
            .into_iter()
            .chain(saves)
            .chain([tall])
            .filter_map(|(occasion, is_wanted)| is_wanted.then_some(occasion));
        wanted.filter(|occasion| !self.past.contains(occasion))
    }

    /// The play has no input yet.
    pub fn next(&mut self) -> (Play, Occasion) {
        let occasion = self.due().next().unwrap_or(Occasion::Fresh);
        self.past.insert(occasion);
        let mut play = Play::new(u32::MAX, self.screen);
        match occasion {
            Occasion::Tall => play.screen.height = self.needed_height.unwrap_or(play.screen.height),
            Occasion::Headset => play.has_headset = true,
            Occasion::Phone => play.screen = Screen::PHONE,
            Occasion::Idle if !self.screen.touch => play.screen = WIDE,
            Occasion::Return => play.storage = self.saved.clone(),
            Occasion::Ahead(lead) => {
                let made_up = |key: &String| raised(self.saved.get(key).map_or("0", String::as_str), lead);
                play.storage = self.sought.iter().map(|key| (key.clone(), made_up(key))).collect();
            }
            _ => {}
        }
        play.is_made_up = matches!(occasion, Occasion::Headset | Occasion::Ahead(_));
        play.seed = self.visits;
        self.visits += 1;
        play.name = format!("the search's play {}{}", self.visits, circumstances(&play));
        (play, occasion)
    }
}

fn circumstances(play: &Play) -> String {
    let stored = serde_json::json!(play.storage).to_string();
    let Screen { width, height, touch } = play.screen;
    let parts = [
        (play.has_headset, ", with a headset".to_owned()),
        (touch, ", on a phone".to_owned()),
        (!touch && play.screen != Screen::DESKTOP, format!(", in a window of {width} by {height}")),
        (!play.storage.is_empty(), format!(", with {stored:.200} in localStorage")),
    ];
    parts.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
}

/// Adds `lead` to each whole number, as if the player had got further.
fn raised(saved: &str, lead: u32) -> String {
    let parts = saved.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let raise = |part| {
        let text = String::from_utf8_lossy(part);
        text.parse::<u32>().map_or(text.into_owned(), |number| number.saturating_add(lead).to_string())
    };
    parts.map(raise).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_made_up_save_keeps_its_shape() {
        assert_eq!(raised("0", 3), "3");
        assert_eq!(raised(r#"{"level2":9,"né":[0,"a"]}"#, 1), r#"{"level2":10,"né":[1,"a"]}"#);
    }
}
