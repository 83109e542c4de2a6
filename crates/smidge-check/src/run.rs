//! One play of one site, in a fresh tab.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use smidge_source::Location;

use crate::browser::{Driver, Event, HOUSEKEEPING, parse};
use crate::coverage::Coverage;
use crate::harness::{self, Drawing, Settings};
use crate::opening::FIRST_INPUT_FRAME;
use crate::play::FRAMES_PER_SECOND;
use crate::proxy::{FOLDER, Log, file_of};
use crate::sights::Sights;
use crate::site::StackFrame;
use crate::{Browser, Error, Options, Play, Screen, Site};

/// A game that loads more pages than this, and than one in each [`FRAMES_PER_PAGE`], is not followed further.
const MAX_PAGES: u32 = 5;
const FRAMES_PER_PAGE: u32 = 72;
/// A slow game gets at most this many timeouts of real time for each minute of a play.
const TIMEOUTS_PER_MINUTE: u32 = 4;
const MAX_EVENTS: usize = 1000;
/// The page is handed the inputs of this many frames at a time.
const FRAMES_PER_STEP: u32 = 240;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub play: &'a Play,
    pub options: Options,
    pub recording: bool,
    pub drawing: Drawing,
    /// Note which code runs.
    pub is_watched: bool,
    pub is_photographed: bool,
    /// Stop after this frame.
    pub last_frame: Option<u32>,
    /// Keep the effects of that frame in words.
    pub is_detailed: bool,
    /// Stop soon after the effects differ from these.
    pub expected: Option<&'a Run>,
    /// Hears how many frames have been played.
    pub progress: &'a dyn Fn(u32),
}

impl<'a> Plan<'a> {
    /// Records the whole play.
    pub fn new(play: &'a Play, options: Options) -> Self {
        Self {
            play,
            options,
            recording: true,
            drawing: if play.is_opening() { Drawing::Full } else { Drawing::Sparse },
            is_watched: false,
            is_photographed: false,
            last_frame: None,
            is_detailed: false,
            expected: None,
            progress: &|_| {},
        }
    }
}

#[derive(Debug, Deserialize)]
pub struct Effect {
    pub text: String,
    pub stack: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    Request,
    StorageClear,
    StorageKey,
    Shader,
    /// The game asked for something that this headless browser does not have.
    Lacks,
    /// The harness stopped answering dialogs.
    Dialogs,
    /// The page has code, or markup that moves or answers.
    Active,
    /// It made a sound or opened a dialog, which no picture shows.
    UnseenOutput,
}

#[derive(Debug, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub detail: String,
    pub stack: String,
}

/// A WebGL canvas as a grid of mean colours.
#[derive(Debug, Deserialize)]
pub struct Sketch {
    pub frame: u32,
    pub cells: Vec<i32>,
}

/// What `step` in `main.js` reports.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    digests: Vec<u32>,
    startup_milliseconds: f64,
    destination: Option<String>,
    skipped: f64,
    sights: Option<Sights>,
    effects: Vec<Effect>,
    notices: Vec<Notice>,
    sketches: Vec<Sketch>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Played,
    Hung,
    Crashed,
    TooSlow,
    TooManyPages,
    NeverLoaded,
}

#[derive(Debug, Default)]
pub struct Run {
    /// `http://127.0.0.1:port/`.
    pub origin: String,
    pub ending: Ending,
    /// One for each frame played.
    pub digests: Vec<u32>,
    pub sketches: Vec<Sketch>,
    pub effects: Vec<Effect>,
    pub notices: Vec<Notice>,
    pub events: Vec<Event>,
    pub log: Log,
    pub coverage: Coverage,
    pub startup_milliseconds: Option<f64>,
    /// The last picture that was not blank, or else the last.
    pub screenshot: Option<Vec<u8>>,
    pub is_blank: bool,
    /// The page to load before the next frame.
    next_page: Option<String>,
    pages: u32,
    /// Milliseconds that the play has jumped over.
    skipped: f64,
}

pub fn play(browser: &mut Browser, site: &Arc<dyn Site>, plan: Plan) -> Result<Run, Error> {
    in_tab(browser, site, plan.play.screen, |run, driver| run.play_frames(driver, plan))
}

