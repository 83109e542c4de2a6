//! The passes that go by what code reads and writes: what they save, and the cases in which they must hold back.

use smidge_js::*;

use crate::generated::{assert_programs_survive, versions};
use crate::minifying::assert_all_behave;
use crate::oracle::*;

/// Each source must lose the first text, and have the second.
fn assert_all_become(cases: &[(&str, &str, &str)]) {
    for (source, lost, kept) in cases {
        let output = optimised(&[source], &Choices::for_packing()).remove(0);
        assert!(!output.contains(lost) && output.contains(kept), "{source}\n{output}");
    }
}

#[test]
fn generated_moves_change_nothing() {
    let alone = |code: &str| vec![code.to_owned()];
    let (count, ended) = assert_programs_survive(include_str!("moves.grammar"), 300, alone, versions);
    assert!(ended.len() > count * 3 / 4, "{} of {count} ran to their end", ended.len());
}

#[test]
fn values_move_past_calls_that_cannot_touch_them() {
    assert_all_become(&[
        ("onclick = e => { const half = e / 2; alert(1); alert(half) }", "let", "alert(A/2)"),
        (
            "class A { n = 0; m = 0; a() { this.m++ } b() { const next = this.n++; this.a(); this.a(); alert(next, this.m) } }
             const a = new A; onclick = () => a.b()",
            "let A",
            "alert(this.",
        ),
        ("onclick = e => { let copy = e; copy++; alert(copy); alert(copy) }", "let", "A++"),
    ]);
    assert_all_behave(&[
        "const o = { n: 1 }, bump = () => o.n++, f = p => { const was = p.n; bump(); console.log(was) }; f(o); f(o)",
        "const o = { n: 1, bump() { this.n++ } }, f = p => { const was = p.n; [p].forEach(q => q.bump()); console.log(was) }; f(o); f(o)",
        "const f = p => { const was = p.n; Object.assign(p, { n: 5 }); console.log(was) }; f({ n: 1 }); f({ n: 2 })",
        "const f = (p, k) => { const was = p.n; p[k] = 5; console.log(was) }; f({ n: 1 }, 'n'); f({ n: 2 }, 'm')",
        "const f = p => { const was = p.n; [p.n] = [5]; console.log(was, p.n) }; f({ n: 1 }); f({ n: 2 })",
        "const o = { n: 1, set v(a) { this.n = a } }, f = p => { const was = p.n; p.v = 9; console.log(was) }; f(o); f(o)",
        "const o = { n: 1, get v() { return this.n } }, f = p => { const was = p.v; p.n++; console.log(was) }; f(o); f(o)",
        "const o = { n: 1, valueOf() { return this.n } }, f = p => { const was = +p; p.n++; console.log(was) }; f(o); f(o)",
        "let n = 0; function* g() { for (;;) yield n++ } const it = g(), f = () => { const was = n + 1; const [a] = [it.next()]; console.log(a.done, was) }; f(); f()",
        "const bytes = new Uint8Array(1), f = v => { const was = bytes[0]; bytes.set([v]); console.log(was) }; f(1); f(2)",
        "const seen = new Set([1]), f = v => { const had = seen.has(v); seen.delete(v); console.log(had) }; f(1); f(1)",
        "const f = a => { const roll = Math.random(); if (a) console.log(roll) }; f(0); f(1)",
        "let n = 0; const f = a => { const next = n++; if (a) return; console.log(next) }; f(1); f(0)",
        "let n = 0; const f = a => { const next = n++; a?.push(next) }; f(); f([]); console.log(n)",
        "let n = 1; const f = async () => { const was = n * 2; await 0; console.log(was) }; f(); n++; f()",
        "const f = p => { const v = p.n; console.log('after'); return [v] }; for (const p of [null, {}]) try { f(p) } catch { console.log(0) }",
        "function f(a) { const was = a + 1; arguments[0] = 7; console.log(was) } f(1); f(2)",
        "var n = 1; const f = () => { const was = n + 1; window['n']++; console.log(was) }; f(); f()",
        "let n = 0; const key = { toString() { return n++ } }, f = () => { const was = n * 2; console.log({ [key]: was }) }; f(); f()",
        r"const m = 'a1b2'.matchAll(/\d/g); for (const x of [1]) { const a = [...m]; const b = [...m]; console.log(b.length, a.length) }",
        "const m = 'abc'[Symbol.iterator](); for (const x of [1]) { const a = [...m]; const b = [...m]; console.log(b.length, a.length) }",
        "function f(t) { const e = new Error('a'); const s = '' + e; e.message = t; console.log(s) } f('b'); f('c')",
        "for (const s of ['a1', 'b2']) { s.search(/([a-z])/); console.log(RegExp.$1); s.split(/([0-9])/); console.log(RegExp.$1) }",
        "class A { grid = this.build(); exit; build() { this.exit = 5; return [1] } } for (const a of [new A, new A]) console.log(a.exit, a.grid)",
        "for (let i = 0; i < 3; i++) { let copy = i; copy += 5; console.log(copy) }",
        "const f = a => { const twice = a * 2; let copy = a; copy++; console.log(copy, twice) }; f(1); f(2)",
        "const f = a => { const old = a; while (a < 3) { console.log(old, old); a++ } }; f(1); f(2)",
    ]);
}

