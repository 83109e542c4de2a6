//! What is renamed and removed, what is not and why, and that the result behaves as its source.

use smidge_js::*;

use crate::oracle::*;

fn find(scripts: &[&str], page: &Page, rules: &PropertyRules) -> Properties {
    let programs: Vec<Program> = scripts.iter().map(|code| program(code)).collect();
    Properties::of(analysis(&programs, &Page { rules: rules.clone(), ..page.clone() }), &Default::default())
}

fn of(code: &str) -> Properties {
    find(&[code], &Page::default(), &PropertyRules::default())
}

fn texts(properties: &Properties, choices: &PropertyChoices) -> Vec<String> {
    properties.apply(choices).programs().iter().map(|program| program.text().to_owned()).collect()
}

/// Renames whatever may be renamed, and reuses names.
fn boldest() -> PropertyChoices {
    serde_json::from_str(r#"{ "rename": "all", "unique": false, "letters": "use" }"#).unwrap()
}

fn changed(code: &str) -> String {
    texts(&of(code), &boldest()).remove(0)
}

fn assert_all_behave(cases: &[&str]) {
    let pages: Vec<_> = cases.iter().flat_map(|&code| [vec![code.to_owned()], vec![changed(code)]]).collect();
    for (pages, logs) in pages.chunks(2).zip(run_pages(&pages).chunks(2)) {
        assert_eq!(logs[0], logs[1], "\n{}\n{}", pages[0][0], pages[1][0]);
        assert!(!logs[0].is_empty() && !logs[0].contains("threw"), "{}\n{}", pages[0][0], logs[0]);
    }
}

#[test]
fn traps_behave() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/traps");
    let mut pages = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "js") {
            let code = std::fs::read_to_string(path).unwrap();
            let line = |prefix: &str| code.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default();
            let scripts = [line("// setup:"), &code, line("// after:")];
            pages.push(scripts.map(str::to_owned).to_vec());
            pages.push(texts(&find(&scripts, &Page::default(), &PropertyRules::default()), &boldest()));
        }
    }
    assert!(pages.len() > 80);
    for (pages, logs) in pages.chunks(2).zip(run_pages(&pages).chunks(2)) {
        assert_eq!(logs[0], logs[1], "{}", pages[1][1]);
    }
}

#[test]
fn names_that_only_the_text_knows_vanish() {
    let cases = [
        "class A { width = 1; grow() { return this.width++ } } class B extends A {} console.log(new B().grow())",
        "function A() { this.width = 1 } A.prototype.grow = function () { return this.width }; console.log(new A().grow())",
        "const list = [{ width: 1 }]; for (let i = 0; i < 1; i++) console.log(list[i].width, list.map(it => it.width)[0])",
        "const width = 1, { width: grow, ...rest } = { width }; console.log(grow, { ...rest }['width'], 'width' in rest)",
        "const cells = {}; cells[1 + ',' + 2] = { width: 1 }; console.log(Object.values(cells)[0].width)",
        "const all = new Map([[1, Object.assign({ grow: 1 }, { width: 2 })]]); all.forEach(it => console.log(it.width))",
        "const o = { width: 1, walkLeft: 2 }; console.log(o.width, o['walk' + ['Left'][0]])",
        "const o = { width: 1, idle: 2 }, mode = 'idle'; console.log(o.width, o[mode])",
        "const pick = list => list[0], grow = () => ({ width: 1 }); console.log(pick([1]) + pick([2]), pick([grow])().width)",
        "const [, box] = [new URL('a:b'), { width: 1 }]; console.log(box.width)",
        "function v(x) { return typeof x == 'number' ? { width: x } : { width: x.width } } console.log(JSON.stringify(v(v(1)).width))",
        "(async () => console.log((await Promise.resolve({ get width() { return 1 } })).width))()",
    ];
    assert_all_behave(&cases);
    for code in cases {
        let output = minified(&of(code).apply(&boldest()).programs()[0]);
        assert!(!output.contains("width") && !output.contains("grow"), "{output}");
    }
}

