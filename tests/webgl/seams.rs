//! What a script, or another text of the same shader, can tell about a minified one.

use crate::support::Folder;

/// `show` logs the red of the one pixel, or that the program does not link.
const SETUP: &str = "
    const gl = new OffscreenCanvas(1, 1).getContext('webgl'), program = gl.createProgram();
    const POINT = 'attribute vec4 corner; void main() { gl_PointSize = 1.; gl_Position = corner; }';
    function link(fragment, vertex = POINT) {
      for (const [kind, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
        const shader = gl.createShader(kind);
        gl.shaderSource(shader, text); gl.compileShader(shader); gl.attachShader(program, shader);
      }
      gl.linkProgram(program); gl.useProgram(program);
    }
    function show() {
      const pixel = new Uint8Array(4);
      gl.drawArrays(gl.POINTS, 0, 1); gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      console.log(gl.getProgramParameter(program, gl.LINK_STATUS) ? 'red ' + pixel[0] : 'broken');
    }
    const gain = () => gl.getUniformLocation(program, 'gain'), off = !!location.hash;";

#[track_caller]
fn all_log(cases: &[(&str, &str)]) {
    let pages: Vec<_> = cases.iter().map(|(code, _)| format!("<script>{SETUP}\n{code}</script>")).collect();
    let files: Vec<_> = pages.iter().map(|page| [("index.html", page.as_str())]).collect();
    let logs: Vec<_> = cases.iter().map(|&(_, log)| [log]).collect();
    Folder::of(&[])
        .assert_built(&files.iter().zip(&logs).map(|(files, log)| (&files[..], &log[..], "")).collect::<Vec<_>>());
}

#[test]
fn an_active_uniform_stays_active() {
    let codes = [
        "float first(float a, float b) { return a; } void main() { gl_FragColor.r = first(gl_FragCoord.x, gain); }",
        "float wave(float a) { a *= a; return a; } void main() { float unused = wave(gain); gl_FragColor.r = 1.; }",
        "void main() { float debug = 0.; gl_FragColor.r = 1.; if (debug > .5) gl_FragColor.g = gain; }",
    ]
    .map(|body| {
        format!("link(`precision highp float; uniform float gain; {body}`); console.log(gain() ? 'on' : 'off')")
    });
    all_log(&codes.each_ref().map(|code| (code.as_str(), "on")));
}

#[test]
fn a_declaration_a_comment_or_a_directive_may_span_two_texts() {
    all_log(&[
        (
            "const make = (text) => link('precision highp float; uniform ' + text);
             make('float gain; void main() { gl_FragColor = vec4(gain); }'); gl.uniform1f(gain(), .2); show()",
            "red 51",
        ),
        (
            "link(`precision highp float;\n${off ? '' : 'uniform'}\nfloat gain;\nvoid main() { gl_FragColor = vec4(gain); }`);
             gl.uniform1f(gain(), .2); show()",
            "red 51",
        ),
        (
            "let text = 'precision highp float; const float gain = .2'; text += '; void main() { gl_FragColor = vec4(gain); }';
             link(text); show()",
            "red 51",
        ),
        (
            "link(`${off ? '' : '//'} #define FOG\nvoid main() { gl_FragColor = vec4(1);\n#ifdef FOG\ngl_FragColor *= .2;\n#endif\n}`); show()",
            "red 255",
        ),
        ("link(`void main() { gl_FragColor = vec4(1);\n${off ? '' : '/*'}\ngl_FragColor *= .2;\n/* fog */\n}`); show()", "red 255"),
        (
            "const make = (text) => link('precision highp float; void reflect(inout vec2 v) { v = 1. - v; }\\n' + text);
             make('void main() { vec2 d = gl_FragCoord.xy * .8; float before = d.x * .5; reflect(d); gl_FragColor = vec4(before, d, 1); }'); show()",
            "red 51",
        ),
    ]);
}

#[test]
fn a_macro_may_name_a_function_or_go_on_after_a_field() {
    all_log(&[
        (
            "link(`precision highp float;\n#define SCENE cave\n#define HALF(p) SCENE(p) * .5\nfloat SCENE(vec2 p) { return p.x * .8; }
             void main() { gl_FragColor = vec4(HALF(gl_FragCoord.xy)); }`); show()",
            "red 51",
        ),
        (
            "link(`precision highp float;\n#define FLIP yx * 4. - 1.\nvoid main() { vec2 p = gl_FragCoord.xy, a = (p.FLIP) * .2;
             gl_FragColor = vec4(a.x, (p.FLIP).x + (p.FLIP).y, (p.FLIP).x, (p.FLIP).y); }`); show()",
            "red 51",
        ),
    ]);
}

#[test]
fn a_constant_of_a_missing_context_throws_into_a_callers_try() {
    let code = "let late; const mode = () => late.LINES, ready = () => { try { return 'mode ' + mode() } catch { return 'no' } };
        const before = ready(); late = gl; console.log(before + ', ' + ready())";
    all_log(&[(code, "no, mode 1")]);
}
