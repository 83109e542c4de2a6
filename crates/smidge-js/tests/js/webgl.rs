//! Which strings count as shaders, and which names may change. Pixels are compared in the root package.

use std::collections::BTreeSet;

use smidge_js::{Environment, minify};

use crate::oracle::*;

const SETUP: &str = "
    const gl = document.querySelector('canvas').getContext('webgl'), program = gl.createProgram();
    function compile(source) { const shader = gl.createShader(1); gl.shaderSource(shader, source); gl.attachShader(program, shader) }
    const vertex = `attribute vec2 corner; varying vec2 place; void main() { place = corner; gl_Position = corner.xyxy; }`;
    const fragment = `uniform float brightness; varying vec2 place; float counter = 1.0;
        void main() { counter++; gl_FragColor = place.xyxy * brightness * counter; }`;";

/// Which of the shaders' long names are left, and `untouched` if the fragment shader has kept its white space.
#[track_caller]
fn leaves(code: &str, expected: &str) {
    let output = minified(&program(&format!("{SETUP}{code}")));
    let names = ["corner", "place", "brightness", "counter"].into_iter().filter(|name| output.contains(name));
    let left: Vec<_> = names.chain(output.contains("counter = 1.0").then_some("untouched")).collect();
    assert_eq!(left.join(" "), expected, "{output}");
}

const BOTH: &str = "compile(vertex); compile(fragment);";
const ALL: &str = "corner place brightness counter";

#[test]
fn shaders_are_followed_to_their_compiler() {
    for route in [
        BOTH,
        "[vertex, fragment].forEach(source => compile(source.trim()));",
        "for (const source of [vertex, fragment]) compile(source);",
        "const pair = { first: vertex, second: fragment }, { first } = pair; compile(first); compile(pair.second);",
        "class Effect { constructor(a, b) { this.a = a; this.make(b) } make(b) { compile(this.a); compile(b) } }
         new Effect(vertex, fragment);",
        "const header = 'precision highp float;\\n', prefixed = text => header + text;
         compile(prefixed(vertex)); compile(prefixed(fragment));",
    ] {
        leaves(&format!("{route} gl.uniform1f(gl.getUniformLocation(program, 'brightness'), 1)"), "");
    }
}

#[test]
fn a_shader_that_anything_else_sees_stays() {
    for (code, expected) in [
        ("compile(vertex); compile(fragment.replace('counter++', 'counter--'))", ALL),
        ("compile(vertex); compile(fragment); document.body.textContent = fragment", "place brightness counter"),
        ("compile(vertex); compile(fragment); alert(fragment.length + fragment[3])", "place brightness counter"),
        ("compile(vertex); compile(fragment); window.edit(fragment)", "place brightness counter"),
        ("compile(vertex); compile(fragment); alert(gl.getShaderSource(shader))", ALL),
        ("alert(vertex + fragment)", ALL),
    ] {
        leaves(code, &format!("{expected} untouched"));
    }
}

#[test]
fn names_stay_for_text_that_is_joined_or_unseen() {
    leaves("compile(vertex); compile('#define counter total\\n' + fragment)", "brightness counter");
    leaves("compile(vertex); compile(window.library + fragment)", ALL);
    leaves(&format!("{BOTH} compile(document.querySelector('script').text)"), "corner place brightness");
    leaves(
        "let defines = ''; for (const name of window.flags) defines += '#define ' + name + '\\n';
         compile(vertex); compile(defines + fragment)",
        "brightness",
    );
}

#[test]
fn uniforms_are_renamed_only_with_all_their_lookups() {
    let find = "const find = name => gl.uniform1f(gl.getUniformLocation(program, name), 1); find('brightness');";
    for (code, expected) in [
        ("", ""),
        ("find(`lights[${window.index}].colour`)", ""),
        ("find('bright' + window.ness)", "corner brightness"),
        ("for (const name in window.values) find(name)", "corner brightness"),
        ("window.find = find", "corner brightness"),
        ("alert(gl.getActiveUniform(program, 0).name)", "corner brightness"),
        ("window.lookUp = gl.getUniformLocation.bind(gl)", "corner brightness"),
        ("gl.gUL(program, 'brightness')", "corner place brightness"),
        ("const label = 'corner'; gl.getAttribLocation(program, label); alert(label)", "corner"),
    ] {
        leaves(&format!("{BOTH}{find}{code}"), expected);
    }
}

#[test]
fn sums_templates_and_lists_are_one_text() {
    let output = minified(&program(&format!(
        "{SETUP} const SIZE = 4;
         compile('void main() {{' + ' float size = ' + Math.random().toFixed(2) + ';' + ' gl_PointSize = size * size; }}');
         compile(`void main() {{ float size = ${{SIZE * innerWidth}}.0; gl_PointSize = -size * size; }}`);
         compile(['// nothing', 'void main() {{', '}}'].join('\\n'));"
    )));
    for text in ["\"void main(){float a=\"+", ";gl_PointSize=a*a;}\"", ".0;gl_PointSize=-a*a;}", "(\"void main(){}\")"]
    {
        assert!(output.contains(text), "{text} in {output}");
    }
}

