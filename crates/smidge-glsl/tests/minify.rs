//! Text in, text out. That the results compile and draw the same is tested in a browser, in the root package.

use smidge_glsl::{Hole, Options, Renames, Shader, Template, Words, minify};

/// The body of `main`, in a shader that has `float u`, `vec4 v` and `int n`.
#[track_caller]
fn body(source: &str, expected: &str) {
    let output =
        minify(&format!("varying float u;varying vec4 v;flat in int n;out vec4 o;void main(){{{source}}}")).unwrap();
    assert_eq!(output.split_once("void main(){").unwrap().1.strip_suffix('}').unwrap(), expected);
}

#[track_caller]
fn whole(source: &str, expected: &str) {
    assert_eq!(minify(source).unwrap(), expected);
}

/// `$` is a hole.
fn template(source: &str, hole: Hole, neighbours: Option<Hole>, outside: &[&str]) -> Option<String> {
    let texts: Vec<String> = source.split('$').map(String::from).collect();
    let (holes, outside_words) =
        (vec![hole; texts.len() - 1], &outside.iter().map(|&word| word.to_owned()).collect::<Words>());
    let shader = Shader::new(
        Template { texts: &texts, holes: &holes, neighbours },
        Options { outside_words, outside_macros: &Default::default(), inline: true },
    );
    Some(shader.ok()?.print(&Renames::new(), "abcdefghijklmnopqrstuvwxyz").join("$"))
}

#[test]
fn numbers() {
    for (source, expected) in [
        ("1.0", "1."),
        ("0.50", ".5"),
        ("0.0", "0."),
        ("1000.0", "1e3"),
        ("100.0", "1e2"),
        ("10.0", "10."),
        ("0.0001", "1e-4"),
        ("2.5f", "2.5"),
        ("3.14159265358979", "3.1415927"),
        ("1.5E+10", "15e9"),
        ("1e-60", "1e-60"),
        ("0x10", "16"),
        ("0xffffffffu", "0xffffffffu"),
        ("010", "8"),
        ("16777217", "16777217"),
    ] {
        body(&format!("o.x = {source};"), &format!("o.x={expected};"));
    }
    body("o = vec4(1.0, -2.0, -0.0, 0.5);", "o=vec4(1,-2,-0.,.5);");
    body("o = vec4(0.0, 0.0, 0.0, 0.0) * mat2(1.0, 1.0, 1.0, 1.0)[0].x;", "o=vec4(0)*mat2(1,1,1,1)[0].x;");
}

#[test]
fn operators() {
    body("o.r = (u * u) + (u - (u - u)) / (u * u);", "o.x=u*u+(u-(u-u))/(u*u);");
    body("o.x = u - -u + +u - - -u;", "o.x=u- -u+u- - -u;");
    body("o = o + v; o = v + o; o = o * v + v;", "o+=v;o=v+o;o=o*v+v;");
    body("o = (u > 0. ? v : o).stpq;", "o=(u>0.?v:o).xyzw;");
}

#[test]
fn statements() {
    body("if (u > 0.) { if (u > 1.) { discard; } } else { o = v; }", "if(u>0.){if(u>1.)discard;}else o=v;");
    body("if (u > 0.) { o = v; } else { o = -v; }", "o=u>0.?v:-v;");
    body("{ o = v; };; return; o = -v;", "o=v;");
    body("switch (n) { case 0: o = v; break; default: ; }", "switch(n){case 0:o=v;break;default:break;}");
    body("for (int k = 0; k < 3; k++) { float d = o.x; o += d * d; }", "for(int a=0;a<3;a++){float b=o.x;o+=b*b;}");
}

#[test]
fn values_move_only_where_they_stay_the_same() {
    body("float d = u + u; o = v * d;", "o=v*(u+u);");
    body("float d = o.x; o = v; o.y = d;", "float a=o.x;o=v;o.y=a;");
    body("float d = sin(u); for (int k = 0; k < 9; k++) o += d;", "float a=sin(u);for(int b=0;b<9;b++)o+=a;");
    body("float d = dFdx(u); o.x = u > 0. ? d : 0.;", "float a=dFdx(u);o.x=u>0.?a:0.;");
    // On a phone, the product would be computed in the lower precision of `gl_FragCoord`.
    body("vec2 p = gl_FragCoord.xy; o.xy = p * 999.;", "vec2 a=gl_FragCoord.xy;o.xy=a*999.;");
    body("const float k = 999.; o = gl_FragCoord * k;", "const float a=999.;o=gl_FragCoord*a;");
    body("float unused = o.x++, alsoUnused = u;", "float a=o.x++;");
}

