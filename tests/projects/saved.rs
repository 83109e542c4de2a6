//! Files as editors, shells and spreadsheets save them.

use crate::support::Folder;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|it| u8::try_from(it).unwrap()).collect()
}

#[test]
fn a_file_that_ships_as_it_is_brings_its_own_in_any_encoding() {
    for (name, data) in [
        ("a.css", "\u{feff}@import 'é.css';".into()),
        ("a.css", utf16("@import 'é.css';", u16::to_le_bytes)),
        ("a.css", latin1("@charset \"iso-8859-1\"; @import 'é.css';")),
        ("help.html", utf16("<link rel=stylesheet href=é.css>", u16::to_be_bytes)),
        ("help.html", latin1("<meta charset=iso-8859-1><link rel=stylesheet href=é.css>")),
    ] {
        let folder = Folder::of(&[
            ("index.html", "<a href=help.html onclick=alert(1)>"),
            ("help.html", "<link rel=stylesheet href=a.css>"),
            ("é.css", "p { color: red }"),
        ]);
        folder.write(name, data);
        folder.smidge("build --effort fast", 0);
        assert!(folder.entries("dist/game.zip").contains_key("é.css"), "{name}");
    }
}

#[test]
fn the_lock_counts_in_any_letter_case() {
    let folder = Folder::of(&[("main.js", "alert(1)"), ("Smidge.lock", "<<<")]);
    assert!(folder.smidge("build --effort fast", 0).stderr.contains("Smidge.lock"));
}

#[test]
fn utf16_gives_the_same_zip_as_utf8() {
    let files = [
        (
            "index.html",
            "<meta charset=utf-8><link rel=stylesheet href=a.css><p>é</p>\n<script type=module src=main.ts></script>",
        ),
        ("a.css", "p::after { content: 'ü' }\n"),
        (
            "main.ts",
            "import a from '@/a.json'; import { rows } from './t.bits'\nalert([a, rows, SIZE, import.meta.env.VITE_A, '€'])",
        ),
        ("a.json", "[\"ñ\"]\n"),
        ("t.bits", "data rows: list of 0..9 from \"t.csv\"\n"),
        ("t.csv", "1,2\n3\n"),
        (".env", "VITE_A=ö\n"),
        ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }"#),
        ("smidge.toml", "[define]\nSIZE = 'ß'\n"),
    ];
    let zips = [None, Some(u16::to_le_bytes as fn(u16) -> [u8; 2]), Some(u16::to_be_bytes)].map(|order| {
        let folder = Folder::of(&[]);
        files.iter().for_each(|(name, text)| {
            folder.write(name, order.map_or(text.as_bytes().to_vec(), |order| utf16(text, order)))
        });
        assert_eq!(folder.smidge("build --effort fast", 0).stderr, "");
        folder.read("dist/game.zip")
    });
    assert!(zips[0] == zips[1] && zips[0] == zips[2]);

    let folder = Folder::of(&[]);
    folder.write("a.js", utf16("alert(1)", u16::to_le_bytes));
    folder.smidge("pack a.js -o b.js --packer none", 0);
    assert_eq!(folder.text("b.js"), "alert(1)");
    folder.write("a.lua", utf16("print(\"♥\")\n", u16::to_le_bytes));
    folder.smidge("build a.lua -o a.p8", 0);
    assert!(folder.text("a.p8").contains("\"♥\""));
}

#[test]
fn init_reads_a_page_in_any_encoding() {
    let page = "<meta charset=latin1><p>é</p><script src=a.js></script><%= motto %>";
    let settings =
        [page.into(), latin1(page), utf16(page, u16::to_le_bytes), utf16(page, u16::to_be_bytes)].map(|page| {
            let folder = Folder::of(&[("web/a.js", "alert(1)")]);
            folder.write("web/play.html", page);
            folder.smidge("init --print", 0).stdout
        });
    assert!(settings[0].contains("entry = \"web/play.html\"") && settings[0].contains("motto"), "{}", settings[0]);
    assert!(settings.iter().all(|it| *it == settings[0]), "{settings:?}");
}

