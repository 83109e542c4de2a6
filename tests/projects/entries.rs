//! A page that a build script completes, a source that lies elsewhere, and settings that must not be passed over.

use crate::support::{Folder, light_ballast};

const IN_FUNCTION: (&str, &str) = ("index.html", "<script>(() => { GAME_SOURCE })()</script>");
const MAIN: (&str, &str) = ("src/main.ts", "import { two } from './two'; console.log(two as number, c.width)");
const TWO: (&str, &str) = ("src/two.ts", "export const two = 2");
const NOTE: &str = "so src/main.ts goes there";

#[test]
fn the_usual_script_goes_where_the_build_script_would_put_it() {
    let pages = [
        "<canvas id=c></canvas>",
        "<canvas id=c></canvas><script>{{{ JS }}}</script>",
        "<canvas id=c></canvas><script>\r\n  <%= js %>\r\n</script>",
        "<canvas id=c></canvas><SCRIPT type=module>GAME_SOURCE</SCRIPT>",
        "<canvas id=c></canvas><script>/* inject */</script>",
        "<canvas id=c></canvas><script>onerror = alert</script><script>${code}</script>",
        "<canvas id=c></canvas>{{ js }}",
        "<canvas id=c></canvas><script>'use strict'; (() => { __js__ })()</script>",
        "<canvas id=c></canvas><script>onload = function () {\n  /* code */\n};</script>",
        "<canvas id=c></canvas><script>\"use strict\";/*CODE*/</script>",
        "<canvas id=c></canvas><script src='{{ bundle }}'></script>",
        "<script src=bundle.js></script><canvas id=c></canvas>",
    ];
    let files = pages.map(|page| [("index.html", page), MAIN, TWO]);
    let mut projects: Vec<_> = files.iter().map(|files| (&files[..], &["2 300"][..], NOTE)).collect();
    projects.extend::<[crate::support::Project; 13]>([
        (&[("shell.template", "<canvas id=c></canvas><script>__js__</script>"), ("notes.tpl", "a"), MAIN, TWO], &["2 300"], "starts from shell.template"),
        (&[("smidge.toml", "body = '<canvas id=c width=7></canvas>'"), MAIN, TWO], &["2 7"], ""),
        (&[("index.html", "<script src=src/main.js></script><p id=c>"), ("src/main.js", "import './two.js'"), ("src/two.js", "console.log(c.id)")], &["c"], ""),
        (&[("index.html", "<script>var two = 2</script><script defer src=a.js></script>"), ("a.js", "export const one = 1; console.log(one, two)")], &["1 2"], ""),
        (
            &[
                ("index.html", "<link rel=stylesheet href=bundle.css><p id=p></p><script type=module src=a.js></script>"),
                ("a.js", "import './look.css'; console.log(p.offsetWidth)"),
                ("look.css", "p { width: 7px }"),
            ],
            &["7"],
            "bundle.css is no source file",
        ),
        (&[("index.html", "<canvas id=c></canvas><script type=module src=./src/main.js></script>"), MAIN, TWO], &["2 300"], ""),
        (
            &[
                ("index.html", "<link rel=stylesheet href=main.css><p id=p></p><script src=build.js></script>"),
                ("build.js", "require('fs')"),
                ("src/entry.js", "console.log(p.offsetWidth)"),
                ("src/css/main.css", "@import 'sizes';"),
                ("src/css/sizes.css", "p { width: 7px }"),
            ],
            &["7"],
            "so src/entry.js goes there",
        ),
        (&[("public/index.html", "<canvas id=c></canvas>"), MAIN, TWO], &["2 300"], "starts from public/index.html"),
        (&[("web/play.html", "<script src=../a.js></script>"), ("a.js", "console.log(1)")], &["1"], "starts from web/play.html"),
        (
            &[("src/index.html", "<style>{{{ CSS }}}</style><p id=p></p><script>{{{ JS }}}</script><p id=q>"), ("src/css/a.css", "p { width: 7px }"), ("src/js/index.js", "console.log(p.offsetWidth, typeof q)")],
            &["7 undefined"],
            "is styled with src/css/a.css",
        ),
        (&[("index.html", "<p>"), ("main.js", "console.log(1)"), ("unused.js", "throw 1")], &["1"], "so main.js goes there"),
        (&[("index.html", "<p>"), ("main.js", "console.log(require('./b'))"), ("b.js", "module.exports = 5")], &["5"], "so main.js goes there"),
        (
            &[
                ("index.html", "<p id=p title='<%= tip %>'>%VITE_NAME%</p><!-- dev -->\n<script src=gone.js></script><!-- /dev --><script>{{{ JS }}}</script>"),
                ("a.js", "console.log(p.title, p.innerHTML)"),
                (".env", "VITE_NAME=<b>"),
                ("smidge.toml", "entry = ['index.html', 'a.js']\ndev_blocks = ['dev', '/dev']\ndefine.tip = \"it's\""),
            ],
            &["it's &lt;b&gt;"],
            "",
        ),
    ]);
    Folder::of(&[]).assert_built(&projects);
}

