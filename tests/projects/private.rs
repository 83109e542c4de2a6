//! A file ships because the program loads it, and the build says what it cannot find or settle.

use crate::support::{Folder, noisy_png};

const PRIVATE: [&str; 8] = [
    "game/secrets.json",
    "game/credentials.json",
    "game/screenshot.png",
    "game/.env.json",
    "game/.git/config.json",
    "game/public/a.js~",
    "game/public/a.json.bak",
    "outside.json",
];

/// Builds a game that lies among private files, and gives the assets that went in, and the warnings.
fn shipped(files: &[(&str, &str)]) -> (Vec<String>, String) {
    let folder = Folder::of(&[
        ("game/index.html", "<a id=a></a><script type=module src=main.js></script>"),
        ("game/main.js", ""),
    ]);
    PRIVATE.iter().for_each(|name| folder.write(name, "{}"));
    files.iter().for_each(|(name, text)| folder.write(&format!("game/{name}"), text));
    let ran = folder.smidge("build game --effort fast --json", 0);
    let json = ran.json();
    let assets: Vec<_> = json["files"].as_array().unwrap().iter().filter(|file| file["as"] != "source").collect();
    let members = assets.iter().filter(|file| file["as"] == "file").count();
    assert_eq!(
        folder.entries("game/dist/game.zip").keys().filter(|it| !["server.js", "w.js"].contains(&it.as_str())).count(),
        members + 1,
        "{json}"
    );
    let mut paths: Vec<_> = assets.iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect();
    paths.sort();
    (paths, ran.stderr)
}

#[test]
fn a_map_of_styles_and_a_code_point_name_their_pictures() {
    let pictures = [("walk.gif", ""), ("1f600.gif", ""), ("3f2a9c77.gif", ""), ("face.gif", "")];
    for (code, wanted) in [
        ("document.body.attributeStyleMap.set('background-image', 'url(walk.gif)')", "walk.gif"),
        ("for (const sign of '😀') new Image().src = sign.codePointAt(0).toString(16) + '.gif'", "1f600.gif"),
    ] {
        assert_eq!(shipped(&[&pictures[..], &[("main.js", code)]].concat()).0, [wanted], "{code}");
    }
}

#[test]
fn a_worker_gets_the_files_in_its_messages_and_no_others() {
    let main = "const code = new Blob(['onmessage = ({ data }) => fetch(data.names[0])']);
        new Worker(URL.createObjectURL(code)).postMessage({ names: ['words.txt'] }); localStorage.setItem('secrets.json', 1)";
    assert_eq!(shipped(&[("main.js", main), ("words.txt", "")]).0, ["words.txt"]);
}

