//! Golfed programs log the same in a mock of the JS1k shim as their sources do.
//!
//! `SMIDGE_PROGRAMS=5000 cargo test --workspace --test js golfing` is the long run.

use smidge_js::*;

use crate::generated::{Generator, assert_programs_survive};
use crate::oracle::*;

const SHIM: &str = "var a = {}, b = {}, d = document, timers = [], setTimeout = f => timers.push(f), onclick, c = {
    fill() { console.log('fill', this.fillStyle) }, fillRect(...all) { console.log(this == window.context, ...all) }, fillStyle: 0,
}, context = c, canvas = a";
const INPUT: &str = "for (let which of [1, 2]) {
    console.log(onclick?.({}) === false, canvas.onkeydown?.({ which }) === false);
    timers.splice(0).forEach(f => f());
}";

fn in_shim(golf: Golf) -> Environment {
    Environment { shim: Some(Context::Flat), golf: Some(golf), ..Default::default() }
}

fn usual() -> Environment {
    in_shim(Golf { may_use_with: true, ..Default::default() })
}

fn page(code: &str) -> Vec<String> {
    [SHIM, code, INPUT].map(str::to_owned).to_vec()
}

/// The source, and its golfed text: with some decisions flipped, and with a wish for each variable from so few letters
/// that many are shared.
fn varied(source: &str, generator: &mut Generator<'_>) -> Result<[String; 2], Error> {
    let mut choices = Choices::for_golfing();
    let prepared = prepare(&program(source), &usual(), &choices)?;
    let first = prepared.finish(&choices)?;
    let odds = [2, 5, 1000][generator.below(3)];
    choices.flipped = first.decisions.into_iter().filter(|it| it.contains(' ') && generator.below(odds) == 0).collect();
    let wish = |it: Variable| (it.label, char::from(b"abcdEx"[generator.below(6)]));
    choices.letters = first.variables.into_iter().map(wish).collect();
    Ok([source, prepared.finish(&choices)?.program.text()].map(str::to_owned))
}

fn assert_generated_programs_survive(text: &'static str, quick_run: usize) -> Vec<String> {
    let (count, ended) = assert_programs_survive(text, quick_run, page, varied);
    assert!(ended.len() > count * 8 / 10, "only {} programs ran to their end", ended.len());
    ended.into_iter().map(|[_, output]| output).collect()
}

#[test]
fn programs_of_loops_and_closures_survive() {
    let outputs = assert_generated_programs_survive(include_str!("golf.grammar"), 120);
    assert!(outputs.iter().any(|it| it.contains("with(c)")) && outputs.iter().any(|it| !it.contains("let ")));
}

#[test]
fn programs_of_objects_and_classes_survive() {
    assert_generated_programs_survive(include_str!("programs.grammar"), 80);
}

fn golfed(source: &str, environment: &Environment, flipped: &[&str]) -> String {
    let mut choices = Choices::for_golfing();
    choices.flipped = flipped.iter().map(|&it| it.to_owned()).collect();
    let output = minify(&program(source), environment, &choices).unwrap().text().to_owned();
    let logs = run_pages(&[page(source), page(&output)]);
    assert!(logs[0] == logs[1] && !logs[0].contains("threw"), "{output}\n{logs:?}");
    output
}

#[test]
fn variables_lose_their_declarations_and_share_letters() {
    let source = "onclick = () => {
        for (let row = 0; row < 3; row += 2) console.log(row);
        for (let column = 0; column < 5; column += 2) console.log(column);
    }";
    let wanted = "onclick=t=>{for(e=0;e<3;e+=2)console.log(e);for(e=0;e<5;e+=2)console.log(e)}";
    assert_eq!(golfed(source, &usual(), &[]), wanted);
}

#[test]
fn a_variable_stays_local_across_recursion_and_in_closures() {
    let recursive = "function sum(n) { let own = Math.random(); if (n) sum(n - 1); console.log(own, own) } sum(2)";
    let closing = "for (let n = 0; n < 2; n++) setTimeout(() => console.log(n))";
    assert!([recursive, closing].iter().all(|source| golfed(source, &usual(), &[]).contains("let ")));
}

/// The getter may run any code, so no variable of the handler can be a global.
fn in_handler(body: &str) -> String {
    let start = "const log = console.log, box = { get size() { return Math.random() } };";
    golfed(&format!("{start} onclick = () => {{ {body} }}"), &usual(), &[])
}

