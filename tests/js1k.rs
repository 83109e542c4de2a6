//! `build`, `check` and `report` for the js1k target, and golfing for a tiny zip.

use crate::support::Folder;

const JS1K: (&str, &str) = ("smidge.toml", "target = \"js1k\"");
const SKETCH: &str = r##"
const bars: number[] = [];
function drawBar(index: number, height: number): void {
  c.fillStyle = index % 2 ? "#fc5" : "#345";
  c.fillRect(index * 20, 100 - height, 18, height);
  c.fillText(`bar number ${index}`, index * 20, 120);
  c.fillText(`bar height ${height}`, index * 20, 140);
  c.fillText(`bar number ${index} of bar height ${height}`, index * 20, 160);
}
for (let index = 0; index < 8; index++) bars.push(Math.round(50 + 40 * Math.sin(index)));
bars.forEach((height, index) => drawBar(index, height));
document.write("<p id=note>bar number, bar height; bar number, bar height; bar number, bar height, é");
console.log(bars.join(), c.getImageData(5, 95, 1, 1).data.join(), document.body.lastChild.textContent, b.style.margin);
"##;

#[test]
fn an_entry_runs_in_its_page_as_the_source_does() {
    let folder = Folder::of(&[JS1K, ("main.ts", SKETCH)]);
    let build = folder.smidge("build --json", 0).json();
    let script = folder.text("dist/entry.js");
    assert_eq!((build["bytes"].as_u64(), build["budget"].as_u64()), (Some(script.len() as u64), Some(1024)));
    assert!(script.contains("eval("), "{script}");
    folder.smidge("build -o whole.html --effort fast", 0);

    let text = "bar number, bar height; bar number, bar height; bar number, bar height, é";
    for log in folder.visit(&["dist/index.html".to_owned(), "whole.html".to_owned()]) {
        let wanted = ["50,84,86,56,20,12,39,76", "51,68,85,255", text, "0px"];
        assert!(log.len() == 1 && wanted.iter().all(|part| log[0].contains(part)), "{log:?}");
    }
}

#[test]
fn a_short_entry_is_not_packed_and_the_budget_counts_bytes() {
    let folder = Folder::of(&[("main.js", "const greeting = 'héllo';\ndocument.body.append(greeting);")]);
    folder.smidge("build --target js1k", 0);
    assert_eq!(folder.text("dist/entry.js"), "b.append(\"héllo\")");
    for (budget, code) in [(18, 0), (17, 1)] {
        folder.write("smidge.toml", format!("target = \"js1k\"\nbudget = {budget}"));
        folder.smidge("build", code);
    }
}

#[test]
fn the_lock_file_gives_back_what_max_found_and_outlives_an_edit() {
    let folder = Folder::of(&[
        JS1K,
        ("main.js", "onclick = event => { for (let n = 0; n < 9; n++) c.fillRect(event.x + n, n, n, 1) }"),
    ]);
    folder.smidge("build --effort max", 0);
    let (best, lock) = (folder.text("dist/entry.js"), folder.text("smidge.lock"));
    for effort in ["fast", "default"] {
        folder.smidge(&format!("build --effort {effort}"), 0);
        assert_eq!(folder.text("dist/entry.js"), best);
    }
    folder.write("main.js", folder.text("main.js").replace('9', "77"));
    folder.smidge("build", 0);
    assert_eq!((folder.text("dist/entry.js").len(), folder.text("smidge.lock")), (best.len() + 1, lock));
}

#[test]
fn check_plays_the_entry_and_names_the_source_line_of_an_error() {
    let triangle = "g.clearColor(1, 0, 0, 1); g.enable(g.SCISSOR_TEST); g.scissor(9, 9, 99, 99);\nsetInterval(() => g.clear(g.COLOR_BUFFER_BIT), 16)";
    let folder = Folder::of(&[("smidge.toml", "target = \"js1k\"\ncontext = \"webgl\""), ("main.js", triangle)]);
    let summary = folder.smidge("check --steps 0 --browser chromium --effort fast --json", 0).json();
    assert!(summary["bytes"].as_u64().unwrap() < triangle.len() as u64, "{summary}");

    let folder = Folder::of(&[JS1K, ("main.ts", &format!("{SKETCH}\nsetTimeout(() => missing());"))]);
    let ran = folder.smidge("check --steps 0 --browser chromium --effort fast", 1);
    assert!(ran.stdout.contains("script: ") && ran.stdout.contains("main.ts:15"), "{}", ran.stdout);
}

#[test]
fn check_holds_an_entry_to_the_contests_shim() {
    let script = "console.assert(g.getContextAttributes().stencil, 'stencil');
        console.assert(a.height == innerHeight && !a.offsetTop, 'frame');
        g.getParameter(0x84ff) || console.error('anisotropy');
        onmousedown = () => new Audio('data:audio/wav;base64,AAAA').play();
        fetch('data:,moths').catch(() => {})";
    let folder = Folder::of(&[("smidge.toml", "target = \"js1k\"\ncontext = \"webgl\""), ("main.js", script)]);
    let report = folder.smidge("check --steps 0 --browser chromium --effort fast --seconds 1 --json", 1).json();
    let findings = report["browsers"][0]["findings"].as_array().unwrap();
    let mut errors = findings.iter().filter(|finding| finding["severity"] == "error");
    assert!(errors.all(|error| error["message"].as_str().unwrap().contains("data:,moths")), "{report}");
}