#[test]
fn functions() {
    whole(
        "varying float u; float unused() { return 1.; } float twice(in float x) { return x + x; }
         void main(void) { gl_FragColor = vec4(twice(u)); }",
        "varying float u;void main(){gl_FragColor=vec4(u+u);}",
    );
    whole(
        "uniform float unused; varying float kept; float round(float x) { return floor(x + .5); }
         void main() { gl_FragColor = vec4(round(1.)); }",
        "varying float kept;float round(float a){return floor(a+.5);}void main(){gl_FragColor=vec4(round(1.));}",
    );
    // Without `main` it is a library for others.
    whole("float helper(float x) { return x * 2.0; }", "float helper(float x){return x*2.;}");
}

#[test]
fn preprocessor_lines_survive() {
    whole(
        "\u{feff}#version 300 es\r\n#extension GL_X : enable // why\r\n#pragma debug(on)\r\nvoid main() {}\r\n",
        "#version 300 es\n#extension GL_X:enable\n#pragma debug(on)\nvoid main(){}",
    );
    whole("#define HALF 0.5\n#define UNUSED 1\nvoid main() { gl_PointSize = HALF; }", "void main(){gl_PointSize=.5;}");
    whole(
        "#define SUM(left) left + 1.\nvoid main() { gl_PointSize = (SUM(2.)) * 3.; }",
        "#define i(left)left+1.\nvoid main(){gl_PointSize=(i(2.))*3.;}",
    );
    whole(
        "void main() {\n#ifdef BIG\n  float size = 9.0;\n#else\n  float size = 1.0;\n#endif\n  gl_PointSize = size;\n}",
        "void main(){\n#ifdef BIG\nfloat a=9.;\n#else\nfloat a=1.;\n#endif\ngl_PointSize=a;}",
    );
    whole(
        "#define EACH (k) for (;;)\nvoid main() { float size = 1.0;\n#if A\n if (true) {\n#else\n {\n#endif\n } }",
        "#define EACH (k)for(;;)\nvoid main(){float size=1.;\n#if A\nif(true){\n#else\n{\n#endif\n}}",
    );
}

#[test]
fn line_ends_make_no_difference() {
    let shader = include_str!("shaders/macros.frag").replace('\r', "");
    for line_end in ["\r\n", "\r"] {
        assert_eq!(minify(&shader.replace('\n', line_end)), minify(&shader));
    }
}

#[test]
fn holes_survive() {
    let number = |source| template(source, Hole::Number, None, &[]).unwrap();
    assert_eq!(
        number("void main() { float size = 1.0 - $.0, unused = $; gl_PointSize = ($) * size; }"),
        "void main(){float a=1.- $.0,b=$;gl_PointSize=($)*a;}"
    );
    assert_eq!(
        number("#define N $\nuniform vec$ light$; void main() {}"),
        "#define N $\nuniform vec$ light$; void main(){}"
    );

    let unknown = |source| template(source, Hole::Unknown, None, &[]);
    assert_eq!(
        unknown("void main() { float size = 1.0;\n $ a = b ;\n c = d; }").unwrap(),
        "void main(){float size=1.;\n$ a =b;\nc=d;}"
    );
    assert_eq!(unknown("void main() {} // $"), None);

    let shader = "\nfloat used = 1.0, seen = 2.0; void main() { float own = used++; gl_PointSize = own * own; }\n";
    assert_eq!(
        template(shader, Hole::Code, Some(Hole::Code), &["seen", "a"]).unwrap(),
        "\nfloat i=1.,seen=2.;void main(){float b=i++;gl_PointSize=b*b;}\n"
    );
    assert!(template(shader, Hole::Code, Some(Hole::Unknown), &[]).unwrap().contains("float own=used++"));
    assert_eq!(template("A (x) ", Hole::Code, Some(Hole::Code), &[]).unwrap(), "A (x) ");
}

