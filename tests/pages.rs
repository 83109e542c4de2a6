//! A built page behaves in Chromium as its source does, both when it is short and when it is packed.

use crate::support::{Folder, SMIDGE, ballast, is_packed, node_in_root};

/// Logs where every element and text of the body is drawn, and how.
const LAYOUT: &str = r#"addEventListener("load", () => {
  console.log(document.compatMode, document.title, document.documentElement.lang, JSON.stringify(document.body.innerText));
  for (const it of document.querySelectorAll("body, body :not(script, style, link, noscript)")) {
    const { x, y, width, height } = it.getBoundingClientRect(), style = getComputedStyle(it);
    console.log(it.parentNode.nodeName, it.nodeName, x, y, width, height, style.color, style.fill, it.title, it.value);
  }
});"#;

/// A name and its files. The first is the page; `/*LONG*/` is where the ballast goes.
type Case<'a> = (&'a str, &'a [(&'a str, &'a str)]);

const CASES: &[Case] = &[
    (
        "markup",
        &[(
            "index.html",
            "<!-- hi --><!DOCTYPE html>\r\n<HTML lang=en><head><meta charset=utf-8><title> Café &amp; <b> </title></head>\r\n<body>\r\n  <h1 title='a \"b\" &amp;lt; c'>  One <!-- x --> <b>two</b> <i> three </i>&lt;b&gt; &amp;amp; `${4}` \\ 😀 </h1>\n<ul>\n<li>a</li>\n<li>b</li></ul><p>c</p>\n<p>d</p><span>e</span><pre>\n\n  f\n g</pre><textarea>\n\n <h> </textarea> <input value=\"\" disabled> <button>x</button>\n<table> <tr> <td>1</td> <td>2</td> </tr> </table><svg viewBox='0 0 9 9' width=30>\n<title/><style><![CDATA[ g>rect{fill:red} ]]></style><g><rect width=4 height=4 /> <rect x='5' width=4 height=\"4\"/></g></svg><noscript>no</noscript>\n<script>LAYOUT/*LONG*/</script>\n</body></html>",
        )],
    ),
    (
        "writes-below-a-linked-sheet",
        &[
            (
                "index.html",
                "<!doctype html><link rel=stylesheet href=a.css><p>one</p> <script>document.querySelector('link').title = 'x'; document.write('<b>two</b>'); console.log(document.body.children.length, `\\${1}`); Promise.resolve().then(() => console.log(document.querySelectorAll('p').length)); LAYOUT/*LONG*/</script> <p>three",
            ),
            ("a.css", "p + script + b { color: red }"),
        ],
    ),
    (
        "script-as-anchor",
        &[(
            "index.html",
            "<!doctype html><p>Game</p><script>console.log(document.querySelector('script').parentNode.nodeName);/*LONG*/</script>",
        )],
    ),
    (
        "quirks",
        &[(
            "index.html",
            "<style>div{width:100;height:50%}</style><div style='margin:7'>a</div><script>LAYOUT/*LONG*/</script>",
        )],
    ),
    (
        "bare-length",
        &[(
            "index.html",
            "<!doctype html><style>div { width: 100; color : red }</style><div style='margin:7'>a</div><script>LAYOUT/*LONG*/</script>",
        )],
    ),
    (
        "old-doctype",
        &[(
            "index.html",
            "<!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 4.01 Transitional//EN\"><p>a<script>LAYOUT/*LONG*/</script>",
        )],
    ),
    (
        "spaces-that-show",
        &[(
            "index.html",
            "<style>div{display:inline-block}p{white-space:pre}</style><div>a</div> <div>b</div><p>c\n   d</p><script>LAYOUT/*LONG*/</script>",
        )],
    ),
    (
        "nodes",
        &[(
            "index.html",
            "<div id=box>\n<p>a</p><!-- c -->\n<p id=map>#.#\n. #</p></div><script>console.log(box.childNodes.length, map.textContent);/*LONG*/</script>",
        )],
    ),
    (
        "sheets",
        &[
            (
                "index.html",
                "<!doctype html><link rel=stylesheet href='css/main.css?3'><link rel=stylesheet href=css/print.css media=print><p>a</p><h1>b</h1><h2>c</h2><script>LAYOUT/*LONG*/</script>",
            ),
            (
                "css/main.css",
                "\u{feff}@import 'base.css'; @import url(print.css) print;\nh1 { color: #ff0000; oops } ]] p { color: pink } h2::after { content: '</style> é' }",
            ),
            ("css/base.css", "@import 'main.css'; p, h1 { color: blue; margin: 0px 0px }"),
            ("css/print.css", "h2 { color: green }"),
        ],
    ),
    (
        "order",
        &[
            (
                "index.html",
                "<head><script type=module src=module.js></script><script defer src=deferred.js></script><script>console.log('head', document.body); for (const it of ['DOMContentLoaded', 'load']) addEventListener(it, () => console.log(it))</script><script nomodule>console.log('never')</script></head><p id=first></p><script>console.log('body', typeof first, typeof last);/*LONG*/</script><p id=last></p>",
            ),
            ("module.js", "export const hidden = 1; console.log('module', typeof last, this);"),
            ("deferred.js", "console.log('deferred', typeof hidden, typeof last);"),
        ],
    ),
    (
        "ready-state",
        &[
            (
                "index.html",
                "<script defer src=a.js></script><script type=module>console.log('module', document.readyState);/*LONG*/</script><script defer src=b.js onload=\"console.log('loaded')\"></script>",
            ),
            ("a.js", "var shared = 'é#%\"&amp;'; console.log(document.readyState);"),
            ("b.js", "console.log(shared);"),
        ],
    ),
    (
        "module-in-head",
        &[("index.html", "<!doctype html><script type=module>document.body.append('hi'); LAYOUT/*LONG*/</script>")],
    ),
    (
        "write",
        &[(
            "index.html",
            "<p>a</p><script id=me data-x=1>document.write('<h1>' + document.currentScript.dataset.x + '</h1>'); LAYOUT/*LONG*/</script><p>b</p>",
        )],
    ),
    (
        "handlers",
        &[(
            "index.html",
            "<body onload='start(lives); go.click()'><button id=go onclick='console.log(--lives, c.id)'></button><canvas id=c></canvas><script>let lives = 3; const start = (count) => console.log(count, a.id, typeof e);/*LONG*/</script><p id=a>",
        )],
    ),
    (
        "vars",
        &[(
            "index.html",
            "<canvas id=c></canvas><script>var score, level, name = 7; for (const it of [1, 2]) setTimeout(() => { console.log(score, level, name, typeof name, c.width); score = level = it; });/*LONG*/</script>",
        )],
    ),
    (
        "data-blocks",
        &[(
            "index.html",
            "<script type=x-shader id=shader>\n void  main() { a < b; }\n</script><template id=t><script>console.log('inert')</script><p>a</p></template><script>console.log(shader.text, t.content.children.length);/*LONG*/</script>",
        )],
    ),
    (
        "failing-script",
        &[(
            "index.html",
            "<p>a</p><script>console.log(1); missing();/*LONG*/</script><p>b</p><script>console.log(2)</script>",
        )],
    ),
];