#[test]
fn what_cannot_work_is_said() {
    let cases: [(&[_], _, _); 15] = [
        (
            &[("index.html", "<script src=dist/all.js></script>"), ("dist/all.js", "alert(1)"), MAIN, TWO],
            0,
            "main.ts is not in the build",
        ),
        (
            &[("index.html", "<script src=bundle.min.js></script>"), ("bundle.min.js", "alert(1)"), MAIN, TWO],
            0,
            "main.ts is not in the build",
        ),
        (
            &[("index.html", "<script src=a.js></script>"), ("a.js", "alert(require('./b'))"), ("b.js", "")],
            0,
            "`type=\"module\"`",
        ),
        (
            &[("index.html", "<link rel=stylesheet href=stlye.css>"), ("main.js", "import './a.css'"), ("a.css", "")],
            2,
            "cannot find the stylesheet",
        ),
        (&[("index.html", "<p>"), ("smidge.toml", "body = '<p>'")], 2, "`body` is for a project that has no page"),
        (
            &[IN_FUNCTION, ("main.js", "for (var status = 1; status < 3; ) alert(status++)")],
            2,
            "`status` is the window's",
        ),
        (&[IN_FUNCTION, ("main.js", "const top = 1; alert(top)")], 2, "`top` is the window's"),
        (&[IN_FUNCTION, ("main.js", "let name = 1; alert(name)")], 0, "goes there"),
        (&[("index.html", "<canvas></canvas>")], 0, "the build has no code"),
        (&[("index.html", "<script>{{{ JS }}}</script>")], 0, "the build has no code"),
        (&[("index.html", "<script>onerror = alert</script>"), MAIN, TWO], 0, "main.ts is not in the build"),
        (
            &[("index.html", "<script>alert(1)</script>\n<%= banner %>")],
            0,
            "index.html:2: nothing fills this placeholder",
        ),
        (
            &[("index.html", "<img src=a.png onload=alert(1)>"), ("a.png", ""), ("smidge.toml", "exclude = 'a.png'")],
            0,
            "a.png is excluded",
        ),
        (
            &[("a/play.html", "<script>alert(1)</script>"), ("b/play.html", "<script>alert(2)</script>")],
            2,
            "candidates:\n  a/play.html\n  b/play.html",
        ),
        (&[("code/boot.js", "import './b.js'"), ("code/b.js", "")], 2, "candidates:\n  code/boot.js\n"),
    ];
    for (files, code, message) in cases {
        let said = Folder::of(files).smidge("build --effort fast", code).stderr;
        assert!(said.contains(message), "wanted {message}, got {said}");
    }
}

