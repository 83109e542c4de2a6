//! Minified shaders, WebGL constants and hashed methods, with Chromium as the judge.

mod generator;
mod seams;

use std::sync::Arc;
use std::time::Duration;

use smidge_check::{Browser, Comparison, Engine, Files, Options, Severity, Site};
use smidge_js::{Choices, Defines, Environment, Script};
use smidge_source::Source;

use crate::support::{Folder, numbers};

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
    let program =
        smidge_js::classic(&Script::whole(Source::new("game.js", code)), &Defines::new(), &Default::default()).unwrap();
    let choices: Choices = serde_json::from_str(choices).unwrap();
    smidge_js::minify(&program, &Environment { may_hash, ..Default::default() }, &choices).unwrap().text().to_owned()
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

#[test]
fn a_syntax_error_in_a_shader_fails_the_build_at_its_line() {
    let setup = "const gl = new OffscreenCanvas(1, 1).getContext('webgl'), use = (text) => gl.shaderSource(gl.createShader(1), text);";
    let file = "#ifdef GL_ES\nprecision highp float;\n#endif\n#define HALF(x) (x / 2.)\nvoid main() {\n  gl_FragColor = vec4(HALF(1.) 1.);\n}";
    let folder = Folder::of(&[("sky.frag", file)]);
    for (code, place) in [
        ("import sky from './sky.frag'; use(sky)", Some("sky.frag:6:32")),
        ("use(`\nvoid main() {\n  float a = ${Math.random()} * ;\n}`)", Some("main.js:4:")),
        (
            "const run = (text) => use('#version 300 es\\n' + text);\nrun('void main() {' +\n'int a = 1 +;' +\n'}')",
            Some("main.js:4:13"),
        ),
        // Each of these is right by the time that the browser sees it, or may be.
        ("let text = 'void main() {'; text += '}'; use(text)", None),
        ("let text = 'void main() { BODY }'; text = text.replace('BODY', ''); use(text)", None),
        ("use(`void main() { ${location.hash} 1.; }`)", None),
        ("use((name ? '#define END ;}\\n' : '') + 'void main() { return END')", None),
        ("use(`void main() { float a = 1. ${-Math.random()}; }`)", None),
    ] {
        folder.write("main.js", format!("{setup}\n{code}"));
        let said = folder.smidge("build --effort fast", if place.is_some() { 2 } else { 0 }).stderr;
        assert!(place.is_none_or(|place| said.contains(place) && said.contains("in a shader: expected")), "{said}");
    }
    folder.write("main.js", format!("{setup}\nuse('void main() {{ a b c }}')"));
    folder.write("smidge.toml", "disable = ['shaders']");
    folder.smidge("build --effort fast", 0);
}

#[test]
fn no_shader_that_chromium_compiles_is_refused() {
    let odd = [
        "void main() { while (bool more = false) {} for (; bool more = false;) {} }",
        "const int a[1] = int[1](2); void main() { int[a[0]] b; }",
        "int, a; void main() { int, b; }",
        "#define BEGIN {\n#define TWICE(a) a a\nvoid main() BEGIN TWICE(int(1);) }",
        "void main() {\n#if 0\nit's @ prose\n#endif\n}",
        "#if 1\nvoid main() {\n#else\nvoid other() {\n#endif\n}",
        "void ma\\\nin() {}",
    ];
    let mut shaders = odd.map(|text| format!("#version 300 es\n{text}")).to_vec();
    shaders.push("void main() { int case, flat1, smooth; case = 1; smooth = case; }".to_owned());
    let valid = shaders.len();
    // Slips of the hand: a word or a sign is lost, or doubled.
    let mut numbers = numbers(1).map(|number| number as usize);
    for (_, text) in SHADERS.iter().cycle().take(400) {
        let mut parts: Vec<&str> = text.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
        let (at, kind) = (numbers.next().unwrap() % parts.len(), numbers.next().unwrap() % 3);
        let part = parts[at];
        parts.splice(
            at..=at,
            [vec![], vec![part, part], vec![&part[..part.floor_char_boundary(part.len() - 1)]]][kind].clone(),
        );
        shaders.push(parts.concat());
    }
    let is_refused = |text: &String| {
        let code =
            format!("new OffscreenCanvas(1, 1).getContext('webgl2').shaderSource(0, {})", serde_json::json!(text));
        let program =
            smidge_js::classic(&Script::whole(Source::new("game.js", code)), &Defines::new(), &Default::default())
                .unwrap();
        smidge_js::check_shaders(&smidge_js::Analysis::of(&[program], &Default::default()).unwrap()).is_err()
    };
    let refused: Vec<&String> = shaders.iter().filter(|text| is_refused(text)).collect();
    assert!(refused.len() > 80 && !shaders[..valid].iter().any(is_refused), "{} are refused", refused.len());
    let page = format!(
        "<script>const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
        const compiles = (text) => {{
          const shader = gl.createShader(gl.FRAGMENT_SHADER);
          gl.shaderSource(shader, text);
          gl.compileShader(shader);
          return gl.getShaderParameter(shader, gl.COMPILE_STATUS);
        }};
        console.log(JSON.stringify([{}.filter((text) => !compiles(text)), {}.filter(compiles)]))</script>",
        serde_json::json!(shaders[..valid]),
        serde_json::json!(refused)
    );
    assert_eq!(Folder::of(&[("index.html", &page)]).visit(&["index.html".to_owned()]), [["[[],[]]"]]);
}