#[test]
fn built_pages_behave_as_their_sources() {
    let folder = Folder::of(&[]);
    let mut pairs = Vec::new();
    for (name, files) in CASES {
        for (size, long) in [("short", String::new()), ("long", ballast())] {
            let project = format!("{name}-{size}");
            for (file, text) in *files {
                let text = text.replace("LAYOUT", LAYOUT).replace("/*LONG*/", &long);
                folder.write(
                    &format!("{project}/{file}"),
                    if text.is_ascii() { text } else { format!("\u{feff}{}", text.trim_start_matches('\u{feff}')) },
                );
            }
            folder.smidge(&format!("build {project} --effort fast"), 0);
            let page = folder.unzip(&format!("{project}/dist/game.zip"));
            assert!(is_packed(&folder.read(&page)), "{project} was not packed");
            pairs.push((format!("{project}/index.html"), page));
        }
    }
    folder.assert_same(&pairs);
}

#[test]
fn trap_pages_and_a_sample_of_respellings_behave_as_their_sources() {
    node_in_root(&["tests/net/pages.mjs", "--smidge", SMIDGE, "--sample", "40"]);
}

#[test]
fn generated_pages_look_as_their_sources() {
    node_in_root(&["tests/net/generated.mjs", "--smidge", SMIDGE, "--count", "12"]);
}