#[test]
fn a_packed_page_is_not_taken_for_the_source() {
    let folder = Folder::of(&[("old.js", &format!("{}console.log('old')", light_ballast()))]);
    folder.smidge("build old.js -o built.html --effort fast", 0);
    folder.smidge("pack old.js -o dirty.html --dirty --packer model --effort fast", 0);
    let (built, dirty) = (folder.text("built.html"), folder.text("dirty.html"));
    let minified = format!("<script>{}</script>", folder.text("old.js"));
    let linking = format!("<a href=help.html>Help</a>{minified}");
    let source = ("src/index.html", "<canvas id=c></canvas><script type=module src=main.ts></script>");
    folder.assert_built(&[
        (&[("index.html", &built), source, MAIN, TWO], &["2 300"], "index.html is a tool's output"),
        (&[("index.html", &minified), source, MAIN, TWO], &["2 300"], "index.html is a tool's output"),
        (&[("index.html", &dirty), ("src/main.js", "console.log('new')")], &["new"], "starts from src/main.js"),
        (&[("index.html", &built)], &["old"], "is packed already"),
        (&[("index.html", &minified)], &["old"], ""),
        (&[("index.html", &minified), ("room.html", "<h1>Cave</h1>")], &["old"], ""),
        (&[("index.html", &linking), ("help.html", "<script src=a.js></script>"), ("a.js", "alert(1)")], &["old"], ""),
    ]);
}

#[test]
fn settings_are_found_in_any_case_and_from_below() {
    for name in ["smidge.TOML", "Smidge.toml"] {
        let folder = Folder::of(&[(name, "define.SIZE = 42"), ("src/deep/main.js", "alert(SIZE)")]);
        assert_eq!(folder.smidge("minify src/deep/main.js", 0).stdout.trim(), "alert(42)");
        let below = |line| folder.command(line).current_dir(folder.path("src/deep")).output().unwrap();
        assert_eq!(below("minify main.js").stdout.trim_ascii(), b"alert(42)");
        assert!(String::from_utf8_lossy(&below("build --effort fast").stderr).contains(&format!("{name} is not used")));
        folder.write("src/.git/HEAD", "");
        assert_eq!(below("minify main.js").stdout.trim_ascii(), b"alert(SIZE)");
    }
}

#[test]
fn an_excluded_icon_takes_its_link_with_it() {
    let page = "<link rel=icon href=icon.png?2><LINK REL='apple-touch-icon' HREF='/icon.png'><script>console.log(document.querySelector('link'))</script>";
    Folder::of(&[]).assert_built(&[(
        &[("index.html", page), ("icon.png", ""), ("smidge.toml", "exclude = '*.png'")],
        &["null"],
        "",
    )]);
}

#[test]
fn an_image_that_is_marked_inline_becomes_its_markup() {
    let folder = Folder::of(&[
        ("art/map.svg", "<?xml version='1.0'?>\r\n<svg id=map>\r\n<rect id=wall width='7'/></svg>\r\n"),
        ("main.js", "alert(document.getElementById('wall').getAttribute('width'))"),
    ]);
    for (tag, is_inlined) in [
        ("<img inline src=art/map.svg>", true),
        ("<IMG SRC='./art/map.svg' INLINE />", true),
        ("<img src=art/map.svg>", false),
    ] {
        folder.write("index.html", format!("{tag}<script src=main.js></script>"));
        let ran = folder.smidge("build -o out/game.html --effort fast", 0);
        assert_eq!(ran.stderr.contains("the code looks for `wall`"), !is_inlined, "{}", ran.stderr);
        assert_eq!(folder.text("out/game.html").contains("<img"), !is_inlined, "{tag}");
    }
}

#[test]
fn a_build_script_is_not_taken_for_its_output() {
    let folder = Folder::of(&[
        ("build.js", "import { rollup } from 'rollup'; rollup({ input: 'src/main.js' })"),
        ("src/index.html", "<p></p><script src=build.js></script>"),
        ("src/main.js", "alert('the game')"),
    ]);
    let said = folder.smidge("build -o out/game.html --effort fast", 0).stderr;
    assert!(said.contains("so src/main.js goes there") && folder.text("out/game.html").contains("the game"), "{said}");
}

