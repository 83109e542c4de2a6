//! Where a `data:` URL or a new name would not do, and which files a name brings with it.

use crate::support::Folder;

const DRAWING: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'/>";

/// The files of the zip beside the page, and what the build said.
fn built(markup: &str, code: &str, files: &[(&str, &[u8])]) -> (String, String) {
    let page = format!("{markup}<script type=module src=main.js></script>");
    let folder = Folder::of(&[("index.html", &page), ("main.js", code)]);
    files.iter().for_each(|(name, data)| folder.write(name, data));
    let said = folder.smidge("build --effort fast", 0).stderr;
    let names: Vec<_> = folder.entries("dist/game.zip").into_keys().filter(|it| it != "index.html").collect();
    (names.join(" "), said)
}

#[test]
fn an_import_is_inlined_only_where_a_data_url_works() {
    let starts = ["import url from './map.svg';", "const url = new URL('./map.svg', import.meta.url).href;"];
    for (code, wanted) in [
        ("new Image().src = url", ""),
        ("box.innerHTML = `<img src=\"${url}\">`", ""),
        ("onclick = () => open(url)", "map.svg"),
        ("box.setAttribute('href', url)", "map.svg"),
        ("box.innerHTML = `<a download href=\"${url}\">map</a>`", "map.svg"),
        ("box.innerHTML = '<svg><use href=\"' + url + '\"/></svg>'", "map.svg"),
        ("new Image().srcset = `${url} 2x`", "map.svg"),
    ] {
        for start in starts {
            assert_eq!(
                built("<a id=box></a>", &format!("{start} {code}"), &[("map.svg", DRAWING.as_bytes())]).0,
                wanted,
                "{start} {code}"
            );
        }
    }
}

#[test]
fn a_type_that_matters_stays() {
    const SOUND: &[u8] = b"\xff\xfe not text";
    for (markup, code, name, wanted) in [
        ("", "new Audio('jump.m4a').play()", "jump.m4a", "a.m4a"),
        ("<video src=intro.mov></video>", "", "intro.mov", "a.mov"),
        ("", "document.createElement('audio').src = 'jump.sfx'", "jump.sfx", "a.sfx"),
        ("", "new Audio('jump.ogg').play()", "jump.ogg", ""),
        ("", "fetch('map.bin').then(alert)", "map.bin", ""),
        ("", "alert((await (await fetch('cup.gif')).blob()).type)", "cup.gif", "cup.gif"),
        (
            "<a id=save></a>",
            "save.href = URL.createObjectURL(await (await fetch('cup.gif')).blob())",
            "cup.gif",
            "cup.gif",
        ),
    ] {
        assert_eq!(built(markup, code, &[(name, SOUND)]).0, wanted, "{markup}{code}");
    }
}

#[test]
fn an_edited_url_of_the_page_finds_its_file() {
    let files = ["day.gif", "night.gif", "day.css", "night.css", "draft.gif"].map(|name| (name, &b""[..]));
    for (markup, member, kind) in [
        ("<link id=it rel=stylesheet href=day.css>", "href", "css"),
        ("<p id=it style='background:url(day.gif)'>", "style.backgroundImage", "gif"),
        ("<style id=it>p{background:url(day.gif)}</style>", "textContent", "gif"),
        ("<img id=it srcset='day.gif 2x'>", "srcset", "gif"),
    ] {
        let code = format!("onclick = () => it.{member} = it.{member}.replace('day', 'night')");
        assert_eq!(built(markup, &code, &files), (format!("day.{kind} night.{kind}"), String::new()), "{member}");
    }
}

#[test]
fn a_computed_name_takes_no_file_that_fits_by_chance() {
    for (code, names, wanted) in [
        (
            "fetch(`p${location.hash.slice(1)}.json`)",
            &["p1.json", "pBoss.json", "package.json"][..],
            "p1.json pBoss.json",
        ),
        ("fetch((localStorage.theme || 'day') + '/set.json')", &["day/set.json", "server/set.json"], "day/set.json"),
        ("fetch(navigator.language + '/set.json')", &["en-GB/set.json", "server/set.json"], "en-GB/set.json"),
        ("fetch(`text${navigator.language}.json`)", &["texten.json"], "texten.json"),
        ("onclick = (event) => fetch(event.x * 2 + '.txt')", &["2.txt", "infinity.txt"], "2.txt"),
        (
            "for (const note of ['C', 'C#']) fetch(`notes/${encodeURIComponent(note)}.wav`)",
            &["notes/C#.wav"],
            "notes/C#.wav",
        ),
    ] {
        let files: Vec<_> = names.iter().map(|&name| (name, &b"1"[..])).collect();
        assert_eq!(built("", code, &files).0, wanted, "{code}");
    }
}

#[test]
fn a_drawing_brings_its_files_unless_it_is_only_an_image() {
    let traced =
        b"<svg xmlns:ns1='http://www.w3.org/1999/xlink'><image ns1:href='photo.gif'/><image href='gone.gif'/></svg>";
    let files = [("art.svg", &traced[..]), ("photo.gif", b"")];
    assert_eq!(built("<img src=art.svg>", "new Image().src = 'art.svg'", &files).1, "");
    assert_eq!(built("<img src=art.svg>", "", &files).0, "");
    assert_eq!(built("<p id=box>", "box.innerHTML = '<img src=art.svg>'", &files).1, "");
    let (names, said) = built("<object data=art.svg></object>", "", &files);
    assert_eq!(names, "art.svg photo.gif");
    assert!(said.contains("cannot find gone.gif, which art.svg loads"), "{said}");
    assert_eq!(built("<p id=box>", "box.innerHTML = '<image src=photo.gif>'", &files).0, "photo.gif");
}

#[test]
fn a_fetched_template_gets_its_files_from_the_page() {
    let code = "box.innerHTML = (await (await fetch('ui/card.html')).text()).replace('{{icon}}', 'cat.gif')";
    let card = ("ui/card.html", &b"<img src=frame.gif><img src='{{icon}}'>"[..]);
    let shipped = built("<p id=box>", code, &[card, ("frame.gif", b""), ("cat.gif", b""), ("draft.gif", b"")]);
    assert_eq!(shipped, ("cat.gif frame.gif ui/card.html".to_owned(), String::new()));
}

#[test]
fn a_table_of_paths_has_the_files_of_any_letter_case() {
    let page = "<script>const frames = [1, 2, 3].map((n) => { const it = new Image(); it.src = `sprites/walking${n * 1}.gif`; return it.decode() });
        window.finished = Promise.all(frames).then(() => console.log('shown'))</script>";
    let gif = "GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let frames = ["sprites/walking1.gif", "sprites/walking2.GIF", "sprites/Walking3.gif"].map(|name| (name, gif));
    Folder::of(&[]).assert_built(&[(&[&frames[..], &[("index.html", page)]].concat(), &["shown"], "")]);
}
