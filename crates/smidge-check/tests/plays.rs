//! Plays beyond the opening, in real browsers.

use std::sync::Arc;
use std::time::Duration;

use smidge_check::{Browser, Engine, Files, Options, Play, Rule, Screen, Site, Verdict};

const OPTIONS: Options =
    Options { seconds: 1, screen: Screen::DESKTOP, timeout: Duration::from_secs(120), compares_console: true };

fn launch(engine: Engine) -> Browser {
    let program = engine.find().unwrap_or_else(|| panic!("{engine} is not installed"));
    Browser::launch(engine, &program, Arc::default()).unwrap()
}

fn site(page: &str) -> Arc<dyn Site> {
    Arc::new(Files([("index.html".to_owned(), page.into())].into()))
}

#[track_caller]
fn expect(verdict: &Verdict, rule: Rule, words: &str) {
    let is_found = verdict.findings.iter().any(|finding| finding.rule == rule && finding.message.contains(words));
    assert!(is_found, "no {rule:?} with {words:?} in {:#?}", verdict.findings);
}

#[test]
fn further_plays_are_replayed_and_compared() {
    let mut browser = launch(Engine::Chromium);
    let page = "<p>Moths<script>let late; setTimeout(() => late = true, 60000); setInterval(() => {}, 16);
        onkeydown = (event) => late && event.key == '\\xf6' && console.log(innerWidth, 1)</script>";
    let json = r#"{"version": 1, "frames": 9, "screen": {"width": 640, "height": 480}, "inputs": [
        {"frame": 2, "type": "skip", "milliseconds": 90000, "frames": 1},
        {"frame": 5, "type": "keydown", "code": "Semicolon", "key": "ö", "keyCode": 192}]}"#;
    let play = Play { name: "night.json".into(), ..Play::parse(json).unwrap() };
    let (source, build) = (site(page), site(&page.replace(", 1)", ", 2)")));
    let verdict = browser.check_with(&build, Some(&source), &[play], OPTIONS, &|_| {}).unwrap();
    expect(&verdict, Rule::Difference, "frame 5 (0.08 s) of night.json: the source has `console.log(640, 1)`");
    let departure = verdict.departure.unwrap();
    let trace = browser.trace(&source, &departure.play, Some(departure.frame), OPTIONS).unwrap();
    assert_eq!([&build, &source].map(|site| browser.departs(site, &trace).unwrap()), [Some(5), None]);
}
