//! What oxc's compressor, or a pass of ours, would get wrong without its guard.

use crate::minifying::assert_all_behave;
use crate::oracle::*;

#[test]
fn built_ins_are_folded_rightly_or_not_at_all() {
    assert_all_behave(&[
        r#"console.log("♠♥♦♣".indexOf("♦"), "♠♥♠".lastIndexOf("♠"), "é♥ab".slice(1, 3), "♠♥♦".substring(2), "♠♥"["indexOf"]("♥"))"#,
        r#"const suits = "♠♥♦♣", how = "indexOf"; console.log(suits[how]("♦"))"#,
        r#"console.log("an undefined".indexOf(), "abca".lastIndexOf("a", NaN), "abc".substring(1, NaN), "abc".slice(1, void 0))"#,
        r#"console.log("\ufeffa\x85".trim().length, "😀".replaceAll("", "-").length, "abc".charAt(-.5), "abc".charCodeAt(-.5))"#,
        r#"console.log("\ud83d".length, "\ud83dab"[1], `${"\ud83d"}`.length, "\ud83d".charCodeAt(0), +"\ud83d".startsWith("\ufffd"))"#,
        r#"console.log(+"1 ", "2\n" * 2, " 3 " == 3, Number("4 "), +"0x+1", isNaN("5 "), `6 ` - 1)"#,
        "console.log(Math.round(.49999999999999994), Math.cbrt(-8), Number.isInteger(1e-20), parseInt('1e3'), parseFloat('1e'))",
        "console.log(/a/ig + '', { __proto__: { toString: () => 'own' } } + '', delete 'ab'.length, delete [1][0])",
        "Array.prototype[1] = 'shared'; console.log([0, , 2][1]); delete Array.prototype[1]",
        "(window => console.log(window.Array(1, 2), new window.Object))({ Array: Math.max, Object: Map })",
    ]);
}

#[test]
fn constants_are_still_folded() {
    let code = "const size = 4; new Map; console.log(Math.max(size, 2) * 2, 'a'.toUpperCase(), 'a'.charCodeAt(0), new Array(1, 2))";
    assert_eq!(minified(&program(code)), "console.log(8,\"A\",97,[1,2])");
}

#[test]
fn joined_templates_keep_their_text() {
    assert_all_behave(&[
        "const n = Math.random(); console.log(`${n}$` + `{n}${n}`, `${n}$` + '{n}', `${n}$${''}{n}`, `${n}\\\\$` + `{${n}`)",
        "const n = Math.random(); console.log(`${n}\\0` + `1${n}`, `${n}\\0` + 1, `${n}\\\\0` + `1${n}`)",
        "function show(list) { const last = list.pop(); return `${list} and ${last}` } console.log([[1, 2]].map(show), show([3]))",
        "const date = new Date(0); console.log(+date - (date.setTime(5) | 0))",
        "for (const list of [[1, 2]]) console.log(list + ' ' + `${list.pop()}`, ''.concat(list, list.pop()))",
    ]);
}

#[test]
fn what_is_unused_still_throws() {
    let unused = [
        "decodeURIComponent(text)",
        "const decode = decodeURI; decode(text)",
        "encodeURI('\\ud800')",
        "String.fromCodePoint(text.length - 2)",
        "new WeakSet([1])",
        "new Set(new Date)",
        "new Uint8Array(2 ** 53)",
        "const unused = new ArrayBuffer(-1)",
        "class Orc extends text {}",
        "HTMLElement",
        "const copy = missing; console.log(typeof copy)",
        "for (let it = JSON.parse(text); false; );",
        "(function (...[it = JSON.parse(text)]) {})()",
        "late(); var late = () => {}",
        "const fixed = 1; fixed = fixed || 2",
        "text != null && (text.a?.b).c",
        "const idle = (...[it = JSON.parse(text)]) => {}; idle()",
    ];
    let case = |code| {
        format!("function fails(text) {{ try {{ {code} }} catch {{ return true }} }} console.log(['%'].map(fails))")
    };
    assert_all_behave(&unused.map(case).each_ref().map(String::as_str));
}

#[test]
fn conversions_that_act_or_throw_stay() {
    let conversions = [
        "it < 1",
        "it == 1",
        "Math.abs(it)",
        "String(it)",
        "[it] + ''",
        "({ [it]: 1 })",
        "const small = it < 1; console.log(window.never && small)",
        "let copy = it; copy -= 1",
    ];
    for value in ["{ toString() { console.log('asked'); return '1' } }", "Symbol()", "1n", "Object.create(null)"] {
        let case = |code| format!("for (const it of [{value}]) try {{ {code} }} catch {{ console.log('threw') }}");
        assert_all_behave(&conversions.map(case).each_ref().map(String::as_str));
    }
}