/// Lets `drive` advance a run of `site`.
pub fn in_tab(
    browser: &mut Browser,
    site: &Arc<dyn Site>,
    screen: Screen,
    drive: impl FnOnce(&mut Run, &mut dyn Driver) -> Result<Ending, Error>,
) -> Result<Run, Error> {
    let address = browser.server.address;
    let origin = browser.origin();
    let mut run = Run { next_page: Some(format!("{origin}{FOLDER}index.html")), origin, ..Run::default() };
    browser.server.switch(Some(site.clone()));
    let driver = browser.driver()?;
    driver.open_tab(address, screen)?;
    driver.connection().events.clear();
    let outcome = drive(&mut run, driver);
    run.collect_events(driver);
    run.ending = match outcome {
        Ok(ending) => ending,
        Err(Error::Timeout) => Ending::Hung,
        Err(Error::Crashed) => Ending::Crashed,
        Err(error) => {
            browser.stop();
            return Err(error);
        }
    };
    if matches!(run.ending, Ending::Hung | Ending::Crashed) || driver.close_tab().is_err() {
        browser.stop();
    }
    run.log = browser.server.switch(None);
    // A browser that ignores the tab's proxy has played an error page.
    if run.ending == Ending::Played && !run.log.has_served {
        run.ending = Ending::NeverLoaded;
    }
    Ok(run)
}

impl Browser {
    pub(crate) fn origin(&self) -> String {
        format!("http://{}/", self.server.address)
    }
}

impl Run {
    fn play_frames(&mut self, driver: &mut dyn Driver, plan: Plan) -> Result<Ending, Error> {
        let Plan { play, options, .. } = plan;
        let end = plan.last_frame.map_or(play.frames, |frame| play.frames.min(frame + 1));
        let minutes = play.frames.div_ceil(60 * FRAMES_PER_SECOND);
        let (start, patience) = (Instant::now(), options.timeout.saturating_mul(TIMEOUTS_PER_MINUTE * minutes));
        if plan.is_watched {
            driver.start_coverage()?;
        }
        let early_photograph =
            if play.is_opening() { Some(FIRST_INPUT_FRAME) } else { play.highlight.map(|at| at + 1) };
        let early_photograph = early_photograph.filter(|_| plan.is_photographed);
        let mut ending = Ending::Played;
        while ending == Ending::Played && self.frame() < end {
            if plan.is_watched && self.is_leaving() {
                self.coverage.add(driver.take_coverage()?);
            }
            let pause = early_photograph.filter(|&frame| self.frame() < frame);
            self.advance(driver, plan, pause.map_or(end, |frame| frame.min(end)))?;
            (plan.progress)(self.frame());
            if pause == Some(self.frame()) {
                self.photograph(driver)?;
            }
            if plan.expected.is_some_and(|expected| first_difference(expected, self).is_some()) {
                break;
            } else if self.has_loaded_too_many(play.frames) {
                ending = Ending::TooManyPages;
            } else if self.frame() < end && start.elapsed() > patience {
                ending = Ending::TooSlow;
            }
        }
        if plan.is_watched {
            self.coverage.add(driver.take_coverage()?);
        }
        if plan.is_photographed && (play.highlight.is_none() || self.screenshot.is_none()) {
            self.photograph(driver)?;
        }
        Ok(ending)
    }

    /// Plays at least one frame towards `until`. A search that gets there is told what is to be seen.
    pub fn advance(&mut self, driver: &mut dyn Driver, plan: Plan, until: u32) -> Result<Option<Sights>, Error> {
        let Plan { play, options, recording, .. } = plan;
        if let Some(url) = self.next_page.take() {
            let settings = Settings {
                first_frame: self.frame(),
                frames: play.frames,
                seed: play.seed,
                storage: play.storage.clone(),
                headset: play.has_headset,
                touch: play.screen.touch,
                skipped: self.skipped,
                is_activated: play.is_activated_at(self.frame()),
                drawing: plan.drawing,
                highlight: play.highlight,
                replies: play.replies_from(self.frame()),
                recording,
                compares_console: options.compares_console,
                detail_frame: plan.last_frame.filter(|_| plan.is_detailed),
            };
            driver.load(&url, &harness::script(settings), options.timeout)?;
            self.pages += 1;
        }
        let until = until.min(self.frame() + FRAMES_PER_STEP);
        let step = step(driver, &harness::step(until, play.inputs_in(self.frame()..until)), options.timeout)?;
        self.digests.extend(step.digests);
        self.sketches.extend(step.sketches);
        self.effects.extend(step.effects);
        self.notices.extend(step.notices);
        self.startup_milliseconds.get_or_insert(step.startup_milliseconds);
        self.collect_events(driver);
        (self.next_page, self.skipped) = (step.destination, step.skipped);
        Ok(step.sights)
    }

    /// Whether the page that the game asks for is one too many for a play of `frames`.
    pub fn has_loaded_too_many(&self, frames: u32) -> bool {
        self.is_leaving() && self.pages >= MAX_PAGES.max(frames / FRAMES_PER_PAGE)
    }

    /// Whether the game has asked for another page, which the next frame will load.
    pub fn is_leaving(&self) -> bool {
        self.pages > 0 && self.next_page.is_some()
    }