#[test]
fn errors_name_their_place() {
    for (source, message, place) in [
        ("void main() { float a = 1. }", "expected `;`, found `}`", "}"),
        ("void main() { a = 1.2.3; }", "`1.2.3` is not a number", "1.2.3"),
        ("void main() { /* a }", "this comment never ends", "/*"),
        ("void main() { a = 'b'; }", "unexpected character '\\''", "'b'"),
        ("void main() { a;", "expected `}`, found the end of the shader", ";"),
    ] {
        let error = minify(source).unwrap_err();
        assert_eq!((error.message.as_str(), error.offset), (message, source.find(place).unwrap()));
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("void main(){{gl_PointSize={}1.{};}}", "(".repeat(depth), ")".repeat(depth));
    assert!((1..1000).step_by(9).all(|depth| minify(&nested(depth)).is_ok()));
    assert!(minify(&nested(1000)).unwrap_err().message.contains("1,000 levels"));
    for link in ["1.+", "-  ", "a=", "a?b:", "if(a)b;else ", "a[0]."] {
        assert!(minify(&format!("void main(){{{}a;}}", link.repeat(5000))).is_ok(), "{link}");
    }
}

#[test]
fn damaged_shaders_never_panic() {
    let shaders = [
        include_str!("shaders/raymarch.frag"),
        include_str!("shaders/modern.frag"),
        include_str!("shaders/macros.frag"),
    ];
    let mut seed = 1u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    for round in 0..450 {
        let mut words: Vec<&str> = shaders[round % 3].split_inclusive([' ', '(', ';', '\n']).collect();
        let (from, to) = (below(words.len()), below(words.len()));
        words[to] = ["", words[from], "$", "é"][below(4)];
        let hole = [Hole::Number, Hole::Code, Hole::Unknown][below(3)];
        let source = words.concat();
        if let Some(output) = template(&source, hole, [None, Some(hole)][below(2)], &[]) {
            assert_eq!(output.matches('$').count(), source.matches('$').count(), "{source}");
        }
    }
}

#[test]
fn nothing_undefined_becomes_constant() {
    body("float a = 1.; o.x = smoothstep(a, 0., u);", "float a=1.;o.x=smoothstep(a,0.,u);");
    body("float a = -2.; o.x = pow(a, 2.);", "float a=-2.;o.x=pow(a,2.);");
    body("float a = 0.; o.x = 1. / a;", "float a=0.;o.x=1./a;");
    body("float a = 9.; o.x = v[int(a)];", "float a=9.;o.x=v[int(a)];");
    body("float a = 1.; o.x = smoothstep(0., a, u);", "o.x=smoothstep(0.,1.,u);");
    body("float a = 2.; o.x = pow(a, 3.) / a;", "o.x=pow(2.,3.)/2.;");
}

#[test]
fn macros_keep_their_arguments() {
    let kept = |source: &str, part: &str| {
        let output = minify(source).unwrap();
        assert!(output.contains(part), "{output}");
    };
    kept("#define P 1.,2.\n#define V(p) vec2(p)\nvoid main(){gl_FragColor.xy=V(P);}", " 1.,2.\n");
    kept("#define AT(v,f) v.f\nuniform vec4 c;void main(){float x=c.y;gl_FragColor=vec4(AT(c,x),x,x,x);}", "AT(c,x)");
    kept(
        "#if 1\n#define R return\n#endif\nfloat f(float x){R x;}void main(){gl_FragColor.x=f(1.);}",
        "f(float x){R x;}",
    );
    assert!(minify("void main(){\ngl_FragColor=vec4(__LINE__);}").is_err_and(|error| error.is_limit));
}

#[test]
fn no_value_moves_under_a_condition_that_takes_its_derivative() {
    body("float d = u * u + u; o.x = u > 0. ? fwidth(d) : 0.;", "float a=u*u+u;o.x=u>0.?fwidth(a):0.;");
    body("float d = u * u + u; o.x = u > 0. ? sin(d) : 0.;", "o.x=u>0.?sin(u*u+u):0.;");
}

#[test]
fn an_attribute_keeps_its_last_use() {
    for (storage, dead_use) in [
        ("attribute", "void main(){vec4 unused=tint;gl_Position=place;}"),
        ("attribute", "vec4 idle(){return tint;}void main(){gl_Position=place;}"),
        ("in", "void main(){gl_Position=place;return;gl_Position=tint;}"),
    ] {
        let output = minify(&format!("{storage} vec4 tint,place;{dead_use}")).unwrap();
        assert_eq!(output.matches("tint").count(), 2, "{output}");
    }
    whole(
        "attribute vec4 tint,place;void main(){vec4 unused=place;gl_Position=place;}",
        "attribute vec4 tint,place;void main(){gl_Position=place;}",
    );
}
