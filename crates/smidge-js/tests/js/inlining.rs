//! Inlining, spellings and names: what they save, and the cases in which they must hold back.

use smidge_js::*;

use crate::minifying::assert_all_behave;
use crate::oracle::*;

#[test]
fn code_moves_to_where_it_is_used() {
    let cases = [
        ("const width = 20, half = width / 2; onclick = e => f(half, half * e)", "onclick=a=>f(10,10*a)"),
        ("var size = { w: 3, deep: { h: 4 } }; onclick = () => f(size.w, size.deep.h)", "onclick=()=>f(3,4)"),
        ("function twice(n) { return n * 2 } onclick = e => f(twice(e.x), twice(e.y))", "onclick=a=>f(a.x*2,a.y*2)"),
        ("function draw(n) { f(n); g(n) } onclick = () => { draw(h()) }", "onclick=()=>{let a=h();f(a),g(a)}"),
        ("const { min } = Math; onclick = e => min(e, 1) + min(e, 2)", "onclick=a=>Math.min(a,1)+Math.min(a,2)"),
        ("class A { go() { f() } } new A().go()", "new class{go(){f()}}().go()"),
        ("onclick = function (unused) { f() }", "onclick=()=>{f()}"),
    ];
    for (source, expected) in cases {
        assert_eq!(minified(&program(source)).replace(';', ","), expected.replace(';', ","), "{source}");
    }
    let text =
        minified(&program("function go(a, unused, scale = 77) { for (;;) f(a * scale) } go(g(), 55); go(h(), 66)"));
    assert!(text.contains("*77") && !text.contains("55") && !text.contains("function"), "{text}");
}

#[test]
fn evaluation_keeps_its_order() {
    assert_all_behave(&[
        "let n = 0; const next = () => ++n, flip = (a, b) => b - a; console.log(flip(next(), next()), flip(n, n++))",
        "let n = 0; const both = a => a + a, none = a => 1; console.log(both(n++), both(n++), none(n++), none(n++), n)",
        "let n = 1; const bump = () => n++, after = a => bump() + a; console.log(after(n), after(n))",
        "let n = 0; const maybe = (a, b) => a && b; console.log(maybe(0, n++), maybe(0, n++), n)",
        "let n = 0; const o = { get v() { return ++n } }, flip = (a, b) => b - a; console.log(flip(o.v, o.v), flip(o.v, n))",
        "const read = (a, b) => b; for (const o of [null]) try { console.log(read(o.x, 1), read(o.y, 2)) } catch { console.log(0) }",
        "let n = 1; const later = a => () => a, f = later(n); n++; console.log(f())",
        "let o = { x: 1 }; (({ x }, y) => { console.log(x); console.log(y) })(o, o.x = 2)",
        "const list = [], size = a => list.length + a; console.log(size(list.push(1)), size(list.push(2)))",
        "let a = 1; const f = () => { a = 5; console.log(0); return 2 }; a += f(); console.log(a)",
        "let n = 0; const f = () => n++; console.log(f() > f(), n > f(), f() >= n)",
        "const f = (a = 5) => a + 1; let u; u = void 0; console.log(f(u), f(), f(1), f(undefined))",
        "function f(a, b = console.log('default')) { console.log(a) } f(1); f(2, 0)",
    ]);
}

#[test]
fn variables_are_not_read_before_their_time() {
    assert_all_behave(&[
        "function peek() { return size } console.log(peek()); var size = 3; console.log(peek())",
        "var o = { peek() { return size } }; console.log(o.peek()); var size = 3; console.log(o.peek())",
        "function f(early) { const get = () => size; if (early) return get; var size = 3; return get } console.log(f(1)(), f(0)())",
        "for (let i = 0; i < 2; i++) { var last; console.log(last); last = i }",
        "var fs = []; for (var i = 0; i < 2; i++) fs.push(() => i); console.log(fs.map(f => f()), i)",
        "const fs = []; for (let i = 0; i < 2; i++) { let j = i * 2; fs.push(() => i + j) } console.log(fs.map(f => f()))",
        "for (let i = 0; i < 2; i++) { let fresh; console.log(fresh); fresh = i }",
        "function once() { var kept; console.log(kept); kept = 1; console.log(kept) } for (const i of [1, 2]) once()",
        "if (Math.random() > 2) { var size = 3 } console.log(size)",
        "function peek() { return size } try { console.log(peek()) } catch (e) { console.log(e.name) } const size = 3; console.log(size)",
        "console.log(early()); console.log(early()); function early() { for (;;) return late() } function late() { return 1 }",
        "{ console.log(f()); let g = 1; var size = 2; function f() { return size } }",
        "'use strict'; { console.log(f(), f()); function f() { for (;;) return size } } var size = 2",
        "let a = 1; const b = a; a++; console.log(b, b)",
        "function f(a) { var a; console.log(a); for (var a = 0; a < 1; a++); return a } console.log(f(5), f(6))",
    ]);
}