#[test]
fn code_without_effects_goes() {
    assert_all_become(&[
        (
            "class Colour { constructor(r) { this.r = r } } const red = new Colour(77), c = new Colour(1); onclick = () => alert(c.r++)",
            "77",
            "alert",
        ),
        ("let frames = 0; onclick = () => { frames += 77; alert(1) }", "77", "alert"),
        (
            "const stats = [{ hits: 77, n: 1 }]; onclick = () => stats.map(it => { it.hits++; alert(it.n++) })",
            "77",
            "alert",
        ),
    ]);
    assert_all_become(&[
        ("onclick = e => { e.target.offsetWidth; alert(1) }", "\n", "offsetWidth"),
        (
            "const flush = it => it.offsetWidth; onclick = e => { flush(e.target); flush(document.body) }",
            "\n",
            "offsetWidth",
        ),
        ("onclick = e => { const width = e.target.offsetWidth; if (e.x) alert(width) }", "alert(A.", "offsetWidth"),
    ]);
    assert_all_behave(&[
        "class A { constructor() { this.n = Math.random() } } new A; console.log(new A().n)",
        "class A { constructor(n) { this.n = n } } class B extends A { constructor() { super(2) } } console.log(new B().n, new A(1).n)",
        "const o = { n: 0 }; class A { constructor() { return o } } class B extends A { constructor() { super(); this.n = 1 } } new B; console.log(o.n, new B === o)",
        "let n = 0; class A { set v(a) { n++ } constructor() { this.v = 1 } } new A; new A; console.log(n)",
        "const check = a => { if (a) throw Error() }; try { check(0); check(1) } catch { console.log(1) }",
        "const touch = p => p.a.b; for (const p of [{}, { a: 1 }]) try { touch(p); touch(p) } catch { console.log(1) }",
        "const bytes = new Uint8Array(1), o = { get v() { bytes.set([1]); return 1 } }; o.v; console.log(bytes[0])",
        "let n = 0; const f = () => n++; console.log(f(), f())",
        "const o = [{ n: 0 }], f = p => ++p.n; console.log(o.map(f), o.map(f))",
        "const o = [{ n: 0 }]; o.map(p => { p.n++ }); console.log(Object.values(o[0]))",
        "let n = 0, sum = 0; const v = { valueOf: () => n++ }; for (const i of [1, 2]) { sum += v } console.log(n)",
    ]);
}

