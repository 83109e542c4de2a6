//! `smidge build`: shapes of project, settings, assets, the lock file and bad input.

mod assets;
mod computed_imports;
mod entries;
mod init;
mod lacks;
mod modules;
mod outputs;
mod private;
mod saved;
mod styles;
mod urls;
mod webxr;

use std::io::Cursor;

use crate::support::{Folder, is_packed, light_ballast, noisy_png, numbers, run};

#[test]
fn every_shape_of_project_builds_and_runs() {
    let folder = Folder::of(&[
        ("vite/index.html", "<p id=out></p><script type=module src=/src/main.ts></script>"),
        ("vite/tsconfig.json", r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#),
        (
            "vite/src/main.ts",
            "import './look.css'; import { Side } from '@/side'; import level from './level.json';\nexport const x = 1; console.log(Side.Right, level.size, import.meta.env.DEV, getComputedStyle(out).color);",
        ),
        ("vite/src/side.ts", "export const enum Side { Left, Right }"),
        ("vite/src/level.json", r#"{ "size": 9 }"#),
        ("vite/src/look.css", "p { color: #00f }"),
        (
            "list/smidge.toml",
            "\u{feff}entry = ['lib\\a.js', 'b.js']\r\n\r\n[define]\r\nDEBUG = false\r\nOLD = 'false'\r\nQUOTED = '\"q\"'\r\nprocess.env.MODE = 'live'\r\nSIZE = 0x10\r\n[alias]\r\n'lib/a.js' = 'lib/release.js'\r\n",
        ),
        ("list/lib/a.js", "var mode = 'debug'"),
        ("list/lib/release.js", "var mode = 'release'"),
        (
            "list/b.js",
            "with ({ answer: 42 }) console.log(mode, answer, DEBUG, OLD ? 1 : 0, QUOTED, process.env.MODE, SIZE, document.body.tagName)",
        ),
        ("template/smidge.toml", "entry = ['page.html', 'look.css', 'main.js']"),
        ("template/page.html", "<html><body><canvas id=c></canvas></body></html>"),
        ("template/look.css", "canvas { width: 7px }"),
        ("template/main.js", "console.log(c.offsetWidth)"),
        ("bare/src/main.ts", "const enum Step { One = 1 }\nconsole.log(Step.One as number)"),
        ("engine/engine.js", "function greet() { console.log('engine') }"),
        ("engine/games/one/index.html", "<script src=../../engine.js?12></script><script src='my game.js'></script>"),
        ("engine/games/one/my game.js", "greet()"),
        ("before/smidge.toml", "before = 'node make.js'\nentry = 'made.js'"),
        ("before/make.js", "console.log('noise'); require('fs').writeFileSync('made.js', 'console.log(`made`)')"),
        ("worker/index.html", "<script type=module src=main.js></script>"),
        (
            "worker/main.js",
            "const worker = new Worker(new URL('./work/sum.ts', import.meta.url), { type: 'module' });\nwindow.finished = new Promise((done) => worker.onmessage = (event) => done(console.log(event.data)));",
        ),
        ("worker/work/sum.ts", "import { two } from './two'; postMessage(two + (1 as number));"),
        ("worker/work/two.ts", "export const two = 2;"),
    ]);
    let shapes = [
        ("vite", "1 9 false rgb(0, 0, 255)"),
        ("list", "release 42 false 0 q live 16 BODY"),
        ("template", "7"),
        ("bare", "1"),
        ("bare/src/main.ts", "1"),
        ("engine/games/one/index.html", "engine"),
        ("before", "made"),
        ("worker", "3"),
    ];
    let mut pages = Vec::new();
    for (index, (path, _)) in shapes.iter().enumerate() {
        let json = folder.smidge(&format!("build {path} -o {index}.zip --json --effort fast"), 0).json();
        assert_eq!(json["bytes"], folder.read(&format!("{index}.zip")).len());
        pages.push(folder.unzip(&format!("{index}.zip")));
    }
    folder.smidge("build bare -o host/bare.js", 0);
    folder.write("host/index.html", "<script src=bare.js></script>");
    pages.push("host/index.html".to_owned());
    let wanted: Vec<[&str; 1]> = shapes.iter().map(|&(_, log)| [log]).chain([["1"]]).collect();
    assert_eq!(folder.visit(&pages), wanted);
}

#[test]
fn assets_are_found_wherever_they_are_named() {
    let code = r#"
        const show = async (url) => { const image = new Image(); image.src = url; await image.decode(); console.log(image.width); };
        const background = (element) => getComputedStyle(element).backgroundImage.slice(5, -2);
        window.finished = (async () => {
          for (const url of [tag.src, background(tag), background(document.body), "small.png", "big.png?4", "../shared/up.png"]) await show(url);
          console.log(await (await fetch("data/level.txt")).text());
          if (false) show("dead.png");
        })();"#;
    let computed = r#"
        window.finished = (async () => {
          for (const url of [...[1, 2].map((n) => `art/tile${n}.png`), "hero.png", "/root.png"]) {
            const image = new Image(); image.src = url; await image.decode(); console.log(url.split(".")[0].slice(-4), image.width);
          }
        })();"#;
    let folder = Folder::of(&[
        (
            "game/index.html",
            "<link rel=stylesheet href=css/a.css><body style='background:url(body.png)'><img id=tag src='art/my tag.png'><script src=main.js></script>",
        ),
        ("game/css/a.css", "img { background: url('../art/css.svg') }"),
        (
            "game/art/css.svg",
            "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><path fill='#f00' d=\"M0 0h2v2z\"/></svg>",
        ),
        ("game/data/level.txt", "#.#\n100%"),
        ("game/main.js", code),
        ("game/smidge.toml", "include = '../shared/up.png'"),
        ("computed/index.html", "<script src=main.js></script>"),
        ("computed/main.js", computed),
        ("computed/public/notes.txt", "shipped"),
        ("computed/public/.DS_Store", "hidden"),
        ("computed/extra/LICENSE", "included"),
        ("computed/smidge.toml", "include = ['extra']\nexclude = 'public/*.psd'"),
        ("computed/public/hero.psd", "excluded"),
    ]);
    let images = [
        "game/art/my tag.png",
        "game/dead.png",
        "game/body.png",
        "game/small.png",
        "shared/up.png",
        "computed/art/tile1.png",
        "computed/art/tile2.png",
        "computed/hero.png",
        "computed/public/root.png",
        "computed/art/other.png",
    ];
    for (side, name) in (1..).zip(images) {
        folder.write(name, noisy_png(side, side).0);
    }
    folder.write("game/big.png", noisy_png(150, 1).0);
    folder.smidge("build game -o game.zip --effort fast", 0);
    folder.smidge("build game -o site/game.html --effort fast", 0);
    folder.smidge("build computed -o computed.zip --effort fast", 0);
    folder.write("game/main.js", code.replace("background(tag), background(document.body), ", ""));
    folder.smidge("build game -o blind.zip --effort fast", 0);

    // Code that takes a style's URL apart could tell a new name.
    assert!(folder.entries("game.zip").contains_key("body.png"));
    let names: Vec<String> = folder.entries("blind.zip").into_keys().collect();
    assert_eq!(names, ["a", "index.html", "shared/up.png"]);
    let kept = ["art/tile1.png", "art/tile2.png", "extra/LICENSE", "hero.png", "index.html", "notes.txt", "root.png"];
    assert!(folder.entries("computed.zip").keys().eq(kept), "{:?}", folder.entries("computed.zip").keys());
    let logs = folder.visit(&[folder.unzip("game.zip"), "site/game.html".to_owned(), folder.unzip("computed.zip")]);
    assert_eq!(logs[0], ["1", "2", "3", "4", "150", "5", "#.#\n100%"]);
    assert_eq!(logs[1], logs[0]);
    assert_eq!(logs[2], ["ile1 6", "ile2 7", "hero 8", "root 9"]);
}

#[test]
fn images_shrink_and_keep_every_sample() {
    let (file, samples) = noisy_png(150, 7);
    let folder = Folder::of(&[
        ("index.html", "<img id=free src=free.png#whole><img src=broken.png><script src=a.js></script>"),
        (
            "a.js",
            "onclick = () => new OffscreenCanvas(1, 1).getContext('webgl').texImage2D(3553, 0, 6408, 6408, 5121, free)",
        ),
        ("smidge.toml", "include = 'kept*.png'"),
    ]);
    folder.write("free.png", &file);
    folder.write("kept.png", &file);
    folder.write("broken.png", &file[..60]);
    assert!(folder.smidge("build --effort fast", 0).stderr.contains("broken.png ships as it is"));
    let entries = folder.entries("dist/game.zip");

    let mut decoder = png::Decoder::new(Cursor::new(&entries["kept.png"]));
    decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
    let mut decoded = vec![0; samples.len()];
    decoder.read_info().unwrap().next_frame(&mut decoded).unwrap();
    assert!(decoded == samples && entries["kept.png"].len() < file.len());

    decoded.fill(0);
    image_webp::WebPDecoder::new(Cursor::new(&entries["a"])).unwrap().read_image(&mut decoded).unwrap();
    assert!(decoded == samples && entries["a"].len() < entries["kept.png"].len());
}

#[test]
fn translucent_pixels_are_drawn_as_before() {
    let code = "onload = () => { const it = new OffscreenCanvas(16, 16).getContext('2d'); it.drawImage(art, 0, 0);
        console.log(`${it.getImageData(0, 0, 16, 16).data}`) }";
    let folder = Folder::of(&[("index.html", &format!("<img id=art src=art.png><script>{code}</script>"))]);
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("art.png")).unwrap(), 64, 64);
    encoder.set_color(png::ColorType::Rgba);
    let samples: Vec<u8> = numbers(5).take(64 * 64).flat_map(|it| [43, 190, 139, 88 + (it >> 14) as u8]).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    folder.smidge("build --effort fast", 0);
    folder.assert_same(&[("index.html".to_owned(), folder.unzip("dist/game.zip"))]);
}

