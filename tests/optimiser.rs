//! `smidge minify`, the optimiser's settings, and what the report says that it saved.

use crate::support::{Folder, ballast};

#[test]
fn a_module_is_bundled_and_minified() {
    let folder = Folder::of(&[
        (
            "main.ts",
            "import { areaOf } from './shapes';\nfor (const side of [2, 3]) console.log(areaOf({ sideLength: side }));",
        ),
        ("shapes.ts", "export function areaOf(square: { sideLength: number }) { return square.sideLength ** 2 }"),
    ]);
    folder.smidge("minify main.ts -o out.js", 0);
    let text = folder.text("out.js");
    assert!(!text.contains("areaOf") && !text.contains("sideLength") && text.len() < 90, "{text}");
    assert_eq!(folder.node("out.js").stdout, "4\n9\n");
    assert_eq!(folder.smidge("minify main.ts", 0).stdout.trim_end(), text);
}

#[test]
fn globals_stay_on_request() {
    let folder = Folder::of(&[("library.js", "function double(number) { return number * 2 }")]);
    assert_eq!(folder.smidge("minify library.js", 0).stdout.trim(), "");
    assert!(folder.smidge("minify library.js --keep-globals", 0).stdout.starts_with("function double("));
    for (code, status) in [
        ("export const double = (number: number) => number * 2", 2),
        ("export default 1", 2),
        ("export * from './library.js'", 2),
        ("export type Size = number; window.size = 1", 0),
        ("export {}; window.size = 1", 0),
    ] {
        folder.write("module.ts", code);
        let said = folder.smidge("minify module.ts --keep-globals", status).stderr;
        assert_eq!(said.contains("has no exports"), status == 2, "{code}: {said}");
    }
}

#[test]
fn what_is_stored_on_the_window_for_others_still_works() {
    let source = "globalThis.measure = side => ({ area: side * side });
        globalThis['tools'] = { twice(value) { return value * 2 } };
        globalThis.own = { hiddenTotal: Math.random() }; own.hiddenTotal += Math.random(); console.log(own.hiddenTotal < 2)";
    let folder = Folder::of(&[("api.js", source)]);
    let text = folder.smidge("minify api.js", 0).stdout;
    folder.write("out.js", format!("{text};console.log(measure(3).area, tools.twice(4))"));
    assert_eq!(folder.node("out.js").stdout, "true\n9 8\n");
    assert!(!text.contains("hiddenTotal"), "{text}");
}

#[test]
fn a_polyfill_is_not_taken_for_an_export() {
    let source = "const state = { hiddenTotal: Math.random() };
        window.cancelIdleCallback = () => state;
        setInterval(() => console.log(state.hiddenTotal++, state.hiddenTotal))";
    let minified = |source: &str| Folder::of(&[("game.js", source)]).smidge("minify game.js", 0).stdout;
    assert!(!minified(source).contains("hiddenTotal"));
    assert!(minified(&source.replace("cancelIdleCallback", "gameState")).contains("hiddenTotal"));
}

#[test]
fn bad_input_is_refused_and_nothing_is_lost() {
    let folder = Folder::of(&[("bad.js", "let = = 1"), ("good.js", "f()"), ("notes.txt", "a"), ("out.js", "old")]);
    assert!(folder.smidge("minify bad.js -o out.js", 2).stderr.contains("bad.js:1"));
    assert!(folder.smidge("minify notes.txt -o out.js", 2).stderr.contains("no JavaScript"));
    assert!(folder.smidge("minify good.js -o good.js", 2).stderr.contains("it is an input"));
    folder.smidge("minify missing.js -o out.js", 2);
    assert_eq!([folder.text("out.js"), folder.text("good.js")], ["old", "f()"]);
}

#[test]
fn the_console_goes_only_when_configured() {
    let folder = Folder::of(&[("main.js", "console.log('debugging'); alert(1)")]);
    assert!(folder.smidge("minify main.js", 0).stdout.contains("debugging"));
    folder.write("smidge.toml", "drop_console = true");
    assert_eq!(folder.smidge("minify main.js", 0).stdout.trim(), "alert(1)");
}

#[test]
fn the_report_says_what_inlining_saved() {
    let steps: String = (0..20).map(|n| format!("function step{n}(a) {{ f(a, {n}); g(a) }}\n")).collect();
    let calls: String = (0..20).map(|n| format!("step{n}(event);")).collect();
    let folder = Folder::of(&[("main.js", &format!("{steps} onclick = event => {{ {calls} }};\n{}", ballast()))]);
    let report = folder.smidge("report --effort fast --json", 0).json();
    let saving = report["savings"].as_array().unwrap().iter().find(|saving| saving["name"] == "single uses");
    assert!(saving.is_some_and(|saving| saving["bytes"].as_i64().unwrap() > 10), "{}", report["savings"]);
}