#[test]
fn members_that_never_change_are_written_out() {
    assert_all_become(&[
        (
            "class A { speed = 77; go() { alert(this.speed) } } const all = [new A, new A]; onclick = () => all.map(a => a.go())",
            "this",
            "alert(77)",
        ),
        (
            "class A { go(n, unused) { alert(n) } } class B { go() {} } const all = [new A, new B]; onclick = () => all.map(a => a.go(77, 55))",
            "55",
            "alert(77)",
        ),
    ]);
    assert_all_behave(&[
        "for (const p of [{ n: 1 }, {}]) console.log(p.n)",
        "for (const p of [{ n: 1 }, 0, 'text']) console.log(p.n)",
        "for (const p of [{ n: 1 }, null]) console.log(p?.n)",
        "for (const p of [{ n: 1 }, null]) try { console.log(p.n) } catch { console.log(0) }",
        "for (const p of [{ n: 1 }]) { console.log(p.n); delete p.n; console.log(p.n) }",
        "for (const p of [{}]) { console.log(p.n); p.n = 1; console.log(p.n) }",
        "for (const p of [{ n: 1 }]) { Object.assign(p, { n: 2 }); console.log(p.n) }",
        "for (const p of [{ n: 1 }]) { ({ a: p.n } = { a: 2 }); console.log(p.n) }",
        "class A { constructor() { console.log(this.n); this.n = 1 } } console.log(new A().n)",
        "class A { constructor() { this.show(); this.n = 1 } show() { console.log(this.n) } } new A().show()",
        "class A { constructor() { this.show() } } class B extends A { n = 1; show() { console.log(this.n) } } new B().show()",
        "class A { constructor(a) { if (a) return; this.n = 1 } } for (const a of [0, 1]) console.log(new A(a).n)",
        "class A { m = this.n; n = 1 } console.log(new A().m, new A().n)",
        "class A { set v(a) { console.log(this.n) } constructor() { this.v = 0; this.n = 1 } } console.log(new A().n)",
        "class A { n = 1 } for (const p of [new A, Object.create(A.prototype), A.prototype]) console.log(p.n)",
        "class A { constructor() { this.n = 1 } } class B extends A { n; } for (const p of [new A, new B]) console.log(p.n)",
        "class A { n; } A.prototype.n = 1; for (const p of [new A]) console.log(p.n)",
        "class A { n; m = 1 } console.log(Object.keys(new A))",
        "class A { go(n) { console.log(n) } } const a = new A; a.go(1); a.go.call(a, 2); [3].forEach(a.go)",
        "class A { go(n) { console.log(n) } } for (const a of [new A, null]) { a?.go(1); new A().go(2) }",
        "class A { go(n) { console.log(arguments.length) } } for (const a of [new A]) a.go(1, void 0)",
        "const o = [{}], f = o[0].go = n => console.log(n); o[0].go(1); f(2)",
    ]);
}

#[test]
fn numbers_stand_for_booleans_only_where_nothing_can_tell() {
    assert_all_become(&[(
        "const all = [{ on: true, next: null }]; const set = (p, on) => { p.on = on; p.next = p };
         onclick = () => all.map(p => { if (p.on && p.next) set(p, false); else set(p, true) })",
        "!0",
        ":0",
    )]);
    assert_all_behave(&[
        "const f = (a, b) => { console.log(a ? b : 0) }; f(true, true); f(false, 1); f(1, null)",
        "const f = (a = 5) => { console.log(a ? 1 : 2) }; f(void 0, f(0)); f(0)",
        "const f = a => { console.log(a ?? 1 ? 1 : 2) }; f(null); f(0)",
        "const f = a => { a ??= 1; console.log(!a) }; f(null); f(0)",
        "const f = a => { console.log(a == 0, a * 2, a >= 0) }; f(null); f(void 0, 1); f(false)",
        "const f = a => { console.log(a === 1) }; f(true); f(1)",
        "const f = a => { console.log(a.toString()) }; f(true); f(1)",
        "const f = a => { console.log(a?.toFixed()) }; f(null); f(1)",
        "const f = a => { try { console.log(a.n) } catch { console.log(0) } }; f(null); f(1)",
        "const f = a => { for (;;) return a > 1 || false }; console.log(!f(1), f(0))",
        "const all = [{ on: true }]; console.log(all.map(p => !p.on), JSON.stringify(all))",
        "const all = [{ on: true }]; console.log(all.map(p => !p.on), all.map(({ on }) => on))",
        "function f(a) { console.log(!a, arguments[0]) } f(true); f(null)",
    ]);
}

#[test]
fn early_returns_become_branches() {
    assert_all_become(&[(
        "function go(e) { if (e.x) return; alert(1); alert(e.y) } onclick = e => { go(e); alert(2) }",
        "return",
        "alert(2)",
    )]);
    assert_all_behave(&[
        "for (const a of [0, 1]) { (() => { if (a) return; console.log(1) })(); console.log(2) }",
        "for (const a of [0, 1]) { (() => { if (a) { console.log(0); return } if (!a) return; console.log(1) })(); console.log(2) }",
        "for (const a of [0, 1]) (() => { const get = () => late; if (a) return; let late = a; late++; console.log(get(), get()) })()",
        "for (const a of [0, 1]) (() => { if (a) return; console.log(1); return console.log(2) })()",
        "for (const a of [0, 1]) (() => { if (late(a, late(0))) return; console.log(1); function late(n) { for (;;) return n } })()",
    ]);
}

