//! Plays an artefact in real browsers and judges it.
//!
//! Internal to `smidge`: this API may change in any release.
//!
//! ```text
//! Site --server, the browser's only proxy--> browser + harness --run--> rules, comparison --> Verdict
//! ```

mod archive;
mod browser;
mod compare;
mod coverage;
mod harness;
mod judge;
mod keyboard;
mod opening;
mod play;
mod proxy;
mod rules;
mod run;
mod search;
pub mod server;
mod sharing;
mod sights;
mod site;
mod verdict;

use std::path::PathBuf;
use std::time::Duration;

pub use archive::{Archive, MAX_ZIP_BYTES};
pub use browser::{Browser, Engine};
pub use coverage::Account;
pub use harness::{GAUGE, recorder};
pub use judge::Trace;
pub use opening::opening;
pub use play::{Finger, Input, Key, Message, Play, Screen, Timed};
pub use search::{DEFAULT_STEPS, Found};
pub use site::{Files, Resource, Site};
pub use verdict::{Comparison, Departure, Finding, Outcome, Rule, Severity, Unreached, Verdict};

/// How to play.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Game time of the opening.
    pub seconds: u32,
    /// Of the opening and the search.
    pub screen: Screen,
    /// Real time that a page may take to load, or to run one frame, before it counts as hanging.
    pub timeout: Duration,
    /// Whether the build is meant to log what its source logs.
    pub compares_console: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seconds: 6, screen: Screen::DESKTOP, timeout: Duration::from_secs(30), compares_console: true }
    }
}

/// What kept a check from reaching a verdict. A game's own faults are [`Finding`]s.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Zip(String),
    #[error("{0}")]
    Play(String),
    #[error("{engine} ({}) did not start: {cause}", program.display())]
    Launch { engine: Engine, program: PathBuf, cause: String },
    #[error("the browser refused {method}: {cause}")]
    Refused { method: String, cause: String },
    #[error("the browser refused the harness: {0}")]
    Harness(String),
    #[error("the browser did not answer in time")]
    Timeout,
    #[error("the browser or its page crashed")]
    Crashed,
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<Error> for smidge_source::Error {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
