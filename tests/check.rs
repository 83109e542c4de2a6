//! `smidge check` as a command. The rules and the comparison have their own tests in `smidge-check`.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn zip_of(name: &str, page: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut zip = zip::ZipWriter::new(fs::File::create(folder.path().join("entry.ZIP")).unwrap());
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(page.as_bytes()).unwrap();
    zip.finish().unwrap();
    folder
}

fn smidge(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_smidge"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// With no search, unless `arguments` ask for one.
fn check(folder: &Path, arguments: &str) -> Command {
    let steps = if arguments.contains("--steps") { "" } else { "--steps 0" };
    smidge(folder, &format!("check --effort fast {steps} {arguments}"))
}

const BRIEFLY: &str = "--seconds 1 --timeout 120 --browser chromium";

#[track_caller]
fn expect(command: &mut Command, code: i32) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert_eq!(status.code(), Some(code), "{stdout}{stderr}");
    (stdout, stderr)
}

#[test]
fn the_starter_passes_in_both_browsers() {
    let folder = tempfile::tempdir().unwrap();
    expect(&mut smidge(folder.path(), "new moth --template starter"), 0);
    let (stdout, _) =
        expect(&mut check(folder.path(), "moth --json --seconds 3 --steps 30 --timeout 120 --screenshots shots"), 0);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!((&report["passed"], &report["budget"]), (&true.into(), &13312.into()));
    for (index, name) in ["chromium", "firefox"].into_iter().enumerate() {
        let played = &report["browsers"][index];
        assert_eq!((&played["browser"], &played["comparison"]), (&name.into(), &"same".into()), "{stdout}");
        assert_eq!(played["findings"], serde_json::json!([]));
        assert!(played["startup_milliseconds"].is_u64());
        assert!(fs::read(folder.path().join(played["screenshot"].as_str().unwrap())).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn errors_point_to_source_lines_and_a_missing_browser_is_mentioned() {
    let project = folder_of(&[
        ("index.html", "<p>Moths</p><script type=module src=main.ts></script>"),
        ("main.ts", "import { fly } from './moth';\nconst moths: any[] = [];\nonkeydown = () => fly(moths[0]);"),
        ("moth.ts", "type Moth = { wings: number };\n\nexport function fly(moth: Moth) {\n  moth.wings++;\n}"),
    ]);
    let mut command = check(project.path(), "--seconds 1 --timeout 120");
    let (stdout, stderr) = expect(command.env("SMIDGE_FIREFOX", project.path().join("nowhere")), 1);
    assert!(stdout.contains("uncaught exception: TypeError") && stdout.contains("moth.ts:4:"), "{stdout}");
    assert!(stdout.contains("moth.wings++;") && stdout.ends_with("check failed\n"), "{stdout}");
    assert!(stderr.contains("warning: Firefox") && stderr.contains("SMIDGE_FIREFOX"), "{stderr}");
    assert!(project.path().join("dist/game-chromium.png").is_file());
}

#[test]
fn the_search_reaches_what_the_opening_does_not_and_names_what_is_left() {
    let script = "let typed = '';\nonkeydown = ({ key }) => {\n  typed += key;\n  if (typed.endsWith('owl')) hoot();\n  \
        if (typed.length < 0) onblur = hibernate, setTimeout(hibernate);\n};\nfunction hibernate() {\n  document.title = 'Zzz';\n}";
    let project = folder_of(&[("index.html", "<p>Moths</p><script src=main.js></script>"), ("main.js", script)]);
    let (stdout, _) = expect(&mut check(project.path(), &format!("{BRIEFLY} --steps 100")), 1);
    assert!(stdout.contains("hoot is not defined") && stdout.contains("main.js:4:"), "{stdout}");
    let (_, left) = stdout.split_once("the largest functions that never ran:").expect(&stdout);
    assert!(left.contains("main.js:7:") && stdout.contains("1 play kept"), "{stdout}");
    expect(&mut check(project.path(), BRIEFLY), 0);

    let (stdout, _) = expect(&mut check(project.path(), &format!("dist/game.zip {BRIEFLY} --steps 100 --json")), 1);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert!(report["search"]["plays"] == 1 && report["browsers"][0]["never_ran"][0]["characters"].is_u64(), "{stdout}");
    expect(&mut check(project.path(), &format!("{BRIEFLY} --steps 20 --phone")), 0);
}

#[test]
fn a_dropped_console_is_no_difference() {
    let page = "<p>Moths<script>console.log('debugging'); document.title = 'Moths'</script>";
    let project = folder_of(&[("index.html", page), ("smidge.toml", "drop_console = true")]);
    let (stdout, _) = expect(&mut check(project.path(), "--json --seconds 1 --timeout 120 --browser chromium"), 0);
    assert_eq!(serde_json::from_str::<Value>(&stdout).unwrap()["browsers"][0]["comparison"], "same");
}

#[test]
fn hosted_paths_are_answered_and_stay_out_of_the_zip() {
    let script = "fetch('news.txt').then((it) => it.text()).then((news) => console.assert(news === 'Moths'));
        const events = new EventSource('api/events');
        events.onerror = () => { console.log(performance.now()); events.close(); };";
    let project = folder_of(&[("index.html", &format!("<p>Moths<script>{script}</script>")), ("news.txt", "Moths")]);
    let mut command = check(project.path(), "--seconds 1 --timeout 120 --browser chromium");
    assert!(expect(&mut command, 1).0.contains("missing file: api/events"));

    fs::write(project.path().join("smidge.toml"), "hosted = ['news.txt', '/api/events']").unwrap();
    let (stdout, stderr) = expect(&mut command, 0);
    assert!(stdout.contains("behaves as its source does") && stderr.contains("news.txt is `hosted`"), "{stderr}");
    let (stdout, _) =
        expect(&mut check(project.path(), "dist/game.zip --seconds 1 --timeout 120 --browser chromium"), 1);
    assert!(stdout.contains("missing file: news.txt"), "{stdout}");
}

#[test]
fn the_zip_on_disk_is_played_while_it_is_current() {
    let page = |title: &str| format!("<p>Moths<script>document.title = '{title}'</script>");
    let project = folder_of(&[("index.html", &page("one"))]);
    let zip = project.path().join("dist/game.zip");
    let report = |code| -> Value {
        serde_json::from_str(&expect(&mut check(project.path(), &format!("{BRIEFLY} --json")), code).0).unwrap()
    };
    expect(&mut smidge(project.path(), "build"), 0);
    let (built, current) = (fs::read(&zip).unwrap(), report(0));
    let hash = "import hashlib, sys; print(hashlib.sha256(open(sys.argv[1], 'rb').read()).hexdigest())";
    let (hash, _) = expect(Command::new("python3").args(["-c", hash]).arg(&zip), 0);
    assert!(current["provenance"] == "current" && current["sha256"] == hash.trim(), "{current}");
    assert!(current["bytes"] == built.len() && fs::read(&zip).unwrap() == built);

    fs::write(project.path().join("index.html"), page("two")).unwrap();
    assert_eq!(report(0)["provenance"], "built");
    assert_ne!(fs::read(&zip).unwrap(), built);

    fs::write(&zip, &built).unwrap();
    let altered = report(1);
    assert!(altered["provenance"] == "altered" && altered["browsers"][0]["comparison"] == "different", "{altered}");
    fs::write(&zip, &built[..built.len() / 2]).unwrap();
    assert!(expect(&mut check(project.path(), BRIEFLY), 2).1.contains("game.zip: it is not a zip, or is damaged"));
}

#[test]
fn the_zip_is_served_from_a_folder() {
    let folder = zip_of("index.html", "<p>Moths<script>fetch('index.html'); fetch('/index.html')</script>");
    let (stdout, _) = expect(&mut check(folder.path(), &format!("entry.ZIP {BRIEFLY}")), 1);
    assert!(stdout.contains("missing file: /index.html; the contest serves the game from a folder"), "{stdout}");
    assert_eq!(stdout.matches("error:").count(), 1, "{stdout}");
}

#[test]
fn the_source_has_the_files_that_the_build_missed() {
    let page = "<p>Moths<script>for (const name of ['bGV2ZWwudHh0', 'LmVudg==']) \
        fetch(atob(name)).then((it) => it.text()).then(console.log)</script>";
    let project = folder_of(&[("index.html", page), ("level.txt", "meadow"), (".env", "SECRET=1")]);
    let (stdout, _) = expect(&mut check(project.path(), BRIEFLY), 1);
    assert!(stdout.contains("level.txt; the project has it") && stdout.contains("meadow"), "{stdout}");
    assert!(stdout.contains("differs from its source") && stdout.contains("missing file: .env\n"), "{stdout}");
}

#[test]
fn what_no_browser_could_judge_exits_with_2() {
    for (page, cause) in [
        ("<p>Moths<script>console.log(URL.createObjectURL(new Blob([])))</script>", "differs from itself"),
        ("<p>Moths<script>while (prompt() != 'bob'); missing()</script>", "gave up after 500 dialogs"),
        ("<h1>Moths</h1><canvas></canvas>", "there is no game"),
    ] {
        let project = folder_of(&[("index.html", page)]);
        let (stdout, stderr) = expect(&mut check(project.path(), &format!("{BRIEFLY} --json")), 2);
        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert!(report["passed"] == false && report["outcome"] == "inconclusive", "{stdout}");
        assert!(stderr.contains("error: no browser could judge the game") && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_zip_is_judged_by_its_size_and_layout() {
    let (stdout, _) = expect(&mut check(zip_of("game/index.html", "<p>Moths").path(), "entry.ZIP --budget 50"), 1);
    assert!(stdout.contains("over the budget of 50") && stdout.contains("no index.html at its top"), "{stdout}");
    let (_, stderr) = expect(&mut check(folder_of(&[("entry.zip", "<html>")]).path(), "entry.zip"), 2);
    assert!(stderr.contains("entry.zip: it is not a zip"), "{stderr}");
}

#[test]
fn with_no_browser_it_says_what_to_install() {
    let folder = zip_of("index.html", "<p>Moths");
    let nowhere = folder.path().join("nowhere");
    let mut command = check(folder.path(), "entry.ZIP --json");
    let (stdout, stderr) = expect(command.env("SMIDGE_CHROMIUM", &nowhere).env("SMIDGE_FIREFOX", &nowhere), 2);
    assert!(stdout.is_empty() && stderr.contains("install Chrome") && stderr.contains("install Firefox"), "{stderr}");
}

/// Processes are found by a mark in their environment or command line, which only Linux shows this simply.
#[cfg(target_os = "linux")]
mod processes {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    const HANGING: &str = "<script>for (;;);</script>";

    fn any_mentions(mark: &Path) -> bool {
        let files = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|it| ["environ", "cmdline"].map(|name| it.path().join(name)));
        files
            .filter_map(|file| fs::read(file).ok())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(mark.to_str().unwrap()))
    }

    fn assert_no_browser_runs(temporary: &Path) {
        let has_ended = (0..300).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            !any_mentions(temporary)
        });
        assert!(has_ended, "a browser is still running");
    }

    fn assert_no_profile_is_left(temporary: &Path) {
        let names: Vec<_> = fs::read_dir(temporary).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert!(!names.iter().any(|name| name.to_string_lossy().starts_with("smidge")), "{names:?}");
    }

    #[test]
    fn a_hanging_page_fails_and_leaves_no_browser() {
        let (folder, temporary) = (zip_of("index.html", HANGING), tempfile::tempdir().unwrap());
        let (stdout, _) = expect(check(folder.path(), "entry.ZIP --timeout 1").env("TMPDIR", temporary.path()), 1);
        assert_eq!(stdout.matches("error: the page hangs while starting").count(), 2, "{stdout}");
        assert_no_browser_runs(temporary.path());
        assert_no_profile_is_left(temporary.path());
    }

    #[test]
    fn a_signal_leaves_no_browser() {
        for (signal, browser) in [("INT", "chromium"), ("TERM", "firefox"), ("KILL", "chromium")] {
            let (folder, temporary) = (zip_of("index.html", HANGING), tempfile::tempdir().unwrap());
            let mut command = check(folder.path(), &format!("entry.ZIP --timeout 600 --browser {browser}"));
            let mut child = command.env("TMPDIR", temporary.path()).stderr(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
            assert!(lines.any(|line| line.starts_with("playing")));
            std::thread::sleep(Duration::from_secs(1));
            assert!(any_mentions(temporary.path()));
            Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
            let (last_line, status) = (lines.last(), child.wait().unwrap());
            assert_no_browser_runs(temporary.path());
            if signal != "KILL" {
                assert_eq!((last_line.as_deref(), status.code()), (Some("error: interrupted"), Some(2)));
                assert_no_profile_is_left(temporary.path());
            }
        }
    }
}

#[test]
fn the_source_gets_the_sheets_that_only_a_bundler_would_find() {
    let page = "<!doctype html><link rel=stylesheet href=main.css><p>Menu</p><b>Play</b><script>alert(1)</script>";
    let files = [("index.html", page), ("main.css", "@import 'menu'; @import url(./bold);")];
    let folder =
        folder_of(&[&files[..], &[("menu.css", "p { display: none }"), ("bold.css", "b { color: red }")]].concat());
    expect(&mut check(folder.path(), BRIEFLY), 0);
}

#[test]
fn a_transition_does_not_run_out_during_a_slow_start() {
    // The source's module runs in a task of its own, and the first paint waits for the busy observer.
    let page =
        "<p id=a style='opacity:0;transition:opacity .3s 1.2s'>Moth</p>Night<script type=module src=main.js></script>";
    let code = "a.offsetWidth; a.style.opacity = 1; const end = new File([], '').lastModified + 2000;\n\
        new ResizeObserver(() => { while (new File([], '').lastModified < end); }).observe(a);\n\
        setTimeout(() => getComputedStyle(a).opacity == 0 || tooEarly(), 500)";
    expect(&mut check(folder_of(&[("index.html", page), ("main.js", code)]).path(), BRIEFLY), 0);
}

#[test]
fn a_source_that_throws_where_its_build_does_not_is_named() {
    let folder = folder_of(&[
        ("main.js", "import './rules.js'; import { hero } from './hero.js'; alert(hero.hurt())"),
        ("rules.js", "import './hero.js'; export const lives = 3"),
        (
            "hero.js",
            "import { lives } from './rules.js'; export const hero = {};\n(function (it) { let left = lives; it.hurt = () => left-- })(hero)",
        ),
    ]);
    let (stdout, _) = expect(&mut check(folder.path(), BRIEFLY), 1);
    assert!(stdout.contains("Only the source has an uncaught exception") && stdout.contains("hero.js:2:"), "{stdout}");
}

#[test]
fn a_transition_on_every_element_leaves_the_screenshot_whole() {
    let page = "<style>* { transition: opacity 9s }</style><h1>Moth</h1><script>onclick = () => name++</script>";
    let (stdout, _) = expect(&mut check(folder_of(&[("index.html", page)]).path(), BRIEFLY), 0);
    assert!(!stdout.contains("blank"), "{stdout}");
}