#[test]
fn tags_and_styles_are_shortened_where_nothing_looks_at_them() {
    assert_all_become(&[
        (
            "let state = 'walking'; onclick = () => { switch (state) { case 'walking': state = 'falling'; break; default: alert(1) } }",
            "walking",
            "alert",
        ),
        (
            "onclick = e => document.body.style.cssText = `\n  top: ${e.x | 0}px;\n  margin: 0 auto;\n`",
            "top: ",
            "px;margin:0 auto;`",
        ),
    ]);
    assert_all_become(&[
        ("onkeydown = e => { if (e.code == 'Space') alert(1) }", "\n", "Space"),
        ("onclick = e => { if (typeof e.x == 'number' || localStorage.mode === 'hard') alert(1) }", "\n", "hard"),
        (
            "let state = 'idle'; onclick = () => { if (state == 'idle') document.body.className = state; state = 'busy' }",
            "\n",
            "idle",
        ),
        ("onclick = () => document.body.style.cssText = 'content: \"a:  b\"'", "\n", "a:  b"),
        ("onclick = () => document.body.style.cssText = '--note: a,  b'", "\n", "a,  b"),
        ("for (const name of ['top', '--note']) document.body.style.cssText = `${name}: a,  b`", "\n", "a,  b"),
        (
            "onclick = () => document.body.style.cssText = `content: ${document.title} a,  b ${document.title}`",
            "\n",
            "a,  b",
        ),
        (
            "onclick = () => { document.body.setAttribute('style', 'top:  0'); alert(document.body.getAttribute('style')) }",
            "\n",
            "top:  0",
        ),
    ]);
    assert_all_behave(&[
        "for (const state of ['idle', 'busy']) console.log(state == 'idle', state.length)",
        "for (const state of ['idle', 'busy']) console.log(state == 'idle', state < 'c')",
        "for (const end of ['le', 'x']) console.log('id' + end == 'idle')",
        "for (const key in { idle: 1 }) console.log(key == 'idle')",
        "for (const state of [['idle'], { toString: () => 'idle' }]) console.log(state == 'idle')",
        "for (const state of JSON.parse('[\"idle\"]')) console.log(state === 'idle')",
        "for (const state of ['idle', 'busy']) console.log(state == 'idle', ['x', 'idle'].sort().indexOf(state))",
        "const cache = {}; for (const key of ['idle', 'busy']) { cache[key] = key == 'idle' } console.log(cache)",
        "const cache = new Map; for (const key of ['idle', 'busy']) { cache.set(key, key == 'idle') } console.log([...cache])",
    ]);
}

#[test]
fn the_keys_of_a_cache_keep_their_spelling_if_it_shows_elsewhere() {
    let start = "const seen = {}, visit = place => seen[place] = 1, knows = place => seen[place]; visit('cavern'); visit('tower');";
    assert_all_become(&[(
        &format!("{start} onclick = () => alert(knows('cavern') + knows('tower'))"),
        "cavern",
        "alert",
    )]);
    let programs = [
        "console.log('' + new URLSearchParams(seen))",
        "console.log({ ...seen }['CAVERN'.toLowerCase()])",
        "console.log(Object.assign({}, seen)['CAVERN'.toLowerCase()])",
        "console.log(Object.create(seen)['CAVERN'.toLowerCase()])",
        "console.log(Reflect.ownKeys(seen)[0])",
        "console.log(Object.getOwnPropertyNames(seen)[0])",
        "console.log(seen)",
        "const all = new Map; for (const method of ['has', 'delete']) console.log(all[method]('tower'))",
        "const all = new Set; for (const method of ['add', 'has']) console.log(!all[method]('tower'))",
        "console.log(JSON.stringify(seen))",
        "Object.assign(seen, JSON.parse('{\"forest\":2}')); console.log(knows('forest'), knows('tower'))",
        "Object.assign(seen, { ['FOREST'.toLowerCase()]: 2 }); console.log(knows('forest'), knows('tower'))",
        "Object.setPrototypeOf(seen, { ['FOREST'.toLowerCase()]: 2 }); console.log(knows('forest'), knows('tower'))",
        "Object.defineProperty(seen, 'FOREST'.toLowerCase(), { value: 2 }); console.log(knows('forest'), knows('tower'))",
        "const all = Object.fromEntries([['FOREST'.toLowerCase(), 2]]); for (const it of ['forest', 'marsh']) console.log(all[it])",
        "const all = { ...JSON.parse('{\"forest\":2}') }; for (const it of ['forest', 'marsh']) console.log(all[it])",
        "const { ...rest } = seen; console.log(rest['CAVERN'.toLowerCase()])",
        "console.log(seen.hasOwnProperty('CAVERN'.toLowerCase()), 'TOWER'.toLowerCase() in seen)",
    ]
    .map(|rest| format!("{start} {rest}"));
    assert_all_behave(&programs.each_ref().map(String::as_str));
}

