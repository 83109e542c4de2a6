//! From plays of an artefact, and of its source, to one browser's verdict.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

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
/// For less, a second browser does not earn its start.
const FEWEST_SHARED_PLAYS: usize = 3;
const FEWEST_SHARED_FRAMES: f64 = 2000.0;

/// What a program did in one play, to hold others against.
pub struct Trace {
    play: Play,
    options: Options,
    run: Run,
}

/// What one play showed of an artefact.
struct Trial {
    run: Run,
    findings: Vec<Finding>,
    comparison: Option<Comparison>,
    departure: Option<Departure>,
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
        let opening = opening(options.seconds, options.screen);
        let plays: Vec<&Play> = [&opening].into_iter().chain(plays).collect();
        let sides: Vec<&Arc<dyn Site>> = [artefact].into_iter().chain(source).collect();
        let frames = plays.iter().map(|play| f64::from(play.frames)).sum::<f64>();
        let frames_done: Vec<AtomicU32> = (0..plays.len() * sides.len()).map(|_| AtomicU32::new(0)).collect();
        let done = || frames_done.iter().map(|done| f64::from(done.load(Relaxed))).sum::<f64>();
        let tick = || progress(done() / frames / sides.len() as f64);
        let has_picture = AtomicBool::new(false);
        // Each side is a job of its own, so that the two of a long play run at once.
        let job = |browser: &mut Browser, job: usize, tick: &dyn Fn()| {
            let (index, side) = (job / sides.len(), job % sides.len());
            let progress = |frames| {
                frames_done[job].store(frames, Relaxed);
                tick();
            };
            let mut plan = Plan { progress: &progress, ..Plan::new(plays[index], options) };
            if side == 0 {
                // The last is the best for a screenshot. The others only have to show that the screen is not blank.
                plan.is_photographed = index == 0 || index == plays.len() - 1 || !has_picture.load(Relaxed);
                (plan.recording, plan.is_watched) = (source.is_some(), true);
            }
            let run = run::play(browser, sides[side], plan)?;
            has_picture.fetch_or(run.screenshot.is_some() && !run.is_blank, Relaxed);
            Ok(run)
        };
        let (mut coverage, mut first_run, mut runs) = (Coverage::default(), Run::default(), Vec::new());
        let wants_help = plays.len() >= FEWEST_SHARED_PLAYS || frames >= FEWEST_SHARED_FRAMES;
        self.share(frames_done.len(), wants_help, job, &tick, |browser, run| {
            runs.push(run);
            if runs.len() < sides.len() {
                return Ok(ControlFlow::Continue(()));
            }
            let index = verdict.plays;
            // A page may show its own address, and each browser has another.
            if first_difference(&runs[0], &runs[sides.len() - 1]).is_some() {
                for (side, run) in runs.iter_mut().enumerate() {
                    if run.origin != browser.origin() {
                        *run = job(browser, index * sides.len() + side, &tick)?;
                    }
                }
            }
            let original = source.and_then(|source| Some((source, runs.pop()?)));
            let Trial { mut run, findings, comparison, departure } =
                browser.judge_play((artefact, runs.remove(0)), original, Plan::new(plays[index], options))?;
            let is_first = verdict.plays == 0;
            (verdict.comparison, verdict.departure) = (comparison, departure);
            verdict.add_findings(findings, is_first);
            verdict.seconds_played += f64::from(run.frame()) / f64::from(FRAMES_PER_SECOND);
            verdict.plays += 1;
            coverage.merge(&run.coverage);
            let goes_on = run.is_whole() && matches!(comparison, None | Some(Comparison::Same));
            if is_first || !run.is_blank {
                verdict.screenshot = run.screenshot.take().or(verdict.screenshot.take());
            }
            if is_first {
                first_run = run;
            }
            Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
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

    fn judge_play(
        &mut self,
        (artefact, run): (&Arc<dyn Site>, Run),
        original: Option<(&Arc<dyn Site>, Run)>,
        plan: Plan,
    ) -> Result<Trial, Error> {
        let Plan { play, options, .. } = plan;
        let source = original.as_ref().map(|(source, _)| source.as_ref());
        let mut findings = rules::judge(&run, artefact.as_ref(), source, options);
        let Some((source, original)) = original else {
            return Ok(Trial { run, findings, comparison: None, departure: None });
        };
        let in_source = rules::judge(&original, source.as_ref(), None, options);
        let is_shared = |finding: &Finding| in_source.iter().any(|other| other.rule == finding.rule);
        findings.retain(|finding| !(play.is_made_up && finding.severity == Severity::Error && is_shared(finding)));
        rules::point_to_source(&mut findings, &in_source);
        let (comparison, mut finding) = compare(self, (source, &original), (artefact, &run), plan)?;
        let is_thrown = |it: &&Finding| it.rule == Rule::Exception;
        if let (Some(finding), Some(thrown)) = (&mut finding, in_source.iter().find(is_thrown))
            && findings.iter().find(is_thrown).is_none()
        {
            finding.message += &format!(". Only the source has an {}", thrown.message);
            finding.location = thrown.location.clone().or(finding.location.take());
        }
        findings.extend(finding);
        let frame = first_difference(&original, &run).filter(|_| comparison == Comparison::Different);
        let departure = frame.map(|frame| Departure { play: play.clone(), frame });
        Ok(Trial { run, findings, comparison: Some(comparison), departure })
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
