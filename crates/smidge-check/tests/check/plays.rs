//! Plays beyond the opening, in real browsers.

use std::time::Duration;

use smidge_check::{Browser, DEFAULT_STEPS, Engine, Found, Options, Outcome, Play, Rule, Screen, Verdict};

use crate::browsers::{finding, launch, site};

const OPTIONS: Options =
    Options { seconds: 1, screen: Screen::DESKTOP, timeout: Duration::from_secs(120), compares_console: true };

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
    finding(&verdict, Rule::Difference, "frame 5 (0.08 s) of night.json: the source has `console.log(640, 1)`");
    let departure = verdict.departure.unwrap();
    let trace = browser.trace(&source, &departure.play, Some(departure.frame), OPTIONS).unwrap();
    assert_eq!([&build, &source].map(|site| browser.departs(site, &trace).unwrap()), [Some(5), None]);
}

/// Searches `source`, and checks `build` with what is found.
fn search_and_check(browser: &mut Browser, source: &str, build: &str, options: Options) -> (Found, Verdict) {
    let (source, build) = (site(source), site(build));
    let found = browser.search(&source, true, DEFAULT_STEPS, options, &|_| {}).unwrap();
    let verdict = browser.check_with(&build, Some(&source), &found.plays, options, &|_| {}).unwrap();
    (found, verdict)
}

/// A game that animates, and logs `1` once its script sets `isOpen`.
fn game(script: &str) -> String {
    format!(
        "<canvas id=view width=400 height=300 style='width: 720px; margin: 20px'></canvas><script>
        let isOpen = false, paint = () => {{}};
        const context = view.getContext('2d');
        (function frame(time) {{
            requestAnimationFrame(frame);
            context.clearRect(0, 0, 400, 300);
            context.fillRect(time / 50 % 400, 5, 4, 4);
            paint();
            if (isOpen) console.log(1);
        }})(0);
        {script}</script>"
    )
}

const START_BUTTON: &str = "paint = () => {
        context.setTransform(2, 0, 0, 2, 300, 200);
        context.fillText('START', 10, 30);
        context.resetTransform();
    };
    view.onclick = ({ offsetX: x, offsetY: y }) => { if (x > 600 && x < 670 && y > 445 && y < 468) isOpen = true; };";
const BUTTON_BELOW: &str = "document.body.insertAdjacentHTML('beforeend',
    '<p style=height:900px></p><button onclick=isOpen=true>Begin</button>')";
const THREE_KEYS: &str = "let typed = [];
    onkeydown = ({ keyCode }) => { typed = [...typed.slice(-2), keyCode]; if (typed == '81,56,75') isOpen = true; };";
const KEYS_OUT_OF_ORDER: &str = "let stage = 0;
    onkeydown = ({ key }) => {
        if (stage === 2 && key === 'j') isOpen = true;
        else if (stage === 0 && key === 'v') stage = 1;
        else if (stage === 1 && key === '7') stage = 2;
        else stage = 0;
    };";
const HELD_KEY: &str = "let charge = 0;
    const keys = {};
    onkeydown = onkeyup = (event) => keys[event.which] = event.type === 'keydown';
    paint = () => { charge = keys[71] ? charge + 1 : 0; if (charge > 45) isOpen = true; };";
const ONE_MINUTE: &str = "setTimeout(() => isOpen = true, 60000)";
const COUNTDOWN: &str = "let left = 60; setInterval(() => { if (!--left) isOpen = true; }, 1000)";
const GAMEPAD: &str = "paint = () => { if (navigator.getGamepads()[0]?.axes[0] > 0.4) isOpen = true; };";
const OTHER_TAB: &str = "document.addEventListener('visibilitychange', () => { if (document.hidden) isOpen = true; })";
const WIDE_WINDOW: &str = "if (innerWidth > 2 * innerHeight) isOpen = true;";
const IDLE_TITLE: &str = "const demo = setTimeout(() => isOpen = true, 200000);
    onkeydown = onclick = () => clearTimeout(demo);";