/// The scripts of each page, which stay apart, must log the same and lose the words.
fn assert_pages_lose(pages: &[(&[&str], &[&str])]) {
    for (scripts, words) in pages {
        let built = optimised(scripts, &Choices::for_packing());
        let logs = run_pages(&[scripts.iter().map(|it| it.to_string()).collect(), built.clone()]);
        assert_eq!(logs[0], logs[1], "{built:?}");
        assert!(!logs[0].is_empty() && words.iter().all(|word| !built.concat().contains(word)), "{built:?}");
    }
}

#[test]
fn globals_that_only_the_scripts_know_are_taken_over() {
    assert_pages_lose(&[
        (
            &["draw = n => { total = n; for (;;) return total * 2 }; console.log(draw(1), draw(2), total)"],
            &["draw", "total"],
        ),
        (&["window.game = { n: 1 }; const f = () => game.n++; console.log(f(), f())"], &["game"]),
        (&["window.game = { n: 1 }; console.log(game.n++, { game }.game.n)"], &["window"]),
        (
            &["const go = () => { if (typeof later == 'undefined') later = 0; console.log(later++) }; go(); go()"],
            &["later"],
        ),
        (&["const go = () => { console.log(window.later); later = 1 }; go(); go()"], &["later"]),
        (&["class A { go() { total++ } } (() => { total = 1 })(); new A().go(); console.log(total)"], &["total"]),
        (
            &[
                "const SIZE = 77; let score = 0; function bump() { score++ }",
                "bump(); console.log(score * SIZE, { score })",
            ],
            &["SIZE", "bump"],
        ),
        (&["(host => { host.score = 1 })(window)", "console.log(score++, window.score)"], &["score"]),
    ]);
    assert_pages_lose(&[
        (&["score = 1; console.log(window[['sc', 'ore'].join('')], score)"], &[]),
        (&["score = 1; console.log(Object.keys(window).includes('score'), score)"], &[]),
        (&["console.log('score' in window); score = 1; console.log('score' in window, score)"], &[]),
        (&["score = 1; console.log(delete score, typeof score)"], &[]),
        (&["const f = () => { try { console.log(score) } catch { console.log('none') } score = 1 }; f(); f()"], &[]),
        (&["score = 1; for (const p of [window, { score: 2 }]) console.log(p.score, score)"], &[]),
        (&["score = 1; with ({ score: 2 }) console.log(score); console.log(score)"], &[]),
        (&["score = 1; console.log(Function('return score')(), score)"], &[]),
        (&["jump = () => 1; console.log(jump.name)"], &[]),
        (&["window.jump = () => 1; console.log(jump.name)"], &[]),
        (&["window.who = function () { 'use strict'; return this }; console.log(!window.who(), !who())"], &[]),
        (&["{ function jump() { return 1 } }", "console.log(jump())"], &[]),
        (&["let score = 1", "window.score = 2; console.log(score, window.score)"], &[]),
        (&["let score = 1; const bump = () => score++", "bump(); console.log(score)"], &[]),
        (&["const SIZE = 7", "let a = console.log\nSIZE.toFixed(a(1))"], &[]),
    ]);
}

#[test]
fn a_sloppy_script_does_not_split_the_strict_ones() {
    let scripts = [
        "onerror = e => alert(e)",
        "'use strict'; const longName = x => console.log(x + 1), another = x => console.log(x + 2)",
        "'use strict'; { function inner() { longName(1) } inner() } console.log(typeof inner)",
    ];
    let joined = join(&analysis(&scripts.map(program), &Page::default()), 0..3).unwrap();
    assert_eq!(joined.iter().map(|it| it.parts.clone()).collect::<Vec<_>>(), [0..1, 1..3]);
    assert_eq!(run(joined[1].program.text()), run(&scripts[1..].join(";")));
}
