//! An `import()` whose path is put together.

use crate::support::Folder;

#[test]
fn an_import_with_a_query_starts_from_its_modules_folder() {
    let code =
        "export const load = (name) => import(`./levels/${name}.js?run=${Date.now()}`); window.finished = load('cave')";
    let files = [("src/main.js", code), ("src/levels/cave.js", "console.log('cave')")];
    Folder::of(&[]).assert_built(&[(&files, &["cave"], "")]);
    let folder = Folder::of(&[("src/main.js", "import(`./levels/${name}.js`)"), files[1]]);
    let ran = folder.smidge("build --effort fast", 0);
    assert!(ran.stdout.contains("cave.js") && ran.stderr.is_empty(), "{}", ran.stderr);
}

#[test]
fn a_computed_import_looks_into_subfolders_that_the_game_names() {
    let scenes = [
        ("scenes/title.js", "console.log('title')"),
        ("scenes/bonus/cave.js", "console.log('cave')"),
        ("scenes/bonus/deep/well.js", "console.log('well')"),
        ("scenes/tests/title.js", "import 'a-test-runner'"),
        ("worlds/ice/rink.js", "console.log('rink')"),
        ("index.html", "<script type=module src=main.js></script>"),
    ];
    let all = &["title", "cave", "well"][..];
    for (specifier, names, logs) in [
        ("`./scenes/${name}.js`", "'title', 'bonus/cave', 'bonus/deep/well'", all),
        ("'./scenes/' + name + '.js'", "...'title bonus/cave bonus/deep/well'.split(' ')", all),
        ("`./${name}`", "'worlds/ice/rink.js'", &["rink"]),
        ("`./worlds/${name}/rink.js`", "'ice'", &["rink"]),
        ("'./worlds/' + name[0] + '/' + name[1] + '.js'", "['ice', 'rink']", &["rink"]),
    ] {
        let code =
            format!("window.finished = (async () => {{ for (const name of [{names}]) await import({specifier}) }})()");
        Folder::of(&[]).assert_built(&[(&[&scenes[..], &[("main.js", &code)]].concat(), logs, "")]);
    }
}

#[test]
fn a_computed_import_takes_its_specifier_for_a_url() {
    let page = ("index.html", "<script type=module src=main.js></script>");
    let levels = [("levels/dark cave.js", "console.log('cave')"), ("levels/ice/rink.js", "console.log('rink')")];
    for (code, log) in [
        ("import(`./levels/${encodeURIComponent('dark cave')}.js`)", "cave"),
        ("['?v=2'].map((version) => import(`./levels/${'dark cave'}.js${version}`))[0]", "cave"),
        ("[['ice', 'rink'].join('/')].map((name) => import(`./levels/${name}.js`))[0]", "rink"),
    ] {
        let main = format!("window.finished = {code}");
        Folder::of(&[]).assert_built(&[(&[page, ("main.js", &main), levels[usize::from(log == "rink")]], &[log], "")]);
    }
    let menu = "export const name = 'menu', go = (scene) => import(`./${scene}.js`)";
    let main = "import { go } from './scenes/menu.js'; window.finished = go('menu').then((it) => console.log(it.name))";
    Folder::of(&[]).assert_built(&[(&[page, ("main.js", main), ("scenes/menu.js", menu)], &["menu"], "")]);
}

#[test]
fn the_gap_of_a_computed_import_may_lead_out_of_its_folder_or_to_json() {
    let code = "window.finished = (async () => {
        for (const name of ['cave', '../shared/end', '../.hidden/key']) await import(`./levels/${name}.js`).catch(() => 0);
        const load = (name) => import(`./${name}`, { with: { type: 'json' } });
        console.log((await load('en.json')).default) })()";
    let files = [
        ("index.html", "<script type=module src=main.js></script>"),
        ("main.js", code),
        ("levels/cave.js", "console.log('cave')"),
        ("shared/end.js", "console.log('end')"),
        (".hidden/key.js", "console.log('key')"),
        ("en.json", "\"Hello\""),
    ];
    Folder::of(&[]).assert_built(&[(&files, &["cave", "end", "Hello"], "")]);
}

