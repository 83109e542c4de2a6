//! `smidge report`.

use crate::support::{Folder, ballast, noisy_png, numbers};
use serde_json::Value;

const HOSTILE: &str = "// </script><img src=x onerror=\"console.log('ran')\"><!-- \"report.json\"";

fn sum(list: &Value, field: &str) -> i64 {
    list.as_array().unwrap().iter().map(|item| item[field].as_i64().unwrap()).sum()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn noise(seed: u32, length: usize) -> String {
    numbers(seed).take(length).map(|number| char::from(b'a' + (number % 26) as u8)).collect()
}

fn project(long: &str) -> Folder {
    let noise = noise(3, 400);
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

    assert!(table.lines().skip_while(|row| !row.ends_with("removed")).any(|row| row.ends_with("lines.js")), "{table}");

    // Another effort is no measure, and does not push this one's builds out.
    assert!(folder.smidge("report --json", 0).json()["previous"].is_null());
    assert_eq!(folder.smidge("report --json --effort fast", 0).json()["previous"]["bytes"], before);

    folder.write("dist/.smidge-history", "damaged");
    assert!(folder.smidge("report --json --effort fast", 0).json()["previous"].is_null());
}

#[test]
fn a_build_writes_the_same_page_and_the_same_zip() {
    let (folder, plain) = (project(""), project(""));
    plain.smidge("build --effort fast", 0);
    folder.smidge("build --effort fast --report built.html", 0);
    folder.smidge("report --effort fast -o reported.html", 0);
    assert!(folder.read("dist/game.zip") == plain.read("dist/game.zip"));
    assert!(folder.read("built.html") == folder.read("reported.html"));
    for (flags, cause) in
        [("index.html", "an input"), ("a.txt", "end in .html"), ("a.html -o a.html", "the output too")]
    {
        assert!(folder.smidge(&format!("build --report {flags}"), 2).stderr.contains(cause), "{flags}");
    }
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

    let probe = "<script type=module>document.querySelector('[role=tab]:last-child').click();
        [...document.querySelectorAll('.row')].find((row) => /white space/.test(row.title)).click();
        console.log(document.querySelector('.target').lastChild.data);</script>";
    folder.write("dist/report.html", folder.text("dist/report.html") + probe);
    assert_eq!(folder.visit(&["dist/report.html".to_owned()]), [["console.log(note.textContent);"]]);

    folder.write("main.js", "console.log(1)");
    assert_eq!(folder.smidge("report --json --effort fast", 0).json()["left_alone"], Value::Array(Vec::new()));
}

#[test]
fn a_build_names_a_line_that_costs_a_hundred_bytes() {
    let each =
        |count: u32, text: fn(String) -> String| (1..=count).map(|seed| text(noise(seed, 12))).collect::<String>();
    let members = |count| {
        let (fields, uses) = (each(count, |it| format!("{it}: 1,")), each(count, |it| format!("alert(save.{it}++);")));
        format!(
            "const save = {{ {fields} }}; onclick = () => {{ {uses} }};\nonblur = () => alert(JSON.stringify(save))"
        )
    };
    let variables =
        format!("{}\nonclick = (event) => eval(event.target.value)", each(30, |it| format!("let {it} = 1;")));
    for (code, is_named) in [(members(30), true), (variables, true), (members(3), false)] {
        let folder = Folder::of(&[("index.html", "<input><script src=main.js></script>"), ("main.js", &code)]);
        let said = folder.smidge("build --effort fast", 0).stderr;
        assert_eq!(said.contains("note: main.js:2 costs"), is_named, "{said}");
    }
}

#[test]
fn texts_are_charged_to_their_own_files_and_lines() {
    let digits =
        |seed| numbers(seed).take(12).map(|it| format!("sin(place.x * {it}.)")).collect::<Vec<_>>().join(" + ");
    let shader = format!(
        "precision highp float;\n// Where the pixel is.\nvarying vec2 place;\nfloat unused() {{ return cos(3.0); }}\n\
        void main() {{\n  gl_FragColor.r = {};\n  gl_FragColor.a = 1.0;\n  gl_FragColor.g = {};\n}}",
        digits(1),
        digits(2)
    );
    let code = format!(
        "import shader from './waves.frag';\nimport story from './story.txt?raw';\nconst once = '{}';\n\
        const poem = `dusk\n{}\nnight`;\nconst gl = new OffscreenCanvas(1, 1).getContext('webgl');\n\
        gl.shaderSource(gl.createShader(1), '#version 100\\n' + shader);\nonclick = () => alert(once);\n\
        onkeyup = () => alert(poem);\nonblur = () => alert(story);",
        noise(4, 200),
        noise(5, 200)
    );
    let story = format!("Once\n{}\n\nThe end", noise(6, 200));
    for long in [String::new(), ballast()] {
        let main = format!("{code}\n{long}");
        let folder = Folder::of(&[("main.js", &main), ("waves.frag", &shader), ("story.txt", &story)]);
        let report = folder.smidge("report --json --effort fast", 0).json();
        let dear_lines = |file: &str, least: f64| -> Vec<usize> {
            let costs = named(&report["parts"], file)["lines"].as_array().unwrap();
            (1..=costs.len().min(11)).filter(|line| costs[line - 1].as_f64().unwrap() > least).collect()
        };
        assert_eq!(dear_lines("main.js", 90.0), [3, 5], "{report}");
        assert_eq!(dear_lines("story.txt", 90.0), [2], "{report}");
        // The first line also pays for the `#version`.
        assert_eq!(dear_lines("waves.frag", 20.0), [1, 6, 8], "{report}");
        assert_eq!(dear_lines("waves.frag", 0.0)[..3], [1, 3, 5], "{report}");
    }
}

#[test]
fn functions_of_one_name_stay_apart() {
    let code = |start: &str, second: &str| {
        format!("{start}window.a = {{ draw() {{ alert(1) }} }};\nwindow.b = {{ draw() {{ alert('{second}') }} }};")
    };
    let folder = Folder::of(&[("main.js", &code("", "moth"))]);
    folder.smidge("build --effort fast", 0);
    folder.write("main.js", code("// A new line.\n", &noise(1, 200)));
    let report = folder.smidge("report --json --effort fast", 0).json();
    let functions = named(&report["parts"], "main.js")["functions"].as_array().unwrap();
    let draws = functions.iter().filter(|it| it["name"] == "draw");
    let grown: Vec<_> = draws.map(|it| (it["line"].as_u64().unwrap(), it["change"].as_i64().unwrap() > 80)).collect();
    assert_eq!(grown, [(3, true), (2, false)]);
}

/// Each line of the game has a fault, and comes with the line and the settings that mend it.
#[test]
fn each_saving_is_about_what_following_it_gains() {
    // The packer makes a short copy almost free.
    let steps: String = numbers(7).take(50).map(|it| format!("it.scrollBy({it}, box.top % {});", it % 97)).collect();
    let hunter = |name: &str, prey: &str, speed: &str| {
        format!(
            "function {name} {{ for (const it of document.querySelectorAll({prey})) {{ const box = it.getBoundingClientRect(); {steps} \
            if (box.left < innerWidth / 2 && box.top > 40) it.style.left = box.left + Math.sin(box.top) * {speed} + 'px'; \
            else if (it.dataset.state) it.remove(); else it.append(box.width * box.height % 77) }} }}"
        )
    };
    let twins = [hunter("owl()", "'p'", "3"), hunter("bat()", "'i'", "5")].concat() + "onkeyup = owl; onblur = bat;";
    let merged =
        hunter("hunt(prey, speed)", "prey", "speed") + "onkeyup = () => hunt('p', 3); onblur = () => hunt('i', 5);";
    let saving = "const hero = { remainingHitPoints: 3, favouriteWeaponKind: 1, quantityOfJewels: 2 }; onclick = () => \
        { hero.quantityOfJewels += hero.remainingHitPoints-- * hero.favouriteWeaponKind++; name = JSON.stringify(hero) };";
    let image = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, noisy_png(24, 2).0);
    let faults: [(&str, &str, &str, &str); 7] = [
        ("names", saving, saving, "[props]\nmode = 'all'"),
        ("duplicate", &twins, &merged, ""),
        ("debug", "onfocus = () => console.log('the window has the focus again');", "", "drop_console = true"),
        ("debug", "if (location.hash == '#debug') document.title = 'Frames: ' + performance.now();", "", ""),
        (
            "asset",
            "fetch('level' + '.json'.trim()).then((it) => it.json()).then(alert); // level.json",
            "import level from './level.json'; Promise.resolve(level).then(alert);",
            "",
        ),
        (
            "asset",
            &format!("document.write('<img src=data:image/png;base64,{}>');", image.trim_end_matches('=')),
            "import dot from './dot.png'; new Image().src = dot;",
            "",
        ),
        (
            "asset",
            "new Image().src = `tiles/${history.length}.png`;",
            "import tile from './tiles/1.png'; new Image().src = tile;",
            "",
        ),
    ];
    let level: Vec<_> = numbers(5).take(60).map(|it| serde_json::json!({ "x": it % 9, "y": it % 7 })).collect();
    let folder = Folder::of(&[("level.json", &serde_json::to_string_pretty(&level).unwrap())]);
    folder.write("dot.png", noisy_png(24, 2).0);
    folder.write("tiles/1.png", noisy_png(8, 3).0);
    let run = |command: &str, mended: Option<usize>| {
        let lines = faults.iter().enumerate().map(|(index, it)| if Some(index) == mended { it.2 } else { it.1 });
        folder.write("main.js", format!("{}\nexport {{}}; {}", lines.collect::<Vec<_>>().join("\n"), ballast()));
        folder.write("smidge.toml", mended.map_or("", |index| faults[index].3));
        folder.smidge(&format!("{command} --json --effort fast"), 0).json()
    };
    let report = run("report", None);
    let advice = report["advice"].as_array().unwrap();
    assert_eq!(advice.len(), faults.len(), "{advice:#?}");
    for (index, (kind, ..)) in faults.iter().enumerate() {
        let saving = advice.iter().find(|it| it["line"] == index + 1 && it["kind"] == *kind && it["file"] == "main.js");
        let promised = saving.unwrap_or_else(|| panic!("no {kind} in {advice:#?}"))["bytes"].as_f64().unwrap();
        let gained = report["bytes"].as_f64().unwrap() - run("build", Some(index))["bytes"].as_f64().unwrap();
        eprintln!("line {}: {promised} promised, {gained} gained", index + 1);
        assert!(gained > promised * 0.7 - 5.0, "line {}: {promised} promised, {gained} gained", index + 1);
    }

    folder.write("main.js", "onclick = () => alert(1)");
    assert_eq!(folder.smidge("report --json --effort fast", 0).json()["advice"], Value::Array(Vec::new()));
}

#[test]
fn the_page_serves_a_keyboard_and_a_narrow_window() {
    let members: String = (0..30).map(|seed| format!("{}() {{ return {seed} }},\n", noise(seed, 9))).collect();
    let saving = format!("const hero = {{\n{members}}};\nonblur = () => name = JSON.stringify(hero) + hero[name]();");
    let folder = project(&format!("{saving}\nonkeyup = function farewell() {{ alert('Good night') }}"));
    folder.write("big.png", noisy_png(6, 1).0);
    folder.smidge("build --effort fast", 0);
    folder.write("main.js", folder.text("main.js").rsplit_once('\n').unwrap().0);
    folder.smidge("report --effort fast", 0);
    folder.drive("report/page.mjs", &["dist/report.html"]);
}
