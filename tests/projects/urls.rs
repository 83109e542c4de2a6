//! URLs that start from a module, a worker or a script that ships as it is.

use crate::support::Folder;

const MODULE: (&str, &str) = ("index.html", "<script type=module src=src/main.js></script>");
const CLASSIC: (&str, &str) = ("index.html", "<script src=main.js></script>");
const READ: &str = "const read = (url) => fetch(url).then((it) => it.text());";

#[test]
fn a_module_for_import_keeps_its_exports_beside_a_worker() {
    let files = [("tick.js", "postMessage(1)"), ("levels/1.js", "export default 'level'")];
    for import in ["import('./levels/1.js')", "[1].map((n) => './levels/' + n + '.js').map((url) => import(url))[0]"] {
        let main = format!("new Worker('tick.js'); window.finished = {import}.then((it) => console.log(it.default))");
        Folder::of(&[]).assert_built(&[(&[CLASSIC, ("main.js", &main), files[0], files[1]], &["level"], "")]);
    }
}

#[test]
fn a_module_that_ships_as_it_is_brings_its_files() {
    let main = "window.finished = import('./src/game.js').then((it) => console.log(it.default))";
    for code in ["await read(new URL('./map.txt', import.meta.url))", "(await import(`./levels/${+!name}.js`)).default"]
    {
        let game = format!("{READ} export default {code}");
        let files = [("src/game.js", &*game), ("src/map.txt", "map"), ("src/levels/1.js", "export default 'map'")];
        Folder::of(&[]).assert_built(&[(&[&files[..], &[CLASSIC, ("main.js", main)]].concat(), &["map"], "")]);
    }
}

#[test]
fn a_url_from_a_module_finds_its_file_in_any_spelling() {
    let page = r#"<script type=importmap>{"imports":{"maps/":"./src/data/"}}</script><script type=module src=src/main.js></script>"#;
    let urls = [
        "new URL('./data/big%20map-1.svg', import.meta.url)",
        "new URL('./Data/Big Map-1.svg', import.meta.url)",
        "new URL('./data/big map', import.meta.url) + '-' + +!name + '.svg'",
        "import.meta.resolve(`maps/big map-${+!name}.svg`)",
        "((({ url }) => new URL('./data/big map-1.svg', url))(import.meta))",
        "import.meta.url.replace('src/main.js', '') + 'src/data/big map-1.svg'",
    ];
    let scripts = urls.map(|url| format!("class Object {{}} {READ} window.finished = read({url}).then(console.log)"));
    let files =
        scripts.each_ref().map(|it| [("index.html", page), ("src/main.js", it), ("src/data/big map-1.svg", "<svg/>")]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["<svg/>"][..], "")));
}

#[test]
fn the_modules_of_a_worker_keep_their_folders() {
    let main = "const worker = new Worker(new URL('./ai.js', import.meta.url), { type: 'module' }); worker.postMessage('bots/hard');
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    let words = format!("{READ} export default () => read(import.meta.url.replace(/[^/]*$/, '') + 'words.txt')");
    let files = [MODULE, ("src/main.js", main), ("src/bots/hard.js", &words), ("src/bots/words.txt", "words")];
    for worker in [
        "import words from './bots/hard.js'; words().then(postMessage)",
        "export {}; onmessage = async (it) => postMessage(await (await import(`./${it.data}.js`)).default())",
    ] {
        Folder::of(&[]).assert_built(&[(&[&files[..], &[("src/ai.js", worker)]].concat(), &["words"], "")]);
    }
    let load = format!("{READ} export const load = (name) => read(new URL(name, import.meta.url))");
    let worker = ("src/ai.js", "import { load } from '../lib/load.js'; load('words.txt').then(postMessage)");
    let files = [MODULE, ("src/main.js", main), worker, ("lib/load.js", &load), ("lib/words.txt", "words")];
    Folder::of(&[]).assert_built(&[(&files, &["words"], "")]);
}

