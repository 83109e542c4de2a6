//! Minified code behaves as its source, under every choice, and is as short as a closed page allows.

use smidge_js::*;

use crate::oracle::*;

/// A few sets of choices, in which every value of every choice takes part.
fn every_choice() -> Vec<Choices> {
    let default = Choices::default();
    let changed = |parity: usize, turn: usize| {
        (parity..Choices::COUNT).step_by(2).fold(default.clone(), |choices, index| {
            let others = default.alternatives(index);
            others.get(turn).map_or(choices.clone(), |other| choices.with_change(&default, other))
        })
    };
    [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)]
        .into_iter()
        .map(|(parity, turn)| changed(parity, turn))
        .chain([default.clone(), Choices::for_packing()])
        .collect()
}

/// Each case may have a `// setup:` and an `// after:` line, which are further scripts of its page.
pub fn assert_all_behave(cases: &[&str]) {
    let mut pages = Vec::new();
    for case in cases {
        let line =
            |prefix: &str| case.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default().to_owned();
        let (setup, after) = (line("// setup:"), line("// after:"));
        let scripts = [&setup, &after].into_iter().filter(|it| !it.is_empty()).map(|it| program(it)).collect();
        let page = analysis(&[program(case)], &Page { scripts, ..Page::default() });
        let (untouched, properties) = (Renamed::untouched(page.clone()), Properties::of(page, &Default::default()));
        pages.push(vec![setup.clone(), (*case).to_owned(), after.clone()]);
        let outputs =
            every_choice().into_iter().map(|choices| finished_late(&properties, &Default::default(), &choices));
        for output in outputs.chain([finished(&untouched, &Choices::default())]) {
            let output = output.unwrap_or_else(|error| panic!("{error}\n{case}"));
            assert!(fits_inline(&output), "{output}");
            pages.push(vec![setup.clone(), output, after.clone()]);
        }
    }
    let (logs, size) = (run_pages(&pages), every_choice().len() + 2);
    let mut failures = Vec::new();
    for (pages, logs) in pages.chunks(size).zip(logs.chunks(size)) {
        if let Some(index) = logs.iter().position(|log| *log != logs[0]) {
            failures.push(format!("{}\n  {}\n{}\n  {}", pages[0][1], logs[0], pages[index][1], logs[index]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn traps_behave_as_their_source() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/traps")).unwrap();
    let paths =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|kind| kind == "js"));
    let traps: Vec<String> = paths.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert!(traps.len() > 40);
    assert_all_behave(&traps.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn globals_that_are_reached_without_their_name_stay() {
    assert_all_behave(&[
        "var score = 1; window.score++; console.log(score)",
        "var score = 1; function go() { return 2 } console.log(this.score, self['go']())",
        "function level1() { return 5 } for (let n of [1]) console.log(window['level' + n]())",
        "var score = 1; const host = window; console.log(host.score)",
        "var score = 1; (function (host) { host.score = 7 })(this); console.log(score)",
        "var score = 1; function peek() { return this.score } console.log(peek())",
        "var score = 1; const { score: copy } = globalThis; console.log(copy, 'score' in window)",
        "let lives = 3; console.log((0, eval)('lives'), Function('return lives')())",
        "let lives = 3; console.log(window.eval(['li', 'ves'].join('')))",
        "window.d = window.e = window.a = 1; let one = [1], two = [2]; console.log(one, two, one, two, window.d)",
        "var Map = Map || 0; console.log(typeof Map)",
        "// setup: window['can' + 'vas'] = 4\nvar canvas; console.log(canvas)",
        "// after: console.log(eval(markup.split('\"')[1]))\nlet gold = 2; function buy(n) { return gold -= n } markup = `<b onclick=\"buy(${1})\">`",
        "// after: lives = 9; show()\nlet lives = 3; function show() { console.log(lives) }",
    ]);
}

#[test]
fn scopes_keep_their_meaning() {
    assert_all_behave(&[
        "function f() { const size = 1; with ({ size: 2 }) return size } console.log(f())",
        "function f(box) { with (box) { var size = 3 } return [size, box.size] } console.log(f({ size: 1 }))",
        "function f(box) { let other = [1]; with (box) return other } console.log(f({ e: 5, t: 6, n: 7, a: 8, b: 9 }))",
        "function f(first) { first = 5; return arguments[0] } console.log(f(1))",
        "function f() { try { throw 1 } catch (thing) { var thing = 2; console.log(thing) } return thing } console.log(f())",
        "function f() { try { throw 1 } catch (thing) { let other = [2]; console.log(other, other, thing) } } f()",
        "function f() { { let inner = [1]; { var outer = [2]; } console.log(inner, inner) } return outer } console.log(f())",
        "var size = [1]; function f(get = () => size) { var size = [2]; return [get(), size, size] } console.log(f())",
        "var go = function again(again) { return again }, run = function self() { var self = [1]; return [self, self] }; console.log(go(3), run())",
        "if (console) { function late() { return 1 } } console.log(late())",
        "function f() { let late = [1]; { function late() {} } return [late, late] } console.log(f())",
        "const fixed = 1; try { fixed = 2 } catch (error) { console.log(error.name) } console.log(fixed)",
        "try { new Late } catch (error) { console.log(error.name) } class Late {}",
        "function f() { eval('var made = 4'); return made } var made = 1; console.log(f())",
        "outer: for (let a of [1, 2]) { inner: for (let b of [1, 2]) { if (b > a) continue outer; console.log(a, b) } }",
        "let speed = 1, size = 2; ({ speed, size = 5 } = { speed: 3 }); console.log(JSON.stringify({ speed, size }))",
        "const unused = Math.random(); Math.random(); console.log(Math.random())",
        "function f() { const a = Math.random(), b = Math.random(); return b - a } console.log(f())",
        "#!/usr/bin/env node\nconsole.log(1); for (let n = 0; n++ < 2; console.log(n));",
        "('use strict'); console.log(function () { return typeof this }())",
        "console.log(`a\\<!-- ${1} <script> </script>`, '\\\\<!--<script>')",
    ]);
}

#[test]
fn functions_that_are_data_keep_what_is_read() {
    assert_all_behave(&[
        "class Orc {} class Elf {} console.log([Orc, Elf].map(kind => kind.name))",
        "function jump() {} const table = {}; function add(action) { table[action.name] = action } add(jump); console.log(Object.keys(table))",
        "class Orc { static label() { return this.name } } console.log(Orc.label())",
        "class Base { constructor() { console.log(new.target.name) } } class Orc extends Base {} new Orc",
        "const duck = () => 0; const { name } = duck; console.log(name)",
        "function Orc() {} const kind = new Orc().constructor; console.log(kind.name)",
        "(() => { function twice(n) { return n * 2 } function job(n) { return twice(n) } console.log(Function(`${twice};${job};return job(4)`)()) })()",
        "(() => { const RATE = 2; const job = n => n * RATE; console.log(Function('RATE', 'return (' + job + ')(4)')(10)) })()",
    ]);
}

#[test]
fn a_closed_page_loses_its_names_and_unused_code() {
    let code = "const SPEED = 3; let position = 0; function unused() {} class Unused {}
        function advance(steps) { position += steps * SPEED } onclick = () => advance(position)
        window[vendor + 'AudioContext']";
    let output = minified(&program(code));
    assert!(["SPEED", "position", "nused", "advance", "steps"].iter().all(|name| !output.contains(name)), "{output}");
}

#[test]
fn handlers_and_ids_keep_their_names() {
    let code = "var onkeydown = () => 1, board = board; function buy() {} function sell() {} let other = [];
        document.body.innerHTML = '<b onclick=\"buy()\">sell</b>' + other + other";
    let reserved = ('a'..='z').map(String::from).collect();
    let output = minify(&program(code), &Environment { reserved, ..Default::default() }, &Choices::default()).unwrap();
    let declared = output.global_names().unwrap().declared;
    assert!(["onkeydown", "board", "buy"].iter().all(|name| declared.contains_key(*name)), "{declared:?}");
    assert!(declared.keys().all(|name| name != "sell" && (name.len() > 1 || name.as_str() < "a")), "{declared:?}");
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let code = "let text = `a\nb`\nconsole.log(text, String.raw`c\nd`, 'e\\\nf')\n";
    let saved = format!("\u{feff}{}", code.replace('\n', "\r\n"));
    assert_eq!(minified(&program(&saved)), minified(&program(code)));
}

/// Nested scopes that declare and use a handful of names at random, so that every kind of shadowing occurs.
#[test]
fn random_scopes_behave_as_their_source() {
    fn block(next: &mut impl FnMut(usize) -> usize, depth: usize) -> String {
        let name = |index: usize| ["one", "two", "e", "t", "d"][index];
        let mut code = String::new();
        for _ in 0..3 {
            let (a, b, value) = (name(next(5)), name(next(5)), next(100));
            let kind = next(if depth == 0 { 4 } else { 11 });
            let inner = if kind < 4 { String::new() } else { block(next, depth - 1) };
            code += &match kind {
                0 => format!("var {a}v = {b} + {value};console.log({a}v);"),
                1 => format!("{a} = {b} + {value};"),
                2 | 3 => format!("console.log({a}, {b});"),
                4 => format!("{{ let {a} = {value}; {inner} }}"),
                5 => format!("(function ({a}) {{ {inner} }})({b});"),
                6 => format!("try {{ throw {b} }} catch ({a}) {{ {inner} }}"),
                7 => format!("for (let {a} of [{value}, 1]) {{ {inner} }}"),
                8 => format!("with ({{ {a}: {value} }}) {{ {inner} }}"),
                9 => format!("(() => {{ {inner} var {a} = {value}; console.log({a}) }})();"),
                _ => format!("(({a} = {value}) => {{ {inner} }})();"),
            };
        }
        code
    }
    let mut state = 1u64;
    let mut next = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let cases: Vec<_> =
        (0..40).map(|_| format!("let one = 1, two = 2; var e = 3, t = 4, d = 5; {}", block(&mut next, 3))).collect();
    assert_all_behave(&cases.iter().map(String::as_str).collect::<Vec<_>>());
}
