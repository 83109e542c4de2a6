//! `smidge check` names what makes a build differ, its advice works, and the report shows what it ran.

use crate::support::{Folder, light_ballast, noisy_png};
use serde_json::{Value, json};

const PAGE: &str = "<canvas id=c></canvas><script src=main.js></script>";
const CHECK: &str = "check --effort fast --browser chromium --seconds 1 --steps 0";

/// Code that ends in a value to draw.
fn game(code: &str, value: &str, settings: &str) -> Folder {
    let code = format!("{code}\nc.getContext('2d').fillText({value}, 9, 9)");
    Folder::of(&[("index.html", PAGE), ("main.js", &code), ("smidge.toml", settings)])
}

/// Each subject with its first line. The advice, alone or with the old settings' other keys, must pass.
#[track_caller]
fn blamed(folder: &Folder, others: &str) -> (Value, Value) {
    let culprit = folder.smidge(&format!("{CHECK} --json"), 1).json()["culprit"].take();
    assert!(culprit["bug_report"].as_str().unwrap().contains(env!("CARGO_PKG_VERSION")));
    folder.write("smidge.toml", format!("{}\n{others}", culprit["setting"].as_str().unwrap()));
    folder.smidge(CHECK, 0);
    let subjects = culprit["subjects"].as_array().unwrap().iter();
    (culprit["transformations"].clone(), subjects.map(|it| json!([it["name"], it["locations"][0]["line"]])).collect())
}

#[test]
fn forced_property_names_are_found_one_by_one() {
    let code = "const hero = { hearts: 3 }, saved = JSON.parse('{\"pace\":4,\"armour\":2}')\nhero.hearts += saved.pace";
    let folder = game(code, "hero.hearts * saved.armour", "props.mode = 'all'");
    // This zip is current, so check has to make it again from its choices.
    folder.smidge("build --effort fast", 0);
    assert_eq!(blamed(&folder, "mode = 'all'"), (json!(["properties"]), json!([["armour", 3], ["pace", 2]])));
}

#[test]
fn a_broken_assumption_is_traced_to_its_variable() {
    let code = "const other = () => 1\nfunction where() { return new Error().stack.includes('where') }";
    let folder = game(&format!("{code}\n{}", light_ballast()), "where() + other()", "");
    assert_eq!(blamed(&folder, ""), (json!(["variables"]), json!([["where", 2]])));

    let folder = game(
        "function size(width, unused) { return width }",
        "size(1) + String(size).includes('unused')",
        "target = 'js1k'",
    );
    folder.write("main.js", folder.text("main.js").replace("c.getContext('2d')", "c"));
    let words = folder.smidge(CHECK, 1).stdout;
    assert!(
        words.contains("the variable `unused`\n    main.js:1:22") && words.contains("keep = [\"unused\"]"),
        "{words}"
    );
}

#[test]
fn an_image_whose_size_is_read_is_named() {
    let code =
        "const loads = () => performance.getEntriesByType('resource').filter((load) => load.initiatorType == 'img')
        onload = () => c.getContext('2d').fillText(loads().some((load) => load.decodedBodySize == SIZE), 9, 30)";
    let level = noisy_png(12, 2).0;
    let folder = game(&code.replace("SIZE", &level.len().to_string()), "1", "");
    folder.write("index.html", format!("<img src=art/hero.png><img src=art/level.png>{PAGE}"));
    folder.write("art/hero.png", noisy_png(9, 1).0);
    folder.write("art/level.png", level);
    assert_eq!(blamed(&folder, ""), (json!(["images"]), json!([["art/level.png", null]])));
}

#[test]
fn a_later_change_to_the_zip_is_not_blamed_on_the_build() {
    let folder = game("", "1", "");
    folder.smidge("build --effort fast", 0);
    let other = game("", "2", "");
    other.smidge("build --effort fast", 0);
    folder.write("dist/game.zip", other.read("dist/game.zip"));
    let culprit = folder.smidge(&format!("{CHECK} --json"), 1).json()["culprit"].take();
    assert!(culprit["explanation"].as_str().unwrap().contains("after its build") && culprit["setting"].is_null());
}