#[test]
fn a_guess_keeps_what_the_page_and_the_build_script_say() {
    let main = ("src/main.js", "console.log(document.getElementById('c')?.id)");
    let late = [
        "<script>onload = () => { GAME_SOURCE }</script><p id=c>",
        "<script type=module>{{{ JS }}}</script><p id=c>",
        "<script defer src=bundle.js></script><p id=c>",
    ]
    .map(|page| [("index.html", page), main]);
    let mut projects: Vec<crate::support::Project> =
        late.iter().map(|it| (&it[..], &["c"][..], "goes there")).collect();
    let page = ("index.html", "<p id=c><script>GAME_SOURCE</script>");
    let listed = [
        page,
        main,
        ("src/input.js", "console.log('input')"),
        ("src/cheats.js", "console.log('cheats')"),
        ("build.js", "require('fs'); const files = ['src/input.js', /* 'src/cheats.js', */ 'src/main.js']"),
    ];
    let scripts = r#"{"scripts":{"dev":"esbuild --define:CHEATS=true","build":"esbuild --define:CHEATS=false --define:TITLE='\"Cat 1.10\"'"}}"#;
    let defined = [page, ("src/main.js", "console.log(CHEATS, TITLE)"), ("package.json", scripts)];
    let own =
        [("index.html", "<p id=c>{{ script }}</p><script src=a.js></script>"), ("a.js", "console.log(c.innerText)")];
    let drawing = [
        ("index.html", "<img inline id=c src=a.svg><script src=src/main.js></script>"),
        ("a.svg", "<svg id=a></svg>"),
        main,
    ];
    projects.extend::<[crate::support::Project; 4]>([
        (&listed, &["input", "c"], "guessed order"),
        (&defined, &["false Cat 1.10"], "uses these guesses"),
        (&own, &["{{ script }}"], ""),
        (&drawing, &["c"], ""),
    ]);
    Folder::of(&[]).assert_built(&projects);
}

#[test]
fn a_bundlers_results_bring_what_they_load_and_nothing_from_outside() {
    let folder = Folder::of(&[
        ("out/index.html", "<script type=module src=assets/main.js></script>"),
        ("out/assets/main.js", "new Image().src = new URL('hero-x1.svg', import.meta.url).href; fetch('level.map')"),
        ("stale.json", "[]"),
    ]);
    ["hero.svg", "out/assets/hero-x1.svg", "out/level.map", "out/main.js.map"]
        .iter()
        .for_each(|it| folder.write(it, "<svg/>"));
    let json = folder.smidge("build . -o a.zip --effort fast --json --bundled out out/index.html stale.json", 0).json();
    let paths: Vec<_> = json["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect();
    let has = |end: &str| paths.iter().any(|it| it.ends_with(end));
    assert!(has("hero-x1.svg") && has("level.map") && !has("hero.svg") && !has("js.map"), "{paths:?}");
}

#[test]
fn a_build_script_is_read_command_by_command() {
    let page = ("index.html", "<script>GAME_SOURCE</script>");
    let main = ("src/main.js", "// Keys are in input.js.\nconsole.log(CHEATS, SPEED + 1)");
    let (input, editor) = (("src/input.js", "console.log('input')"), ("src/editor.js", "console.log('editor')"));
    let shell = "rm -rf dist/* && cat src/input.js \\\n src/main.js | terser --define CHEATS=false --define SPEED=2\n\
        terser src/editor.js\ncp art/*/*.png dist";
    let node = "require('child_process').execFileSync('esbuild', ['src/main.js', '--define:CHEATS=false', '--define:SPEED=2', '-x'])";
    let package = r#"{"scripts":{"release":"esbuild src/main.js --define:CHEATS=false","editor":"esbuild src/editor.js",
        "build":"esbuild src/main.js --define:CHEATS=true --define:SPEED=2"}}"#;
    let own_scope = [
        ("index.html", "<script type=module>GAME_SOURCE</script>"),
        ("src/main.js", "var status = 0; console.log(status += 1)"),
    ];
    Folder::of(&[]).assert_built(&[
        (&[page, main, input, editor, ("build.sh", shell)], &["input", "false 3"], "guesses"),
        (&[page, main, editor, ("build.js", node)], &["false 3"], "guesses"),
        (&[page, main, editor, ("package.json", package)], &["false 3"], "guesses"),
        (&own_scope, &["1"], "goes there"),
    ]);
}
