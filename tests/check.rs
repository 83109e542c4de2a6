//! `smidge check` as a command. The rules and the comparison have their own tests in `smidge-check`.

use std::fs;
use std::io::Write;
use std::process::Command;

use crate::support::{Folder, Ran, run};

const BRIEFLY: &str = "--seconds 1 --timeout 120 --browser chromium";

fn zip_of(name: &str, page: &str) -> Folder {
    let folder = Folder::of(&[]);
    let mut zip = zip::ZipWriter::new(fs::File::create(folder.path("entry.ZIP")).unwrap());
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(page.as_bytes()).unwrap();
    zip.finish().unwrap();
    folder
}

/// With no search, unless `arguments` ask for one.
fn command(folder: &Folder, arguments: &str) -> Command {
    let steps = if arguments.contains("--steps") { "" } else { "--steps 0" };
    folder.command(&format!("check --effort fast {steps} {arguments}"))
}

#[track_caller]
fn check(folder: &Folder, arguments: &str, code: i32) -> Ran {
    run(&mut command(folder, arguments), code)
}

#[test]
fn the_starter_passes_in_both_browsers() {
    let folder = Folder::of(&[]);
    folder.smidge("new moth --template starter", 0);
    let report = check(&folder, "moth --json --seconds 3 --steps 30 --timeout 120 --screenshots shots", 0).json();
    assert_eq!((&report["passed"], &report["budget"]), (&true.into(), &13312.into()));
    for (index, name) in ["chromium", "firefox"].into_iter().enumerate() {
        let played = &report["browsers"][index];
        assert_eq!((&played["browser"], &played["comparison"]), (&name.into(), &"same".into()), "{report}");
        assert_eq!(played["findings"], serde_json::json!([]));
        assert!(played["startup_milliseconds"].is_u64());
        assert!(folder.read(played["screenshot"].as_str().unwrap()).starts_with(b"\x89PNG"));
    }
}

#[test]
fn errors_point_to_source_lines_and_a_missing_browser_is_mentioned() {
    let project = Folder::of(&[
        ("index.html", "<p>Moths</p><script type=module src=main.ts></script>"),
        ("main.ts", "import { fly } from './moth';\nconst moths: any[] = [];\nonkeydown = () => fly(moths[0]);"),
        ("moth.ts", "type Moth = { wings: number };\n\nexport function fly(moth: Moth) {\n  moth.wings++;\n}"),
    ]);
    let mut command = command(&project, "--seconds 1 --timeout 120");
    let Ran { stdout, stderr } = run(command.env("SMIDGE_FIREFOX", project.path("nowhere")), 1);
    assert!(stdout.contains("uncaught exception: TypeError") && stdout.contains("moth.ts:4:"), "{stdout}");
    assert!(stdout.contains("moth.wings++;") && stdout.ends_with("check failed\n"), "{stdout}");
    assert!(stderr.contains("warning: Firefox") && stderr.contains("SMIDGE_FIREFOX"), "{stderr}");
    assert!(project.path("dist/game-chromium.png").is_file());
}

#[test]
fn the_search_reaches_what_the_opening_does_not_and_names_what_is_left() {
    let script = "let typed = '';\nonkeydown = ({ key }) => {\n  typed += key;\n  if (typed.endsWith('owl')) hoot();\n  \
        if (typed.length < 0) onblur = hibernate, setTimeout(hibernate);\n};\nfunction hibernate() {\n  document.title = 'Zzz';\n}";
    let project = Folder::of(&[("index.html", "<p>Moths</p><script src=main.js></script>"), ("main.js", script)]);
    let stdout = check(&project, &format!("{BRIEFLY} --steps 100"), 1).stdout;
    assert!(stdout.contains("hoot is not defined") && stdout.contains("main.js:4:"), "{stdout}");
    let (_, left) = stdout.split_once("the largest functions that never ran:").expect(&stdout);
    assert!(left.contains("main.js:7:") && stdout.contains("1 play kept"), "{stdout}");
    check(&project, BRIEFLY, 0);

    let report = check(&project, &format!("dist/game.zip {BRIEFLY} --steps 100 --json"), 1).json();
    assert!(report["search"]["plays"] == 1 && report["browsers"][0]["never_ran"][0]["characters"].is_u64(), "{report}");
    check(&project, &format!("{BRIEFLY} --steps 20 --phone"), 0);
}

