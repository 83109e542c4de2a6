//! Classic scripts: preparing them, joining them, and what can be asked about them.

use smidge_js::*;

use crate::oracle::*;

#[test]
fn joining_changes_nothing() {
    let cases: [(&[&str], usize); 16] = [
        (&["let a = 1 // no line end", "(console.log)(a)"], 1),
        (&["'use strict'; function f() { return later }", "'use strict'; const later = 1; console.log(f())"], 1),
        (&["'use strict'; let a = 1", "b = 2; console.log(a, b)"], 1),
        (&["onkeydown = () => score = 1", "#!shebang\nlet score = 0; onkeydown(); console.log(score)"], 1),
        (&["var a = 1", "var a; console.log(a)"], 1),
        (&["'use strict'; console.log(function () { return typeof this }())", "b = 2"], 2),
        (&["b = 2", "'use strict'; console.log(function () { return typeof this }())"], 2),
        (&["function f() { return 1 } console.log(f())", "function f() { return 2 }"], 2),
        (&["let a = 1; console.log(a)", "let a = 2"], 2),
        (&["console.log(typeof later)", "function later() {}"], 2),
        (&["function f() { index = 1 } f()", "let index = 2; console.log(index)"], 2),
        (&["throw Error()", "console.log(1)"], 2),
        (&["if (globalThis.isSmall) window.stop()", "console.log(1)"], 2),
        (&["const note = { stop() {} }; note.stop()", "console.log(1)"], 1),
        (&["Promise.resolve().then(() => console.log(1))", "console.log(2)"], 2),
        (&["console.log(document.currentScript)", "console.log(2)"], 2),
    ];
    let mut pages = Vec::new();
    for (scripts, count) in cases {
        let programs: Vec<Program> = scripts.iter().map(|code| program(code)).collect();
        let joined = join(&analysis(&programs, &Page::default()), 0..scripts.len()).unwrap();
        assert_eq!(joined.len(), count, "{scripts:?}");
        pages.push(scripts.iter().map(|code| code.to_string()).collect());
        pages.push(joined.iter().map(|joined| joined.program.text().to_owned()).collect());
    }
    for (logs, case) in run_pages(&pages).chunks(2).zip(cases) {
        assert_eq!(logs[0], logs[1], "{case:?}");
    }
}

#[test]
fn typescript_and_defines_work_without_modules() {
    let code =
        "const enum Side { Left = 2 } let size: number = Side.Left + Gl.LINES; if (DEBUG) size = 0; console.log(size)";
    let folder = project(&[("game.ts", code), ("gl.d.ts", "declare const enum Gl { POINTS, LINES }")]);
    let script = script_in(&folder, "game.ts");
    assert!(!is_module(&script).unwrap());
    let output = minified(&classic(&script, &[("DEBUG".into(), "false".into())].into(), &Vfs::default()).unwrap());
    assert_eq!(run(&output), r#"["3"]"#);
    assert!(!output.contains("Left"), "{output}");
}

#[test]
fn modules_are_told_from_scripts() {
    for code in ["import 'a'", "export let a", "import.meta.url", "await fetch('a')", "for await (let a of b);"] {
        assert!(is_module(&script(code)).unwrap(), "{code}");
    }
    for code in ["", "with (a) b", "import('a')", "async () => await 1", "var await = 1"] {
        assert!(!is_module(&script(code)).unwrap(), "{code}");
    }
}

#[test]
fn global_names_describe_the_globals() {
    let global_names =
        program("var a; function b() { let own; return c } let d; window.e; setTimeout('f()')").global_names().unwrap();
    assert_eq!(Vec::from_iter(&global_names.free), ["c", "setTimeout", "window"]);
    assert_eq!(
        Vec::from_iter(global_names.declared.into_values()),
        [Declaration::Var, Declaration::Function, Declaration::Lexical]
    );
}

#[test]
fn literals_are_replaced_unless_they_are_keys() {
    let original = program("console.log('a', `a`, `a${1}a`, 'a' + 1, { 'a': 2 }['a'], String.raw`a`)");
    let roles: Vec<_> = original.literals().unwrap().iter().map(|literal| literal.role).collect();
    assert_eq!(
        roles,
        [Role::Whole, Role::Whole, Role::Piece, Role::Piece, Role::Piece, Role::Key, Role::Key, Role::Key]
    );
    let new = "`${\"\\\n";
    let replaced = original.replace_literals(&[("a".into(), new.into())].into()).unwrap();
    let expected = [new, new, &format!("{new}1{new}"), &format!("{new}1"), "2", "a"];
    assert_eq!(run(replaced.text()), serde_json::to_string(&expected).unwrap());
}