#[test]
fn constants_become_numbers_where_they_can_mean_nothing_else() {
    let output = minified(&program(
        "const gl = canvas.getContext('webgl2') || canvas.getContext('webgl'), own = { ONE: 'mine' };
         gl.drawArrays(gl.TRIANGLE_FAN, gl.ONE, gl.RGBA16F || 0);
         function clear(context) { context.clearColor(context.DEPTH_TEST) }
         clear(gl); window.use(own, window.pick().ONE, window.palette.RED, window.make().BLEND)",
    ));
    for text in ["drawArrays(6,1,", ".RGBA16F", "clearColor(2929)", "().ONE", ".RED", "().BLEND"] {
        assert!(output.contains(text), "{text} in {output}");
    }
}

#[test]
fn every_known_method_has_an_alias_of_its_own() {
    let rows = include_str!("../../src/platform/context_methods.txt").lines().filter_map(|line| line.split_once(' '));
    let (methods, owners): (Vec<_>, Vec<_>) = rows.filter(|(method, _)| *method != "#").unzip();
    let interfaces = Vec::from_iter(owners.iter().flat_map(|it| it.split(' ')).collect::<BTreeSet<_>>());
    let browser = format!(
        "for (let name of {interfaces:?}) self[name] = class {{}};
         for (let name of {methods:?}) WebGLRenderingContext.prototype[name] = () => name;
         document.createElement = () => ({{ getContext: () => new WebGLRenderingContext }})"
    );
    let calls: String = methods.iter().map(|method| format!("console.log(gl.{method}());")).collect();
    let game = format!(
        "const gl = document.createElement('canvas').getContext(document.title); console.log([{}].length); {calls}",
        interfaces.join(",")
    );
    let environment = Environment { may_hash: true, ..Default::default() };
    let output =
        minify(&program(&game), &environment, &serde_json::from_str(r#"{ "hashing": "all" }"#).unwrap()).unwrap();
    let unhashed = methods.iter().find(|it| it.len() > 5 && output.text().contains(&format!(".{it}(")));
    assert_eq!(unhashed, None);

    let count = "console.log(Object.keys(WebGLRenderingContext.prototype).filter(key => /^[a-z]/.test(key)).length)";
    let doubled = format!("console.log({})", 2 * methods.len());
    let logs =
        run_pages(&[vec![browser.clone(), output.text().to_owned(), count.to_owned()], vec![browser, game, doubled]]);
    assert!(logs[0] == logs[1] && !logs[0].contains("threw"), "{logs:?}");
}

#[test]
fn shader_files_are_minified_when_imported_and_alone() {
    let saved = "\u{feff}#version 300 es\r\n// Größe\r\nvoid main() {\r\n\tgl_PointSize = 2.0;\r\n}\r\n";
    let expected = "#version 300 es\nvoid main(){gl_PointSize=2.;}";
    let files = [
        (
            "main.js",
            "import dots from './dots.VERT'; new OffscreenCanvas(1, 1).getContext('webgl2').shaderSource(0, dots)",
        ),
        ("dots.VERT", saved),
    ];
    let output = minified(&bundled(&files).unwrap().program);
    assert!(output.contains(expected), "{output}");

    assert!(smidge_js::is_shader_file("dots.VERT".as_ref()));
    let alone = |text: &str| smidge_js::minify_shader(&Source::new("dots.VERT", text));
    assert_eq!(alone(saved).unwrap(), expected);
    let error = alone(&saved.replace(';', "")).unwrap_err().to_string();
    assert!(error.starts_with("dots.VERT:5:1: expected `;`, found `}`"), "{error}");
}

#[test]
fn no_method_is_hashed_that_code_may_copy_onto_a_context() {
    let environment = Environment { may_hash: true, ..Default::default() };
    for (copy, is_kept) in [
        ("", false),
        ("for (const key in extension) gl[key.slice(0, -3)] = extension[key].bind(extension);", true),
        (
            "const copy = (to, key) => to[key.replace('OES', '')] = extension[key]; for (const key in extension) copy(gl, key);",
            true,
        ),
    ] {
        let game = format!(
            "{SETUP} const extension = gl.getExtension('OES_vertex_array_object'); {copy} gl.createVertexArray()"
        );
        let output = minify(&program(&game), &environment, &serde_json::from_str(r#"{ "hashing": "all" }"#).unwrap());
        assert_eq!(output.unwrap().text().contains("createVertexArray"), is_kept, "{copy}");
    }
}

#[test]
fn no_member_is_hashed_that_data_may_have() {
    let environment = Environment { may_hash: true, ..Default::default() };
    for (code, is_kept) in [("", false), ("alert(JSON.parse(localStorage.level).viewport);", true)] {
        let game = format!("{SETUP} {code} gl.viewport(0, 0, 9, 9)");
        let output = minify(&program(&game), &environment, &serde_json::from_str(r#"{ "hashing": "all" }"#).unwrap());
        assert_eq!(output.unwrap().text().contains("viewport"), is_kept, "{code}");
    }
}
