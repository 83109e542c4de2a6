//! What live code needs and the page lacks is named, and what a build script would have filled in is guessed.

use crate::support::{Folder, Project};

/// What the build says of a project that has decided on its settings.
fn said(page: &str, code: &str) -> String {
    let files = [
        ("index.html", page),
        ("main.js", code),
        ("worker.js", "if (false) postMessage(UNUSED); postMessage(VERSION)"),
        ("map.txt", "#."),
        ("smidge.toml", "define = { DEBUG = false, MODE = 'live' }"),
    ];
    Folder::of(&files).smidge("build --effort fast", 0).stderr
}

const CLASSIC: &str = "<canvas id=stage class='wide view'></canvas><script src=main.js></script>";
const MODULE: &str = "<canvas id=stage></canvas><script type=module src=main.js></script>";

#[test]
fn code_that_a_constant_switches_off_needs_nothing() {
    for code in [
        "if (DEBUG) new Inspector()",
        "DEBUG && Inspector.open(); alert(MODE == 'dev' ? process.env.PORT : 1)",
        "function inspect() { Inspector.open() } onclick = () => { if (MODE != 'live') inspect() }",
        "onclick = () => { if (!DEBUG) return; Inspector.open(document.getElementById('panel')) }",
        "const verbose = DEBUG; class Hud { inspect() { probe = Inspector } } if (verbose) new Hud().inspect()",
    ] {
        assert_eq!([said(CLASSIC, code), said(MODULE, code)], ["", ""], "{code}");
    }
    let live = said(CLASSIC, "if (DEBUG) Inspector.open()\nelse Inspector.close()");
    assert!(live.contains("main.js:2: nothing defines Inspector"), "{live}");
}

#[test]
fn what_would_throw_is_named() {
    for (page, code, warning) in [
        (MODULE, "\nscore = 0; alert(score)", "main.js:2: nothing declares score"),
        (
            MODULE,
            "export const draw = () => { for (i = 0; i < 3; i++) alert(i) }; onclick = draw",
            "nothing declares i,",
        ),
        (MODULE, "[left, right] = location.hash; alert(left + right)", "nothing declares right"),
        (CLASSIC, "'use strict'; score = 0; alert(score)", "nothing declares score"),
        (CLASSIC, "class Hero { constructor() { hero = this } } new Hero; alert(hero)", "nothing declares hero"),
        (CLASSIC, "document.getElementById('game').width = 1", "main.js:1: the code looks for `game`"),
        (
            MODULE,
            "const find = (name) => document.querySelector('.' + name); find('a').remove(); find('b').remove()",
            "`.a` and 1 more",
        ),
        (
            "<p id=a></p><p id=b></p><script id=own>{{{ JS }}}</script>",
            "document.getElementById('a').append(document.getElementById('b'), document.getElementById('own').text)",
            "the code looks for `own`",
        ),
        (
            MODULE,
            "const names = { view: 'q' }; if (import.meta.env.DEV) names.view = 'view'; document.querySelector('.' + names.view).remove()",
            "the code looks for `.q`",
        ),
        (CLASSIC, "onclick = () => { try { alert(1) } catch {} if (EDITOR) alert(2) }", "nothing defines EDITOR"),
        (CLASSIC, "window.SPEED && alert(1); if (SPEED) alert(2)", "nothing defines SPEED"),
        (MODULE, "if (typeof SPEED != 'undefined') alert(1); onclick = () => alert(SPEED)", "nothing defines SPEED"),
        (CLASSIC, "alert(global.best)", "nothing defines global"),
        (MODULE, "alert(process.env['API'])", "add `\"process.env.API\" = VALUE`"),
        (MODULE, "alert(process.env?.API)", "add `\"process.env.API\" = VALUE`"),
        ("<body onload=start()>", "", "index.html:1: a handler uses start"),
        ("<p onclick='VERBOSE && alert(1)'><script src=main.js></script>", "alert(1)", "a handler uses VERBOSE"),
        (CLASSIC, "new Worker('worker.js')", "worker.js:1: nothing defines VERSION"),
        (MODULE, "import map from './map.txt'; alert(map.split('').length)", "text_imports = [\"txt\"]"),
    ] {
        let said = said(page, code);
        assert!(said.contains(warning) && !said.contains("UNUSED"), "{code}: {said}");
    }
    for (page, code) in [
        (CLASSIC, "score = 0; alert(score)"),
        (CLASSIC, "window.SPEED && alert(SPEED); alert(typeof SPEED == 'number' ? SPEED : 1)"),
        (MODULE, "onclick = () => { if (typeof SPEED == 'undefined') return; alert(SPEED) }"),
        (MODULE, "window.SPEED = 2; onclick = () => alert(SPEED)"),
        (MODULE, "globalThis.score = 0; score = 1; onclick = () => name = score; try { gone = 1 } catch {}"),
        ("<script>var score</script><script type=module src=main.js></script>", "score = 1; alert(score)"),
        (
            CLASSIC,
            "document.querySelector('.view').remove(); document.getElementById('stage'); document.querySelector('#spare')?.remove()",
        ),
        (CLASSIC, "stage.id = 'cell' + Date.now() % 3; document.getElementById('cell2')?.remove()"),
        (CLASSIC, "document.body.innerHTML = '<p class=note>'; document.querySelector('.note').remove()"),
        (CLASSIC, "stage.classList.add('lit'); document.querySelector('.lit').remove()"),
        (
            "<input name=pace><p onclick='n = 1; remove(); start(n, event, pace, undefined)'><script src=main.js></script>",
            "function start() {}",
        ),
        (MODULE, "import map from './map.txt'; fetch(map); alert(map.length)"),
    ] {
        assert_eq!(said(page, code), "", "{code}");
    }
}

