//! What the bundler and its TypeScript compiler would get wrong, and what is shaken out of a bundle.

use crate::bundling::assert_logs;
use crate::oracle::*;

fn run_as_classic(typescript: &str) -> String {
    run(&minified(&compiled(&script_in(&project(&[("main.ts", typescript)]), "main.ts"))))
}

#[test]
fn a_module_is_not_folded_or_thinned_wrongly() {
    let main = "const valid = text => { try { decodeURI(text); return true } catch { return false } };
        console.log('♠♥♦'.indexOf('♦') + 0, valid('%'), +'1 ')";
    assert_logs(&[("main.js", main)], &["2", "false", "1"]);
}

#[test]
fn a_variable_has_no_value_before_its_declaration_has_run() {
    let cycle = [
        ("a.js", "import './b.js'; export var ready = true"),
        ("b.js", "import { ready } from './a.js'; console.log(ready)"),
    ];
    assert_logs(&cycle, &["undefined"]);
    assert_logs(
        &[("main.js", "console.log(second); var first = [1], second = [2]; window.all = [first, second]")],
        &["undefined"],
    );
    assert_logs(
        &[("main.js", "try { console.log(typeof Orc) } catch { console.log('early') } class Orc {}")],
        &["early"],
    );
}

#[test]
fn functions_keep_the_names_that_are_read() {
    let declarations = [
        "function idle() {}",
        "const idle = () => {}",
        "let idle; idle = function () {}",
        "const idle = class {}",
        "class idle { static own = idle }",
    ];
    for declaration in declarations {
        let main = format!("import {{ other }} from './bat.js'; {declaration}; console.log(idle.name, other.name)");
        let bat = format!("{declaration}; export {{ idle as other }}");
        assert_logs(&[("main.js", &main), ("bat.js", &bat)], &["idle", "idle"]);
        let unread = assert_logs(&[("main.js", &main.replace(".name", ".length")), ("bat.js", &bat)], &["0", "0"]);
        assert!(!unread.contains("idle"), "{unread}");
    }
    for default in ["function () {}", "() => {}", "class {}"] {
        let bat = format!("export default {default}");
        assert_logs(
            &[("main.js", "import bat from './bat.js'; console.log(bat.name)"), ("bat.js", &bat)],
            &["default"],
        );
    }
}

#[test]
fn what_nothing_reaches_is_left_out() {
    let main = "import { used } from 'kit'; import { DEBUG } from './flags.js';
        class Egg { lay() { return new Hen } } class Hen { lay() { return new Egg('gone') } }
        const table = /* @__PURE__ */ build('gone'); function build(text) { console.log(text) }
        if (DEBUG) { var hoisted = 'gone'; eval(hoisted) }
        if (process.env.NODE_ENV !== 'production') require('missing');
        console.log(used.size, hoisted)";
    let files = [
        ("main.js", main),
        ("flags.js", "export const DEBUG = import.meta.env.DEV && true"),
        ("node_modules/kit/package.json", r#"{ "sideEffects": false }"#),
        ("node_modules/kit/index.js", "export * from './used.js'; export * from './unused.js'"),
        ("node_modules/kit/used.js", "export const used = {}; used.size = 3"),
        ("node_modules/kit/unused.js", "export const unused = {}; console.log('gone', unused)"),
    ];
    assert_logs(&files, &["3", "undefined"]);
    let bundle = bundled(&files).unwrap();
    assert!(!bundle.program.text().contains("gone"), "{}", bundle.program.text());
}

#[test]
fn a_namespace_has_one_of_each_export() {
    let main = "namespace Score { export let points: number = 0, [bonus] = [1], unset: string; export const step = 5 }
        namespace Score { export function add() { points += step; return { bonus } } }
        namespace Game.Level { export var { width = 2 } = {} as any; export const grow = (points = 1) => width += points }
        Score.add(); Score.points++; Score.bonus = 7; Game.Level.grow();
        console.log(Score.add().bonus, Score.points, Score.unset, Game.Level.width)";
    assert_logs(&[("main.ts", main)], &["7", "11", "undefined", "3"]);
    assert_eq!(run_as_classic(main), r#"["7","11","undefined","3"]"#);
}

#[test]
fn a_field_sees_the_parameter_properties() {
    let main =
        "class Ship { half = this.width / 2; constructor(public width: number) {} } console.log(new Ship(8).half)";
    assert_logs(&[("main.ts", main)], &["4"]);
    assert_eq!(run_as_classic(main), r#"["4"]"#);
}

#[test]
fn import_meta_resolve_starts_from_the_module() {
    let main =
        "const name = ['./b', 'png'].join('.'); console.log(import.meta.resolve('./a.png'), import.meta.resolve(name))";
    let files = [("src/main.js", main), ("src/a.png", "")];
    assert_logs(&files, &["http://game.test/src/a.png", "http://game.test/src/b.png"]);
    assert_eq!(bundled(&files).unwrap().assets.len(), 1);
}

#[test]
fn a_module_may_declare_a_global_const_enum() {
    let types = "declare global { const enum Layer { Ground, Air } }\nexport const layers = 2";
    let main = "import { layers } from './types'\nconsole.log(layers + Layer.Air)";
    assert_logs(&[("main.ts", main), ("types.ts", types)], &["3"]);
}