#[test]
fn functions_keep_their_context_and_identity() {
    assert_all_behave(&[
        "function* walk() { yield 1 } const all = []; for (let i = 0; i < 2; i++) all.push(walk());
         console.log(Object.getPrototypeOf(all[0]) === Object.getPrototypeOf(all[1]))",
        "const o = { n: 1, get() { return this.n } }, call = f => f(), pick = p => p.get; console.log(call(o.get), pick(o)(), o.get())",
        "const o = { v: 1, m() { const self = this; return [1].map(function () { return self.v + this.v }, { v: 5 }) } }; console.log(o.m())",
        "function f() { const get = () => this.v + arguments[0]; return { v: 9, m() { return get() } }.m(7) } console.log(f.call({ v: 1 }, 2))",
        "function count() { return arguments.length } console.log(count(1, 2), count(1))",
        "const f = () => 1, seen = new Set(); for (let i = 0; i < 2; i++) seen.add(f); console.log(seen.size)",
        "const list = [], get = () => list; get().push(1); console.log(get())",
        "const table = [[0]]; for (const i of [0, 0]) console.log(table[i][0]++)",
        "class A {} const make = () => new A(); console.log(make().constructor === make().constructor)",
        "function Base() {} const kinds = [Base]; console.log(new kinds[0]() instanceof kinds[0])",
        "const kit = { Thing: function () { return { a: 1 } } }; console.log(new kit.Thing().a, Object.keys(kit))",
        "function f(a, b, c) { return a } console.log(f.length, f(1))",
        "class A { constructor(a = 1) { this.a = a } copy() { return new this.constructor(2) } } console.log(new A().copy().a)",
        "function set(o) { o.x = 2; console.log(o.x) } class A { m() { set(Object.freeze({ x: 1 })) } } new A().m()",
        "function who() { return typeof this } class A { m() { return who() } } console.log(new A().m())",
        "const kind = a => typeof a; try { console.log(kind(missing), kind(1)) } catch (e) { console.log(e.name) }",
        "let n = 1; const show = it => `${n++}${it}`; console.log(show(n), show(n))",
        "const list = [1], show = it => `${list}${it}`; console.log(show(list.push(2)), show(list.push(3)))",
        "let n = 1; const box = { toString: () => n++ }, show = it => `${box}${it}`; console.log(show(n), show(n))",
        "const tag = s => s, site = () => tag`a`; console.log(site() === site())",
        "const f = function again(n) { return n ? again(n - 1) + 1 : 0 }; console.log(f(3))",
        "function* g() { const f = () => { console.log(1); return 2 }; yield f(); return f() } console.log([...g()])",
        "const o = { m: function () { return [1].map(function (a) { return this.v + a }.bind(this)) }, v: 2 }; console.log(o.m())",
        "function f(a) { let b = a * 2; return b * b } console.log(f(1), f(2, 9), [1].map(f))",
        "function find(l) { for (const x of l) if (x) return x; console.log('none') } for (const l of [[0, 1], [0]]) { find(l); console.log('on') }",
        "a: for (;;) { (() => { a: for (;;) break a; console.log(1) })(); break a }",
        "const log = () => console.log(size); with ({ size: 1 }) { var size = 2; log() }",
        "let on = true; if (on) console.log(on); on = false; let off = false; off = !off; console.log(off ? 1 : 2, on + '')",
    ]);
}

#[test]
fn a_long_chain_of_single_uses_does_not_nest_without_end() {
    let links: String =
        (1..1500).map(|n| format!("function f{n}(a) {{ if (a) return [f{}(a)].length; g() }}", n - 1)).collect();
    let text = minified(&program(&format!("function f0() {{}} {links} console.log(f1499(Date.now()))")));
    assert_eq!(run(&text), run("console.log(1)"));
}

#[test]
fn a_single_decision_can_be_flipped_by_its_file_and_name() {
    let mut choices = Choices::default();
    let source = program("const size = 2e-7; onclick = () => f(size, size)");
    let prepared = prepare(&source, &Environment::default(), &choices).unwrap();
    assert!(prepared.finish(&choices).unwrap().decisions.contains("constant game.js:size"));
    choices.flipped.insert("constant game.js:size".to_owned());
    assert!(prepared.finish(&choices).unwrap().program.text().contains("f(m,m)"));
}

#[test]
fn orders_and_spellings_change_nothing() {
    let functions: String = (0..9)
        .map(|n| {
            format!("const f{n} = a => {{ for (;;) return a.p{} + n++ }}; console.log(f{n}({{}}), f{n}(1));", n % 3)
        })
        .collect();
    assert_all_behave(&[
        &format!("let n = 0; {functions}"),
        "class A { a() { return 1 } b() { return this.c() } x() { return 5 } c() { return this.a() } } console.log(new A().b(), new A().x())",
        "class A { a() {} b() { this.z } c() {} d() { this.z } } console.log(Object.getOwnPropertyNames(A.prototype))",
        "for (const a of [0, 1]) for (const b of [0, 1]) { if (a) { for (let i = 0; i < 1; i++) b && console.log(1) } else b === a || console.log(2) }",
        "const f = a => { if (a) for (const b of [a]) if (b > 1) return b; else throw 1000; else return 1e-3 }; console.log(f(0), f(2))",
        "class A { x = () => new Map; y = a => a } console.log(new A().x().size, new A().y(1e3.toFixed()), 'a b'.split(' '))",
    ]);
}

#[test]
fn the_console_is_dropped_only_on_request() {
    let source = program("console.log('a', f()); console.warn(g.h); { let console = k(); console.log(console) }");
    let quiet = Environment { drops_console: true, ..Environment::default() };
    assert_eq!(minify(&source, &quiet, &Choices::default()).unwrap().text(), "f();{let a=k();a.log(a)}");
    assert!(minified(&source).starts_with("console.log(\"a\",f())"));
}