#[test]
fn a_file_may_name_one_above_its_folder_or_an_xml_stylesheet() {
    let main = "fetch('maps/town.json').then((it) => it.json()).then((map) => new Image().src = 'maps/' + map.image)";
    let map = ("maps/town.json", r#"{ "image": "../art/tiles.gif" }"#);
    let files = [("main.js", main), map, ("art/tiles.gif", ""), ("art/draft.gif", "")];
    assert_eq!(shipped(&files).0, ["art/tiles.gif", "maps/town.json"]);
    let drawing = ("logo.svg", r#"<?xml-stylesheet type="text/css" href="logo.css"?><svg/>"#);
    let page = ("index.html", "<object data=logo.svg></object><script>alert(1)</script>");
    assert_eq!(shipped(&[page, drawing, ("logo.css", "")]).0, ["logo.css", "logo.svg"]);
}

#[test]
fn a_mention_ships_nothing() {
    let scripts = [
        r#"alert('see "secrets.json"')"#,
        "alert('secrets.json'); a.title = 'url(screenshot.png)'",
        "const say = alert, text = { help: `see secrets.json` }; say(text.help); fetch(location.hash)",
        "onclick = ({ x: n }) => fetch(n + '.json', { credentials: 'omit' })",
        "const load = (n) => fetch(`${n}.json`, { 'credentials': 'omit' }); load(location.hash); for (const key in { credentials: 1 }) alert(key)",
        "a.download = 'screenshot.png'; a.href = document.createElement('canvas').toDataURL()",
        "a.setAttribute('download', 'screenshot.png'); new Image().src = location.hash + '.png'",
        "a.innerHTML = '<!-- <img src=screenshot.png> --><p title=\"secrets.json\">'",
        "const link = JSON.parse(name); link.download = 'screenshot.png'; alert('see screenshot.png'); new Image().src = name",
        "alert('Saved as screenshot.png'.trim().slice(9)); new Image().src = document.createElement('canvas').toDataURL()",
        "localStorage.last = 'screenshot.png'; new Audio(URL.createObjectURL(new Blob([])))",
        "import 'library'",
        "new Worker(URL.createObjectURL(new Blob([`onmessage = (it) => postMessage({ file: 'secrets.json', text: JSON.stringify(it.data) })`])))",
        "import(`./${name}`, { with: {} }); a.download = 'secrets.json'",
        "a.href = URL.createObjectURL(new Blob); navigator.share({ title: 'screenshot.png' })",
        "location = document.createElement('canvas').toDataURL(); showSaveFilePicker({ suggestedName: 'screenshot.png' })",
        "fetch('.env.json'); fetch('../outside.json'); fetch('.git/' + location.hash + '.json')",
    ];
    let library = (
        "node_modules/library/index.js",
        r#"if (!self.a) throw Error('add it to "secrets.json" or "../outside.json"')"#,
    );
    for code in scripts {
        assert_eq!(shipped(&[("main.js", code), library, ("title.js", "")]).0, [""; 0], "{code}");
    }
    let saves = "<a id=a download=screenshot.png></a><script>new Image().src = a.href = location.hash</script>";
    assert_eq!(shipped(&[("index.html", saves)]).0, [""; 0]);
    let page =
        "<a href=more.html download=screenshot.png></a><img src=a.svg alt='secrets.json'><script>alert(1)</script>";
    let drawing = r#"<svg inkscape:export-filename="screenshot.png" sodipodi:docname="secrets.json"><!-- "secrets.json" --><image href="used.png"/></svg>"#;
    let more = "<!-- <img src=\"screenshot.png\"> --><link rel=stylesheet href=more.css><script>alert('\"secrets.json\"'); fetch('data/' + 'l')</script>";
    let sheet = "/* url(screenshot.png) */ p::after { content: 'secrets.json'; background: url(back.png) }";
    let files = [
        ("index.html", page),
        ("a.svg", drawing),
        ("more.html", more),
        ("more.css", sheet),
        ("used.png", ""),
        ("back.png", ""),
        ("data/l", ""),
    ];
    assert_eq!(shipped(&files).0, ["a.svg", "back.png", "data/l", "more.css", "more.html", "used.png"]);
}

#[test]
fn a_word_that_no_code_takes_for_a_name_ships_nothing() {
    let avatar = "new Image().src = (localStorage.hero || 'knight') + '.png';";
    let cases = [
        ("", format!("{avatar} alert(localStorage.title.toLowerCase(), localStorage.title = 'the big dog')")),
        ("", format!("{avatar} new Proxy({{}}, {{}}).screenshot = 1")),
        (
            "<style>*{--ink:red;--kind: screenshot}</style>",
            format!("{avatar} getComputedStyle(a).getPropertyValue('--ink')"),
        ),
        ("<p>The old castle", "a.href = localStorage.theme + '.css'".into()),
        ("", "a.innerHTML = `<p onclick=\"alert('${name}', 'screenshot.png')\">`".into()),
        ("<img src=knight.png>", "a.innerHTML += name; if (a.innerHTML.length) new File([], 'screenshot.png')".into()),
        ("", "fetch('one.lvl').then((it) => it.text()).then((text) => fetch(text.split('\\n')[1]))".into()),
    ];
    let level = ("one.lvl", "# the keys are in secrets.json\nknight.png");
    for (markup, code) in &cases {
        let page = format!("{markup}<a id=a></a><script>{code}</script>");
        let files =
            [("index.html", &*page), ("knight.png", ""), ("og.png", ""), ("bg.png", ""), ("old.css", ""), level];
        let paths = shipped(&files).0;
        assert!(paths.iter().all(|path| ["knight.png", "one.lvl"].contains(&&**path)), "{code}: {paths:?}");
    }
}

#[test]
fn data_that_the_code_never_reads_ships_nothing() {
    let atlas = r#"{"image": ["knight.lvl"], "source": "secrets.json", "screenshot.png": 1,
        "$schema": "credentials.json", "made-from": "credentials.json", "tracing": "url(screenshot.png)",
        "preview": "<img src=screenshot.png>"}"#;
    let from_atlas = |code: &str| format!("<script>fetch('a.json').then((it) => it.json()).then({code})</script>");
    let attributes = "<a id=a data-first-level=knight.lvl data-source=secrets.json></a>";
    for (page, also) in [
        (from_atlas("(atlas) => fetch(atlas.image[0])"), None),
        (from_atlas("(atlas) => fetch(document.body.style.color = atlas.image[0])"), None),
        (from_atlas("(atlas) => fetch(document.body.innerHTML = atlas.image[0])"), None),
        (from_atlas("({ image }) => image.forEach((it) => fetch(it))"), None),
        (from_atlas("(atlas) => ['image', 'source'].map((key) => fetch(atlas[key]))"), Some("secrets.json")),
        (from_atlas("(atlas) => [atlas.image[0], ...Object.keys(atlas)].map((it) => fetch(it))"), Some("screenshot.png")),
        (format!("{attributes}<script>fetch(a.dataset.firstLevel)</script>"), None),
        (format!("{attributes}<script>fetch(a.getAttribute(name))</script>"), Some("secrets.json")),
        ("<script>caches.open('v').then((it) => it.addAll(['knight.lvl'])); localStorage.a = 'secrets.json'</script>".into(), None),
        ("<script>caches.open('v').then((it) => it.add('knight.lvl')); name = 'secrets.json'</script>".into(), None),
        (from_atlas("(atlas) => ['image', 'made-from'].map((key) => fetch(atlas[key]))"), Some("credentials.json")),
    ] {
        let mut paths = shipped(&[("index.html", &page), ("a.json", atlas), ("knight.lvl", "")]).0;
        paths.retain(|path| path != "a.json");
        let mut wanted = Vec::from_iter(["knight.lvl"].into_iter().chain(also));
        wanted.sort_unstable();
        assert_eq!(paths, wanted, "{page}");
    }
}

#[test]
fn a_file_that_code_sends_to_keeps_its_url() {
    for (code, is_kept) in [
        ("fetch('save.txt', { method: 'PUT', body: 1 })", true),
        ("const request = new XMLHttpRequest(); request.open('post', 'save.txt'); request.send(1)", true),
        ("const request = new XMLHttpRequest(); request.open('GET', 'save.txt'); request.send()", false),
        ("fetch('save.txt', { method: 'get' })", false),
    ] {
        let folder = Folder::of(&[("main.js", code), ("save.txt", "0")]);
        folder.smidge("build -o a.zip --effort fast", 0);
        assert_eq!(folder.entries("a.zip").contains_key("save.txt"), is_kept, "{code}");
    }
}

#[test]
fn what_is_loaded_ships_however_it_is_spelt() {
    let scripts = [
        "fetch('data/' + 'l')",
        "const folder = 'data', get = (name) => window.fetch(`${folder}/${name}`); ['l'].forEach(get)",
        "const request = new XMLHttpRequest(), level = { file: 'l' }; request.open('GET', 'data/' + level.file + '?v=' + Date.now())",
        "fetch(['data', 'l'].join('/'))",
        "for (const name of 'l l'.split(' ')) fetch('./data/' + name)",
        "a.innerHTML += '<img src=\"data/' + 'l\">'",
        "a.style.background = `url(${'data/l'})`",
        "fetch(location.origin + '/data/l')",
    ];
    for code in scripts {
        let (files, warnings) = shipped(&[("main.js", code), ("data/l", "level"), ("data/notes", "")]);
        assert_eq!((files, warnings.as_str()), (vec!["data/l".to_owned()], ""), "{code}");
    }
    let named = [
        ("main.js", "import url from './.env.json?url'; fetch(url); fetch('../outside.json')"),
        ("smidge.toml", "include = '../outside.json'"),
    ];
    assert_eq!(shipped(&named), (vec!["../outside.json".to_owned(), ".env.json".to_owned()], String::new()));
}

#[test]
fn a_canvas_filter_ships_its_file_and_one_found_file_hides_no_doubt_about_another() {
    let filter = "document.createElement('canvas').getContext('2d').filter = 'url(glow.svg#a)'";
    assert_eq!(shipped(&[("main.js", filter), ("glow.svg", "<svg/>")]), (vec!["glow.svg".to_owned()], String::new()));
    let counted = "onclick = (event) => fetch(event.x.toString(16) + '.hex')";
    let (files, said) = shipped(&[("main.js", counted), ("9.hex", ""), ("ab.hex", "")]);
    assert!(files == ["9.hex"] && said.contains("may be ab.hex"), "{files:?} {said}");
}

#[test]
fn rows_of_a_sprite_are_no_missing_file() {
    let code = "const load = (art) => art.includes('.') ? (new Image().src = art) : alert(art); load(' l\\nlll'); load('l\\nl')";
    assert_eq!(shipped(&[("main.js", code)]), (Vec::new(), String::new()));
}

#[test]
fn what_may_not_load_or_run_is_a_warning() {
    for (code, warning) in [
        ("\nfetch('gone')", "main.js:2: cannot find gone, which the code loads"),
        ("const get = (name) => fetch('data/' + name); get('gone')", "cannot find data/gone"),
        ("onclick = (event) => fetch(`levels/${event.x}.bin`)", "cannot find levels/*.bin"),
        ("fetch('../outside.json')", "outside.json is hidden or outside the project"),
        ("fetch(location.hash.slice(1) + '.json')", "which may be credentials.json, secrets.json"),
        (
            "\nif (DEBUG) alert(1)",
            "main.js:2: nothing defines DEBUG; if the build should, add `DEBUG = false` under [define]",
        ),
        ("onclick = () => process.env.DEBUG && alert(1)", "add `\"process.env.DEBUG\" = false` under [define]"),
        ("import { Mesh } from '/2026/webxr/three.js'; new Mesh(__SIZE__)", "nothing defines __SIZE__"),
    ] {
        let (_, said) = shipped(&[("main.js", code)]);
        assert!(said.contains(warning), "{code}: {said}");
    }
    let unread = [
        (
            "index.html",
            "<script src=//game.test/a.js></script><script>(() => { const all = ['secrets.json', 'a.png'] })()</script>",
        ),
        ("a.png", ""),
    ];
    let (files, said) = shipped(&unread);
    assert!(files == ["a.png"] && said.contains("which may be secrets.json"), "{files:?} {said}");
    let worker = [
        ("main.js", "new Worker('w.js').postMessage('the keys are in secrets.json'.slice(16))"),
        ("w.js", "onmessage = (it) => fetch(it.data)"),
    ];
    assert!(shipped(&worker).0.is_empty());
    let server = [
        ("smidge.toml", "outputs.'server.js' = 's.js'"),
        ("s.js", "import 'node:http'"),
        ("main.js", "fetch('scores')"),
    ];
    assert_eq!(shipped(&server).1, "");
    let fine = "if (typeof DEBUG != 'undefined') alert(DEBUG); window.score = 1; alert(score, a, innerWidth); const unused = () => GONE";
    assert_eq!(shipped(&[("main.js", fine)]).1, "");
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_outside_ships_only_if_it_is_named() {
    let folder = Folder::of(&[
        ("game/main.js", "fetch('key')"),
        ("game/public/a.txt", ""),
        ("game/art/b.txt", ""),
        ("keys/id", ""),
    ]);
    for (target, link) in [
        ("keys/id", "game/public/id"),
        ("keys", "game/public/keys"),
        ("keys/id", "game/key"),
        ("game/art", "game/public/art"),
    ] {
        std::os::unix::fs::symlink(folder.path(target), folder.path(link)).unwrap();
    }
    assert_eq!(folder.smidge("build game -o a.zip --effort fast", 0).stderr.matches("left out").count(), 3);
    assert!(folder.entries("a.zip").keys().eq(["a.txt", "art/b.txt", "index.html"]));
    folder.write("game/smidge.toml", "include = 'public/id'");
    folder.smidge("build game -o a.zip --effort fast", 0);
    assert!(folder.entries("a.zip").keys().eq(["a.txt", "art/b.txt", "id", "index.html"]));
}

#[test]
fn the_summary_lists_every_file() {
    let folder = Folder::of(&[
        ("index.html", "<img src=art/dot.png><img src=big.png#whole><script src=a.js></script>"),
        ("a.js", "alert(1)"),
    ]);
    folder.write("art/dot.png", noisy_png(1, 1).0);
    folder.write("big.png", noisy_png(150, 1).0);
    (0..10).for_each(|index| folder.write(&format!("public/{index}.txt"), ""));
    let summary = folder.smidge("build --effort fast", 0).stdout;
    for line in ["inlined  art/dot.png\n", "a (big.png)\n", "9.txt (public/9.txt)\n", "from     a.js  index.html\n"] {
        assert!(summary.contains(line), "{summary}");
    }
}

#[test]
fn a_computed_import_takes_data_only_from_a_place_of_its_own() {
    let folder =
        Folder::of(&[("secrets.json", "{}"), ("levels/a.json", "1"), ("levels/.b.json", "2"), ("level1.json", "3")]);
    for (specifier, taken) in [
        ("`./${name}.json`", None),
        ("'./' + name + '.json'", None),
        ("`./levels/${name}.json`", Some("levels/a.json")),
        ("'./level' + name + '.json'", Some("level1.json")),
    ] {
        folder.write("main.js", format!("export {{}}; import({specifier}).then(alert)"));
        let ran = folder.smidge("build --effort fast", if taken.is_some() { 0 } else { 2 });
        let files: Vec<_> = ran.stdout.split_whitespace().filter(|word| word.ends_with(".json")).collect();
        assert_eq!(files, Vec::from_iter(taken), "{specifier}");
        assert_eq!(ran.stderr.contains("a folder of their own"), taken.is_none());
    }
}

#[test]
fn what_only_a_comment_a_date_or_dead_code_leads_to_stays_out() {
    const SECRET: &str = "the cellar key is under the mat";
    let module = ("index.html", "<script type=module src=main.js></script>");
    let listed =
        "fetch('levels.txt').then((it) => it.text()).then((it) => it.split('\\n').forEach((name) => fetch(name)))";
    let cheats = format!("import {{ DEV }} from './flags.js'; alert('{SECRET}' + DEV)");
    let projects: [&[(&str, &str)]; 4] = [
        &[("main.js", listed), ("levels.txt", "# TODO: see notes.md\none.txt"), ("one.txt", "1"), ("notes.md", SECRET)],
        &[
            ("main.js", "fetch((location.hash.slice(1) || 'intro') + '.txt')"),
            ("intro.txt", "1"),
            ("2026-09-01.txt", SECRET),
        ],
        &[
            ("main.js", "import { lives } from './data.js'; alert(lives)"),
            (
                "data.js",
                "export const lives = 3; export const solutions = new URL('./solutions.txt', import.meta.url).href",
            ),
            ("solutions.txt", SECRET),
        ],
        &[
            ("main.js", "import { DEV } from './flags.js'; alert(1); if (DEV) import('./cheats.js')"),
            ("flags.js", "export const DEV = false"),
            ("cheats.js", &cheats),
        ],
    ];
    for (index, files) in projects.into_iter().enumerate() {
        let folder = Folder::of(&[files, &[module]].concat());
        folder.smidge("build --effort fast", 0);
        let shipped = folder.entries("dist/game.zip").into_values();
        assert!(!shipped.into_iter().any(|it| String::from_utf8_lossy(&it).contains("cellar")), "project {index}");
    }
}

#[test]
fn an_attribute_of_xml_ships_a_file_only_if_code_may_read_it() {
    let data = ("map.xml", "<map editor='credentials.json'><layer source = \"one.txt\"/></map>");
    let parsed = "new DOMParser().parseFromString(text, 'text/xml').querySelector('layer')";
    for (read, expected) in [
        (format!("{parsed}.getAttribute('source')"), &["map.xml", "one.txt"][..]),
        (format!("{parsed}.getAttribute('sour' + 'ce')"), &["map.xml", "one.txt"]),
        (format!("{parsed}.attributes[0].value"), &["credentials.json", "map.xml", "one.txt"]),
        ("text.match(/source = .(.*)./)[1]".to_owned(), &["credentials.json", "map.xml", "one.txt"]),
    ] {
        let code = format!("fetch('map.xml').then((it) => it.text()).then((text) => fetch({read}))");
        assert_eq!(shipped(&[("main.js", &code), data, ("one.txt", "1")]).0, expected, "{code}");
    }
    let code = format!("fetch('map.svg').then((it) => it.text()).then((text) => fetch({parsed}.className + ''))");
    let drawing = ("map.svg", "<svg editor='credentials.json'><layer class='one.txt'/></svg>");
    assert_eq!(shipped(&[("main.js", &code), drawing, ("one.txt", "1")]).0, ["map.svg", "one.txt"]);
}

#[test]
fn a_picture_that_only_prose_names_ships_with_a_warning() {
    let code =
        ("main.js", "fetch('story.txt').then((it) => it.text()).then((it) => new Image().src = it.split(' ').pop())");
    let story = ("story.txt", "# Now show the reader screenshot.png");
    let (files, warnings) = shipped(&[code, story]);
    assert!(files.len() == 2 && warnings.contains("screenshot.png ships only because a sentence"), "{warnings}");
    let (files, warnings) = shipped(&[code, story, ("smidge.toml", "exclude = 'screenshot.png'")]);
    assert_eq!((files.len(), warnings.as_str()), (1, ""));
    assert_eq!(shipped(&[code, ("story.txt", "screenshot.png")]).1, "");
}
