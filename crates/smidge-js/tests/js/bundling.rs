//! Every shape of project with modules.

use smidge_js::*;

use crate::oracle::*;

/// Bundles, minifies and runs a project. Gives the minified text.
#[track_caller]
pub fn assert_logs(files: &[(&str, &str)], expected: &[&str]) -> String {
    let output = minified(&bundled(files).unwrap_or_else(|error| panic!("{error}")).program);
    assert_eq!(run(&output), serde_json::to_string(expected).unwrap(), "{output}");
    output
}

#[test]
fn imports_resolve_as_in_vite() {
    let main =
        "import { a } from '@/a'; import { b } from '/src/b.ts?123'; import { c } from './c.js'; import d from 'd';
        export const unused: number = 77; console.log(a, b, c, d)";
    let files = [
        ("src/main.ts", main),
        ("src/a/index.ts", "export const a = 1"),
        ("src/b.ts", "export const b = 2"),
        ("src/c.ts", "export const c = 3"),
        ("node_modules/d/index.js", "module.exports = 4"),
        ("tsconfig.json", "\u{feff}{ // comment\n \"compilerOptions\": { \"paths\": { \"@/*\": [\"./src/*\"] } } }"),
    ];
    assert!(!assert_logs(&files, &["1", "2", "3", "4"]).contains("77"));
}

#[test]
fn const_enums_leave_no_trace() {
    let main = "import { Derived } from './derived'; import { Key, Typed } from './keys'; import { Shape } from './shapes';
        declare const enum Local { A = 8 }
        console.log(Derived.Next, Derived.After, Derived.Scaled, Gl.LINES, Gl.Both, Space.Kind.Low, Key.Up, Typed.A, Shape.Box, Local.A)";
    let files = [
        ("main.ts", main),
        ("base.ts", "export const enum Base { First, Count = 4 } export const SIZE = 16"),
        (
            "derived.ts",
            "import { Base, SIZE } from './base'; export const enum Derived { Next = Base.Count + 1, After, Scaled = SIZE * 2 }",
        ),
        ("keys.ts", "export const enum Key { Up = 'w' } export declare const enum Typed { A = 6 }"),
        ("shapes.d.ts", "export const enum Shape { Dot, Box } export const unused: number; export function f(): void"),
        (
            "types/gl.d.ts",
            "declare const enum Gl { POINTS, LINES, Both = LINES | 1 << 2 } declare namespace Space { const enum Kind { Low = -Gl.Both } }",
        ),
    ];
    assert_eq!(
        assert_logs(&files, &["5", "6", "32", "1", "5", "-5", "w", "6", "1", "8"]),
        "console.log(5,6,32,1,5,-5,\"w\",6,1,8)"
    );
}

#[test]
fn an_enum_that_is_used_as_an_object_stays_one() {
    assert_logs(
        &[("main.ts", "enum Side { Left, Right } console.log(Side[Side.Right], Object.keys(Side).length)")],
        &["Right", "4"],
    );
}