#[test]
fn odd_ways_to_reach_a_property_still_work() {
    assert_all_behave(&[
        "const by = { true: { width: 1 }, undefined: { width: 2 } }; console.log(by[!!self].width + 1, by[[][0]].width + 1)",
        "const by = {}; by[Date.now() > 0] = { width: 1 }; console.log(by.true.width + 1, by['tr' + 'ue'].width + 1)",
        "Array.prototype[Symbol.iterator] = function* () { yield { width: 4 } }; const [box] = []; console.log(box.width + 1)",
    ]);
    assert_all_behave(&[
        "var hero = { speed: 1 }; [1].forEach(function () { console.log(this.hero.speed) })",
        "function f() { this.level = { speed: 1 } } f.call(null); console.log(level.speed)",
        "{ function early() { return { speed: 1 } } } console.log(early().speed)",
        "try { throw 1 } catch (e) { var e = { speed: 1 }; console.log(e.speed) }",
        "(function (a) { arguments[0] = { speed: 1 }; console.log(a.speed) })(0)",
        "Array.prototype.last = function () { return this[this.length - 1] }; console.log([{ speed: 1 }].last().speed)",
        "Number.prototype.plus = function (o) { return this + o.speed }; console.log((1).plus({ speed: 1 }))",
        "Object.assign(String.prototype, { shout(o) { return o.speed } }); console.log('a'.shout({ speed: 1 }))",
        "const own = { allSettled: 1 }; Promise.allSettled([{ speed: 1 }]).then(([it]) => console.log(it.value.speed))",
        "const p = Object.prototype; p.speed = 1; console.log({}.speed, { speed: 2 }.speed)",
        "class A { static [Symbol.hasInstance](o) { return o.speed } } console.log({ speed: 1 } instanceof A)",
        "class E extends Error { code = { speed: 1 } } try { throw new E('m') } catch (e) { console.log(e.message, e.code.speed) }",
        "class M extends Map { top() { return this.get(1).speed } } console.log(new M([[1, { speed: 1 }]]).top())",
        "function A() {} A.prototype.draw = 1; class B extends A { draw() {} } for (const k in new B) console.log(k); console.log(0)",
        "const o = { speed: 1, armour: 2 }, key = 'a'; console.log(o[key], o.speed, o.armour)",
        "const o = { speed: 1 }; console.log(eval('o.speed'))",
        "var o = { speed: 1 }; console.log(Function('return o.speed')(), (0, eval)('o.spe' + 'ed'))",
        "const o = { speed: 1, hit() { return this.speed } }; let a = 5; with (o) console.log(hit(), a)",
        "'use strict'; const o = Object.freeze({}); try { o.speed = 1 } catch { console.log('frozen') }",
        "'use strict'; const o = { get speed() { return 1 } }; try { o.speed = 1 } catch { console.log('no setter') }",
        "const o = { get speed() { console.log('read') } }; ({ ...o })",
        "const o = { set speed(v) { console.log(v.armour) } }; Object.assign(o, { speed: { armour: 1 } })",
        "const o = { set speed(v) { console.log(v.armour) } }; Object.create(o)['SPEED'.toLowerCase()] = { armour: 1 }",
        "function A(o) { this.speed = o.speed } console.log(new (A.bind(null, { speed: 1 }))().speed)",
        "class A { static make() { return new this } speed = 1; copy() { return new this.constructor } } console.log(A.make().copy().speed)",
        "const list = []; list[['push'][0]]({ speed: 1 }); console.log(list[0].speed)",
        "const o = { undefined: 1, true: 2 }; console.log(o[[][0]], o[1 < 2])",
        "const o = { speed: 1 }; console.log(o[{ toString: () => 'spe' + 'ed' }], o[['speed']])",
        "const o = { speed: 1 }, c = new o.constructor; for (const k in o) c[k] = o[k]; console.log(c.speed)",
        "const key = Symbol('d'), o = { [key]: { speed: 1 } }; console.log(o[key].speed, key.description)",
        "class A { #box = { speed: 1 }; get #it() { return this.#box } run() { return this.#it.speed } } console.log(new A().run())",
        "class A { unused\n speed = 1\n gone() {}\n [1]() {} } const o = new A; function f() { this.gone = {} } f.call(o); console.log(o.speed)",
    ]);
}

