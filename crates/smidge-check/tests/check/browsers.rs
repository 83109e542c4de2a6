//! Planted faults and sound games, in real browsers. Each browser is started once for all of them.

mod clock;
mod effects;

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use smidge_check::{
    Browser, Comparison, Engine, Files, Finding, Options, Outcome, Rule, Screen, Severity, Site, Verdict,
};

const SOUND: &str = include_str!("pages/sound.html");
const WEBGL: &str = include_str!("pages/webgl.html");
const TILE: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'><circle r='6' fill='teal'/></svg>";
const OPTIONS: Options =
    Options { seconds: 2, screen: Screen::DESKTOP, timeout: Duration::from_secs(120), compares_console: true };

#[test]
fn chromium() {
    every_case(Engine::Chromium);
}

#[test]
fn firefox() {
    every_case(Engine::Firefox);
}

/// As Chrome and Edge do on Windows, the program starts the browser and ends.
#[cfg(unix)]
#[test]
fn a_browser_may_come_back_as_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let (launcher, ended) = (folder.path().join("launcher"), folder.path().join("ended"));
    let script = format!("#!/bin/sh\n({:?} \"$@\"; echo > {ended:?}) &", Engine::Chromium.find().unwrap());
    // A child process writes it: a file that this one had open could not be run while another thread forks.
    let write = ["-c", r#"printf %s "$0" > "$1" && chmod +x "$1""#, &script];
    assert!(std::process::Command::new("sh").args(write).arg(&launcher).status().unwrap().success());
    drop(Browser::launch(Engine::Chromium, &launcher, Arc::default()).unwrap());
    let has_ended = |_| {
        std::thread::sleep(Duration::from_millis(100));
        ended.exists()
    };
    assert!((0..600).any(has_ended), "the browser still runs");
}

fn every_case(engine: Engine) {
    let browser = &mut launch(engine);
    breaches_are_named_at_their_lines(browser);
    outside_requests_are_reported_and_never_sent(browser);
    other_spellings_are_the_same(browser);
    miscompilations_are_named(browser);
    effects::what_a_player_sees_or_hears_is_compared(browser);
    effects::the_stand_ins_act_as_a_browser_does(browser);
    shaders_count_by_their_pixels(browser);
    an_unstable_program_is_not_blamed_on_the_build(browser);
    clock::background_work_is_on_the_clock(browser);
    clock::a_reversed_transition_starts_where_it_was(browser);
    the_harness_leaves_no_trace(browser);
    keys_scroll_in_whole_steps(browser);
    play_goes_on_after_a_reload(browser);
    what_was_not_played_is_no_pass(browser);
    sound_waits_for_a_press(browser);
    idle_time_is_skipped_and_coverage_is_counted(browser);
    a_hanging_page_fails(browser);
}

pub fn launch(engine: Engine) -> Browser {
    let program = engine.find().unwrap_or_else(|| panic!("{engine} is not installed"));
    Browser::launch(engine, &program, Arc::default()).unwrap()
}

pub fn site(page: &str) -> Arc<dyn Site> {
    let files = [("index.html", page), ("tile.svg", TILE), ("level.json", "[1, 2]")];
    Arc::new(Files(files.map(|(name, text)| (name.to_owned(), text.into())).into()))
}

fn check(browser: &mut Browser, page: &str) -> Verdict {
    browser.check(&site(page), None, OPTIONS).unwrap()
}

fn compare(browser: &mut Browser, source: &str, build: &str) -> Verdict {
    browser.check(&site(build), Some(&site(source)), OPTIONS).unwrap()
}

#[track_caller]
fn edited(page: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(page.to_owned(), |page, (from, to)| {
        assert!(page.contains(from), "the page has no {from}");
        page.replace(from, to)
    })
}

#[track_caller]
pub fn finding<'a>(verdict: &'a Verdict, rule: Rule, words: &str) -> &'a Finding {
    let found = verdict.findings.iter().find(|finding| finding.rule == rule && finding.message.contains(words));
    found.unwrap_or_else(|| panic!("no {rule:?} with {words:?} in {:#?}", verdict.findings))
}

