//! `smidge report`.

mod support;

use serde_json::Value;
use support::{Folder, ballast, noisy_png, numbers};

const HOSTILE: &str = "// </script><img src=x onerror=\"console.log('ran')\"><!-- \"report.json\"";

fn sum(list: &Value, field: &str) -> i64 {
    list.as_array().unwrap().iter().map(|item| item[field].as_i64().unwrap()).sum()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn project(long: &str) -> Folder {
    let noise: String = numbers(3).take(400).map(|number| char::from(b'a' + (number % 26) as u8)).collect();
    let lines = format!(
        "export function dear() {{\n  console.log('{noise}');\n  console.log('{}');\n}}\n{HOSTILE}",
        "a".repeat(400)
    );
    let folder = Folder::of(&[
        (
            "index.html",
            "<link rel=stylesheet href=look.css><img src=big.png><img src=small.png><script type=module src=main.js></script>",
        ),
        ("look.css", "img { width: 5px }"),
        ("main.js", &format!("import {{ dear }} from './lines.js';\nonclick = onkeydown = dear;\n{long}")),
        ("lines.js", &lines),
        ("server.js", "console.log('a server')"),
        ("smidge.toml", "[outputs]\n's.js' = 'server.js'"),
    ]);
    folder.write("big.png", noisy_png(150, 1).0);
    folder.write("small.png", noisy_png(4, 1).0);
    folder
}

#[test]
fn parts_add_up_to_the_zip_and_lines_show_their_packed_cost() {
    for long in [String::new(), ballast()] {
        let folder = project(&long);
        let report = folder.smidge("report --json --effort fast", 0).json();
        folder.smidge("build --effort fast", 0);
        let (parts, zip_bytes) = (&report["parts"], folder.read("dist/game.zip").len() as i64);
        assert_eq!((sum(parts, "bytes"), report["bytes"].as_i64()), (zip_bytes, Some(zip_bytes)));
        for name in ["index.html", "look.css", "main.js", "lines.js", "server.js"] {
            assert_eq!(named(parts, name)["bytes"], sum(&named(parts, name)["functions"], "bytes"));
        }
        assert!(
            named(parts, "big.png")["bytes"].as_u64() > Some(5000)
                && named(parts, "small.png")["bytes"].as_u64() > Some(30)
        );
        assert_eq!(parts.to_string().contains("(decoder)"), !long.is_empty());

        // Two lines of one length: 400 random letters hold 235 bytes, and 400 equal ones next to nothing.
        let lines = named(parts, "lines.js");
        let cost = |line: usize| lines["lines"][line - 1].as_f64().unwrap();
        assert!((220.0..340.0).contains(&cost(2)) && cost(3) < 40.0, "{lines}");
        assert_eq!(lines["functions"][0]["name"], "dear");
    }
}

#[test]
fn a_report_compares_with_the_previous_build() {
    let folder = project("");
    let before = folder.smidge("build --json --effort fast", 0).json()["bytes"].as_i64().unwrap();
    folder.write("main.js", "onclick = function greet() { alert('Welcome to the quiet harbour') }");
    // A build of the same sources in between must not hide the change.
    folder.smidge("build --effort fast", 0);
    let report = folder.smidge("report --json --effort fast", 0).json();
    assert_eq!(report["previous"]["bytes"], before);
    assert_eq!(sum(&report["parts"], "change"), report["bytes"].as_i64().unwrap() - before);
    assert_eq!(named(&report["parts"], "lines.js")["bytes"], 0);
    let table = folder.smidge("report --effort fast", 0).stdout;
    assert!(table.contains("greet  main.js:1") && table.contains("since the previous build"), "{table}");

    folder.write("dist/.smidge-history", "damaged");
    assert!(folder.smidge("report --json --effort fast", 0).json()["previous"].is_null());
}

#[test]
fn source_text_in_the_page_stays_text() {
    let folder = project("");
    folder.smidge("report --effort fast -o alone/report.html", 0);
    let probe =
        "<script type=module>[...document.querySelectorAll('.row')].find((row) => row.title == 'lines.js').click();
        console.log(document.querySelector('.line:last-child').lastChild.data);
        console.log(document.querySelector('.line:nth-child(2)').className);
        window.finished = new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))
          .then(() => console.log(document.querySelectorAll('.tile').length > 5));</script>";
    folder.write("alone/report.html", folder.text("alone/report.html") + probe);
    assert_eq!(folder.visit(&["alone/report.html".to_owned()]), [[HOSTILE, "line heat6", "true"]]);
}

#[test]
fn what_is_left_alone_is_listed_with_its_line() {
    let page = "<style>\np { color: white }\n</style>\n<p id=note>  a  b </p>\n<img id=door src=door.png>\n<script src=main.js></script>";
    let code = "function goblin() {}\nconsole.log(goblin.name);\nconsole.log(note.textContent);\n\
        console.log(door.src.includes('door'));\nconsole.log(document.styleSheets[0].cssRules.length);";
    let folder = Folder::of(&[("index.html", page), ("main.js", code)]);
    folder.write("door.png", noisy_png(4, 1).0);
    let report = folder.smidge("report --json --effort fast", 0).json();
    for (what, line) in [("`goblin`", 2), ("white space", 3), ("no asset is renamed", 4), ("style rules", 5)] {
        let is_it =
            |it: &Value| it["what"].as_str().unwrap().contains(what) && it["file"] == "main.js" && it["line"] == line;
        assert!(report["left_alone"].as_array().unwrap().iter().any(is_it), "{what}: {:#}", report["left_alone"]);
    }
    let table = folder.smidge("report --effort fast", 0).stdout;
    assert!(table.lines().any(|row| row.contains("white space") && row.contains("main.js:3")), "{table}");

    let probe = "<script type=module>[...document.querySelectorAll('.cause')].find((row) => /white space/.test(row.title)).click();
        console.log(document.querySelector('.target').lastChild.data);</script>";
    folder.write("dist/report.html", folder.text("dist/report.html") + probe);
    assert_eq!(folder.visit(&["dist/report.html".to_owned()]), [["console.log(note.textContent);"]]);

    folder.write("main.js", "console.log(1)");
    assert_eq!(folder.smidge("report --json --effort fast", 0).json()["left_alone"], Value::Array(Vec::new()));
}
