//! Bad input is refused with its cause and place, and no input overflows the stack.

use smidge_js::*;

use crate::oracle::*;

#[track_caller]
fn assert_fails(files: &[(&str, &str)], words: &[&str]) {
    let error = bundled(files).unwrap_err();
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let main = ("main.ts", "\nimport { a } from './a'; a()");
    assert_fails(&[main, ("a.ts", "\r\n\r\nlet b = ;")], &["a.ts:3:9", "let b = ;"]);
    assert_fails(&[main, ("a.ts", "let b\nlet b")], &["a.ts:2:5", "already"]);
    assert_fails(&[main], &["main.ts:2:19", "./a", "no such file"]);
    assert_fails(&[main, ("a.ts", "export let b")], &["main.ts:2:10", "not exported"]);
    assert_fails(&[main, ("a.ts", "export let a"), ("tsconfig.json", "{")], &["tsconfig.json"]);
    assert_fails(&[("main.js", "import 'kontra'")], &["main.js:1:8", "kontra", "node_modules"]);
    assert_fails(&[("main.js", "import 'node:fs'")], &["node:fs", "browser"]);
    assert_fails(&[("main.js", "import 'https://game.test/a.js'")], &["network"]);
    assert_fails(&[("main.js", "new URL('a.png', import.meta.url)")], &["main.js:1:9", "a.png"]);
    assert_fails(&[("main.js", "import './a.json'"), ("a.json", "{\n1}")], &["a.json:2:1"]);

    let error = classic(&script("a"), &[("LEVEL".into(), "1 +".into())].into(), &Vfs::default()).unwrap_err();
    assert!(error.message.contains("LEVEL"), "{error}");
    let error = check_syntax(&script(&format!("{})", "é;".repeat(9000))), Goal::Classic).unwrap_err();
    assert!(error.to_string().starts_with("game.js:1:18001") && error.to_string().len() < 400, "{error}");
}

#[test]
fn a_decorator_is_compiled_or_refused() {
    let main = "const twice = (_, __, it) => { const old = it.value; it.value = () => old() * 2 }
class Hero { @twice attack() { return 3 } }
console.log(new Hero().attack())";
    for name in ["main.ts", "main.js"] {
        assert_fails(&[(name, main)], &[&format!("{name}:2:"), "experimentalDecorators"]);
    }
    assert_fails(&[("main.ts", "class Hero { accessor power = 1 }\nalert(new Hero().power)")], &["accessor"]);
    assert!(classic(&script(main), &Defines::new(), &Vfs::default()).unwrap_err().message.contains("decorators"));
    let tsconfig = ("tsconfig.json", r#"{ "compilerOptions": { "experimentalDecorators": true } }"#);
    crate::bundling::assert_logs(&[("main.ts", main), tsconfig], &["6"]);
}

#[test]
fn a_huge_file_is_refused() {
    let folder = project(&[("main.js", "import './big.js'")]);
    std::fs::File::create(folder.path().join("big.js")).unwrap().set_len(MAX_SOURCE_BYTES + 1).unwrap();
    let entry = script_in(&folder, "main.js");
    let error = bundle(&[entry], &BundleOptions { root: folder.path().to_owned(), ..Default::default() }).unwrap_err();
    assert!(error.message.contains("32 MiB"), "{error}");
}

/// What comes before and after the core, once for each level.
const NESTINGS: [(&str, &str); 16] = [
    ("(", ")"),
    ("[", "]"),
    ("{", "}"),
    ("f(", ")"),
    ("`${", "}`"),
    ("!", ""),
    ("new ", ""),
    ("a=>", ""),
    ("a=", ""),
    ("a**", ""),
    ("a?", ":b"),
    ("if(a)", ""),
    ("for(;a;)", ""),
    ("do ", ";while(a)"),
    ("function f(){", "}f()"),
    ("class A{m(){", "}}f(A)"),
];

fn nested((before, after): (&str, &str), levels: usize) -> String {
    format!("{}a{}", before.repeat(levels), after.repeat(levels))
}

fn build_both_ways(code: &str) {
    minified(&program(code));
    minified(&bundled(&[("main.ts", code)]).unwrap().program);
}

#[test]
fn nesting_up_to_the_limit_builds() {
    for nesting in NESTINGS {
        build_both_ways(&nested(nesting, MAX_NESTING / nesting.0.matches('{').count().max(1)));
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    assert_fails(&[("main.js", &format!("/{}/", nested(("(", ")"), 100_000)))], &["limit", "main.js:1"]);
    assert_fails(&[("main.ts", &format!("let a: {}", nested(("A<b,", ">"), 100_000)))], &["limit", "main.ts:1"]);
    for code in NESTINGS
        .into_iter()
        .flat_map(|nesting| [MAX_NESTING + 1, 30_000, 300_000].map(|levels| nested(nesting, levels)))
    {
        let error = check_syntax(&script(&code), Goal::Classic).expect_err(&code[..20]);
        assert!(error.message.contains("1,000"), "{error}");
    }
    assert_fails(&[("main.js", "import './a.js'"), ("a.js", &nested(("!", ""), 200_000))], &["limit", "a.js:1"]);
    assert_fails(&[("main.js", "import './a.json'"), ("a.json", &nested(("[", "]"), 2000))], &["limit", "a.json:1"]);
}

#[test]
fn brackets_in_text_are_not_nesting() {
    let open = "([{".repeat(MAX_NESTING);
    let pattern = "\\(".repeat(2 * MAX_NESTING);
    program(&format!("'{open}'; `{open}`; /* {open} */ if (a) /{pattern}/.test(b); a++ / 2; '/{open}' // {open}"));
}

#[test]
fn long_flat_chains_build() {
    build_both_ways(&format!("f(() => {{ {} }})", "if (a) return 1;".repeat(20_000)));
    build_both_ways(&format!("f(/{}/v)", nested(("[", "]"), 20_000)));
    for (link, count) in
        [("a+", 100_000), ("if(a)b();else ", 100_000), ("a?b:", 20_000), ("a().", 6000), ("a||", 20_000)]
    {
        build_both_ways(&format!("{}a()", link.repeat(count)));
    }
}