#[test]
fn a_page_is_read_in_the_charset_that_it_declares() {
    let (folder, mut pairs) = (Folder::of(&[]), Vec::new());
    let tags =
        ["<meta charset=ISO-8859-1>", "<META http-equiv='Content-Type' content='text/html; charset=windows-1251'>"];
    for (index, tag) in tags.iter().enumerate() {
        let page = format!(
            "{tag}<link rel=stylesheet href=a.css><p id=p>é</p><script src=a.js></script><script type=module src=b.js></script>"
        );
        folder.write(&format!("{index}/index.html"), latin1(&page));
        folder.write(&format!("{index}/a.css"), latin1("p::after { content: 'ü' }"));
        folder.write(
            &format!("{index}/a.js"),
            latin1("console.log(p.innerText, 'ñ', getComputedStyle(p, '::after').content)"),
        );
        folder.write(&format!("{index}/b.js"), "console.log('€')");
        folder.smidge(&format!("build {index} -o {index}.zip --effort fast"), 0);
        pairs.push((format!("{index}/index.html"), folder.unzip(&format!("{index}.zip"))));
    }
    folder.assert_same(&pairs);
}

#[test]
fn text_that_is_not_valid_is_named_with_its_line() {
    for (name, text, command) in [
        ("index.html", "<p>\n<p>é", "build"),
        ("main.js", "\r\nalert('é')", "build"),
        ("a.bits", "\n# é", "bits a.bits"),
    ] {
        let folder = Folder::of(&[]);
        folder.write(name, latin1(text));
        let said = folder.smidge(command, 2).stderr;
        assert!(said.contains(&format!("{name}:2:")) && said.contains("not valid UTF-8"), "{said}");
    }
}

#[test]
fn a_spreadsheet_may_write_decimal_commas() {
    let folder = Folder::of(&[(
        "t.bits",
        "type foe = { speed: -2..2 step 1/8, lives: 0..2000 }\ndata foes: list of foe from \"t.csv\"\n",
    )]);
    let code = |table: &str| {
        folder.write("t.csv", table);
        folder.smidge("bits t.bits -o t.js", 0);
        folder.text("t.js")
    };
    let wanted = code("speed,lives\n-0.5,3\n1.125,4\n");
    for table in [
        "Speed;Lives\r\n-0,5;3\r\n1,125;4\r\n",
        "speed\tlives\n-0,5\t3\n1,125\t4",
        "speed,lives\n\"-0,5\",3\n\"1,125\",4",
    ] {
        assert_eq!(code(table), wanted, "{table}");
    }
    for (table, cause) in [
        ("speed;lives\n0,5;1.000", "t.csv:2: `1.000` is ambiguous"),
        ("speed,lives\n1,\"1,000\"", "`1,000` is not a number"),
    ] {
        folder.write("t.csv", table);
        assert!(folder.smidge("bits t.bits", 2).stderr.contains(cause), "{table}");
    }
}

#[test]
fn a_file_is_found_in_any_letter_case_and_ships_as_the_game_spells_it() {
    let code = "const show = path => fetch(path).then(it => it.text()).then(console.log);
        window.finished = (async () => {
            await show('Data/title.txt');
            for (let level = 1; level < 3; level++) await show(`data/level${level}.txt`);
            for (const name of ['moth', 'LAMP']) await show('art/' + name + '.svg');
        })()";
    let files = [
        ("index.html", "<script src=JS/game.js></script>"),
        ("js/Game.JS", code),
        ("data/Title.txt", "title"),
        ("data/Level1.TXT", "one"),
        ("data/level2.txt", "two"),
        ("Art/Moth.svg", "moth"),
        ("Art/lamp.svg", "lamp"),
        ("Art/draft.svg", "draft"),
        ("smidge.toml", "exclude = ['art/Draft.svg']"),
    ];
    let folder = Folder::of(&[]);
    folder.assert_built(&[(&files, &["title", "one", "two", "moth", "lamp"], "")]);
    assert!(!folder.entries("0.zip").keys().any(|name| name.contains("raft")));
}
