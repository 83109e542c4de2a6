//! What Vite's users write.

use crate::support::Folder;

#[test]
fn what_is_written_for_vite_builds_without_it() {
    let globs = "const lazy = import.meta.glob<any>(['./parts/**/*.{js,ts}', '!**/skip.js'])
        import.meta.glob('./setup/*.js', { eager: true })
        console.log(JSON.stringify([import.meta.glob('/src/parts/*.js', { eager: true, import: 'default' }), import.meta.glob('../text/*', { query: '?raw', import: 'default', eager: true })]))
        window.finished = lazy['./parts/deep/b.ts']().then((it) => console.log(Object.keys(lazy).join(), it.default))";
    let workers = "import Sum from './sum?worker'; import Again from './sum.ts?worker&inline'; import dot from './dot.svg?inline'; import css from './a.scss?inline';
        const ask = (worker) => new Promise((done) => worker.onmessage = (event) => done(event.data));
        window.finished = Promise.all([new Sum({ name: 'x' }), new Again()].map(ask)).then((all) => console.log(all.join(), dot, css.replace(/\\s/g, ''), document.styleSheets.length))";
    let env = "# comment\r\nSECRET=hunter2\r\nVITE_A=plain words # why\r\nexport VITE_B=\"two\\nlines # kept\"\r\nVITE_C=${VITE_A}!\\$5\r\nVITE_D=base";
    let classes = "import a, { box } from './a.module.css'; import b from './b.module.scss';
        const look = (name) => { p.className = name; const it = getComputedStyle(p); return [it.width, it.height, it.top, p.getAnimations().length].join() };
        console.log(a.box != b.box, look(box), look(b.box), look(a['wide-box']), look('box plain'))";
    let sheet = "p { position: absolute; top: 0; width: 0; height: 0 } .box { width: 1px; animation: spin 99s } @keyframes spin { to { color: red } }
        .wide-box { composes: box; composes: tall from './b.module.scss' } @media (width > 0.5px) { :global(.plain):not(.box) { top: 5px } }";
    let typed = ("main.ts", "import one, { Count } from './one'; console.log(one as Count)");
    let types = ("one.ts", "export type Count = number; export default 1");
    let folder = Folder::of(&[]);
    folder.assert_built(&[
        (
            &[
                ("src/main.ts", globs),
                ("src/parts/a.js", "export default 1"),
                ("src/parts/skip.js", "export default 2"),
                ("src/parts/deep/b.ts", "console.log('b runs'); export default 3"),
                ("src/setup/a.js", "console.log('setup')"),
                ("text/a.txt", "hi"),
                ("text/.secret", "no"),
            ],
            &["setup", r#"[{"/src/parts/a.js":1,"/src/parts/skip.js":2},{"../text/a.txt":"hi"}]"#, "b runs", "./parts/a.js,./parts/deep/b.ts 3"],
            "",
        ),
        (
            &[("main.js", workers), ("sum.ts", "export {}; postMessage(self.name + (1 as number))"), ("dot.svg", "<svg/>"), ("a.scss", "a { b { top: 1px + 1 } }")],
            &["x1,1 data:image/svg+xml;base64,PHN2Zy8+ ab{top:2px;} 0"],
            "",
        ),
        (
            &[
                ("main.js", "const { VITE_A, VITE_B } = import.meta.env; console.log(VITE_A, VITE_B, import.meta.env.VITE_C, import.meta.env.VITE_D, import.meta.env.SECRET, JSON.stringify(import.meta.env).includes('hunt'))"),
                (".env", env),
                (".env.production", "VITE_D='live'"),
                (".env.development", "VITE_D=dev"),
            ],
            &["plain words two\nlines # kept plain words!$5 live undefined false"],
            "",
        ),
        (
            &[("index.html", "<p id=p></p><script type=module src=main.js></script>"), ("main.js", classes), ("a.module.css", sheet), ("b.module.scss", "$n: 2px; .box { width: $n } .tall { height: $n * 2 }")],
            &["true 1px,0px,0px,1 2px,0px,0px,0 1px,4px,0px,1 0px,0px,5px,0"],
            "",
        ),
        (
            &[
                ("index.html", "<link rel=stylesheet href=css/a.scss><p id=p></p><script type=module>import './b.sass'; console.log(p.offsetWidth, p.offsetHeight)</script>"),
                ("css/a.scss", "@use 'sizes'; p { width: sizes.$wide }"),
                ("css/_sizes.scss", "\u{feff}$wide: 3px * 3;"),
                ("b.sass", "p\n  height: 4px\n"),
            ],
            &["9 4"],
            "",
        ),
        (
            &[
                ("src/main.ts", "import { one } from '@/one'; import { two } from 'src/one'; class A { x: number } console.log(one, two, 'x' in new A)"),
                ("src/one.ts", "export const one = 1, two = 2"),
                ("tsconfig.json", "{ // mine\n\"extends\": [\"@tsconfig/strictest/tsconfig.json\", \"./base\"] }"),
                ("base.json", r#"{ "compilerOptions": { "baseUrl": ".", "target": "esnext", "paths": { "@/*": ["src/*"] } } }"#),
            ],
            &["1 2 true"],
            "tsconfig.json:2: cannot find @tsconfig/strictest",
        ),
        (&[("main.js", "import a from './a'; import b from './b'; console.log(a, b)"), ("a.mjs", "export default 1"), ("b/index.mjs", "export default 2")], &["1 2"], ""),
        (&[("main.js", "import a from 'Beep'; console.log(a)"), ("node_modules/beep/index.js", "export default 1")], &["1"], ""),
        (&[("main.js", "import { code as a } from './a.vert'; import { source } from './a.glsl'; console.log(a, source)"), ("a.vert", "1"), ("a.glsl", "2")], &["1 2"], ""),
        (&[typed, types, ("tsconfig.json", r#"{ "compilerOptions": { "importsNotUsedAsValues": "remove" } }"#)], &["1"], ""),
        (&[typed, types, ("tsconfig.json", r#"{ "compilerOptions": { "preserveValueImports": false } }"#)], &["1"], ""),
        (&[("main.js", "import './sound.js'; console.log(beep())"), ("sound.js", "beep = () => volume\nvolume = 3")], &["3"], ""),
        (&[("main.ts", "export {}; console.log(1)"), ("tsconfig.json", r#"{ "extends": "gts" }"#)], &["1"], "cannot find gts"),
    ]);
    for (files, cause) in [
        (&[("main.js", "import './a.scss'"), ("a.scss", "a {\n  top: $gone }")][..], "a.scss:2:8: Undefined variable"),
        (&[("main.js", "import './a.png?pixels'"), ("a.png", "")], "only a plugin knows that query"),
        (&[("main.js", "\nimport.meta.glob(name)")], "main.js:2:1: import.meta.glob: write its patterns"),
    ] {
        let said = Folder::of(files).smidge("build", 2).stderr;
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_live_import_ships_only_the_helpers_that_it_needs() {
    let main = "export {}; console.log('first'); window.finished = (async () => {
        for (const n of [1, 2]) { const it = await import('./a.js').catch((error) => ({ error })); it.add?.(); console.log(it.count, it.error, Object.keys(it).join()) }
        OTHER })()";
    let counter = "import './b.js'; console.log('a'); export let count = 0; export const add = () => count++";
    let cases = [
        (counter, "console.log('b')", "", false),
        (counter, "console.log('b'); await 0", "", false),
        (counter, "console.log('b'); throw 'no'", "", false),
        (counter, "console.log('b')", "await import('./b.js')", true),
        (counter, "import './a.js'; console.log('b')", "", true),
    ];
    let (folder, mut pairs) = (Folder::of(&[]), Vec::new());
    for (index, (a, b, other, is_shared)) in cases.into_iter().enumerate() {
        let (main, b) = (main.replace("OTHER", other), format!("{b}; export {{}}"));
        for (name, text) in
            [("index.html", "<script type=module src=main.js></script>"), ("main.js", &main), ("a.js", a), ("b.js", &b)]
        {
            folder.write(&format!("{index}/{name}"), text);
        }
        let code = folder.smidge(&format!("minify {index}/main.js --effort fast"), 0).stdout;
        assert!(!code.contains("defineProperty") && (is_shared || !code.contains("try{")), "{code}");
        folder.smidge(&format!("build {index} -o {index}.zip --effort fast"), 0);
        pairs.push((format!("{index}/index.html"), folder.unzip(&format!("{index}.zip"))));
    }
    folder.assert_same(&pairs);
}

#[test]
fn a_module_that_would_run_twice_is_refused() {
    let folder = Folder::of(&[
        ("state.js", "export const state = { gold: 0 }"),
        ("cave.js", "import { state } from './state.js'; state.gold += 10"),
    ]);
    for (path, code) in [("scenes[name]", 2), ("Object.values(scenes)[0]", 2), ("`./${name}.js`", 0)] {
        let start = "import { state } from './state.js'; const scenes = { cave: './cave.js' };";
        folder.write("main.js", format!("{start} import({path}).then(() => alert(state.gold))"));
        let said = folder.smidge("build --effort fast", code).stderr;
        assert_eq!(said.contains("a second copy of state.js"), code == 2, "{said}");
    }
    let tag = "Object.assign(document.createElement('script'), { type: 'module', src: 'cave.js' })";
    folder.write(
        "main.js",
        format!("import {{ state }} from './state.js'; document.head.append({tag}); alert(state.gold)"),
    );
    assert!(folder.smidge("build --effort fast", 2).stderr.contains("a second copy of state.js"));
    let classic = tag.replace("type: 'module', src: 'cave.js'", "src: 'music.js'");
    folder.write("music.js", "");
    folder.write("main.js", format!("export {{}}; document.head.append({classic}); self.tone.type = 'square'"));
    folder.write("index.html", "<a href=main.js></a><script type=module src=main.js></script>");
    folder.smidge("build --effort fast", 0);
}

#[test]
fn a_module_may_start_itself_as_a_worker() {
    for maker in ["Worker", "Thread", "self['Worker']"] {
        let code = format!(
            "const Thread = Worker; if (!self.document) postMessage('from the worker')
            else window.finished = new Promise((done) => {{
            new {maker}(import.meta.url, {{ type: 'module' }}).onmessage = (it) => done(console.log(it.data)) }})"
        );
        let page = ("index.html", "<script type=module src=src/main.js></script>");
        Folder::of(&[]).assert_built(&[(&[page, ("src/main.js", &code)], &["from the worker"], "")]);
    }
}

#[test]
fn what_a_worker_loads_is_found_from_the_workers_place() {
    let page = |start: &str| {
        format!(
            "<script>const worker = {start}; worker.postMessage({{ file: 'cave.json' }});
            window.finished = new Promise((done) => worker.onmessage = worker.onerror = (it) => done(console.log(it.data)))</script>"
        )
    };
    let send = |url: &str| format!("fetch({url}).then((reply) => reply.text()).then(postMessage)");
    let (near, told) = (send("'cave.json'"), format!("onmessage = (event) => {}", send("event.data.file")));
    let outer =
        "const inner = new Worker('deep/inner.js'); inner.onmessage = inner.onerror = (it) => postMessage(it.data)";
    let cave = ("js/cave.json", "1");
    let projects: [&[(&str, &str)]; 3] = [
        &[
            ("js/main.js", "importScripts('a.js')"),
            ("js/a.js", "importScripts('lib/b.js')"),
            ("js/lib/b.js", &near),
            cave,
        ],
        &[("js/main.js", outer), ("js/deep/inner.js", &near), ("js/deep/cave.json", "1")],
        &[("js/main.js", &told), cave],
    ];
    for files in projects {
        let page = page("new Worker('js/main.js')");
        Folder::of(&[]).assert_built(&[(&[files, &[("index.html", &page)]].concat(), &["1"], "")]);
    }
    let page = page("Reflect.construct(Worker, ['js/main.js'])");
    Folder::of(&[]).assert_built(&[(&[projects[1], &[("index.html", &page)]].concat(), &["1"], "")]);
}

#[test]
fn a_module_that_is_imported_on_demand_runs_as_a_browser_runs_it() {
    let page = ("index.html", "<script type=module src=main.js></script>");
    let later = |code: &str| format!("window.finished = new Promise((done) => window.done = done); {code}");
    let cases: [(&str, &str, &[&str]); 4] = [
        ("await import('./late.js'); done(console.log(window.level))", "window.level = await 7", &["7"]),
        ("done(console.log(Object.keys(await import('./late.js')).length))", "console.log('ran')", &["ran", "0"]),
        (
            "for (const _ of 'ab') await import('./late.js').catch(() => console.log('no')); done()",
            "throw Error()",
            &["no", "no"],
        ),
        (
            "import('./late.js'); await new Promise((wake) => setTimeout(wake, 20)); export const state = { lives: 3 }",
            "import { state } from './main.js'; done(console.log(state.lives))",
            &["3"],
        ),
    ];
    for (main, late, logs) in cases {
        Folder::of(&[]).assert_built(&[(&[page, ("main.js", &later(main)), ("late.js", late)], logs, "")]);
    }
}

#[test]
fn a_declared_constant_does_not_rule_out_an_import() {
    let main =
        "declare const MUSIC: boolean; if (MUSIC) window.finished = import('./music.ts').then((it) => it.play())";
    let files = [
        ("index.html", "<script type=module src=main.ts></script>"),
        ("smidge.toml", "[define]\nMUSIC = true"),
        ("main.ts", main),
        ("music.ts", "export const play = () => console.log('music')"),
    ];
    Folder::of(&[]).assert_built(&[(&files, &["music"], "")]);
}

#[test]
fn an_import_that_stays_applies_in_any_of_the_imported_sheets() {
    let main = "import './first.css'; import './second.css';
        window.finished = new Promise((done) => onload = () => done(console.log(getComputedStyle(document.body).color)))";
    let (red, other) = ("@import 'data:text/css,body{color:red}';", "@import 'data:text/css,p{top:0}';");
    for (second, inner) in [
        (red.to_owned(), ""),
        (format!("@import 'inner.css'; {other}"), "body { color: red }"),
        (format!("@import 'inner.css'; {other}"), "@import '/red.css';"),
    ] {
        let files = [
            ("index.html", "<script type=module src=main.js></script>"),
            ("main.js", main),
            ("first.css", "body { color: blue }"),
            ("second.css", &second),
            ("inner.css", inner),
            ("red.css", "body { color: red }"),
        ];
        Folder::of(&[]).assert_built(&[(&files, &["rgb(255, 0, 0)"], "")]);
    }
}

#[test]
fn parcels_schemes_build() {
    let code = "import css from 'bundle-text:./a.css'; import text from 'bundle-text:./a.txt'; import dot from 'data-url:./dot.svg';
        import url from 'url:./a.txt'; window.finished = fetch(url).then((it) => it.text()).then((it) => console.log(css.replace(/[ ;]/g, ''), text, dot, it))";
    let files = [("main.js", code), ("a.css", "a { top: 0 }"), ("a.txt", "moth"), ("dot.svg", "<svg/>")];
    Folder::of(&[]).assert_built(&[(&files, &["a{top:0} moth data:image/svg+xml;base64,PHN2Zy8+ moth"], "")]);
}

#[test]
fn an_unused_import_need_not_exist() {
    let parts = ("parts.js", "console.log('parts'); export const one = 1");
    Folder::of(&[]).assert_built(&[
        (
            &[("main.js", "import { gone, one, lost as other } from './parts.js'; console.log(one)"), parts],
            &["parts", "1"],
            "",
        ),
        (&[("main.js", "import { gone } from './parts.js'"), parts], &["parts"], ""),
        (&[("main.js", "import { one } from './parts.js'; console.log(eval('one'))"), parts], &["parts", "1"], ""),
    ]);
    let folder = Folder::of(&[("main.js", "import { gone } from './parts.js'; alert(gone)"), parts]);
    assert!(folder.smidge("build --effort fast", 2).stderr.contains("gone"));
}

#[test]
fn what_cannot_be_resolved_is_named_plainly() {
    let folder = Folder::of(&[("main.js", "export {}; alert(require('fs'))"), ("a.js", "alert(1)")]);
    assert!(folder.smidge("build --effort fast", 2).stderr.contains("cannot import \"fs\""));
    for (code, status) in [
        ("const entry = require('fs'); alert(typeof entry)", 2),
        ("try { alert(require('fs')) } catch { alert(1) }", 0),
        ("alert(typeof require == 'function' && require('fs'))", 0),
    ] {
        folder.write("main.js", format!("export {{}}; {code}"));
        folder.smidge("build --effort fast", status);
    }
    folder.write("main.js", "import './a.js'");
    folder.write("package.json", b"\xff\xfe{\0}\0");
    assert!(folder.smidge("build --effort fast", 2).stderr.contains("package.json is no JSON in UTF-8"));
}

#[test]
fn an_import_is_understood_in_its_rarer_spellings() {
    let page = ("index.html", "<p id=p></p><script type=module src=main.js></script>");
    let sheet = "window.finished = import('./night.css', { with: { type: 'css' } }).then((night) => {
        console.log(getComputedStyle(p).order); document.adoptedStyleSheets = [night.default];
        console.log(getComputedStyle(p).order) })";
    let shared = format!(
        "const options = {{ with: {{ type: 'css' }} }}; {}",
        sheet.replace("{ with: { type: 'css' } }", "options")
    );
    let dotted = "const load = (path) => import(`./levels/${path}`); window.finished = load('./tower.js')";
    let worklet = "if (globalThis.registerProcessor) registerProcessor('hum', class extends AudioWorkletProcessor {})
        else window.finished = new OfflineAudioContext(1, 9, 8000).audioWorklet.addModule(import.meta.url)
            .then(() => console.log('added'))";
    Folder::of(&[]).assert_built(&[
        (&[page, ("main.js", sheet), ("night.css", "p { order: 3 }")], &["0", "3"], ""),
        (&[page, ("main.js", &shared), ("night.css", "p { order: 3 }")], &["0", "3"], ""),
        (&[page, ("main.js", dotted), ("levels/tower.js", "console.log('tower')")], &["tower"], ""),
        (&[page, ("main.js", worklet)], &["added"], ""),
    ]);
}

#[test]
fn a_library_finds_commonjs_only_if_its_exports_are_taken() {
    let page = ("index.html", "<script type=module src=main.js></script>");
    let library = ("dice.js", "if (typeof module == 'object') module.exports = 6; else self.dice = 4");
    let taken = "window.finished = import('./dice.js').then((it) => console.log(it.default, self.dice))";
    let awaited = "window.finished = (async () => console.log((await import('./dice.js')).default, self.dice))()";
    Folder::of(&[]).assert_built(&[
        (&[page, library, ("main.js", taken)], &["6 undefined"], ""),
        (&[page, library, ("main.js", awaited)], &["6 undefined"], ""),
    ]);
}

#[test]
fn a_module_may_start_itself_as_a_worker_in_any_spelling() {
    for start in [
        "spawn(import.meta.url)",
        "spawn(new URL(import.meta.url))",
        "spawn({ own: import.meta.url }.own + '#pool')",
        "((({ url }) => spawn(url))(import.meta))",
    ] {
        let main = format!(
            "const spawn = (url, Kind = Worker) => new Kind(url, {{ type: 'module' }});
            if (self.document) window.finished = new Promise((done) => {start}.onmessage = (it) => done(console.log(it.data)));
            else postMessage('worker')"
        );
        for (name, page) in [
            ("main.js", "<script type=module src=main.js></script>"),
            ("src/main.js", "<script type=module src=src/main.js></script>"),
        ] {
            Folder::of(&[]).assert_built(&[(&[("index.html", page), (name, &main)], &["worker"], "")]);
        }
    }
}

#[test]
fn a_reference_in_an_env_file_gets_the_last_value_of_its_name() {
    let files = [
        ("main.js", "console.log(import.meta.env.VITE_TITLE); export {}"),
        (".env", "VITE_TITLE=Game ${STAGE}${VITE_TITLE}\nSTAGE=dev"),
        (".env.production", "STAGE=release"),
    ];
    Folder::of(&[]).assert_built(&[(&files, &["Game release"], "")]);
}

#[test]
fn a_development_block_with_a_further_condition_is_refused() {
    let folder = Folder::of(&[
        ("main.js", "// #if DEBUG\nalert(1)\n// #elif RELEASE\nalert(2)\n// #endif"),
        ("smidge.toml", "dev_blocks = [['// #if DEBUG', '// #endif']]"),
    ]);
    assert!(
        folder.smidge("build --effort fast", 2).stderr.contains("main.js:3:1: smidge cannot tell whether this holds")
    );
}