#[test]
fn the_table_of_sizes_is_current() {
    node_in_root(&["bench/sizes.mjs", SMIDGE]);
}

#[test]
fn markup_loses_what_makes_no_difference() {
    let page = "<!DOCTYPE html>\n<html>\n<head>\n  <meta charset=\"utf-8\">\n  <style>\n    p { color: #ff0000; }\n  </style>\n</head>\n<body>\n  <!-- list -->\n  <ul id=\"a\">\n    <li>one  two</li>\n    <li>three</li>\n  </ul>\n</body>\n</html>\n";
    let folder = Folder::of(&[("INDEX.HTML", page)]);
    folder.smidge("build -o out.html", 0);
    assert_eq!(folder.text("out.html"), "<!doctypehtml><style>p{color:red}</style><ul id=a><li>one two<li>three");
}

#[test]
fn styles_lose_what_makes_no_difference() {
    let cases = [
        (
            "a > [b = 'c']::after , d { e : url( 'data:,f' ) ! important ; }",
            "a>[b=c]:after,d{e:url(data:,f)!important}",
        ),
        (
            "b{margin:0px 0.50em 0 .5em;flex:1 0px;z-index:1.0;order:16777217}",
            "b{z-index:1.0;flex:1 0px;margin:0 .5em;order:16777217}",
        ),
        ("c{color:WHITE;fill:rgba(0,0,0,.4);animation:white 500ms}", "c{color:#fff;fill:#0006;animation:white .5s}"),
        ("d{width:calc( 1px * 3 + 0px );color:rgb(1,2 3)}", "d{color:rgb(1,2 3);width:calc(1px*3 + 0px)}"),
        ("e{-ms-zoom:1;-webkit-transform:none;transform:none} e{top:0} f{}", "e{transform:none;top:0}"),
        ("g{top:0} .h{top:0} i::nope{top:0}", "g,.h{top:0}i::nope{top:0}"),
        ("@layer j{} @media print{k{}} @import 'late.css';", "@layer j{}"),
        (
            "@font-face{unicode-range:U+0025-00FF} l/**/m{content:'open",
            "@font-face{unicode-range:U+0025-00FF}l/**/m{content:\"open\"}",
        ),
    ];
    let page =
        |sheets: &mut dyn Iterator<Item = &str>| sheets.map(|css| format!("<style>{css}</style>")).collect::<String>();
    let folder = Folder::of(&[("index.html", &page(&mut cases.iter().map(|case| case.0)))]);
    folder.smidge("build -o out.html --effort fast", 0);
    assert_eq!(folder.text("out.html"), page(&mut cases.iter().map(|case| case.1)));
}

#[test]
fn the_target_of_a_refresh_ships() {
    for content in ["9; url=next.html", "9;URL = 'next.html' ", "9,next.html"] {
        let page = format!("<meta http-equiv=Refresh content=\"{content}\">");
        let folder = Folder::of(&[("index.html", &page), ("next.html", "Next")]);
        folder.smidge("build --effort fast", 0);
        assert!(folder.entries("dist/game.zip").contains_key("next.html"), "{content}");
    }
}

#[test]
fn the_decoder_goes_dirty_only_when_nothing_can_notice() {
    let folder = Folder::of(&[]);
    let pages = [("plain", "location.hash"), ("computed", "window[location.hash]")].map(|(name, value)| {
        folder.write("main.js", format!("console.log({value});{}", ballast()));
        let page = format!("{name}.html");
        folder.smidge(&format!("build -o {page} --effort fast"), 0);
        let probe = "<script>console.log(Object.keys(window).some((name) => name.length == 1))</script>";
        folder.write(&page, folder.text(&page) + probe);
        page
    });
    assert_eq!(folder.visit(&pages), [["", "true"], ["undefined", "false"]]);
}
