//! Looks for plays that reach a game's code, as a fuzzer looks for inputs.
//!
//! ```text
//!   .--> player: picks a move --> hands: its inputs --> page: a few frames, unpainted --.
//!   '--- the code that ran, its keys, how near its comparisons came, what is drawn <----'
//! ```
//!
//! An *episode* is one visit to the page. It goes on while new code turns up, and is kept up to the last move that found
//! some. The search is seeded, and its *steps* are counted in frames and in blocks of code that ran, never in time.

mod aim;
mod chance;
mod episode;
mod hands;
mod hints;
mod menus;
mod occasions;
mod player;
mod prizes;
mod pursuit;
mod repertoire;
mod scenes;
mod style;
mod tokens;
mod trials;

use std::sync::Arc;
use std::time::Instant;

use crate::browser::{Driver, Event, EventKind};
use crate::coverage::Coverage;
use crate::harness::Drawing;
use crate::opening::FIRST_INPUT_FRAME;
use crate::run::{self, Ending, NoticeKind, Plan, Run};
use crate::{Browser, Error, Options, Play, Site};
use episode::Episode;
use occasions::{Occasion, Occasions};
use player::Player;

pub const DEFAULT_STEPS: u32 = 800;

// What a step pays for. They take about as long as each other.
const FRAMES_PER_STEP: f64 = 40.0;
const BLOCKS_PER_STEP: f64 = 2e6;
const PAGE_CHANGES_PER_STEP: f64 = 1500.0;
const MOVES_PER_STEP: f64 = 4.0;
const STEPS_PER_PAGE: f64 = 8.0;
/// A further play that is kept pays for loading the page again, and for this.
const STEPS_PER_UNPACKING: f64 = 20.0;

/// What a short visit takes beside loading the page, and the most of the search that is set aside for such visits.
const STEPS_PER_GLANCE: f64 = 40.0;
const MOST_RESERVED: f64 = 0.45;
/// A game that asks for a headset may show little without one, so the first visit ends after this many moves without news.
const MOVES_WITHOUT_HEADSET: u32 = 8;

/// The whole search gives up sooner, the less code is left: after a step for this many characters.
const CHARACTERS_PER_STEP: f64 = 10.0;
/// With no coverage to tell which plays matter all are kept, so they get only this share of the steps.
const BLIND_SHARE: f64 = 0.25;
/// A step of a game that is slow in ways that are not counted may take this share of the timeout, on average.
const TIMEOUTS_PER_STEP: f64 = 0.02;

#[derive(Debug, Default)]
pub struct Found {
    /// The last is the best for a screenshot.
    pub plays: Vec<Play>,
    pub steps: u32,
    /// Real time ran out, so another machine may find more.
    pub is_cut_short: bool,
}

struct Search<'a> {
    options: Options,
    player: Player,
    occasions: Occasions,
    coverage: Coverage,
    budget: f64,
    spent: f64,
    /// What was spent when new code last ran, or the circumstances changed.
    spent_at_gain: f64,
    /// The same for when the player last got nearer to some.
    spent_at_headway: f64,
    /// Characters that have not run, if the browser tells.
    left: Option<usize>,
    deadline: Instant,
    progress: &'a dyn Fn(f64),
}