#[test]
fn a_local_takes_the_place_of_one_that_is_no_longer_needed() {
    let lets = |body| in_handler(body).split_once("onclick").unwrap().1.matches("let").count();
    assert_eq!(lets("let one = box.size; log(one, one); let two = box.size; log(two, two)"), 1);
    assert_eq!(lets("let one = box.size; log(one, one); if (box.size < 2) { let two = box.size; log(two, two) }"), 1);
    for body in [
        "let one = box.size; log(one, one); let two = box.size; log(two, two, one)",
        "let one = box.size; setTimeout(() => log(one, one)); let two = box.size; log(two, two)",
        "let one = box.size; log(one, one); for (let n of [1, 2]) { let two = box.size; setTimeout(() => log(two, two, n)) }",
        "let one = box.size; for (let n of [1, 2]) { log(one, one); let two = box.size; log(two, two, n) }",
        "let one = box.size; log(one, one); for (let n of [0, 1, 0]) { let two; if (n) two = box.size; log(two, two) }",
        "{ let one = box.size; log(one, one) } try { let two = box.size; log(two, two); null.x } catch { log(1) }",
        "let one = box.size; try { let two = box.size; log(two, two); null.x } catch { log(one, one) }",
        "switch (box.size > 2) { case true: let one = box.size; log(one, one); default: { let two = box.size; log(two, two) } }",
        "b.go = function (one) { log(one, one); let two = box.size; log(two, two, arguments[0]) }; b.go(7)",
    ] {
        in_handler(body);
    }
}

#[test]
fn a_skip_becomes_a_condition_unless_the_rest_is_needed_outside() {
    let in_loop = |body| in_handler(&format!("outer: for (let m of [1, 2]) for (let n of [0, 1, 2]) {{ {body} }}"));
    assert!(!in_loop("if (n == m) continue; let size = box.size; log(size, size)").contains("continue"));
    in_loop("if (n == m) continue outer; let size = box.size; log(size, size)");
    in_loop("const show = () => log(size, size); if (n == m) continue; let size = box.size; show(); show()");
    in_loop("log(twice(n), twice(m)); if (n == m) continue; function twice(it) { log(it); return it * 2 }");
    in_loop("if (n == m) continue; else log(n); let size = box.size; log(size, size)");
}

#[test]
fn an_assignment_does_not_leave_the_block_of_its_variables() {
    let source = "'use strict'; let log = console.log, last = {};
        { let list = []; last = (list.push(Math.random()), list[0]) }
        log(last)";
    assert!(!golfed(source, &usual(), &[]).contains('$'));
}

#[test]
fn with_is_used_unless_a_name_would_change_its_meaning() {
    let source = "c.fillStyle = Math.sin(a.x) + Math.cos(a.x); c.fill()";
    let both = ["with c", "with Math"];
    assert_eq!(golfed(source, &usual(), &both), "with(c)with(Math)fillStyle=sin(a.x)+cos(a.x),fill()");
    assert!(!golfed(&format!("{source}; console.log(canvas == a)"), &usual(), &both).contains("with(c)"));
    assert!(!golfed(source, &in_shim(Golf::default()), &both).contains("with"));
}

#[test]
fn a_hot_function_keeps_its_variables_and_gets_no_with() {
    let source =
        "function paint() { for (let n = 0; n < 2; n++) { c.fillRect(n, n, 1, 1); c.fill() } } onclick = paint";
    let hot = in_shim(Golf { hot: ["paint".to_owned()].into(), may_use_with: true });
    let [fast, small] = [hot, usual()].map(|environment| golfed(source, &environment, &["with c"]));
    assert!(fast.contains("let ") && !fast.contains("with"), "{fast}");
    assert!(!small.contains("let ") && small.contains("with"), "{small}");
}