#[test]
fn golfing_brings_in_no_d() {
    for script in ["document.title=1", "document.title=typeof d", "document.title=d.URL"] {
        let folder = Folder::of(&[JS1K, ("main.js", script)]);
        let said = folder.smidge("build --effort fast", 0).stderr;
        assert_eq!(folder.text("dist/entry.js"), script);
        assert_eq!(said.contains("nothing defines d"), script.contains("d.URL"), "{said}");
    }
}

#[test]
fn the_shim_gives_what_the_contests_does_and_no_more() {
    let script = "a.width = 9; const { x, width, height } = a.getBoundingClientRect();
        console.error([typeof d, typeof g, x, width, height, b.offsetHeight, document.all.length].join(' '));
        document.fonts.add(new FontFace('moth', 'url(data:,moth)')).load('1em moth').catch(() => {})";
    for (canvas, wanted) in [("", "0 800 600"), ("max_width = 300\nmax_height = 9000\ncenter = true", "250 300 600")] {
        let folder = Folder::of(&[("smidge.toml", &format!("{}\n[canvas]\n{canvas}", JS1K.1)), ("main.js", script)]);
        let said = folder.smidge("check --steps 0 --browser chromium --effort fast --seconds 1", 1).stdout;
        assert!(said.contains(&format!("undefined undefined {wanted} 600 6\n")), "{said}");
        assert!(said.contains("font-src") && said.contains("behaves as its source does"), "{said}");
    }
}

#[test]
fn the_report_adds_up_to_the_script() {
    let folder = Folder::of(&[JS1K, ("main.ts", SKETCH)]);
    let report = folder.smidge("report --effort fast --json", 0).json();
    assert_eq!(report["bytes"], folder.smidge("build --effort fast --json", 0).json()["bytes"]);
    let parts = report["parts"].as_array().unwrap();
    let total: f64 = parts.iter().map(|part| part["bytes"].as_f64().unwrap()).sum();
    assert!(parts.len() > 1 && (total - report["bytes"].as_f64().unwrap()).abs() < 1.0, "{report}");
    assert!(report["savings"].as_array().unwrap().iter().any(|it| it["name"] == "implicit globals"), "{report}");
}

#[test]
fn what_is_no_single_script_is_refused_and_nothing_is_lost() {
    let folder = Folder::of(&[
        JS1K,
        ("main.js", "import './look.css'; f()"),
        ("look.css", "p { color: red }"),
        ("page.html", "<p>"),
    ]);
    assert!(folder.smidge("build", 2).stderr.contains("stylesheet"));
    assert!(folder.smidge("build page.html", 2).stderr.contains("takes a script"));
    folder.write("main.js", "alert()");
    assert!(folder.smidge("build -o entry.zip", 2).stderr.contains(".js or .html"));
    assert!(folder.smidge("build -o entry.js", 0).stderr.is_empty() && folder.path("index.html").exists());
    folder.write("index.html", "mine");
    assert!(
        folder.smidge("build -o entry.js", 0).stderr.contains("not smidge's") && folder.text("index.html") == "mine"
    );
    folder.write("smidge.toml", "target = \"js1k\"\ncontext = \"3d\"");
    assert!(folder.smidge("build", 2).stderr.contains("smidge.toml:2"));
}

#[test]
fn a_tiny_zip_is_golfed() {
    let script = "let total = 0;\nfor (const item of document.querySelectorAll('li')) { const size = item.innerText.length; total += size * size; }\nconsole.log(total, total);";
    let folder =
        Folder::of(&[("index.html", "<ul><li>moth<li>lamps</ul><script src=main.js></script>"), ("main.js", script)]);
    let usual = folder.smidge("build -o usual.zip --effort fast --json", 0).json()["bytes"].as_u64();
    folder.write("smidge.toml", "budget = 1024");
    assert!(folder.smidge("build -o tiny.zip --effort fast --json", 0).json()["bytes"].as_u64() < usual);
    folder.assert_same(&[("index.html".to_owned(), folder.unzip("tiny.zip"))]);
}

#[test]
fn an_entry_may_declare_the_names_of_the_shim() {
    let entry = "const c = a.getContext('2d'); let b = 9; c.fillRect(0, 0, b, b); setTimeout('console.log(b)')";
    let folder = Folder::of(&[JS1K, ("main.js", entry)]);
    folder.smidge("build --effort fast", 0);
    let logs = folder.visit(&["dist/index.html".to_owned()]);
    assert!(logs[0].len() == 1 && logs[0][0].contains('9'), "{logs:?}");
}