#[test]
fn a_server_runs_from_the_zip_with_plain_node() {
    let folder = Folder::of(&[
        ("index.html", "<p>hi"),
        ("smidge.toml", "[outputs]\n'server.js' = 'src/server.ts'"),
        (
            "src/server.ts",
            "import { readFileSync } from 'node:fs'; import { page } from './names';\nconsole.log(readFileSync(page, 'utf8') as string);",
        ),
        ("src/names.ts", "export const page = 'index.html';"),
    ]);
    folder.smidge("build -o game.zip", 0);
    folder.unzip("game.zip");
    assert_eq!(folder.node("game.zip.files/server.js").stdout.trim(), "<p>hi");
}

#[test]
fn the_summary_gives_the_change_and_an_oversized_zip_is_still_written() {
    let folder = Folder::of(&[("index.html", "<p>a"), ("smidge.toml", "budget = 125")]);
    assert!(folder.smidge("build", 0).stdout.contains("game.zip: 122 bytes, 3 left of 125"));
    folder.write("index.html", "<p>abcde");
    assert!(folder.smidge("build", 1).stdout.contains("126 bytes (+4 since the last build), 1 over the budget of 125"));
    assert_eq!(folder.entries("dist/game.zip")["index.html"], b"<p>abcde");
}

#[test]
fn only_max_writes_the_lock_and_every_effort_gains_from_it() {
    let folder = Folder::of(&[("main.js", &light_ballast())]);
    let size = |effort| folder.smidge(&format!("build --json --effort {effort}"), 0).json()["bytes"].as_u64().unwrap();
    let (fast, first) = (size("fast"), folder.read("dist/game.zip"));
    assert!(!folder.path("smidge.lock").exists());

    folder.write("smidge.lock", r#"{ "later": { "version": 1 }, "packer": { "version": 0, "hints": 5 } }"#);
    assert_eq!(size("fast"), fast);
    let max = size("max");
    let lock = folder.text("smidge.lock");
    assert!(max < fast && lock.contains("later"), "{max} {fast} {lock}");
    assert!(size("fast") < fast && folder.text("smidge.lock") == lock);

    folder.write("smidge.lock", "<<<<<<< a merge gone wrong");
    assert!(folder.smidge("build --effort fast", 0).stderr.contains("smidge.lock"));
    assert!(folder.read("dist/game.zip") == first);
}

#[test]
fn the_lock_is_saved_though_the_output_cannot_be() {
    let page = "<link rel=manifest href=a.webmanifest>";
    let folder = Folder::of(&[("index.html", page), ("a.webmanifest", "{}"), ("out/a.webmanifest", "another's")]);
    assert!(folder.smidge("build --effort max -o out/game.html", 2).stderr.contains("smidge did not write"));
    assert!(folder.path("smidge.lock").exists());
}

#[test]
fn the_lock_also_serves_a_page_too_short_to_pack() {
    let folder = Folder::of(&[]);
    folder.smidge("new moth", 0);
    let size = || folder.smidge("build moth --json --effort fast", 0).json()["bytes"].as_u64().unwrap();
    let unaided = size();
    folder.write("moth/smidge.lock", include_str!("locks/with-fewer-choices.lock"));
    assert!(size() <= unaided && !folder.smidge("build moth --effort fast", 0).stderr.contains("warning"));
    folder.write("moth/smidge.lock", include_str!("locks/unpacked-starter.lock"));
    assert!(size() < unaided);
    let page = &folder.entries("moth/dist/game.zip")["index.html"];
    assert!(String::from_utf8_lossy(page).contains("requestAnimationFrame"), "the page was packed");
}

#[test]
fn a_search_gives_the_same_bytes_on_any_cores_and_lanes() {
    let code = "let total = 0; function add(step) { total += step; return total } onclick = () => console.log(add(1), add(2));";
    let folder = Folder::of(&[("main.js", &format!("{code}{}", light_ballast()))]);
    let zips = [("1", "off"), ("2", "on")].map(|(threads, simd)| {
        run(folder.command("build").env("RAYON_NUM_THREADS", threads).env("SMIDGE_SIMD", simd), 0);
        folder.read("dist/game.zip")
    });
    assert!(zips[0] == zips[1] && is_packed(&folder.entries("dist/game.zip")["index.html"]));
}

#[test]
fn bad_input_is_named_and_the_last_output_stays() {
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    let page = |markup: &str| vec![("index.html", markup.to_owned())];
    let settings = |text: &str| vec![("index.html", String::new()), ("smidge.toml", text.to_owned())];
    let cases = [
        (vec![], "no entry"),
        (vec![("main.js", "let a;\nlet b = ;".to_owned())], "main.js:2:9"),
        (page("<p>\n<script>\nlet b = ;</script>"), "index.html:3:9"),
        (page("<p>\n<script src=gone.js></script>"), "index.html:2:1: cannot find the script gone.js"),
        (page("<script type=module>import './gone.js'</script>"), "gone.js"),
        (page("<link rel=stylesheet href=gone.css>"), "cannot find the stylesheet gone.css"),
        (page("<script type=module>import(`./gone/${name}.js`)</script>"), "no module matches ./gone/*.js"),
        (page("<script type=importmap>{,}</script>"), "bad JSON in the import map"),
        (page("<script>alert(1)"), "never closed"),
        (page(&"<div>".repeat(1001)), "1,000"),
        (page(&format!("<script>{}</script>", deep("(", ")"))), "1,000"),
        (page(&format!("<style>{}</style>", deep("a{", "}"))), "1,000"),
        (page(&format!("<p style='width:{}'>", deep("calc(", ")"))), "1,000"),
        (page("<script src=huge.js></script>"), "32 MiB"),
        (page("<script src=half.js></script><img src=half.png>"), "together"),
        (settings("\nbugdet = 5"), "smidge.toml:2:1: unknown key `bugdet`; did you mean `budget`?"),
        (settings("budget = '13k'"), "whole number"),
        (settings("entry = 'gone.js'"), "cannot find gone.js"),
        (settings("entry = [\n"), "smidge.toml:"),
        (settings("include = ['gone.png']"), "cannot find gone.png"),
        (settings("target = 'js14k'"), "js14k"),
        (settings("before = 'exit 3'"), "`before` command failed"),
        (settings("[outputs]\n'../out.js' = 'a.js'"), "inside the zip"),
        (settings("[alias]\n'debgu.js' = 'half.js'"), "cannot find debgu.js"),
    ];
    for (files, cause) in cases {
        let folder = Folder::of(&[("dist/game.zip", "the last output")]);
        files.iter().for_each(|(name, text)| folder.write(name, text));
        for (name, bytes) in [("huge.js", 33 << 20), ("half.js", 17 << 20), ("half.png", 17 << 20)] {
            std::fs::File::create(folder.path(name)).unwrap().set_len(bytes).unwrap();
        }
        let ran = folder.smidge("build --json", 2);
        assert!(ran.stderr.contains(cause) && ran.stdout.is_empty(), "wanted {cause}, got {}", ran.stderr);
        assert_eq!(
            (folder.text("dist/game.zip").as_str(), folder.path("dist").read_dir().unwrap().count()),
            ("the last output", 1)
        );
    }
}

#[test]
fn nesting_up_to_the_limit_and_long_lists_build() {
    let page = format!(
        "<style>{}color:red{}</style><ul>{}</ul>{}",
        "a{".repeat(999),
        "}".repeat(999),
        "<li>a".repeat(3000),
        "<div>".repeat(1000)
    );
    Folder::of(&[("index.html", &page)]).smidge("build --effort fast", 0);
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::of(&[("index.html", "<p>  a"), ("smidge.toml", "include = 'big.png'")]);
    let (image, _) = noisy_png(150, 1);
    folder.write("big.png", &image);
    assert!(folder.smidge("build --effort fast -o index.html", 2).stderr.contains("it is an input"));
    folder.smidge("build --effort fast -o beside.html", 0);
    assert!(folder.smidge("build -o index.html/game.zip", 2).stderr.contains("cannot write"));
    assert!(folder.read("big.png") == image && folder.text("index.html").starts_with("<p>  a"));
}