#[test]
fn a_replaced_built_in_is_called() {
    assert_all_behave(&[
        "Math.floor = () => console.log('own'); Math.floor(1.5)",
        "const maths = Math; Object.assign(maths, { max: () => 'own' }); console.log(Math.max(1, 2))",
        "String.prototype.toUpperCase = () => 'own'; console.log('a'.toUpperCase())",
        "window.Boolean = () => 'own'; console.log(Boolean(1))",
        "Object.defineProperty(Object.prototype, 'hp', { set: it => console.log(it) }); const orc = {}; orc.hp = 3",
        "Array.prototype[Symbol.iterator] = function* () { yield 'own' }; console.log(Math.max(...[1]))",
    ]);
}

#[test]
fn every_random_number_is_drawn_in_its_turn() {
    let draws = [
        "Math.random()",
        "Math['random']()",
        "const maths = Math; maths.random()",
        "const key = 'random'; Math[key]()",
        "const { random } = Math; random()",
        "const draw = () => Math.random(); draw(); draw()",
        "const roll = Math.random(); console.log(Math.random() - roll)",
        "const roll = Math.random(); console.log(window.never && roll)",
    ];
    let cases = draws.map(|code| format!("{code}; console.log(Math.random())"));
    assert_all_behave(&cases.each_ref().map(String::as_str));
    for case in &cases {
        assert_eq!(run(&minified(&bundled(&[("main.js", case)]).unwrap().program)), run(case), "{case}");
    }
}

#[test]
fn a_value_does_not_become_a_reference() {
    let calls = [
        "(0, box?.who)()",
        "(1 && box?.who)()",
        "(box.who ?? box.who)()",
        "(() => box.who)()()",
        "(() => { const tag = box.who; return tag`` })()",
        "(() => { const run = eval; return run('typeof box') })()",
        "(() => { with (box) { const call = who; return call() } })()",
        "[delete (1, NaN), delete (0 / 0), delete (() => box.who)(), typeof box.who]",
    ];
    let case =
        |code| format!("{{ const box = {{ who() {{ return this === box }} }}; console.log({code}, box.who()) }}");
    assert_all_behave(&calls.map(case).each_ref().map(String::as_str));
}

#[test]
fn scopes_and_modes_stay_as_they_are() {
    assert_all_behave(&[
        "(() => { 'use strict'; undeclared = 1 })()",
        "var size, box = {}; ({ size: size = 5 } = box); console.log(size); ({ 'size': size = 6 } = box); console.log(size)",
        "for (let n = 0; n < 3; n++) { if (done()) break; function done() { return n > 1 } console.log(n) }",
        "if (0) { function never() {} } console.log(never, (() => { return late; { function late() {} } })())",
        "if (Math.random() > 1) { var [] = 0 } console.log('ran')",
        "(function* () { console.log((function () { return typeof yield })()) })().next()",
        "const ask = () => typeof await; (async () => console.log(ask()))()",
        "for (var has = key => { if (key in Math) console.log(key); key in Math }; has('PI'); );",
        "with ({ NaN: 1, undefined: 2 }) console.log(NaN, 0 / 0, undefined)",
        "console.log(typeof late); if (1) function late() {} for (const once of [1]) { label: function inner() {} }",
        "const low = -1; console.log({ [low]: 1, [-2]: 2, [1 / 0]: 3 }, { 1e999: 1 }, new class { [low] = 4 }()[low])",
        "const tag = texts => texts, pick = it => it ? tag`a` : tag`a`; console.log(pick(0) === pick(1))",
        "(function () { 'use strict'; for (var all = [], i = 0, said = console.log(1); i < arguments.length; i++) all[i] = arguments[i] })()",
        "class Orc { #roar() {} say() { return this.#roar.name } } console.log(new Orc().say(), Orc.name)",
        "(function (eval) { var own = 2; console.log(eval('own')) })(eval)",
        "var undefined = 1, NaN = 2; console.log(undefined, NaN)",
        "var kept = 1; console.log(delete kept, kept)",
        "console.log(function own() { own = 1; return typeof own }())",
        "(function ({ [console.log(typeof inner)]: it }) { function inner() {} })(0)",
        "(function (it) { it = 1; arguments[0] = 2; var arguments; console.log(it) })(0)",
        "(async function* () { return (() => { try { return 1 } finally { console.log(1) } })() })().next(); console.log(2)",
    ]);
}

#[test]
fn a_use_before_initialisation_throws() {
    assert_all_behave(&[
        "var Orc = 1; console.log((() => { return Orc; class Orc {} })())",
        "new class Orc { [(Orc, 1)]() {} }",
        "class Orc extends (Orc, Object) {}",
        "let own = (own, 1)",
        "(function (first = second, second) {})()",
        "(function ({ [(key, 0)]: key }) {})(1)",
        "for (const it of (it, [])) ;",
        "switch (Math.random() > 1) { case true: let it = 1; case false: it }",
    ]);
}