#[test]
fn a_variable_needs_no_declaration_if_it_is_never_seen_without_a_value() {
    let declares =
        |code: &str| golfed(&format!("let late; const log = console.log; {code}"), &usual(), &[]).contains("let ");
    let (set, show) = ("late = Math.random()", "log(late, late)");
    assert!(!declares(&format!("function show() {{ {show} }} onclick = () => {{ {set}; show(); show() }}")));
    assert!(!declares(&format!("function set() {{ {set}; log(1) }} set(); a.onkeydown = set; onclick = () => {show}")));
    assert!(!declares("onclick = () => { late = [Math.random()] }; a.onkeydown = () => log(late[0])"));
    for code in [
        format!("a.onkeydown = () => {{ {set} }}; onclick = () => {show}"),
        format!("function show() {{ {show} }} onclick = () => {{ show(); {set}; show() }}"),
        format!("onclick = () => {{ show(); {set}; show(); function show() {{ {show} }} }}"),
        format!("function set() {{ if (!b.x) return; {set} }} set(); a.onkeydown = set; onclick = () => {show}"),
        format!("function set() {{ b.x && ({set}) }} set(); a.onkeydown = set; onclick = () => {show}"),
        format!("async function set() {{ await 0; {set} }} set(); a.onkeydown = set; {show}"),
        format!("function* set() {{ {set} }} set(); set(); onclick = () => {show}"),
        format!("const set = () => {{ {set} }}; b.x && set(); a.onkeydown = set; onclick = () => {show}"),
        format!("try {{ b.x.y; {set} }} catch {{}} onclick = () => {show}"),
        format!("const box = {{ get size() {{ {show} }} }}; box.size; {set}; box.size"),
        "a.onkeydown = () => { late = [Math.random()] }; onclick = () => log(late?.[0])".to_owned(),
        "a.onkeydown = () => { late = [1] }; onclick = () => { try { log(late[0]) } catch (e) { log(e.name) } }"
            .to_owned(),
    ] {
        assert!(declares(&code), "{code}");
    }
}

#[test]
fn a_variable_starts_as_zero_only_if_nothing_but_its_truth_is_seen() {
    let declares = |reader: &str| {
        let source =
            format!("let late; a.onkeydown = () => {{ late = [Math.random()] }}; onclick = () => {{ {reader} }}");
        let prepared = prepare(&program(&source), &usual(), &Choices::for_golfing()).unwrap();
        let decisions = prepared.finish(&Choices::for_golfing()).unwrap().decisions;
        let zeroing: Vec<&str> = decisions.iter().map(String::as_str).filter(|it| it.starts_with("zero ")).collect();
        golfed(&source, &usual(), &zeroing).contains("let ")
    };
    assert!(!declares("if (late) console.log(late[0])"));
    for reader in [
        "console.log(late && late[0])",
        "console.log(late ?? 1)",
        "console.log(late == null)",
        "late ??= [2]; console.log(late[0])",
    ] {
        assert!(declares(reader), "{reader}");
    }
}

#[test]
fn a_call_takes_what_comes_before_it_only_if_its_function_cannot_tell() {
    let golfed = |function: &str, call: &str| {
        let start = format!("let x = 1; const show = {function}; a.onkeydown = () => show(x);");
        golfed(&format!("{start} onclick = () => {{ if (x) {{ b.title = x++; {call} }} }}"), &usual(), &[])
    };
    let body = "{ for (const y of [1, 2]) console.log(y, x, it) }";
    assert!(golfed(&format!("it => {body}"), "show(7)").contains("(7,b.title="));
    golfed(&format!("it => {body}"), "show(x)");
    golfed(&format!("it => {body}"), "show()");
    golfed(&format!("it => {body}"), "show(...[])");
    golfed(&format!("(one, it = 3) => {body}"), "show(7)");
    golfed(&format!("(...it) => {body}"), "show(7)");
    golfed(&format!("function () {{ const it = arguments.length; {body} }}"), "show(7)");
}

#[test]
fn calls_are_chained_only_if_their_results_make_numbers() {
    let golfed = |first: &str| {
        let source = format!("onclick = () => {{ if (!b.x) {{ {first}; c.fillRect(1, 2, 3, 4) }} }}");
        golfed(&source, &usual(), &[])
    };
    assert!(golfed("c.fill()").contains("c.fill()|"));
    for first in ["b.list.pop()", "b.make()"] {
        golfed(&format!("b.list = [Symbol()]; b.make = () => Object.create(null); if (!b.y) {{ {first}; c.fill() }}"));
    }
}

#[test]
fn a_guard_changes_its_form_only_where_its_value_is_not_used() {
    let golfed = |code: &str| golfed(&format!("b.x = b.y = 0; onclick = () => {{ {code}; b.x++ }}"), &usual(), &[]);
    assert!(golfed("if (b.x || b.y) b.title = 1").contains("b.x||b.y?b.title=1:0"));
    golfed("console.log((b.x > 0 || b.y > 0) && (b.title = 1))");
    golfed("console.log(!b.x && b.y > 0 && c.fill())");
    golfed("(b.z ?? b.w) ?? (b.title = 1); console.log(b.title)");
    golfed("if (!b.y && b.x && b.x < 2) c.fill()");
}