/// Each fragment shader draws 0.25, and is made of texts that depend on each other.
#[test]
fn joined_texts_keep_what_they_need_of_each_other() {
    let page = "<select id=menu><option>quarter</select><button id=go onclick=\"set('level', .25)\"></button><script>
        const gl = new OffscreenCanvas(1, 1).getContext('webgl'), program = gl.createProgram();
        const head = 'precision highp float;';
        function set(name, value) { gl.uniform1f(gl.getUniformLocation(program, name), value) }
        function draw(fragment) {
          ['attribute vec4 corner; void main() { gl_Position = corner; gl_PointSize = 1.; }', fragment].forEach((text, index) => {
            const shader = gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
            gl.shaderSource(shader, text); gl.compileShader(shader); gl.attachShader(program, shader) });
          gl.bindAttribLocation(program, 0, 'corner'); gl.linkProgram(program); gl.useProgram(program); go.click();
          const pixel = new Uint8Array(4);
          gl.drawArrays(gl.POINTS, 0, 1); gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel); console.log(pixel[0]) }
        const join = (...texts) => draw(texts.join(''));";
    let pages = [
        "draw('precision highp float; uniform float level; void main() { gl_FragColor = vec4(level); }')",
        "const scene = (n) => `float shade() { return level${n}(); }`;
         draw(`precision highp float; float level0() { return 1.; } float level1() { return .25; }\n${scene(+!name)}
           void main() { gl_FragColor = vec4(shade()); }`)",
        "join(head, `\n#define SHAPE ${menu.value}\n`, 'float quarter() { return .25; } void main() { gl_FragColor = vec4(SHAPE()); }')",
        "join(head, `const float GAIN = .25;\n#ifdef GL_ES\n#endif\nvoid main() { gl_FragColor = vec4(GAIN); }`)",
        "join(head, `\n// The sky\n#define SKY(y) (y * y)\nvoid main() { gl_FragColor = vec4(SKY(.5)); }`.trim())",
        "join(head, `float shade(); void main() { gl_FragColor = vec4(shade()); }\n#define GAIN .25\nvoid unused() {}`,
           'float shade() { return GAIN; }')",
        "join(head, `\n#define CHANNEL(c) vec2(.25, 1).c\n`, 'void main() { float r = 0.; r += CHANNEL(r); gl_FragColor = vec4(r); }')",
        "join(head, `\n#define TWICE for (int i = 0; i < 2; i++)\n`,
           'void main() { float value = 1.; { TWICE value = value / 2.; } gl_FragColor = vec4(value); }')",
        "join(head, `\n#define sqrt(x) (x * .5)\n`, `\nvoid main() { float sum = gl_FragCoord.x - .25 + .25; gl_FragColor = vec4(sqrt(sum)); }`)",
        "join(head + 'void halve(inout vec2 p) { p *= .5; }', `\nvec3 halve(vec3 p) { return p * .5; }
           void main() { vec2 p = gl_FragCoord.xy * 2.; p = p; float old = p.x * .5; halve(p); gl_FragColor = vec4(halve(vec3(old, p)), 1); }`)",
        "draw(`precision highp float; uniform float level;\n#define level(a) (a + 0.)\nvoid main() { gl_FragColor = vec4(level(level)); }`)",
        "join(head, `float shade() { return .25; }\n#ifdef VERTEX\nvoid main() { gl_Position = vec4(shade()); }\n#endif\n`,
           `#ifndef VERTEX\nvoid main() { gl_FragColor = vec4(shade()); }\n#endif\n`)",
    ]
    .map(|code| format!("{page}\n{code}</script>"));
    let files = pages.each_ref().map(|page| [("index.html", page.as_str())]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["64"][..], "")));
}