#[test]
fn a_worker_or_an_output_with_a_mistake_is_not_taken_for_a_server() {
    let worker = ("src/ai.js", "export {}; fetch(new URL('./gone.txt', import.meta.url))");
    let starts = ("src/main.js", "new Worker(new URL('./ai.js', import.meta.url))");
    for other in [starts, ("smidge.toml", "[outputs]\n'ai.js' = 'src/ai.js'")] {
        let folder = Folder::of(&[MODULE, ("src/main.js", "alert(1)"), worker]);
        folder.write(other.0, other.1);
        assert!(folder.smidge("build --effort fast", 2).stderr.contains("cannot find \"./gone.txt\""));
    }
}

#[test]
fn a_computed_import_may_miss_or_be_kept_from_a_file() {
    let skin = ("src/skins/plain.js", "console.log('plain')");
    let optional = "class Object {} const skin = 'winter';
        window.finished = import(`./skins/${skin}.js`).catch(() => import('./skins/plain.js'))";
    let dotted = "window.finished = import(`./${'skins.plain'.replace('.', '/')}.js`)";
    let server = [("src/serve.js", "import 'node:http'"), ("smidge.toml", "exclude = 'src/serve.js'")];
    Folder::of(&[]).assert_built(&[
        (&[MODULE, skin, ("src/main.js", optional)], &["plain"], "cannot find ./skins/winter.js"),
        (&[MODULE, skin, ("src/main.js", dotted), server[0], server[1]], &["plain"], ""),
    ]);
}

#[test]
fn a_worker_with_no_file_gets_the_file_that_a_message_names() {
    let code = "onmessage = async ({ data }) => postMessage(await (await fetch(data.base + data.name)).text())";
    let base = "location.href.replace(/[^/]*$/, '')";
    let pages = [
        (format!("`{code}`"), format!("{{ base: {base}, name: 'words.txt' }}")),
        (format!("`{code}`"), format!("{{ base: '', name: {base} + 'words.txt' }}")),
        ("block.textContent".to_owned(), format!("{{ base: {base}, name: 'words.txt' }}")),
        (format!("`(${{() => {{ {code} }}}})()`"), format!("{{ base: {base}, name: 'words.txt' }}")),
    ]
    .map(|(text, message)| {
        let block = if text.starts_with("block") { format!("<script id=block type=text/worker>{code}</script>") } else { String::new() };
        format!(
            "{block}<script>const worker = new Worker(URL.createObjectURL(new Blob([{text}]))); worker.postMessage({message});
            window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))</script>"
        )
    });
    let files = pages.each_ref().map(|page| [("index.html", page.as_str()), ("words.txt", "words")]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["words"][..], "")));
}

#[test]
fn a_function_that_only_a_worker_calls_gets_its_files_with_no_warning() {
    let main = "async function load({ data }) { postMessage(await (await fetch(data.base + 'levels/' + data.level + '.txt')).text()) }
        const worker = new Worker(URL.createObjectURL(new Blob(['onmessage=' + load])));
        worker.postMessage({ base: new URL('.', location).href, level: 1 });
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    Folder::of(&[]).assert_built(&[(&[CLASSIC, ("main.js", main), ("levels/1.txt", "level")], &["level"], "")]);
}

#[test]
fn a_worker_made_of_a_blob_brings_its_scripts_however_it_is_constructed() {
    let main = "const code = `importScripts('${location.href.replace(/[^/]*$/, '')}noise.js')`;
        const worker = Reflect.construct(Worker, [URL.createObjectURL(Reflect.construct(Blob, [[code]]))]);
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    Folder::of(&[]).assert_built(&[(
        &[CLASSIC, ("main.js", main), ("noise.js", "postMessage('noise')")],
        &["noise"],
        "",
    )]);
}