#[test]
fn class_fields_follow_the_tsconfig() {
    let main = ("main.ts", "class A { size = 1 } class B extends A { size: number } console.log(new B().size)");
    assert_logs(&[main], &["1"]);
    assert_logs(&[main, ("tsconfig.json", r#"{ "compilerOptions": { "target": "ES2020" } }"#)], &["1"]);
    assert_logs(&[main, ("tsconfig.json", r#"{ "compilerOptions": { "target": "ESNext" } }"#)], &["undefined"]);
    assert_logs(
        &[
            main,
            ("tsconfig.json", r#"{ "compilerOptions": { "target": "ESNext", "useDefineForClassFields": false } }"#),
        ],
        &["1"],
    );
}

#[test]
fn dynamic_imports_run_late_and_dead_ones_cost_nothing() {
    let late = ("late.js", "order.push('late'); export const answer = 42");
    assert_logs(
        &[
            (
                "main.js",
                "window.order = ['main']; const { answer } = await import('./late.js'); console.log(order, answer)",
            ),
            late,
        ],
        &["main,late", "42"],
    );
    let output =
        assert_logs(&[("main.js", "if (import.meta.env.DEV) import('./late.js'); console.log(1)"), late], &["1"]);
    for set in [
        "flag = 1",
        "flag ||= 1",
        "[flag] = [1]",
        "for (flag of [1]);",
        "flag = !flag",
        "flag = 0; flag--",
        "eval('flag = 1')",
    ] {
        assert_logs(&[("main.js", &format!("let flag; flag = 0; {set}; if (flag) console.log(1)"))], &["1"]);
    }
    assert_eq!(output, "console.log(1)");
}

#[test]
fn files_of_every_kind_are_imported() {
    let main = "import data, { size } from './data.json'; import shader from './a.frag'; import text from './notes.txt?raw';
        import tiles from './art/Tiles.PNG'; import icon from '/icon.svg'; import url from './a.frag?url'; import unused from './b.png';
        import './b.css'; import './more.js'; import './a.css';
        console.log(data.name, size, shader, text, tiles, icon, url, new URL('../sound.ogg', import.meta.url))";
    let files = [
        ("src/main.js", main),
        ("src/data.json", "\u{feff}{ \"name\": \"x\", \"size\": 2 }"),
        ("src/a.frag", "\u{feff}void\r\nmain"),
        ("src/notes.txt", "`${a}\\"),
        ("src/more.js", "import './c.css'"),
        ("src/art/Tiles.PNG", ""),
        ("src/b.png", ""),
        ("public/icon.svg", ""),
        ("sound.ogg", ""),
        ("src/a.css", ""),
        ("src/b.css", ""),
        ("src/c.css", ""),
    ];
    let urls = ["src/art/Tiles.PNG", "public/icon.svg", "src/a.frag", "http://game.test/sound.ogg"];
    assert_logs(&files, &[["x", "2", "void\nmain", "`${a}\\"], urls].concat());
    let bundle = bundled(&files).unwrap();
    assert_eq!(
        bundle.styles.iter().map(|path| path.file_name().unwrap()).collect::<Vec<_>>(),
        ["b.css", "c.css", "a.css"]
    );
    let urls: Vec<_> = bundle.assets.iter().map(|asset| asset.url.as_str()).collect();
    assert_eq!(urls, ["public/icon.svg", "sound.ogg", "src/a.frag", "src/art/Tiles.PNG"]);
    assert_eq!(bundle.files.len(), files.len());
    assert!(bundle.program.mapped().sources.iter().any(|source| source.path().ends_with("data.json")));
}

#[test]
fn defines_and_aliases_apply() {
    let main = "import { mode } from './debug'; const { env } = { env: import.meta.env };
        console.log(mode, LEVEL, env.MODE, env.TITLE, import.meta.env.TITLE, import.meta.env.OTHER, process.env.NODE_ENV)";
    let files = [
        ("main.ts", main),
        ("debug.ts", "export const mode = 'debug'"),
        ("release.ts", "export const mode = 'release'"),
    ];
    let defines =
        [("LEVEL", "1 + 2"), ("import.meta.env.TITLE", "'Hi'")].map(|(name, value)| (name.into(), value.into()));
    let options = BundleOptions {
        defines: defines.into(),
        aliases: vec![("debug.ts".into(), "release.ts".into())],
        ..Default::default()
    };
    let output = minified(&bundled_with(&files, options).unwrap().program);
    assert_eq!(run(&output), r#"["release","3","production","Hi","Hi","undefined","production"]"#);
}

#[test]
fn inline_modules_run_in_order_with_scopes_of_their_own() {
    let (first, second) = ("import { n } from './n.js'; let x = n; console.log(x)", "let x = 2; console.log(x)");
    let page = format!("<script type=module>{first}</script>\n<script type=module>{second}</script>");
    let folder = project(&[("index.html", &page), ("n.js", "export let n = 1")]);
    let source = Vfs::default().text(&folder.path().join("index.html")).unwrap();
    let inline = |code: &str| Script {
        source: source.clone(),
        range: page.find(code).map(|start| start..start + code.len()).unwrap(),
    };
    let options = BundleOptions { root: folder.path().to_owned(), ..Default::default() };
    let program = bundle(&[inline(first), inline(second)], &options).unwrap().program;
    assert_eq!(run(&minified(&program)), "[\"1\"]\n[\"2\"]");
    let origin = program.mapped().origin(program.text().rfind("console").unwrap()).unwrap();
    assert_eq!(origin.offset, page.rfind("console").unwrap());
}

#[test]
fn a_module_stays_strict_and_private_where_it_could_tell() {
    let logs = |code, expected: &[&str]| assert_logs(&[("main.js", code)], expected);
    logs("console.log(typeof this, function () { return typeof this }.call(1))", &["undefined", "number"]);
    logs("try { 'text'.size = 1 } catch (error) { console.log(error.name) }", &["TypeError"]);
    logs("try { undeclared = 1 } catch (error) { console.log(error.name) }", &["ReferenceError"]);
    logs(
        "var own = [1]; console.log(own, own, Object.keys(window).filter(key => window[key] == '1'))",
        &["1", "1", ""],
    );
    logs(
        "const early = [late, other]; var late = [1]; export var other = [2]; console.log(early, late, other)",
        &[",", "1", "2"],
    );
    logs("function top() {} console.log(top.name, window.top)", &["top", "undefined"]);
    logs("class Orc {} console.log(new Orc().constructor.name, typeof module)", &["Orc", "undefined"]);
    logs(
        "const unused = Math.random(); console.log(Math.random(), import.meta.url)",
        &["0.002", "http://game.test/main.js"],
    );
    assert!(!logs("let sum = 0; for (const n of [1, 2]) sum += n; console.log(sum)", &["3"]).contains(['{', '"']));
}

#[test]
fn names_that_clash_between_modules_are_still_read_as_written() {
    let files = [
        ("main.js", "import { make } from './other.js'; class Orc {} console.log(Orc.name, make().constructor.name)"),
        ("other.js", "class Orc {} export const make = () => new Orc"),
    ];
    assert_logs(&files, &["Orc", "Orc"]);
    let refers_to_itself = ("other.js", "class Orc { static own = new Orc } export const make = () => Orc.own");
    assert_logs(&[files[0], refers_to_itself], &["Orc", "Orc"]);
}

#[test]
fn a_node_program_runs_with_plain_node() {
    let main = "import path, { basename as base } from 'node:path'; import * as fs from 'fs'; import { fileURLToPath } from 'url';
        const __filename = fileURLToPath(import.meta.url); await 0;
        console.log(base(__filename), typeof path.join, fs.existsSync(import.meta.dirname), typeof require('os').EOL)";
    let options = BundleOptions { platform: Platform::Node, ..Default::default() };
    let folder = project(&[("server.js", &minified(&bundled_with(&[("server.ts", main)], options).unwrap().program))]);
    let output = std::process::Command::new("node").arg(folder.path().join("server.js")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "server.js function true string", "{output:?}");
}