impl Browser {
    /// Searches for `steps` steps, or until nothing new is to be expected. `progress` hears the share that is done.
    /// If the site `is_compared` with another, some plays may be made up.
    pub fn search(
        &mut self,
        site: &Arc<dyn Site>,
        is_compared: bool,
        steps: u32,
        options: Options,
        progress: &dyn Fn(f64),
    ) -> Result<Found, Error> {
        let budget = f64::from(steps);
        let mut search = Search {
            options,
            player: Player::default(),
            occasions: Occasions::new(options.screen, is_compared),
            coverage: Coverage::default(),
            budget,
            spent: 0.0,
            spent_at_gain: 0.0,
            spent_at_headway: 0.0,
            left: None,
            deadline: Instant::now() + options.timeout.mul_f64(4.0 + budget * TIMEOUTS_PER_STEP),
            progress,
        };
        let mut kept = Vec::new();
        while !search.is_over() {
            let (play, occasion) = search.occasions.next();
            if occasion != Occasion::Fresh {
                search.spent_at_gain = search.spent;
            }
            let mut episode = Episode::new(play, occasion);
            let screen = episode.play.screen;
            let run = run::in_tab(self, site, screen, |run, driver| search.visit(run, driver, &mut episode))?;
            let is_broken = matches!(run.ending, Ending::Hung | Ending::Crashed);
            if episode.play.is_made_up && !run.is_whole() {
                continue;
            }
            if is_broken && run.frame() >= FIRST_INPUT_FRAME {
                // The check is to meet the same fate, and to report it.
                episode.worth = episode.play.inputs.last().map_or(0, |last| last.frame + 1).max(run.frame());
            }
            if episode.worth > 0 && episode.occasion != Occasion::First {
                search.spent += episode.loading + STEPS_PER_UNPACKING;
            }
            kept.extend(episode.finish());
            let never_started = run.frame() < FIRST_INPUT_FRAME || run.ending == Ending::NeverLoaded;
            if is_broken || never_started || run.lacks().is_some() {
                break;
            }
        }
        kept.sort_by_key(|(liveliness, play)| (play.screen == options.screen, *liveliness));
        let is_cut_short = Instant::now() > search.deadline;
        let plays = kept.into_iter().map(|(_, play)| play).collect();
        Ok(Found { plays, steps: search.spent.min(budget) as u32, is_cut_short })
    }
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        let is_hopeless = match self.left {
            None => self.spent > self.budget * BLIND_SHARE,
            Some(0) => true,
            Some(_) if self.occasions.due().next().is_some() => false,
            Some(left) => {
                let patience = self.budget / 8.0 + left as f64 / CHARACTERS_PER_STEP;
                self.spent > self.spent_at_gain.max(self.spent_at_headway) + patience
            }
        };
        is_hopeless || self.spent >= self.budget || Instant::now() > self.deadline
    }

    /// Whether the first visit should end for the sake of the others.
    fn must_make_way(&self, episode: &Episode) -> bool {
        let reserve = (self.occasions.due().count() as f64 * (episode.loading + STEPS_PER_GLANCE))
            .min(self.budget * MOST_RESERVED);
        let is_stale = self.spent - self.spent_at_gain > self.budget / 5.0 && self.spent > self.budget / 2.0;
        let awaits_headset = self.occasions.due().next() == Some(Occasion::Headset);
        self.spent > self.budget - reserve
            || is_stale
            || awaits_headset && episode.moves > episode.moves_at_gain + MOVES_WITHOUT_HEADSET
    }

    fn visit(&mut self, run: &mut Run, driver: &mut dyn Driver, episode: &mut Episode) -> Result<Ending, Error> {
        driver.start_coverage()?;
        self.player.start(episode.play.screen, episode.occasion == Occasion::Idle);
        let began = self.spent;
        self.spent += STEPS_PER_PAGE;
        let mut until = FIRST_INPUT_FRAME;
        loop {
            let (start, faults) = (run.frame(), run.events.len());
            let plan = Plan { recording: false, drawing: Drawing::None, ..Plan::new(&episode.play, self.options) };
            let mut sights = None;
            while run.frame() == start || run.frame() < until && !run.is_leaving() {
                sights = run.advance(driver, plan, until)?;
                if Instant::now() > self.deadline {
                    return Ok(Ending::TooSlow);
                }
            }
            let activity = self.coverage.add(driver.take_coverage()?);
            let frames = run.frame() - start;
            let sights = sights.unwrap_or_default();
            self.spent += 1.0 / MOVES_PER_STEP + f64::from(frames) / FRAMES_PER_STEP;
            self.spent += activity.work as f64 / BLOCKS_PER_STEP + sights.page_changes / PAGE_CHANGES_PER_STEP;
            (self.progress)(self.spent / self.budget);
            if run.has_noticed(NoticeKind::Dialogs) || run.lacks().is_some() || run.has_loaded_too_many(run.frame()) {
                return Ok(Ending::Played);
            }
            // A game need not survive what is made up, and an optimiser need not keep how it fails. What is no error object
            // was thrown on purpose.
            let is_error = |event: &Event| event.kind == EventKind::Exception && event.text.contains("Error");
            if episode.play.is_made_up && run.events[faults..].iter().any(is_error) {
                return Ok(Ending::Played);
            }
            if activity.gain > 0 {
                (self.left, self.spent_at_gain, episode.moves_at_gain) =
                    (self.coverage.left(), self.spent, episode.moves);
            }
            self.occasions.learn(episode.occasion, &activity, &sights);
            let has_news = activity.gain > 0 || episode.moves > 0 && (run.events.len() > faults || self.left.is_none());
            // The opening shows what loading the first page does.
            if has_news && (episode.moves > 0 || episode.occasion != Occasion::First) {
                episode.worth = run.frame();
            }
            let liveliness = self.player.learn(&activity, sights, frames);
            if self.player.has_got_on() {
                self.spent_at_headway = self.spent;
            }
            if liveliness >= episode.liveliest.0 && episode.worth == run.frame() {
                episode.liveliest = (liveliness, run.frame() - 1);
            }
            if episode.moves == 0 {
                episode.loading = self.spent - began;
            }
            let makes_way = episode.occasion == Occasion::First && self.must_make_way(episode);
            let is_spent = self.spent > began + episode.loading + self.budget * episode.occasion.share();
            if self.is_over() || makes_way || is_spent || episode.has_lost_patience() && !self.player.is_pursuing() {
                return Ok(Ending::Played);
            }
            if run.is_leaving() {
                // The rest of the move was meant for the old page.
                episode.play.end_input_at(run.frame());
                self.player.start(episode.play.screen, false);
                self.spent += STEPS_PER_PAGE;
                until = run.frame() + FIRST_INPUT_FRAME;
            } else {
                until = self.player.make_move(&mut episode.play, run.frame(), &self.coverage);
            }
            episode.moves += 1;
        }
    }
}
