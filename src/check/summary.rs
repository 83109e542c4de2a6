//! The results of a check, in words or as JSON.

use serde::Serialize;
use smidge_check::{Archive, Comparison, Engine, Finding, Severity};

use crate::cli::{self, Verdict};

#[derive(Serialize)]
pub struct Played {
    #[serde(flatten)]
    pub verdict: smidge_check::Verdict,
    pub screenshot: Option<String>,
}

#[derive(Serialize)]
struct Skipped {
    browser: Engine,
    reason: String,
}

#[derive(Serialize)]
pub struct Summary {
    passed: bool,
    #[serde(skip)]
    noun: &'static str,
    bytes: usize,
    budget: usize,
    /// Of the zip itself.
    findings: Vec<Finding>,
    browsers: Vec<Played>,
    skipped: Vec<Skipped>,
}

impl Summary {
    pub fn new(archive: &Archive, budget: usize, browsers: Vec<Played>, skipped: Vec<(Engine, String)>) -> Self {
        let findings = archive.judge(budget);
        let passed = findings.is_empty() && browsers.iter().all(|played| played.verdict.passed());
        let skipped = skipped.into_iter().map(|(browser, reason)| Skipped { browser, reason }).collect();
        Self { passed, noun: archive.noun, bytes: archive.bytes, budget, findings, browsers, skipped }
    }

    pub fn print(&self, json: bool) -> Verdict {
        for Skipped { browser, reason } in &self.skipped {
            cli::tell(format!("warning: {reason}; install it, or set {}, to play in it too", browser.variable()));
        }
        cli::print(if json { serde_json::json!(self).to_string() } else { self.in_words().join("\n") });
        if self.passed { Verdict::Pass } else { Verdict::Fail }
    }

    fn in_words(&self) -> Vec<String> {
        let mut lines =
            vec![format!("{}: {} of {} bytes", self.noun, cli::grouped(self.bytes), cli::grouped(self.budget))];
        lines.extend(self.findings.iter().map(describe));
        for Played { verdict, screenshot } in &self.browsers {
            let mut facts = Vec::new();
            facts.extend(verdict.startup_milliseconds.map(|time| format!("started in {time} ms")));
            facts.push(format!("played for {:.1} s", verdict.seconds_played));
            facts.extend(verdict.comparison.map(|comparison| match comparison {
                Comparison::Same => "behaves as its source does".to_owned(),
                Comparison::Different => "differs from its source".to_owned(),
                Comparison::Unstable | Comparison::Incomplete => "not fully compared with its source".to_owned(),
            }));
            lines.push(format!("{} {}: {}", verdict.browser, verdict.version, facts.join(", ")));
            lines.extend(verdict.findings.iter().map(describe));
            lines.extend(screenshot.iter().map(|path| format!("  screenshot: {}", cli::shorten_paths(path))));
        }
        lines.push(if self.passed { "check passed" } else { "check failed" }.to_owned());
        lines
    }
}

fn describe(finding: &Finding) -> String {
    let severity = if finding.severity == Severity::Error { "error" } else { "warning" };
    let place = finding.location.as_ref().map(|place| format!("\n    {place}: {}", place.excerpt));
    format!("  {severity}: {}{}", finding.message, place.unwrap_or_default())
}