#[test]
fn the_browser_keeps_the_names_that_it_sees() {
    let cases = [
        ("canvas.getContext('webgl', { antialias: false })", "antialias"),
        ("document.body.animate([{ ownTint: 1 }], 1)", "ownTint"),
        ("new URLSearchParams({ ownKey: 1 })", "ownKey"),
        ("fetch('/', { headers: { ownKey: 1 } })", "ownKey"),
        ("document.body.scrollTo({ newerOption: 1 })", "newerOption"),
        ("document.body.scrollTo({ newerHook() { called() } })", "called"),
        ("addEventListener('click', new class { handleEvent() { called() } })", "handleEvent() { called"),
        ("customElements.define('a-b', class extends HTMLElement { connectedCallback() { called() } })", "called"),
        (
            "registerProcessor('p', class extends AudioWorkletProcessor { process() { called() } })",
            "process() { called",
        ),
        ("let code = ''; code += () => called({ ownKey: 1 }); new Blob([code])", "ownKey"),
        ("document.body.onclick = () => called()", "called"),
        ("document.body['on' + type] = () => called()", "called"),
        ("a.onclick = () => called(); for (a = 0; ; );", "called"),
        ("navigator.newerApi.start({ ownKey: 1 }, { newerApi: 1 })", "ownKey"),
        ("document.body.newerFlag = 1", "newerFlag"),
        ("Object.assign(document.body.style, { color: 'red' })", "color"),
        ("Object.assign(document.body.dataset, { ownKey: 1 })", "ownKey"),
        ("fetch('/').then(it => it.json()).then(it => use(+(it || { ownKey: 1 }).ownKey))", "ownKey: 1"),
        ("onmessage = event => use(+(event.data || { ownKey: 1 }).ownKey)", "ownKey: 1"),
        ("new Worker('w.js').postMessage([{ ownKey: 1 }])", "ownKey"),
        ("indexedDB.open('a').onsuccess = event => event.target.result.add({ ownKey: 1 })", "ownKey"),
        ("WebAssembly.instantiate(bytes, { env: { ownKey() { called() } } })", "ownKey() { called"),
        ("new Worker(URL.createObjectURL(new Blob([`(${() => called({ ownKey: 1 })})()`])))", "ownKey"),
        (
            "var game = { ownKey() { called() } }; document.body.innerHTML = '<b onclick=\"game.ownKey()\">'",
            "ownKey() { called",
        ),
        (
            "onclick = event => event.detail.run(); dispatchEvent(new CustomEvent('click', { detail: { run() { called() } } }))",
            "called",
        ),
    ];
    for (code, stays) in cases {
        assert!(changed(code).contains(stays), "{}", changed(code));
    }
    let output = changed("const box = { width: 1 }; document.querySelector('canvas').width = box.width");
    assert_eq!(output.matches("width").count(), 1, "{output}");
}

/// A method that the tables lack would let its callback pass for unused.
#[test]
fn every_method_of_a_collection_is_known() {
    let samples = ["[]", "new Uint8Array", "new Map", "new Set", "Promise.resolve()", "''", "(function* () {})()"];
    for sample in samples {
        let list = "const names = []; for (let it = Object(SAMPLE); it; it = Object.getPrototypeOf(it)) \
                    names.push(...Object.getOwnPropertyNames(it)); console.log(names.join(' '))";
        for name in run(&list.replace("SAMPLE", sample)).trim_matches(['[', ']', '"']).split(' ') {
            let output = changed(&format!("use(+(Math.random() ? {sample} : {{ {name}: 1 }}).{name})"));
            assert_eq!(output.rsplit('.').next(), Some(&*format!("{name})")), "{output}");
        }
    }
}

#[test]
fn unused_members_and_what_only_they_use_are_removed() {
    let code = "class Gone { taunt() { return 'gone' } } function helper() { return 'gone' }
        class Orc { label = 'gone'; constructor() { this.mood = 'gone'; this.noise = console.log('stays') }
            static spawn() { return new Gone } get rank() { return helper() } taunt() { return 'gone' } }
        function Old() {} Old.prototype.taunt = function () { return 'gone' };
        const bard = { taunt: () => 'stays', song: ['gone'] };
        new Orc; new Old; console.log(bard.taunt())";
    assert_all_behave(&[code]);
    let output = minified(&of(code).apply(&PropertyChoices::default()).programs()[0]);
    assert!(!output.contains("gone") && output.matches("class").count() <= 1, "{output}");
    assert_eq!(texts(&of(code), &PropertyChoices::untouched()), [program(code).text()]);
}

#[test]
fn only_objects_that_never_meet_share_names() {
    let output = changed(
        "const one = { speed: 1, armour: 2 }, other = { colour: 3 }; use(one.speed + one.armour + other.colour)",
    );
    assert!(output.contains("{ a: 1, b: 2 }, other = { a: 3 }"), "{output}");
}

#[test]
fn scripts_and_handlers_are_one_program() {
    let scripts = ["const game = { lives: 1, start() { return this.lives } }", "console.log(game.lives)"];
    let page = Page { handlers: vec!["return game.start()".into()], ..Page::default() };
    let mut output = texts(&find(&scripts, &page, &PropertyRules::default()), &boldest());
    assert!(!output.concat().contains("lives"), "{output:?}");
    output.push("console.log(game.start())".into());
    assert_eq!(run_pages(&[output]), ["[\"1\"]\n[\"1\"]"]);

    let open = Page { open: true, ..Page::default() };
    assert!(texts(&find(&scripts, &open, &PropertyRules::default()), &boldest())[0].contains("this.lives"));
}