#[test]
fn each_transformation_can_be_switched_off_and_the_game_stays_the_same() {
    let code = "const enum Side { Left } enum Mood { Calm, Wild }
        const box = { wide: 3, clicks: 0 }, size = 20, motto = 'lamp', twice = (value) => value * 2
        class Moth { wingspan = 2; constructor() { this.wingspan += size } }
        function flap(times, unused) { return Math.sin(times) > 2 ? flap(times + 1, 0) : times }
        function once() { const late = Date.now() > 0; console.log(late, late) }
        once(); window.moth = new Moth(); onclick = () => alert(motto + name + motto + box.clicks++ + box.clicks)
        onkeydown = () => { for (var turn = 0; turn < 2; ++turn) while (confirm(turn) !== true) alert(turn) }
        console.log(flap(1, 2), twice(box.wide), twice(size), Side.Left, Mood.Wild, moth.wingspan, 6 * 7, p.offsetWidth, flap(2, 1))";
    let page =
        "<style>p { width: 7.0px }</style> <!-- note --> <p id=p> </p><img src=art.png><script src=main.ts></script>";
    let folder = Folder::of(&[("index.html", page), ("main.ts", &format!("{code}\n{}", light_ballast()))]);
    folder.write("art.png", noisy_png(9, 1).0);
    let names = "images assets styles markup objects constants parameters tiny-functions single-uses arrows spellings \
        properties peephole variables packing";
    let (mut pages, mut zips) = (Vec::new(), std::collections::BTreeSet::new());
    let mut idle = Vec::new();
    let all = names.split(' ').collect::<Vec<_>>();
    for (index, disabled) in [&[][..], &all].into_iter().chain(all.chunks(1)).enumerate() {
        folder.write("smidge.toml", format!("disable = {disabled:?}"));
        folder.smidge(&format!("build --effort fast -o {index}.zip"), 0);
        idle.extend((!zips.insert(folder.read(&format!("{index}.zip")))).then_some(disabled));
        pages.push(folder.unzip(&format!("{index}.zip")));
    }
    assert!(idle.is_empty(), "{idle:?} change nothing");
    assert_eq!(folder.visit(&pages), vec![["true true", "1 6 40 0 1 22 42 7 2"]; pages.len()]);
    folder.write("smidge.toml", "disable = 'inlinig'");
    assert!(folder.smidge("build", 2).stderr.contains("smidge.toml:1:11: unknown `disable` value `inlinig`"));
}

#[test]
fn the_report_shows_what_check_ran_while_the_file_stays_the_same() {
    let code = "function reached(size) {
          return size > 1 ? size : Math.sin(size) * innerWidth
        }
        function secret() {
          alert('found')
          secret()
        }
        ondrop = secret";
    let folder = game(code, "reached(innerWidth) + reached(innerHeight)", "");
    let report = || folder.smidge("report --effort fast --json", 0).json();
    let file =
        |report: &Value| report["parts"].as_array().unwrap().iter().find(|it| it["name"] == "main.js").unwrap().clone();
    assert!(report()["check"].is_null());
    folder.smidge(CHECK, 0);

    let checked = report();
    let (lines, functions) = (&file(&checked)["coverage"], &file(&checked)["functions"]);
    let has = |kind: &str, line: usize| lines[kind].as_array().unwrap().contains(&line.into());
    assert!(has("partly", 2) && has("never", 5) && has("never", 6) && has("ran", 9), "{lines}");
    let idle = functions.as_array().unwrap().iter().filter(|it| it["never_ran"] == true);
    assert!(idle.map(|it| &it["name"]).eq(["secret"]), "{functions}");
    assert!(folder.smidge("report --effort fast", 0).stdout.contains("but never\n"));

    folder.write("main.js", format!("\n{}", folder.text("main.js")));
    let stale = report();
    assert!(stale["check"]["changed"] == json!(["main.js"]) && file(&stale)["coverage"].is_null());
}