#[test]
fn init_and_a_build_with_no_settings_find_what_makes_the_code_fit() {
    let page = ("index.html", "<p class=score>7</p><script type=module src=main.js></script>");
    let in_mode = |test: &str| {
        format!(
            "const names = {{ score: 'a' }}; if ({test}) for (const key in names) names[key] = key
            console.log(document.querySelector('.' + names.score).innerText)"
        )
    };
    let modes = ["process.env.NODE_ENV === 'development'", "import.meta.env.DEV", "DEBUG"].map(in_mode);
    let modes = modes.each_ref().map(|code| [page, ("main.js", code.as_str())]);
    let mut projects: Vec<Project> = modes.iter().map(|files| (&files[..], &["7"][..], "these guesses")).collect();
    projects.extend::<[Project; 4]>([
        (
            &[
                ("main.js", "console.log(document.getElementById('g').width)"),
                ("build.js", "save(`<canvas id=${id}></canvas>`)"),
            ],
            &["300"],
            "body = ",
        ),
        (
            &[("main.js", "import map from './map.csv'; console.log(map.split(',').length)"), ("map.csv", "1,2")],
            &["2"],
            "text_imports = ",
        ),
        (
            &[
                ("main.js", "console.log(SPEED, nomangle('a')); if (DEBUG) throw 1"),
                ("build.js", "const constants = { SPEED: 2 }"),
            ],
            &["2 a"],
            "main.js:1: nothing defines DEBUG",
        ),
        (
            &[
                ("main.js", "console.log(MAX_HEALTH, MAX_SPEED)"),
                ("a.json", r#"{ "MAX_HEALTH": 1, "MAX_SPEED": 2 }"#),
                ("build.sh", "fill a.json"),
            ],
            &["1 2"],
            "define_from = ",
        ),
    ]);
    let folder = Folder::of(&[]);
    folder.assert_built(&projects);
    for index in 0..projects.len() {
        folder.smidge(&format!("init {index}"), 0);
        assert_eq!(folder.smidge(&format!("build {index} -o set.zip --effort fast"), 0).stderr, "", "{index}");
        assert!(folder.read("set.zip") == folder.read(&format!("{index}.zip")), "{index}");
    }
}

#[test]
fn no_guess_comes_from_a_file_that_the_build_script_does_not_name() {
    let secrets = ("secrets.json", r#"{ "API_KEY": "hunter2", "API_USER": "me" }"#);
    let folder = Folder::of(&[("main.js", "alert(API_KEY + API_USER)"), secrets]);
    folder.smidge("build --effort fast -o game.html", 0);
    assert!(folder.text("game.html").contains("API_KEY"));
}