#[test]
fn a_computed_import_takes_the_files_that_the_code_can_spell() {
    let others = [
        ("levels/cave.js", "export const next = 'old/well'; console.log('cave')"),
        ("levels/old/well.js", "console.log('well')"),
        ("levels/draft.js", "import 'a-missing-package'"),
        ("shared/end.js", "console.log('end')"),
        ("en.json", "\"Hello\""),
        ("night.css", "p { order: 3 }"),
        (
            "index.html",
            r#"<script type=importmap>{"imports":{"rooms/":"./levels/"}}</script><script type=module src=main.js></script>"#,
        ),
    ];
    let load = "const load = (name) => import(`./levels/${name}.js`);";
    let cases: [(&str, &[&str]); 6] = [
        ("await load((await load('cave')).next)", &["cave", "well"]),
        ("const up = '..', path = [up + '/shared/']; await load(path[0] + 'end')", &["end"]),
        ("for (const name of ['cave']) await import('rooms/' + name + '.js')", &["cave"]),
        (
            "for (const it of [{ code: 'en' }]) console.log((await import(`./${it.code}.json`, { with: { type: 'json' } })).default)",
            &["Hello"],
        ),
        (
            "for (const it of ['night']) console.log((await import(`./${it}.css`, { with: { type: 'css' } })).default.cssRules.length)",
            &["1"],
        ),
        ("for (const it of ['cave.js', 'cave.js?again']) await import('./levels/' + it)", &["cave", "cave"]),
    ];
    for (code, logs) in cases {
        let code = format!("{load} window.finished = (async () => {{ {code} }})()");
        Folder::of(&[]).assert_built(&[(&[&others[..], &[("main.js", &code)]].concat(), logs, "")]);
    }
}

#[test]
fn the_page_and_its_data_may_name_the_subfolder_of_a_computed_import() {
    let load = "window.load = (name) => import(`./scenes/${name}.js`);";
    let scenes =
        [("scenes/title.js", ""), ("scenes/bonus/cave.js", "console.log('cave')"), ("list.json", r#"["bonus/cave"]"#)];
    for (markup, code) in [
        ("<p id=p data-scene=bonus/cave>", "load(p.dataset.scene)"),
        ("<script>var first = () => load('bonus/cave')</script>", "first()"),
        ("", "fetch('list.json').then((it) => it.json()).then((names) => load(names[0]))"),
    ] {
        let page = format!("{markup}<script type=module src=main.js></script>");
        let main = format!("{load} window.finished = {code}");
        let files = [("index.html", &*page), ("main.js", &main)];
        Folder::of(&[]).assert_built(&[(&[&scenes[..], &files].concat(), &["cave"], "")]);
    }
    let folder = Folder::of(&[("main.js", &format!("export {{}}; {load}")), scenes[0], scenes[1]]);
    let ran = folder.smidge("build --effort fast", 0);
    assert!(!ran.stdout.contains("cave.js") && ran.stderr.contains("which may be bonus/cave.js"), "{}", ran.stderr);
}

#[test]
fn a_chain_of_levels_that_each_name_the_next_is_bundled_whole() {
    let folder = Folder::of(&[]);
    let names: Vec<_> = ('a'..='j').map(|name| format!("levels/{name}.js")).collect();
    let levels: Vec<_> =
        ('b'..='j').map(|next| format!("export default '{next}'")).chain(["console.log('end')".into()]).collect();
    let main = "window.finished = (async () => { for (let name = 'a'; name; ) name = (await import(`./levels/${name}.js`)).default })()";
    let mut files: Vec<_> = names.iter().zip(&levels).map(|(name, code)| (&**name, &**code)).collect();
    files.extend([("index.html", "<script type=module src=main.js></script>"), ("main.js", main)]);
    folder.assert_built(&[(&files, &["end"], "")]);
}
