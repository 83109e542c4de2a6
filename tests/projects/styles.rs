//! CSS modules and Sass. The expected values are those of Vite.

use crate::support::Folder;

const PAGE: (&str, &str) = ("index.html", "<p id=p></p><script type=module src=main.js></script>");
const SHOW: &str =
    "const show = (name, member) => console.log(getComputedStyle(Object.assign(p, { className: name }))[member]);";

#[test]
fn a_css_module_gives_its_values_and_the_classes_of_the_sheets_that_it_uses() {
    let main = format!(
        "import names from './a.module.scss'; import more from './b.module.css'; {SHOW} console.log(names.accent, names.font);
        for (const name of [more.plain, more.scoped, more.mixed]) show(name, 'order');
        show(more.turning, 'animationDirection')"
    );
    let sheet = "@import './plain.css'; @import './c.module.css'; .mixed { composes: base from './base.css' }
        .turning { animation: spin 1s reverse } @keyframes spin { to { top: 0 } } @keyframes reverse { to { top: 1px } }";
    let files = [
        PAGE,
        ("main.js", &main),
        ("a.module.scss", "$accent: #f80; :export { accent: $accent; font: 1px serif }"),
        ("b.module.css", sheet),
        ("plain.css", ".plain { order: 1 }"),
        ("c.module.css", ".scoped { order: 2 }"),
        ("base.css", ".base { order: 3 }"),
    ];
    Folder::of(&[]).assert_built(&[(&files, &["#f80 1px serif", "1", "2", "3", "reverse"], "")]);
    let folder = Folder::of(&[PAGE, ("main.js", "import './a.module.css'"), ("a.module.css", "@value red: #f00;")]);
    assert!(folder.smidge("build --effort fast", 2).stderr.contains("a.module.css:1:1: `@value` is not supported"));
}

#[test]
fn a_url_in_a_partial_starts_from_its_folder_if_the_file_is_there() {
    let folder = Folder::of(&[
        PAGE,
        ("main.js", "import './main.scss'"),
        ("main.scss", "@use 'hud/hud';"),
        ("hud/_hud.scss", "// It's the bar.\np { background: url(icon.svg), url('back.svg') }"),
    ]);
    ["hud/icon.svg", "icon.svg", "back.svg"].iter().for_each(|name| folder.write(name, "<svg/>"));
    let json = folder.smidge("build --effort fast --json", 0).json();
    let paths = json["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
    assert_eq!(paths.filter(|it| it.ends_with(".svg")).collect::<Vec<_>>(), ["hud/icon.svg", "back.svg"]);
}

#[test]
fn a_page_keeps_its_encoding_for_a_sheet_that_has_none() {
    let blob = "<script>document.head.append(Object.assign(document.createElement('link'), \
        { rel: 'stylesheet', href: URL.createObjectURL(new Blob(['p::after{content:\"\\u2605\"}'], { type: 'text/css' })) }))</script>";
    for sheet in ["<link rel=stylesheet href=data:text/css,p::after{content:%22%E2%98%85%22}>", blob] {
        let folder = Folder::of(&[("index.html", &format!("<!doctype html><meta charset=utf-8>{sheet}<p>Rank"))]);
        folder.smidge("build --effort fast", 0);
        assert!(folder.entries("dist/game.zip")["index.html"].starts_with("\u{feff}".as_bytes()), "{sheet}");
    }
}

#[test]
fn a_link_that_is_spent_or_never_applies_adds_nothing_to_the_page() {
    let page = "<link rel=prefetch href=game.js><link rel=stylesheet type=text/less href=red.less><p id=sky>Sky</p><script src=game.js></script>";
    let game = ("game.js", "console.log(getComputedStyle(sky).color)");
    let folder = Folder::of(&[]);
    folder.assert_built(&[(&[("index.html", page), game, ("red.less", "p { color: red }")], &["rgb(0, 0, 0)"], "")]);
    assert!(!folder.entries("0.zip").contains_key("game.js"));
}
