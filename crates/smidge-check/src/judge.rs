//! From plays of an artefact, and of its source, to one browser's verdict.

use std::sync::Arc;

use crate::compare::compare;
use crate::coverage::{Coverage, Idle};
use crate::opening::opening;
use crate::play::FRAMES_PER_SECOND;
use crate::run::{self, Ending, Plan, Run, first_difference};
use crate::site::printable;
use crate::{
    Browser, Comparison, Departure, Error, Finding, Options, Play, Rule, Severity, Site, Unreached, Verdict, rules,
};

const MAX_UNREACHED: usize = 10;

/// What a program did in one play, to hold others against.
pub struct Trace {
    play: Play,
    options: Options,
    run: Run,
}

impl Browser {
    /// Plays the opening of `artefact` against the rules and, given its `source`, compares the two.
    pub fn check(
        &mut self,
        artefact: &Arc<dyn Site>,
        source: Option<&Arc<dyn Site>>,
        options: Options,
    ) -> Result<Verdict, Error> {
        self.check_with(artefact, source, &[], options, &|_| {})
    }

    /// The same, and then with each of `plays`, until one differs or cannot be finished.
    /// `progress` hears the share that is done.
    pub fn check_with(
        &mut self,
        artefact: &Arc<dyn Site>,
        source: Option<&Arc<dyn Site>>,
        plays: &[Play],
        options: Options,
        progress: &dyn Fn(f64),
    ) -> Result<Verdict, Error> {
        let mut verdict = Verdict {
            browser: self.engine(),
            version: self.version().to_owned(),
            startup_milliseconds: None,
            plays: 0,
            seconds_played: 0.0,
            percent_ran: None,
            never_ran: Vec::new(),
            account: None,
            comparison: None,
            findings: Vec::new(),
            departure: None,
            screenshot: None,
        };
        let mut coverage = Coverage::default();
        let opening = opening(options.seconds, options.screen);
        let plays = || [&opening].into_iter().chain(plays);
        let sides = if source.is_some() { 2.0 } else { 1.0 };
        let total = sides * plays().map(|play| f64::from(play.frames)).sum::<f64>();
        let (mut done, mut first_run) = (0.0, Run::default());
        for (index, play) in plays().enumerate() {
            let in_artefact = |frame| progress((done + f64::from(frame)) / total);
            let in_source = |frame| in_artefact(play.frames + frame);
            let plan = Plan::new(play, options);
            let watched = Plan { recording: source.is_some(), is_watched: true, progress: &in_artefact, ..plan };
            let mut played = run::play(self, artefact, watched)?;
            let mut findings = rules::judge(&played, artefact.as_ref(), source.map(AsRef::as_ref), options);
            if let Some(source) = source {
                let original = run::play(self, source, Plan { progress: &in_source, ..plan })?;
                let in_source = rules::judge(&original, source.as_ref(), None, options);
                let is_shared = |finding: &Finding| in_source.iter().any(|other| other.rule == finding.rule);
                findings
                    .retain(|finding| !(play.is_made_up && finding.severity == Severity::Error && is_shared(finding)));
                rules::point_to_source(&mut findings, &in_source);
                let (comparison, mut finding) = compare(self, (source, &original), (artefact, &played), plan)?;
                let is_thrown = |it: &&Finding| it.rule == Rule::Exception;
                if let (Some(finding), Some(thrown)) = (&mut finding, in_source.iter().find(is_thrown))
                    && findings.iter().find(is_thrown).is_none()
                {
                    finding.message += &format!(". Only the source has an {}", thrown.message);
                    finding.location = thrown.location.clone().or(finding.location.take());
                }
                findings.extend(finding);
                verdict.comparison = Some(comparison);
                let frame = first_difference(&original, &played).filter(|_| comparison == Comparison::Different);
                verdict.departure = frame.map(|frame| Departure { play: play.clone(), frame });
            }
            verdict.add_findings(findings, index == 0);
            verdict.seconds_played += f64::from(played.frame()) / f64::from(FRAMES_PER_SECOND);
            verdict.plays += 1;
            done += sides * f64::from(play.frames);
            coverage.merge(&played.coverage);
            let goes_on = played.is_whole() && matches!(verdict.comparison, None | Some(Comparison::Same));
            if index == 0 || !played.is_blank {
                verdict.screenshot = played.screenshot.take().or(verdict.screenshot);
            }
            if index == 0 {
                first_run = played;
            }
            if !goes_on {
                break;
            }
        }
        verdict.startup_milliseconds = first_run.startup_milliseconds.map(|time| time.round() as u64);
        (verdict.percent_ran, verdict.account) = (coverage.percent(), coverage.account());
        let describe = |Idle { characters, code, start }| Unreached {
            characters,
            code: code.chars().take(60).map(printable).collect(),
            location: first_run.locate(artefact.as_ref(), start.as_slice()),
        };
        verdict.never_ran = coverage.idle_functions(MAX_UNREACHED).into_iter().map(describe).collect();
        Ok(verdict)
    }

    /// Plays `site` to the end of `play`, or of `last_frame`.
    pub fn trace(
        &mut self,
        site: &Arc<dyn Site>,
        play: &Play,
        last_frame: Option<u32>,
        options: Options,
    ) -> Result<Trace, Error> {
        let run = run::play(self, site, Plan { last_frame, ..Plan::new(play, options) })?;
        Ok(Trace { play: play.clone(), options, run })
    }

    /// The first frame in which `site` does not do what was traced: it has other effects, hangs or crashes.
    pub fn departs(&mut self, site: &Arc<dyn Site>, trace: &Trace) -> Result<Option<u32>, Error> {
        let last_frame = Some(trace.run.frame().saturating_sub(1));
        let plan = Plan { last_frame, expected: Some(&trace.run), ..Plan::new(&trace.play, trace.options) };
        let run = run::play(self, site, plan)?;
        let breaks_off = matches!(run.ending, Ending::Hung | Ending::Crashed) && run.frame() < trace.run.frame();
        Ok(first_difference(&trace.run, &run).or(breaks_off.then_some(run.frame())))
    }
}

impl Verdict {
    /// Adds those of another play that are news. A game is missing or blank only if it is so in every play.
    fn add_findings(&mut self, mut findings: Vec<Finding>, is_first: bool) {
        if !is_first {
            for rule in [Rule::BlankScreen, Rule::NoGame] {
                if findings.iter().all(|finding| finding.rule != rule) {
                    self.findings.retain(|finding| finding.rule != rule);
                }
                findings.retain(|finding| finding.rule != rule);
            }
        }
        findings.retain(|finding| self.findings.iter().all(|known| known.message != finding.message));
        self.findings.extend(findings);
        self.findings.sort_by_key(|finding| finding.rule);
    }
}