    pub fn frame(&self) -> u32 {
        self.digests.len() as u32
    }

    fn collect_events(&mut self, driver: &mut dyn Driver) {
        for message in std::mem::take(&mut driver.connection().events) {
            let Some(event) = driver.read_event(&message) else { continue };
            let is_new = !self.events.iter().any(|seen| seen.kind == event.kind && seen.text == event.text);
            let is_inline = event.text.starts_with("data:") || event.text.starts_with("blob:");
            if is_new && !is_inline && self.events.len() < MAX_EVENTS {
                self.events.push(event);
            }
        }
    }

    fn photograph(&mut self, driver: &mut dyn Driver) -> Result<(), Error> {
        driver.evaluate(&harness::unveil(), HOUSEKEEPING)?;
        let png = BASE64_STANDARD.decode(driver.screenshot()?.as_str().unwrap_or_default()).unwrap_or_default();
        let is_blank = is_one_colour(&png).unwrap_or(true);
        if !is_blank || self.screenshot.is_none() || self.is_blank {
            (self.screenshot, self.is_blank) = (Some(png), is_blank);
        }
        Ok(())
    }

    pub fn has_noticed(&self, kind: NoticeKind) -> bool {
        self.notices.iter().any(|notice| notice.kind == kind)
    }

    /// Whether the game ran to the end as it would for a player.
    pub fn is_whole(&self) -> bool {
        self.ending == Ending::Played
            && self.lacks().is_none()
            && self.log.lacking.is_empty()
            && !self.has_noticed(NoticeKind::Dialogs)
    }

    /// What the game asked for that this browser does not have.
    pub fn lacks(&self) -> Option<&str> {
        self.notices.iter().find(|notice| notice.kind == NoticeKind::Lacks).map(|notice| notice.detail.as_str())
    }

    /// The innermost frame that is in one of the site's files.
    pub fn locate(&self, site: &dyn Site, stack: &[StackFrame]) -> Option<Location> {
        stack.iter().find_map(|StackFrame { url, line, column }| {
            // Chromium gives such code no URL, and Firefox one like "index.html line 1 > eval".
            if url.is_empty() || url.starts_with(&self.origin) && url.contains(" > ") {
                return site.locate_unpacked(*line, *column);
            }
            site.locate(&file_of(url.strip_prefix(&self.origin)?), *line, *column)
        })
    }

    /// The same for an `Error.stack`, whose lines end in `url:line:column`, in Chromium perhaps in brackets.
    pub fn locate_text(&self, site: &dyn Site, stack: &str) -> Option<Location> {
        let read = |line: &str| {
            let mut parts = line[line.find(&self.origin)?..].trim_end_matches(')').rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            Some(StackFrame { url: parts.next()?.to_owned(), line, column })
        };
        self.locate(site, &stack.lines().filter_map(read).collect::<Vec<_>>())
    }
}

fn step(driver: &mut dyn Driver, expression: &str, timeout: Duration) -> Result<Step, Error> {
    let start = Instant::now();
    loop {
        // Until the new page has replaced the old one there is no answer, or a refusal.
        let failure = match driver.evaluate(expression, timeout) {
            Ok(Some(json)) => return parse(&json).ok_or_else(|| Error::Harness("its report is unreadable".into())),
            Ok(None) => Error::Harness("it did not start in the page".into()),
            Err(refusal @ Error::Refused { .. }) => refusal,
            Err(error) => return Err(error),
        };
        if start.elapsed() > timeout {
            return Err(failure);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn is_one_colour(png: &[u8]) -> Option<bool> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let pixel_bytes = reader.output_color_type().0.samples();
    let mut plain_row = None;
    while let Some(row) = reader.next_row().ok()? {
        let row = row.data();
        if row != plain_row.get_or_insert_with(|| row[..pixel_bytes].repeat(row.len() / pixel_bytes)) {
            return Some(false);
        }
    }
    Some(true)
}

/// Of 255: one step from a decoder, and one from rounding the mean.
const SKETCH_TOLERANCE: u32 = 2;

pub fn first_difference(a: &Run, b: &Run) -> Option<u32> {
    let in_effects = a.digests.iter().zip(&b.digests).position(|(a, b)| a != b).map(|frame| frame as u32);
    in_effects.into_iter().chain(first_difference_in_sketches(a, b)).min()
}

pub fn first_difference_in_sketches(a: &Run, b: &Run) -> Option<u32> {
    let differ = |a: &Sketch, b: &Sketch| a.cells.iter().zip(&b.cells).any(|(a, b)| a.abs_diff(*b) > SKETCH_TOLERANCE);
    a.sketches.iter().zip(&b.sketches).find(|(a, b)| differ(a, b)).map(|(sketch, _)| sketch.frame)
}