fn breaches_are_named_at_their_lines(browser: &mut Browser) {
    let verdict = check(browser, include_str!("pages/breaches.html"));
    assert_eq!(verdict.outcome(), Outcome::Failed);
    for (rule, words, line) in [
        (Rule::Exception, "inTimer", 2),
        (Rule::Exception, "inKey", 3),
        (Rule::Exception, "inClick", 4),
        (Rule::Exception, "inTouch ", 5),
        (Rule::Exception, "inTouchProperty", 6),
        (Rule::Exception, "in a promise", 7),
        (Rule::ConsoleError, "logged 13", 9),
        (Rule::StorageClear, "localStorage.clear()", 11),
        (Rule::StorageKey, "highscore", 12),
    ] {
        assert_eq!(finding(&verdict, rule, words).location.as_ref().map(|place| place.line), Some(line), "{words}");
    }
    assert!(verdict.findings.iter().any(|finding| finding.message.contains("inWorker")), "{:#?}", verdict.findings);
    assert_eq!(finding(&verdict, Rule::MissingFile, "art/lost tile.png").severity, Severity::Error);
    assert_eq!(finding(&verdict, Rule::StorageKey, "").severity, Severity::Warning);
    assert_eq!(finding(&verdict, Rule::BlankScreen, "").severity, Severity::Warning);
}