const SECOND_VISIT: &str = "if (localStorage.getItem('moth') == 'seen') isOpen = true;
    localStorage.setItem('moth', 'seen');";
const LATER_LEVEL: &str = "const { level } = JSON.parse(localStorage.moth ?? '{\"level\":0}');
    localStorage.moth = JSON.stringify({ level });
    [() => 0, () => 1, () => 2, () => 3, () => isOpen = true][level]();";
const DEEP_MENU: &str = "const menu = document.body.appendChild(document.createElement('div'));
    menu.style = 'position: fixed; top: 0';
    const show = (path) => {
        menu.replaceChildren(...'abcd'.split('').map((letter) => Object.assign(document.createElement('button'), {
            textContent: path + letter,
            onclick: () => { if (path + letter == 'cadb') isOpen = true; show('cad'.startsWith(path + letter) ? path + letter : ''); },
        })));
    };
    show('');";
const HEADSET: &str = "onclick = async () => {
        if (!await navigator.xr.isSessionSupported('immersive-vr')) return;
        const session = await navigator.xr.requestSession('immersive-vr');
        const floor = await session.requestReferenceSpace('local-floor');
        const space = floor.getOffsetReferenceSpace(new XRRigidTransform({ x: -10 }));
        session.onselect = ({ frame, inputSource }) => {
            const { x, y } = frame.getPose(inputSource.targetRaySpace, space).transform.position;
            if (Math.abs(x - 10) < 1 && y > 1) isOpen = true;
        };
    };";

