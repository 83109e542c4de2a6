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
mod rules;
mod run;
mod server;
mod site;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use archive::{Archive, MAX_UNZIPPED_BYTES, MAX_ZIP_BYTES};
pub use browser::{Browser, Engine};
pub use site::{Files, Location, Resource, Site};
pub use verdict::{Comparison, Finding, Outcome, Rule, Severity, Verdict};

/// How to play.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Game time.
    pub seconds: u32,
    /// Real time that a page may take to load, or to run one frame, before it counts as hanging.
    pub timeout: Duration,
    /// Whether the build is meant to log what its source logs.
    pub compares_console: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seconds: 6, timeout: Duration::from_secs(30), compares_console: true }
    }
}

/// What kept a check from reaching a verdict. A game's own faults are [`Finding`]s.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    Zip(String),
    #[error("{engine} ({}) did not start: {cause}", program.display())]
    Launch { engine: Engine, program: PathBuf, cause: String },
    #[error("the browser refused {method}: {cause}")]
    Refused { method: String, cause: String },
    #[error("the browser did not answer in time")]
    Timeout,
    #[error("the browser or its page crashed")]
    Crashed,
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Browser {
    /// Plays `artefact` against the rules and, given its `source`, compares the two.
    pub fn check(
        &mut self,
        artefact: &Arc<dyn Site>,
        source: Option<&Arc<dyn Site>>,
        options: Options,
    ) -> Result<Verdict, Error> {
        let plan = run::Plan { options, recording: source.is_some(), is_watched: true, detail_frame: None };
        let played = run::play(self, artefact, plan)?;
        let mut findings = rules::judge(&played, artefact.as_ref(), source.map(AsRef::as_ref), options);
        let mut comparison = None;
        if let Some(source) = source {
            let plan = run::Plan { is_watched: false, ..plan };
            let original = run::play(self, source, plan)?;
            let original_findings = rules::judge(&original, source.as_ref(), None, options);
            rules::point_to_source(&mut findings, &original_findings);
            let (outcome, finding) = compare::compare(self, (source, &original), (artefact, &played), plan)?;
            findings.extend(finding);
            comparison = Some(outcome);
        }
        Ok(Verdict {
            browser: self.engine(),
            version: self.version().to_owned(),
            startup_milliseconds: played.startup_milliseconds.map(|time| time.round() as u64),
            seconds_played: played.digests.len() as f64 / f64::from(harness::FRAMES_PER_SECOND),
            percent_ran: played.coverage.percent(),
            comparison,
            findings,
            screenshot: played.screenshot,
        })
    }
}