fn outside_requests_are_reported_and_never_sent(browser: &mut Browser) {
    let (stream, datagrams) = std::iter::repeat_with(|| TcpListener::bind("127.0.0.1:0").unwrap())
        .find_map(|stream| UdpSocket::bind(stream.local_addr().unwrap()).ok().map(|datagrams| (stream, datagrams)))
        .unwrap();
    let outside = stream.local_addr().unwrap().to_string();
    let verdict = check(browser, &include_str!("pages/outside.html").replace("OUTSIDE", &outside));
    for url in ["/fetch", "/secure", "/image", "/socket", "/beacon", "stun:", "font.css", "a.png", "worker.invalid"] {
        assert_eq!(finding(&verdict, Rule::OutsideRequest, url).severity, Severity::Error);
    }
    stream.set_nonblocking(true).unwrap();
    datagrams.set_nonblocking(true).unwrap();
    assert_eq!(stream.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(datagrams.recv(&mut [0; 1500]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

fn other_spellings_are_the_same(browser: &mut Browser) {
    // What an engine's optimiser or its cache of fonts may change between two runs.
    let noisy = |size: &str, nan: &str| {
        format!(
            "<script>const pen = document.createElement('canvas').getContext('2d');
            pen.font = '{size}px serif'; console.log(pen.measureText('Moths at the lamp').width);
            console.log(new Float32Array(new Uint32Array(20).fill({nan}).buffer))</script>"
        )
    };
    let verdict = compare(browser, &noisy("40.001", "0x7fc00000"), &noisy("40.014", "0xffc00000"));
    assert_eq!(verdict.comparison, Some(Comparison::Same), "{:#?}", verdict.findings);
    let inline_tile = format!("\"data:image/svg+xml,{}\"", TILE.replace("teal", "rgb(0,128,128)"));
    let aliases = "for (const name in context) context[name[0] + name[4] + name.length] = context[name]; const audio =";
    let build = edited(
        SOUND,
        &[
            ("speed", "s"),
            ("#ff0000", "red"),
            ("\"tile.svg\"", &inline_tile),
            ("level.json", "data:,[1,2]"),
            ("const audio =", aliases),
            ("context.fillRect", "context.fR8"),
            ("createOscillator()", "createOscillator({ type: 'square' })"),
        ],
    );
    let (markup, script) = build.trim_end().trim_end_matches("</script>").split_once("<script>").unwrap();
    let quoted = |text: &str| serde_json::to_string(text).unwrap().replace("</", "<\\/");
    for packed in [
        format!("{markup}<script>eval({})</script>", quoted(script)),
        format!("<script>document.write({})</script>", quoted(&build)),
        format!(
            "{markup}<script>document.head.appendChild(document.createElement('script')).text = {}</script>",
            quoted(script)
        ),
    ] {
        let verdict = compare(browser, SOUND, &packed);
        assert_eq!((&verdict.findings, verdict.comparison), (&vec![], Some(Comparison::Same)));
        assert!(verdict.startup_milliseconds.is_some() && verdict.seconds_played == 2.0);
        assert!(verdict.screenshot.unwrap().starts_with(b"\x89PNG"));
    }
}

fn miscompilations_are_named(browser: &mut Browser) {
    for (from, to, words, line) in [
        ("player.speed", "player.s", r#""moth:x", "NaN""#, "localStorage"),
        ("= 440", "= 441", "value = 440` where the build has `OscillatorNode#1.frequency.value = 441", "= 440"),
        ("context.drawImage(tile, tileFrame / 10, time / 100);", "", "drawImage(", "drawImage"),
    ] {
        let verdict = compare(browser, SOUND, &edited(SOUND, &[(from, to)]));
        assert!(verdict.outcome() == Outcome::Failed && verdict.comparison == Some(Comparison::Different));
        let location = finding(&verdict, Rule::Difference, words).location.as_ref().unwrap();
        assert!(location.excerpt.contains(line), "{location:?}");
    }
    let verdict = compare(browser, "<p>a <b>b</b>", "<p>a<b>b</b>");
    finding(&verdict, Rule::Difference, r#"the text "ab""#);
    for (source, words) in [
        ("<script>setTimeout(() => {}, 7)</script>", "setTimeout(7)"),
        (
            "<script>new AudioContext().createBuffer(1, 4, 8000).getChannelData(0)[1] = 0.7</script>",
            "sound of 4 samples",
        ),
        ("<svg><circle r=4 style=stroke-width:7></circle></svg>", "stroke-width: 7px"),
    ] {
        finding(&compare(browser, source, &source.replace('7', "6")), Rule::Difference, words);
    }
}

fn shaders_count_by_their_pixels(browser: &mut Browser) {
    let respelled = edited(WEBGL, &[("glow", "g"), ("corner", "c"), ("0.50", ".5"), ("gl.TRIANGLES", "4")]);
    let verdict = compare(browser, WEBGL, &respelled);
    if browser.engine() == Engine::Firefox && verdict.comparison == Some(Comparison::Incomplete) {
        // Headless Firefox on Linux. The page throws for want of a context, which is not its fault.
        finding(&verdict, Rule::Incomplete, "no WebGL");
        assert_eq!(verdict.findings.len(), 1);
        return;
    }
    assert_eq!((&verdict.findings, verdict.comparison), (&vec![], Some(Comparison::Same)));
    finding(&compare(browser, WEBGL, &edited(WEBGL, &[("0.50", "0.51")])), Rule::Difference, "shows 64x64 pixels");

    let veil = "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><path d='M0 0h2v2H0' fill='rgb(40,190,140)' opacity='.4'/></svg>";
    let upload = "gl.bindTexture(gl.TEXTURE_2D, gl.createTexture()); \
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, veil); gl.linkProgram";
    let image = format!("<img id=veil src=\"data:image/svg+xml,{veil}\"><script>onload = () => {{");
    let veiled = edited(WEBGL, &[("<script>", &image), ("gl.linkProgram", upload), ("</script>", "}</script>")]);
    let rounded = edited(&veiled, &[("190", "187"), ("0.50", "0.504")]);
    assert_eq!(compare(browser, &veiled, &rounded).findings, []);
    finding(&compare(browser, &veiled, &edited(&veiled, &[("0.50", "0.55")])), Rule::Difference, "another picture");
}

fn an_unstable_program_is_not_blamed_on_the_build(browser: &mut Browser) {
    let page = "<p>Blobs have random names.<script>console.log(URL.createObjectURL(new Blob([])))</script>";
    let verdict = compare(browser, page, page);
    assert!(verdict.outcome() == Outcome::Inconclusive && verdict.comparison == Some(Comparison::Unstable));
    finding(&verdict, Rule::Unstable, "one run has `console.log(\"blob:");
}

fn the_harness_leaves_no_trace(browser: &mut Browser) {
    let page = r#"<p>Plain<script>
        for (const name in window) console.assert(!/smidge/.test(name), name);
        console.assert(typeof state + typeof real + typeof settings === "undefined".repeat(3), "globals");
        const { arc } = CanvasRenderingContext2D.prototype;
        console.assert(arc.name === "arc" && arc.length === 5 && /native code/.test(arc), "wrapped methods");
        console.assert(new Date() instanceof Date && new Date(5).getTime() === 5 && new Date().constructor === Date, "dates");
        localStorage.setItem("moth:a", 1);
        console.assert(localStorage.length === 1 && Object.keys(localStorage) == "moth:a", "storage");
        fetch("").then((response) => console.assert(response.headers.get("content-type") === "text/html", "charset"));
    </script>"#;
    assert_eq!(compare(browser, page, page).findings, []);
    assert_eq!(check(browser, "<p onclick=title=1>Très bien").outcome(), Outcome::Passed);
}

fn keys_scroll_in_whole_steps(browser: &mut Browser) {
    // The opening presses Space twice and the arrows once each, so a gliding page is seen in more places than this.
    let page = "<div style=height:9000px>Tall</div><script>const places = new Set(); (function frame() {
        console.assert(places.add(scrollY).size < 7, 'glides'); requestAnimationFrame(frame) })()</script>";
    assert_eq!(check(browser, page).findings, []);
}

fn play_goes_on_after_a_reload(browser: &mut Browser) {
    let page = r#"<p>Again<script>
        if (sessionStorage.again) setTimeout(() => afterReload(), 100);
        else onclick = () => { sessionStorage.again = confirm("Again?"); location.reload(); };
    </script>"#;
    let verdict = check(browser, page);
    finding(&verdict, Rule::Exception, "afterReload");
    assert_eq!((verdict.findings.len(), verdict.seconds_played), (1, 2.0));
    let verdict = check(browser, "<script>location = 'level2.html'</script>");
    assert_eq!(verdict.findings, [finding(&verdict, Rule::MissingFile, "level2.html").clone()]);
    finding(
        &check(browser, "<script>location = 'http://away.invalid/'</script>"),
        Rule::OutsideRequest,
        "away.invalid",
    );
}

fn what_was_not_played_is_no_pass(browser: &mut Browser) {
    for (page, rule, words) in [
        ("<title>Moths</title><h1>Moths</h1><canvas></canvas>", Rule::NoGame, "no script"),
        ("<canvas></canvas><script>function start() {}</script>", Rule::NoGame, "nothing was shown"),
        (r#"<p>Name?<script>while (prompt() != "bob"); missing()</script>"#, Rule::Incomplete, "500 dialogs"),
    ] {
        let verdict = check(browser, page);
        assert_eq!(verdict.outcome(), Outcome::Inconclusive, "{page}");
        assert_eq!(verdict.obstacle(), Some(finding(&verdict, rule, words)));
    }
    for page in ["<script>alert('Moths')</script>", "<input type=checkbox>"] {
        assert_eq!(check(browser, page).outcome(), Outcome::Passed, "{page}");
    }
}

fn sound_waits_for_a_press(browser: &mut Browser) {
    let early = check(browser, "<p>Hush<script>new Audio().play()</script>");
    finding(&early, Rule::Exception, "didn't interact");
    let page = "<script>new Audio().play().catch(() => {}); onmousedown = () => new Audio().play()</script>";
    assert_eq!(check(browser, page).outcome(), Outcome::Passed);
}

fn idle_time_is_skipped_and_coverage_is_counted(browser: &mut Browser) {
    // A quarter of it runs at the start, and another after a minute.
    let quarter = format!("ticks += '{}'.length * 0;", "x".repeat(2000));
    let script = format!(
        "let ticks = 0; {quarter} function unused() {{ {quarter} }} if (ticks) {{ {quarter} }} \
        setInterval(() => ticks++, 1000); setTimeout(() => {{ {quarter} throw Error('after ' + ticks) }}, 60500)"
    );
    let packed = format!("{script:?}").replace(&"x".repeat(2000), r#"" + "x".repeat(2000) + ""#);
    let verdict = check(browser, &format!("<p>Wait<script>eval({packed})</script>"));
    finding(&verdict, Rule::Exception, "after 60");
    assert_eq!(verdict.percent_ran, (browser.engine() == Engine::Chromium).then_some(50));
}

fn a_hanging_page_fails(browser: &mut Browser) {
    let options = Options { timeout: Duration::from_secs(2), ..OPTIONS };
    let verdict = browser.check(&site("<script>onkeydown = () => { for (;;); }</script>"), None, options).unwrap();
    assert_eq!(finding(&verdict, Rule::Hang, "hangs").severity, Severity::Error);
}
