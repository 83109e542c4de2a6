//! What the analysis answers, for each of several spellings of one thing and for code that only looks like it.

use smidge_js::*;

use crate::minifying::assert_all_behave;
use crate::oracle::*;

fn of(code: &str) -> std::sync::Arc<Analysis> {
    analysis(&[program(code)], &Page::default())
}

#[track_caller]
fn assert_answers(question: impl Fn(&Analysis) -> bool, yes: &[&str], no: &[&str]) {
    let wrong = |cases: &[&str], right: bool| -> Vec<String> {
        cases.iter().filter(|code| question(&of(code)) != right).map(|code| format!("not {right}: {code}")).collect()
    };
    assert_eq!([wrong(yes, true), wrong(no, false)].concat(), [""; 0]);
}

#[test]
fn a_member_of_the_page_is_read_in_any_spelling() {
    let yes = [
        "document.body.childNodes",
        "const { childNodes } = document.body",
        "const key = 'childNodes'; document.body[key]",
        "document.body['child' + 'Nodes']",
        "document.body[location.hash.slice(1)]",
        "with (document.body) childNodes",
        "Reflect.get(document.body, 'childNodes')",
        "newerApi(document.body, it => it.childNodes)",
        "setTimeout('alert(document.body.childNodes)')",
        "document.body.innerHTML = '<b onclick=alert(this.childNodes)>'",
    ];
    let no = [
        "console.log({ childNodes: 1 }.childNodes, 'childNodes')",
        "function unused() { return document.body.childNodes }",
        "newerApi(document.body)",
        "const saved = JSON.parse(localStorage.game); console.log(saved.items.find(it => it)[location.hash])",
    ];
    assert_answers(|analysis| analysis.reads("childNodes").is_some(), &yes, &no);
}

#[test]
fn a_global_is_reached_from_strings_that_become_code() {
    let yes = [
        "document.body.setAttribute('onclick', 'buy()')",
        "const on = (name, code) => document.body.setAttribute('on' + name, code); on('click', 'buy()')",
        "const tag = action => `<b onclick=\"${action}()\">`; document.body.innerHTML = ['buy'].map(tag).join('')",
        "const later = setTimeout; later('buy()')",
        "document.querySelector('a').href = 'javascript:buy()'",
        "const script = document.createElement('script'); script.text = 'buy()'; document.body.append(script)",
        "const script = document.createElement('SCRIPT'); Object.assign(script, { textContent: 'buy()' })",
        "(() => {}).constructor('buy()')()",
        "Reflect.get(async () => {}, 'constructor')('buy()')()",
        "Reflect.apply(document.body.setAttribute, document.body, ['onclick', 'buy()'])",
        "Reflect.set(document.body, 'innerHTML', '<b onclick=buy()>')",
        "onclick = event => event.view.buy(); function buy() {}",
        "newerApi(window, it => it.buy())",
    ];
    let no = [
        "document.body.textContent = 'buy()'",
        "document.body.title = 'onclick=buy()'",
        "document.createElement('script').src = 'late.js'; document.title = 'buy()'",
        "({ buy() {} }).buy()",
    ];
    assert_answers(|analysis| analysis.reach().has("buy") || analysis.reach().is_open(), &yes, &no);
}

#[test]
fn only_code_that_runs_while_the_script_loads_needs_the_parser() {
    let yes = [
        "document.write(1)",
        "const page = document; ['writeln'].forEach(name => page[name](1))",
        "(it => it.currentScript)(document)",
    ];
    let no = ["onclick = () => document.write(1)", "({ write() {} }).write()"];
    assert_answers(|analysis| analysis.needs_parser(0).is_some(), &yes, &no);
}

#[test]
fn globals_that_nothing_defines_are_listed() {
    let yes = ["if (DEBUG) alert(1)", "alert(process.env.MODE)", "alert('DEBUG', DEBUG)"];
    let no = [
        "if (typeof DEBUG != 'undefined') alert(DEBUG)",
        "window.DEBUG = 1; alert(DEBUG)",
        "document.body.id = 'stage'; alert(stage)",
        "function unused() { DEBUG }",
    ];
    assert_answers(|analysis| !analysis.undefined_globals().is_empty(), &yes, &no);
}

#[test]
fn an_object_is_converted_when_the_source_converts_it() {
    assert_all_behave(&[
        "const path = [1], before = '' + path; path.push(2); console.log(before)",
        "{ const path = [1], label = `${path}`; path[0] = 3; console.log(label, label) }",
        "const day = new Date(0), start = +day; day.setTime(5); console.log(start)",
        "const rows = JSON.parse('[1]'), first = rows * 2; rows[0] = 4; console.log(first)",
        "var undefined = 1; console.log(undefined)",
    ]);
}

#[test]
fn strict_mode_is_needed_only_where_it_shows() {
    let is_joined = |analysis: &Analysis| {
        let programs = [program("sloppy = 1"), analysis.programs()[0].clone()];
        join(&crate::oracle::analysis(&programs, &Page::default()), 0..2).unwrap().len() == 1
    };
    let yes = [
        "'use strict'; function draw() { if (self) { function side() {} side() } } draw()",
        "'use strict'; function make() { return Array.of(...arguments) } make(1)",
    ];
    let no = [
        "'use strict'; function draw() { { function side() {} } return typeof side } draw()",
        "'use strict'; const side = 1; function draw() { { function side() {} } return side } draw()",
        "'use strict'; { function side() {} }",
        "'use strict'; function make(first) { first = 2; return Array.of(...arguments) } make(1)",
        "'use strict'; function make() { return arguments.callee } make(1)",
    ];
    assert_answers(is_joined, &yes, &no);
}

#[test]
fn what_can_be_seen_of_a_function_stays() {
    assert_all_behave(&[
        "console.log(class Boss {}.name, (function jump() {})?.name)",
        "var act = function jump() {}; const key = 'na' + 'me'; console.log(act[key])",
        "let [jump = () => {}] = [], Boss; ({ Boss = class {} } = {}); console.log(jump.name, Boss.name)",
        "const jump = () => {}; console.log(Object.getOwnPropertyDescriptor(jump, 'name').value, jump.bind().name)",
        "var mode = 'easy', game = { show() { console.log(this.mode) } }; Object(game.show)(); (0, game.show)()",
        "function move() { 'use strict' } try { move.arguments = 1 } catch { console.log('refused') }",
        "const shown = new Proxy({}, {}); shown.kind = class Boss {}; console.log(shown.kind.name)",
        "let key = 'na'; key += 'me'; console.log(class Boss {}[key])",
        "class Boss {} console.log(Reflect.get(Boss, 'name'))",
        "var Infinity = 1, NaN = 2; console.log(Infinity, NaN)",
        "// setup: function newerApi(first) { first() }\nvar tell = () => { console.log(1) }; newerApi(tell, tell)",
    ]);
}