#[test]
fn a_page_that_reads_its_own_file_is_refused() {
    for (code, status) in [
        ("read('')", 2),
        ("fetch('#').then((it) => it.blob())", 2),
        ("read('index.html')", 2),
        ("read(location.href)", 2),
        ("const { location: place } = window; read(place)", 2),
        ("read(new URL('map.txt', location.href).href)", 0),
        ("fetch('', { method: 'HEAD' }); new Blob().text()", 0),
        ("let url = ''; url = 'map.txt'; read(url)", 0),
    ] {
        let page = format!("<script>{READ} {code}</script><!--#..#-->");
        let said = Folder::of(&[("index.html", &page), ("map.txt", "#")]).smidge("build --effort fast", status).stderr;
        assert_eq!(said.contains("reads the page's own file"), status == 2, "{said}");
    }
}

#[test]
fn a_computed_import_is_bundled_whatever_else_may_reach_its_gap() {
    let level = ("src/levels/w1/l2.ts", "console.log(import.meta.env.MODE)");
    let scripts = [
        "const rows = []; rows.push(['w1/l2', '#f00', 'Ready?']); const [name] = rows[0].slice()",
        "const [name] = await (await fetch('list.json')).json()",
        "const saved = JSON.parse(localStorage.none ?? '[1, 2]'), name = ['w' + saved[0], 'l' + saved[1]].join('/')",
    ]
    .map(|code| format!("window.finished = (async () => {{ {code}; await import(`./levels/${{name}}.js`) }})()"));
    let files = scripts.each_ref().map(|it| [MODULE, ("src/main.js", it), level, ("list.json", "[\"w1/l2\"]")]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["production"][..], "")));
}

#[test]
fn a_query_in_a_variable_runs_a_module_again() {
    let level = [("src/levels/cave.js", "console.log('cave')"), ("list.json", "[\"cave.js\"]")];
    let scripts = [
        "const query = '?try=' + attempt; await import(`./levels/cave.js${query}`)",
        "const [name] = await (await fetch('list.json')).json(), url = name + '?try=' + attempt; await import(`./levels/${url}`)",
    ]
    .map(|code| format!("window.finished = (async () => {{ for (const attempt of [1, 2]) {{ {code} }} }})()"));
    let files = scripts.each_ref().map(|it| [MODULE, ("src/main.js", it), level[0], level[1]]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["cave", "cave"][..], "")));
}

#[test]
fn files_ship_from_under_a_workers_base_and_from_a_template_block() {
    let main = "const worker = new Worker(new URL('./ai.js', import.meta.url), { type: 'module' });
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    let worker = format!(
        "{READ} const base = new URL('../books/', import.meta.url); read(new URL(`b${{+!name}}.txt`, base)).then(postMessage)"
    );
    let page = "<script type=text/template id=card><img src='art/{{name}}.svg'></script><p id=deck></p><script>
        deck.innerHTML = card.innerHTML.replace('{{name}}', 'cat');
        window.finished = deck.firstChild.decode().then(() => console.log('shown'))</script>";
    let cat = "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'/>";
    Folder::of(&[]).assert_built(&[
        (&[MODULE, ("src/main.js", main), ("src/ai.js", &worker), ("books/b1.txt", "book")], &["book"], ""),
        (&[("index.html", page), ("art/cat.svg", cat)], &["shown"], ""),
    ]);
}

#[test]
fn a_page_that_code_refreshes_to_ships() {
    for start in ["meta.httpEquiv = 'refresh'", "meta.setAttribute('http-equiv', 'refresh')"] {
        let main = format!(
            "const meta = document.createElement('meta'); {start}; meta.content = '9; url=end.html'; document.head.append(meta)"
        );
        let folder = Folder::of(&[CLASSIC, ("main.js", &main), ("end.html", "The end")]);
        folder.smidge("build --effort fast", 0);
        assert!(folder.entries("dist/game.zip").contains_key("end.html"), "{start}");
    }
}