#[test]
fn rules_force_forbid_and_widen() {
    let code =
        "const o = { _secret: 1, score: 2, width: 3 }, p = { unused: 1, lives: 2 }; use(JSON.stringify(o), +p.lives)";
    let names = |mode, rename: &[&str], keep: &[&str]| {
        let list = |patterns: &[&str]| patterns.iter().map(|&it| it.to_owned()).collect();
        let rules = PropertyRules { mode, rename: list(rename), keep: list(keep) };
        let output = texts(&find(&[code], &Page::default(), &rules), &boldest()).remove(0);
        ["_secret", "score", "width", "unused", "lives"].map(|it| if output.contains(it) { it } else { "-" }).join(" ")
    };
    assert_eq!(names(PropertyMode::Safe, &[], &[]), "_secret score width - -");
    assert_eq!(names(PropertyMode::Safe, &["_*", "s*o*e"], &["*used", "lives"]), "- - width unused lives");
    assert_eq!(names(PropertyMode::All, &["score"], &["sc*"]), "- score width - -");
    assert_eq!(names(PropertyMode::Off, &["score"], &[]), "_secret - width unused lives");
}

#[test]
fn each_kept_name_has_its_cause() {
    let cases = [
        ("JSON.stringify([o])", Reason::Serialised),
        ("console.log(o)", Reason::Logged),
        ("for (const key in o);", Reason::Listed),
        ("o[location.hash]", Reason::ComputedKey),
        ("(JSON.parse(location.hash) || o).ownKey", Reason::Data),
        ("analytics.send(o)", Reason::UnknownCode),
        ("eval(location.hash)", Reason::Eval),
    ];
    for (line, reason) in cases {
        let properties = of(&format!("const o = {{ ownKey: 1 }};\n\n{line};\n+o.ownKey"));
        let [kept] = properties.kept() else { panic!("{line}: {:?}", properties.kept()) };
        assert_eq!((&*kept.name, kept.reason, kept.cause.as_ref().unwrap().line), ("ownKey", reason, 3), "{line}");
    }
}

#[test]
fn a_tangle_is_given_up_on() {
    let lines = (0..3000).map(|index| format!("all = {{ ownKey: all }}; all.ownKey.field{index} = all;"));
    let properties = of(&format!("let all; {}", lines.collect::<String>()));
    assert!(!properties.kept().is_empty() && properties.kept().iter().all(|it| it.reason == Reason::TooComplex));
}

#[test]
fn the_corners_of_the_built_ins_behave() {
    assert_all_behave(&[
        "const say = (text, colour) => Object.assign(text, { colour });
         for (const line of [say('hi', 'red'), { colour: 'blue' }]) console.log(line.colour)",
        "const line = new String('hi'); line.about = { level: 1 }; console.log(JSON.stringify(line.about))",
        "Promise.any([Promise.reject({ level: 3 })]).catch((error) => console.log(JSON.stringify(error.errors)))",
        "const job = new Promise(() => {}); job.about = { level: 7 }; console.log((Promise.resolve(job).about || { level: 1 }).level)",
        "const job = Promise.resolve(); job.then = (done) => done({ level: 7 }); Promise.all([job]).then(([it]) => console.log(it.level))",
        "const add = Set.prototype.add; Set.prototype.add = function (it) { console.log(it.level); return add.call(this, it) }; new Set([{ level: 7 }])",
        "function* walk() { yield { level: 7 } } walk.prototype.first = function () { return this.next().value }; console.log(walk().first().level)",
        "Float32Array.__proto__.prototype.same = (it) => it; console.log(new Float32Array().same({ level: 7 }).level)",
        "Symbol.prototype.wrap = () => ({ level: 7 }); console.log(Symbol.iterator.wrap().level)",
        "const steps = { [Symbol.iterator]() { return this }, next: () => ({}), throw: (it) => (console.log((it || { level: 1 }).level), {}) };
         const walk = (function* () { yield* steps })(); walk.next(); walk.throw({ level: 7 })",
        "class Day extends Date { toISOString() { return 'day' } } console.log(JSON.stringify(new Day))",
        "console.log((/(?<level>\\d)/[Symbol.match]('a7').groups || { level: 1 }).level)",
        "console.log({ Map: 1 }[new Map()[Symbol.toStringTag]])",
        "console.log('' + { 0: 1, 1: 2, length: 2, toString: [].join })",
        "function show(it) { if (typeof it == 'number') { arguments[0] = { level: 7 }; console.log((it || { level: 1 }).level) } } show(1)",
        "function outer() { inner() } function inner() { console.log((outer.arguments[0] || { level: 1 }).level) } outer({ level: 7 })",
        "hero = { level: 7 }; function show() { console.log((this.hero || { level: 1 }).level) } show.call(late); var late = { hero: { level: 2 } }",
        "hero = { level: 7 }; console.log((Object.create(globalThis).hero || { level: 1 }).level)",
    ]);
}
