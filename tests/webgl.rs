//! Minified shaders, WebGL constants and hashed methods, with Chromium as the judge.

#[path = "webgl/generator.rs"]
mod generator;

use std::sync::Arc;
use std::time::Duration;

use smidge_check::{Browser, Comparison, Engine, Files, Options, Severity, Site};
use smidge_js::{Choices, Defines, Script, Source, Surroundings};

const SHADERS: [(&str, &str); 4] = [
    ("RAYMARCH", include_str!("../crates/smidge-glsl/tests/shaders/raymarch.frag")),
    ("MODERN", include_str!("../crates/smidge-glsl/tests/shaders/modern.frag")),
    ("MACROS", include_str!("../crates/smidge-glsl/tests/shaders/macros.frag")),
    ("UNDEFINED", include_str!("../crates/smidge-glsl/tests/shaders/undefined.frag")),
];

/// A later browser, with two more methods for each of today's.
const LATER_BROWSER: &str = "
    for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext, CanvasRenderingContext2D])
      for (const name of Object.keys(prototype))
        for (const added of [name + 'Async', name.slice(0, -1) + 'Z']) prototype[added] ??= () => { throw added };";

fn minified(code: &str, may_hash: bool, choices: &str) -> String {
    let program = smidge_js::classic(&Script::whole(Source::new("game.js", code)), &Defines::new()).unwrap();
    let choices: Choices = serde_json::from_str(choices).unwrap();
    smidge_js::minify(&program, &Surroundings { may_hash, ..Default::default() }, &choices).unwrap().text().to_owned()
}

fn generated() -> String {
    (0..12).map(|seed| format!("show(false, OLD_VERTEX, `{}`);", generator::Generator::shader(seed))).collect()
}

fn site(setup: &str, code: &str) -> Arc<dyn Site> {
    let page = format!("<!doctype html><body><script>{setup}</script><script>{code}</script>");
    Arc::new(Files([("index.html".to_owned(), page.into())].into()))
}

#[test]
fn minified_shaders_draw_the_same_pixels() {
    let shaders = SHADERS.map(|(name, text)| format!("const {name} = `{}`;", text.replace('\\', "\\\\")));
    let source = shaders.concat() + include_str!("webgl/gallery.js") + &generated();
    let (plain, hashed) = (r#"{"hashing": "all"}"#, r#"{"hashing": "all", "shader_inlining": false}"#);
    let (plain, hashed) = (minified(&source, false, plain), minified(&source, true, hashed));
    for word in
        ["corner", "place", "time", "lights", "position", "travelled", "scramble", "amount", "gamma", "TRIANGLES"]
    {
        assert!(!plain.contains(word), "{word} in {plain}");
    }
    for method in ["getUniformLocation", "fillText"] {
        assert!(plain.contains(method) && !hashed.contains(method), "{method} in {hashed}");
    }

    let program = Engine::Chromium.find().expect("Chromium is not installed");
    let mut browser = Browser::launch(Engine::Chromium, &program, Arc::default()).unwrap();
    let options = Options { seconds: 1, timeout: Duration::from_secs(180), ..Options::default() };
    let mut play = |setup, code: &str| browser.check(&site(setup, code), Some(&site(setup, &source)), options).unwrap();
    for (setup, code) in [("", &plain), (LATER_BROWSER, &hashed)] {
        let verdict = play(setup, code);
        assert!(
            verdict.findings.iter().all(|finding| finding.severity != Severity::Error),
            "{:#?}{code}",
            verdict.findings
        );
        assert_eq!(verdict.comparison, Some(Comparison::Same), "{code}");
    }
    // The comparison does see one changed number.
    assert_ne!(play("", &plain.replacen(".125", ".25", 1)).comparison, Some(Comparison::Same));
}