#[test]
fn an_import_of_a_url_gets_the_modules_exports() {
    let scripts = [
        "import(new URL('level.js', import.meta.url))",
        "import(new URL('./level.js', import.meta.url).href)",
        "import(import.meta.resolve('./level.js'))",
        "[new URL('./level.js', import.meta.url)].map((url) => import(url))[0]",
    ]
    .map(|import| format!("window.finished = {import}.then((it) => console.log(it.name))"));
    let files =
        scripts.each_ref().map(|it| [MODULE, ("src/main.js", it), ("src/level.js", "export const name = 'cave'")]);
    Folder::of(&[]).assert_built(&files.each_ref().map(|files| (&files[..], &["cave"][..], "")));
}

#[test]
fn a_url_from_a_module_keeps_its_query_and_gains_no_slash() {
    let main = "const worker = new Worker(new URL('./ai.js?seed=4', import.meta.url));
        console.log(new URL('./maps', import.meta.url).href.slice(-5), new URL('./maps/a.txt?n=3', import.meta.url).search);
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    let files = [MODULE, ("src/main.js", main), ("src/ai.js", "postMessage(location.search)"), ("src/maps/a.txt", "")];
    Folder::of(&[]).assert_built(&[(&files, &["/maps ?n=3", "?seed=4"], "")]);
}

#[test]
fn an_eval_that_may_miss_a_name_of_its_module_is_a_warning() {
    let other = ("src/other.js", "const state = {}; export let hp = 1; onclick = () => alert(state, hp++)");
    for (main, lost) in [
        ("import './other.js'; const state = []; alert(eval('state.length'))", Some("state")),
        ("import { hp as life } from './other.js'; alert(eval('life'))", Some("life")),
        ("import { hp } from './other.js'; const state = []; alert(eval('hp'), state)", None),
        ("import { hp as life } from './other.js'; alert(eval('1') + life + 'You lost a life')", None),
    ] {
        let said = Folder::of(&[MODULE, ("src/main.js", main), other]).smidge("build --effort fast", 0).stderr;
        assert_eq!(said.split("may not find `").nth(1).and_then(|it| it.split('`').next()), lost, "{said}");
    }
}

#[test]
fn a_worker_with_exports_is_compiled_beside_an_import_of_any_path() {
    let main = "const worker = new Worker(new URL('./ai.js', import.meta.url), { type: 'module' });
        if (location.hash) import(location.hash.slice(1));
        window.finished = new Promise((done) => worker.onmessage = (it) => done(console.log(it.data)))";
    let worker = ("src/ai.js", "import book from './book.json'; export const move = book.move; postMessage(move)");
    Folder::of(&[]).assert_built(&[(
        &[MODULE, ("src/main.js", main), worker, ("src/book.json", r#"{"move":"e4"}"#)],
        &["e4"],
        "",
    )]);
}

#[test]
fn a_library_finds_commonjs_unless_its_exports_plainly_go_nowhere() {
    let library =
        ("src/lib/l1.js", "if (typeof module != 'undefined') module.exports = 'exported'; else window.made = 'global'");
    for (code, wanted) in [
        ("const load = (n) => import(`./lib/l${n}.js`); console.log((await load(1)).default)", "exported"),
        (
            "const all = await Promise.all([1].map((n) => import(`./lib/l${n}.js`))); console.log(all[0].default)",
            "exported",
        ),
        ("await Promise.all([1].map((n) => import(`./lib/l${n}.js`))); console.log(window.made)", "global"),
    ] {
        let main = format!("window.finished = (async () => {{ {code} }})()");
        Folder::of(&[]).assert_built(&[(&[MODULE, ("src/main.js", &main), library], &[wanted], "")]);
    }
    let leftover = ("src/main.js", "import unused from './lib/l1.js'; console.log(typeof window.made)");
    Folder::of(&[]).assert_built(&[(&[MODULE, leftover, library], &["undefined"], "")]);
}