#[test]
fn a_made_up_save_fails_only_a_build_that_differs() {
    let source = game(
        "const level = +localStorage.moth || 0;
        if (level) console.error('no such level');
        if (level > 1) levels[level].start();",
    );
    let mut browser = launch(Engine::Chromium);
    let (found, verdict) = search_and_check(&mut browser, &source, &source, OPTIONS);
    assert!(found.plays.iter().any(|play| play.is_made_up));
    assert_eq!(verdict.outcome(), Outcome::Passed, "{:#?}", verdict.findings);
    let (_, verdict) = search_and_check(&mut browser, &source, &source.replace("no such", "no"), OPTIONS);
    finding(&verdict, Rule::Difference, r#"with {"moth":"1"} in localStorage"#);
    let alone = browser.search(&site(&source), false, DEFAULT_STEPS, OPTIONS, &|_| {}).unwrap();
    assert!(!alone.plays.iter().any(|play| play.is_made_up));
}

#[test]
fn a_made_up_play_goes_on_past_a_promise_that_is_rejected_on_purpose() {
    let source = game("if (+localStorage.moth) { Promise.reject(); setTimeout(() => isOpen = true, 1500); }");
    let mut browser = launch(Engine::Chromium);
    let (_, verdict) = search_and_check(&mut browser, &source, &source.replace("log(1)", "log(2)"), OPTIONS);
    finding(&verdict, Rule::Difference, "in localStorage");
}

#[test]
fn the_search_finds_a_fault_that_the_opening_misses() {
    let mut browser = launch(Engine::Chromium);
    let inputs = [START_BUTTON, THREE_KEYS, KEYS_OUT_OF_ORDER, HELD_KEY, ONE_MINUTE, COUNTDOWN, GAMEPAD, OTHER_TAB];
    for script in
        inputs.into_iter().chain([BUTTON_BELOW, WIDE_WINDOW, IDLE_TITLE, SECOND_VISIT, LATER_LEVEL, DEEP_MENU, HEADSET])
    {
        let source = game(script);
        let (source, build) = (site(&source), site(&source.replace("log(1)", "log(2)")));
        let found = browser.search(&source, true, DEFAULT_STEPS, OPTIONS, &|_| {}).unwrap();
        let departs = |play: &Play| {
            let trace = browser.trace(&source, play, None, OPTIONS).unwrap();
            browser.departs(&build, &trace).unwrap().is_some()
        };
        assert!(found.plays.iter().any(departs), "{script}");
        assert!(found.steps < DEFAULT_STEPS, "it went on after all the code had run: {script}");
    }
    let source = game(&[START_BUTTON, THREE_KEYS, ONE_MINUTE].join("\n"));
    let opening = Options { seconds: 6, ..OPTIONS };
    let verdict = browser.check(&site(&source.replace("log(1)", "log(2)")), Some(&site(&source)), opening).unwrap();
    assert_eq!(verdict.outcome(), Outcome::Passed);
}

#[test]
fn firefox_replays_what_chromium_found_and_the_search_repeats_itself() {
    let source = game(START_BUTTON);
    let build = source.replace("log(1)", "log(missing)");
    let mut chromium = launch(Engine::Chromium);
    let [found, again] =
        [(); 2].map(|()| chromium.search(&site(&source), true, DEFAULT_STEPS, OPTIONS, &|_| {}).unwrap());
    assert_eq!(found.plays, again.plays);
    drop(chromium);
    let mut firefox = launch(Engine::Firefox);
    let verdict = firefox.check_with(&site(&build), None, &found.plays, OPTIONS, &|_| {}).unwrap();
    finding(&verdict, Rule::Exception, "missing");
    // With no coverage to go by, it still presses what is drawn.
    let blind = firefox.search(&site(&build), false, 200, OPTIONS, &|_| {}).unwrap();
    finding(
        &firefox.check_with(&site(&build), None, &blind.plays, OPTIONS, &|_| {}).unwrap(),
        Rule::Exception,
        "missing",
    );
}

#[test]
fn a_phone_is_played_by_touch_alone() {
    let page = "<meta name=viewport content='width=device-width'><button style='margin: 700px 0 0 310px' \
        onclick='throw Error([innerWidth, navigator.maxTouchPoints > 0, matchMedia(`(pointer: coarse)`).matches])'>Go\
        </button><script>onkeydown = onwheel = () => notOnPhones(); \
        onpointerdown = (event) => console.assert(event.pointerType === 'touch')</script>";
    let options = Options { screen: Screen::PHONE, ..OPTIONS };
    let mut browser = launch(Engine::Chromium);
    let found = browser.search(&site(page), false, 40, options, &|_| {}).unwrap();
    let verdict = browser.check_with(&site(page), None, &found.plays, options, &|_| {}).unwrap();
    finding(&verdict, Rule::Exception, "390,true,true");
    assert_eq!(verdict.findings.len(), 1, "{:#?}", verdict.findings);
}

#[test]
fn a_game_that_reads_its_canvas_is_painted_and_the_rest_is_accounted_for() {
    let script = "debugger; paint = () => {
            context.fillRect(9, 9, 1, 1);
            console.assert(context.getImageData(9, 9, 1, 1).data[3] === 255);
        };
        onkeydown = ({ code }) => { if (code === 'F7') isOpen = true; if (code === 'é😀') never(); };
        function never() { return () => 'inner'; }";
    let page = game(script);
    let (found, verdict) = search_and_check(&mut launch(Engine::Chromium), &page, &format!("\u{feff}{page}"), OPTIONS);
    assert_eq!((verdict.findings, verdict.plays), (vec![], 1 + found.plays.len()));
    let account = verdict.account.unwrap();
    let unreached: Vec<&str> = account.unreached.into_iter().map(|range| &account.script[range]).collect();
    assert_eq!(unreached, ["never();", "function never() { return () => 'inner'; }"]);
    let [never] = &verdict.never_ran[..] else { panic!("{:#?}", verdict.never_ran) };
    assert_eq!(never.location.as_ref().map(|place| (place.line, place.column)), Some((16, 9)));
}