#[test]
fn a_line_break_in_a_template_is_written_out() {
    let golfed = |text: &str| golfed(&format!("console.log(JSON.stringify({text}))"), &usual(), &[]);
    assert!(golfed(r"`a\n${b.x}\\\nb`").contains("a\n${b.x}\\\\\nb"));
    for text in [r"`a\\n${b.x}b`", r"String.raw`a\n${b.x}b`", "`a\r\\n${b.x}b`", r"`a\r\n${b.x}b`"] {
        golfed(text);
    }
}

#[test]
fn a_handler_does_not_come_to_return_false() {
    assert!(golfed("onclick = () => { b.hidden = a.x > 1 }", &usual(), &[]).contains('{'));
    assert!(!golfed("onclick = () => { b.title = a.x + 1 }", &usual(), &[]).contains('{'));
}

#[test]
fn a_step_reads_an_array_before_it_changes() {
    golfed("console.log((list => { var same = list; list++; same[0] = 7; return list })([]))", &usual(), &[]);
}

#[test]
fn a_callback_runs_after_the_arguments_that_follow_it() {
    for sum in ["gems.reduce((sum, gem) => sum + gem * level, level)", "((gem) => gem * level + gem)(level)"] {
        let source = format!(
            "let level = 1, score = 0; const gems = [1, 2, 3];
            onclick = () => {{ score += {sum}; level++; console.log(score) }}"
        );
        golfed(&source, &usual(), &[]);
    }
}

#[test]
fn the_last_match_is_read_before_the_next_one() {
    let source = "for (const text of ['1x2', '3x']) {
        /(\\d)/.test(text); const digit = RegExp.$1; console.log(text.split(/(x)/).length, digit) }";
    golfed(source, &usual(), &[]);
}

#[test]
fn the_shims_body_stands_in_only_while_the_body_stays() {
    let has_body = |start: &str| {
        let source = format!("{start}; document.body.append(a)");
        minify(&program(&source), &usual(), &Choices::for_golfing()).unwrap().text().contains("body.append")
    };
    assert!(!has_body("a.width = 9"));
    for start in [
        "document.documentElement.innerHTML = '<body>'",
        "document.body.outerHTML = '<body>'",
        "b.parentNode.innerHTML = '<body>'",
        "document.querySelector('html').innerHTML = '<body>'",
        "document.lastChild.textContent = ''",
        "b.replaceWith(document.createElement('body'))",
    ] {
        assert!(has_body(start), "{start}");
    }
}

#[test]
fn only_the_documents_write_becomes_a_tag() {
    let choices: Choices = serde_json::from_str(r#"{ "quote": "backtick" }"#).unwrap();
    let tags = |source: &str| minify(&program(source), &usual(), &choices).unwrap().text().contains("write`");
    assert!(tags("document.write('jump')"));
    for source in [
        "new TransformStream().writable.getWriter().write('jump')",
        "onclick = document => document.write('jump')",
        "const writer = a.stream.getWriter(); onclick = () => writer.write('jump')",
    ] {
        assert!(!tags(source), "{source}");
    }
}

#[test]
fn recursion_through_arguments_keeps_its_locals() {
    let source = "function tree(n) { for (var i = 0; i < 2; i++) n ? arguments.callee(n - 1) : console.log(i) } tree(1); onclick = () => tree(1)";
    golfed(source, &usual(), &[]);
}

#[test]
fn nothing_moves_past_a_write_that_may_run_a_handler() {
    let reactions =
        "customElements.define('x-y', class extends HTMLElement { attributeChangedCallback() { level++ } });";
    for (setup, write, stays) in [
        ("", "b.title = 1", false),
        ("", "location.hash = 1", true),
        ("", "location = '#'", true),
        (reactions, "b.title = 1", true),
    ] {
        let source = format!(
            "let level = 0; {setup} onpopstate = () => level++; onclick = () => {{ const twice = level * 2; {write}; console.log(twice) }}"
        );
        let output = minify(&program(&source), &usual(), &Choices::for_golfing()).unwrap().text().to_owned();
        assert_eq!(output.find("*2") < output.find("console.log"), stays, "{output}");
    }
}

#[test]
fn a_measurement_does_not_move_into_a_branch() {
    let source = "onclick = (event) => { const width = b.offsetWidth; if (event.x) console.log(width) }";
    let output = minify(&program(source), &usual(), &Choices::for_golfing()).unwrap().text().to_owned();
    assert!(output.find("offsetWidth") < output.find("console.log"), "{output}");
}
