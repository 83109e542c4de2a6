//! `smidge init`, and the settings for what build scripts do.

use crate::support::{Folder, Project};

#[test]
fn init_sets_up_projects_that_have_build_scripts() {
    let projects: [Project; 6] = [
        (
            &[
                ("index.html", "<script type=module src=all.js></script>"),
                ("src/a.js", "const one = 1"),
                ("src/main.js", "console.log(one)"),
            ],
            &["1"],
            "take the place of all.js",
        ),
        // No name sorts into a working order.
        (
            &[
                ("source/template.html", "<canvas id=c></canvas><script>{{{ JS }}}</script>"),
                (
                    "source/a-start.js",
                    "const hero = new Hero(); console.log(hero.size, nomangle('m'), LAYER, c.nomangle(getContext)('2d').twice(2)); if (DEBUG) alert(1)",
                ),
                (
                    "source/b-hero.js",
                    "class Hero extends Thing { constructor() { super(); this.size = scaled(WIDTH) } }",
                ),
                ("source/c-scale.js", "const scaled = (n) => n * zoom"),
                ("source/d-thing.js", "class Thing { update() { return hero } }"),
                ("source/e-zoom.js", "zoom = 2"),
                ("source/f-canvas.js", "CanvasRenderingContext2D.prototype.twice = (n) => n * 2"),
                (
                    "build.js",
                    "require('fs').writeFileSync('ran', ''); let layer = 5; const all = { FIRST: layer++, LAYER: layer++, WIDTH: 8, DEBUG: true }",
                ),
            ],
            &["16 m 6 4"],
            "",
        ),
        (
            &[
                ("index.html", "<script src=js/debug.js?1></script><script src=js/game.js></script>"),
                ("js/debug.js", "const debug = 1; function ASSERT() { throw 1 }"),
                ("js/release.js", "const debug = 0; function ASSERT() {}"),
                ("js/game.js", "ASSERT(); console.log(debug, /*DEBUG[*/ 'build/' + /*]*/ 'l', SPEED, TITLE)"),
                ("constants.json", r#"{ "SPEED": 1.5, "TITLE": "Moth" }"#),
            ],
            &["0 l 1.5 Moth"],
            "",
        ),
        (
            &[
                ("src/html/index.html", "<title><%= title %></title><script src=game.js></script>"),
                (
                    "src/ts/game.ts",
                    "import { one } from '@/lib/one'; import { max } from 'maths';\n// @ifdef DEBUG\nthrow 1\n// @endif\nconsole.log(max(one), document.title, process.env.DEBUG, __VERSION__)",
                ),
                ("src/ts/lib/one.ts", "export const one = 1"),
                ("webpack.config.js", "module.exports = { externals: { maths: 'Math' }, title: 'A \"moth\"' }"),
                ("package.json", r#"{ "scripts": { "build": "touch ran; esbuild --define:__VERSION__=3" } }"#),
            ],
            &["1 A \"moth\" false 3"],
            "",
        ),
        (
            &[
                ("page.html", "<script src=build/all.js></script>"),
                ("code/z.js", "var log = ['z']"),
                ("code/m.js", "log.push('m')"),
                ("code/a.js", "log.push('a'); console.log(`${log}`)"),
                ("code/old.js", "log = null"),
                ("build.sh", "touch ran\ncat code/z.js \\\n code/m.js code/a.js > build/all.js"),
            ],
            &["z,m,a"],
            "",
        ),
        (&[("code/boot.js", "import './b.js'"), ("code/b.js", "console.log('b')")], &["b"], ""),
    ];
    let folder = Folder::of(&[]);
    for (index, (files, ..)) in projects.iter().enumerate() {
        files.iter().for_each(|(name, text)| folder.write(&format!("{index}/{name}"), text));
        let ran = folder.smidge(&format!("init {index}"), 0);
        assert_eq!(ran.stderr, "", "{}", folder.text(&format!("{index}/smidge.toml")));
        assert!(ran.stdout.lines().count() > 1 && !folder.path(&format!("{index}/ran")).exists());
        let settings = format!("{index}/smidge.toml");
        folder.write(&settings, folder.text(&settings).replace("# dev_blocks", "dev_blocks"));
    }
    folder.assert_built(&projects);
}

#[test]
fn init_keeps_settings_and_invents_no_value() {
    let folder = Folder::of(&[("main.js", "alert(SECRET_SAUCE)"), ("smidge.TOML", "# mine")]);
    assert!(folder.smidge("init", 2).stderr.contains("exists already"));
    let ran = folder.smidge("init --print", 0);
    assert!(
        ran.stdout.contains("\n# SECRET_SAUCE = ") && ran.stderr.contains("nothing defines SECRET_SAUCE"),
        "{}",
        ran.stderr
    );
    assert_eq!(folder.text("smidge.TOML"), "# mine");
    let golfed = Folder::of(&[("main.js", "c.fillRect(0, 0, a.width, 9)")]).smidge("init --print", 0);
    assert!(golfed.stdout.contains("target = \"js1k\"") && !golfed.stderr.contains("warning"), "{}", golfed.stderr);
    let generated = Folder::of(&[
        ("src/main.js", "function start() { alert(SPEED) }"),
        ("src/speed.js", "const SPEED = 1"),
        ("build.sh", "make-levels > src/start.js"),
    ]);
    assert!(generated.smidge("init", 0).stderr.contains("cannot find src/start.js"));
    assert!(Folder::of(&[]).smidge("init", 2).stderr.contains("`smidge new`"));
}

#[test]
fn the_settings_do_what_build_scripts_do() {
    let code = "let n = 1
        mark(console).log(mark(n + 1,) * 2, glsl`a${n}`, [1].map((mark) => mark), '// <dev>', ((mark) => mark(1))((it) => -it))
        //<dev>
        throw 'é' /* <dev> */ /* </dev> */
        throw 2
        // </dev>
        // #if DEBUG
        // #if OTHER
        // #endif
        const mode = 'debug'
        // #else
        const mode = 'release'
        // #endif
        console.log(mode, SIZE, COLOUR, KEYS.UP, Object.keys(KEYS).length, WINS)";
    let settings = "define_from = 'made.json'\nbefore = 'node make.cjs'\nidentity = ['mark', 'glsl']\n\
        dev_blocks = [['// <dev>', '// </dev>'], ['#if DEBUG', '#endif']]\n[define]\nWINS = 2";
    let make = (
        "make.cjs",
        r##"require("fs").writeFileSync("made.json", JSON.stringify({ SIZE: 3, COLOUR: "'#fec'", KEYS: { UP: 38, "a-b": 1 }, WINS: 1 }))"##,
    );
    let imports = "import maths, { max, PI as pi, type Kind } from 'maths'; import * as JSON from 'json'; import { min, all } from './again';
        const shadow = (Math: Kind) => max(Math, 1);
        window.finished = import('json').then((it) => console.log(shadow(4), { max }.max(2), pi > 3, maths.abs(-1), JSON.stringify([1]), min(7), all.sign(3), it === JSON))";
    let log = ["4 a1 [1] // <dev> -1", "release 3 #fec 38 2 2"];
    Folder::of(&[]).assert_built(&[
        (&[("main.js", code), ("smidge.toml", settings), make], &log, "before"),
        (&[("main.ts", &format!("export {{}}\n{code}")), ("smidge.toml", settings), make], &log, "before"),
        (
            &[
                ("main.ts", imports),
                ("again.js", "export { min } from 'maths'; export * as all from 'maths'"),
                ("smidge.toml", "[globals]\nmaths = 'Math'\njson = 'JSON'"),
            ],
            &["4 2 true 1 [1] 7 1 true"],
            "",
        ),
    ]);
    let unclosed =
        Folder::of(&[("main.js", "\n// <dev>\nalert(1)"), ("smidge.toml", "dev_blocks = ['<dev>', '</dev>']")]);
    assert!(unclosed.smidge("build", 2).stderr.contains("main.js:2:1: no `</dev>` ends this block"));
}

#[test]
fn a_shell_script_gives_the_list_without_its_comments() {
    let list =
        "cat lib/dice.js\ncat src/dev.js src/prod.js\n#cat src/gone.js\ncat src/rules.js src/main.js > dist/all.js";
    let folder = Folder::of(&[
        ("build.sh", list),
        ("lib/dice.js", "const roll = () => 4"),
        ("src/dev.js", "const DEBUG = true"),
        ("src/prod.js", "const DEBUG = false"),
        ("src/rules.js", "const lives = DEBUG ? 99 : roll()"),
        ("src/main.js", "alert('lives: ' + lives)"),
    ]);
    folder.smidge("init", 0);
    assert_eq!(folder.smidge("build -o out/game.js --effort fast", 0).stderr, "", "{}", folder.text("smidge.toml"));
    assert!(folder.text("out/game.js").contains('4') && !folder.text("out/game.js").contains("99"));
}

#[test]
fn a_single_constant_is_found_in_a_json_file() {
    let files = [
        ("main.js", "alert(SPEED)"),
        ("constants.json", r#"{"SPEED":4}"#),
        ("build.js", "require('./constants.json')"),
    ];
    let folder = Folder::of(&files);
    folder.smidge("init", 0);
    assert!(folder.text("smidge.toml").contains("\nSPEED = 4"), "{}", folder.text("smidge.toml"));
}