#[test]
fn a_dropped_console_is_no_difference() {
    let page = "<p>Moths<script>console.log('debugging'); document.title = 'Moths'</script>";
    let project = Folder::of(&[("index.html", page), ("smidge.toml", "drop_console = true")]);
    let report = check(&project, &format!("{BRIEFLY} --json"), 0).json();
    assert_eq!(report["browsers"][0]["comparison"], "same");
}

#[test]
fn hosted_paths_are_answered_and_stay_out_of_the_zip() {
    let script = "fetch('news.txt').then((it) => it.text()).then((news) => console.assert(news === 'Moths'));
        const events = new EventSource('api/events');
        events.onerror = () => { console.log(performance.now()); events.close(); };";
    let project = Folder::of(&[("index.html", &format!("<p>Moths<script>{script}</script>")), ("news.txt", "Moths")]);
    assert!(check(&project, BRIEFLY, 1).stdout.contains("missing file: api/events"));

    project.write("smidge.toml", "hosted = ['news.txt', '/api/events']");
    let Ran { stdout, stderr } = check(&project, BRIEFLY, 0);
    assert!(stdout.contains("behaves as its source does") && stderr.contains("news.txt is `hosted`"), "{stderr}");
    let stdout = check(&project, &format!("dist/game.zip {BRIEFLY}"), 1).stdout;
    assert!(stdout.contains("missing file: news.txt"), "{stdout}");
}

#[test]
fn the_zip_on_disk_is_played_while_it_is_current() {
    let page = |title: &str| format!("<p>Moths<script>document.title = '{title}'</script>");
    let project = Folder::of(&[("index.html", &page("one"))]);
    let zip = "dist/game.zip";
    let report = |code| check(&project, &format!("{BRIEFLY} --json"), code).json();
    project.smidge("build", 0);
    let (built, current) = (project.read(zip), report(0));
    let hash = "import hashlib, sys; print(hashlib.sha256(open(sys.argv[1], 'rb').read()).hexdigest())";
    let hash = run(project.program("python3").args(["-c", hash, zip]), 0).stdout;
    assert!(current["provenance"] == "current" && current["sha256"] == hash.trim(), "{current}");
    assert!(current["bytes"] == built.len() && project.read(zip) == built);

    project.write("index.html", page("two"));
    assert_eq!(report(0)["provenance"], "built");
    assert_ne!(project.read(zip), built);

    project.write("old/index.html", page("old"));
    project.smidge(&format!("build old -o {zip} --effort fast"), 0);
    project.write("dist/game-chromium.png", "mine");
    assert_eq!(report(0)["provenance"], "built");
    assert_eq!(project.text("dist/old1-game-chromium.png"), "mine");

    project.write(zip, &built);
    let altered = report(1);
    assert!(altered["provenance"] == "altered" && altered["browsers"][0]["comparison"] == "different", "{altered}");
    project.write(zip, &built[..built.len() / 2]);
    assert!(check(&project, BRIEFLY, 2).stderr.contains("game.zip: it is not a zip, or is damaged"));
}

#[test]
fn the_zip_is_served_from_a_folder() {
    let folder = zip_of("index.html", "<p>Moths<script>fetch('index.html'); fetch('/index.html')</script>");
    let stdout = check(&folder, &format!("entry.ZIP {BRIEFLY}"), 1).stdout;
    assert!(stdout.contains("missing file: /index.html; the contest serves the game from a folder"), "{stdout}");
    assert_eq!(stdout.matches("error:").count(), 1, "{stdout}");
}

#[test]
fn the_source_has_the_files_that_the_build_missed() {
    let page = "<p>Moths<script>for (const name of ['bGV2ZWwudHh0', 'LmVudg==']) \
        fetch(atob(name)).then((it) => it.text()).then(console.log)</script>";
    let project = Folder::of(&[("index.html", page), ("level.txt", "meadow"), (".env", "SECRET=1")]);
    let stdout = check(&project, BRIEFLY, 1).stdout;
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
        let project = Folder::of(&[("index.html", page)]);
        let ran = check(&project, &format!("{BRIEFLY} --json"), 2);
        let (report, stderr) = (ran.json(), ran.stderr);
        assert!(report["passed"] == false && report["outcome"] == "inconclusive", "{report}");
        assert!(stderr.contains("error: no browser could judge the game") && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_zip_is_judged_by_its_size_and_layout() {
    let stdout = check(&zip_of("game/index.html", "<p>Moths"), "entry.ZIP --budget 50", 1).stdout;
    assert!(stdout.contains("over the budget of 50") && stdout.contains("no index.html at its top"), "{stdout}");
    let stderr = check(&Folder::of(&[("entry.zip", "<html>")]), "entry.zip", 2).stderr;
    assert!(stderr.contains("entry.zip: it is not a zip"), "{stderr}");
}

#[test]
fn with_no_browser_it_says_what_to_install() {
    let folder = zip_of("index.html", "<p>Moths");
    let nowhere = folder.path("nowhere");
    let mut command = command(&folder, "entry.ZIP --json");
    let Ran { stdout, stderr } = run(command.env("SMIDGE_CHROMIUM", &nowhere).env("SMIDGE_FIREFOX", &nowhere), 2);
    assert!(stdout.is_empty() && stderr.contains("install Chrome") && stderr.contains("install Firefox"), "{stderr}");
}

/// Processes are found by a mark in their environment or command line, which only Linux shows this simply.
#[cfg(target_os = "linux")]
mod processes {
    use std::io::{BufRead, BufReader};
    use std::path::Path;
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
        let stdout = run(command(&folder, "entry.ZIP --timeout 1").env("TMPDIR", temporary.path()), 1).stdout;
        assert_eq!(stdout.matches("error: the page hangs while starting").count(), 2, "{stdout}");
        assert_no_browser_runs(temporary.path());
        assert_no_profile_is_left(temporary.path());
    }

    #[test]
    fn a_signal_leaves_no_browser() {
        for (signal, browser) in [("INT", "chromium"), ("TERM", "firefox"), ("KILL", "chromium")] {
            let (folder, temporary) = (zip_of("index.html", HANGING), tempfile::tempdir().unwrap());
            let mut command = command(&folder, &format!("entry.ZIP --timeout 600 --browser {browser}"));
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
    let folder = Folder::of(&[
        ("index.html", page),
        ("main.css", "@import 'menu'; @import url(./bold);"),
        ("menu.css", "p { display: none }"),
        ("bold.css", "b { color: red }"),
    ]);
    check(&folder, BRIEFLY, 0);
}

#[test]
fn a_transition_does_not_run_out_during_a_slow_start() {
    // The source's module runs in a task of its own, and the first paint waits for the busy observer.
    let page =
        "<p id=a style='opacity:0;transition:opacity .3s 1.2s'>Moth</p>Night<script type=module src=main.js></script>";
    let code = "a.offsetWidth; a.style.opacity = 1; const end = new File([], '').lastModified + 2000;\n\
        new ResizeObserver(() => { while (new File([], '').lastModified < end); }).observe(a);\n\
        setTimeout(() => getComputedStyle(a).opacity == 0 || tooEarly(), 500)";
    check(&Folder::of(&[("index.html", page), ("main.js", code)]), BRIEFLY, 0);
}

#[test]
fn a_source_that_throws_where_its_build_does_not_is_named() {
    let folder = Folder::of(&[
        ("main.js", "import './rules.js'; import { hero } from './hero.js'; alert(hero.hurt())"),
        ("rules.js", "import './hero.js'; export const lives = 3"),
        (
            "hero.js",
            "import { lives } from './rules.js'; export const hero = {};\n(function (it) { let left = lives; it.hurt = () => left-- })(hero)",
        ),
    ]);
    let stdout = check(&folder, BRIEFLY, 1).stdout;
    assert!(stdout.contains("Only the source has an uncaught exception") && stdout.contains("hero.js:2:"), "{stdout}");
}

#[test]
fn a_transition_on_every_element_leaves_the_screenshot_whole() {
    let page = "<style>* { transition: opacity 9s }</style><h1>Moth</h1><script>onclick = () => name++</script>";
    let stdout = check(&Folder::of(&[("index.html", page)]), BRIEFLY, 0).stdout;
    assert!(!stdout.contains("blank"), "{stdout}");
}
