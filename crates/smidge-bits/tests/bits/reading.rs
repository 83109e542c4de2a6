//! Schemas and data files, good and bad.

use smidge_bits::{Encoding, Language};
use smidge_pico8::p8scii;

use crate::{loaded, lua, read, run_in_lua, run_in_node};

const TILE: &str = "enum tile { floor '.' '#000000', wall '#' \"#FF004D\" box '$' }\n";

/// The table as a literal, or the error.
fn table(kind: &str, name: &str, contents: impl AsRef<[u8]>) -> String {
    match read(&format!("{TILE}data t: {kind} from \"{name}\""), &[(name, contents.as_ref())]) {
        Ok(schema) => {
            let module = schema.javascript(&[Encoding::LITERAL]).unwrap().unwrap();
            module.split_once("let t=").unwrap().1.trim_end_matches(";\n").to_owned()
        }
        Err(error) => error.to_string(),
    }
}

fn image(colour: png::ColorType, depth: png::BitDepth, width: u32, height: u32, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[0, 0, 0, 0xff, 0, 0x4d, 0x29, 0xad, 0xff][..]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

#[test]
fn every_format_gives_its_values() {
    const ENEMY: &str = "list of { hit_points: u4, at: { x: -1..1 step 0.1 }, boss: bool, on: tile }";
    const ENEMIES: &str = "[{hit_points:3,at:{x:-0.3},boss:true,on:1},{hit_points:0,at:{x:1},boss:false,on:2}]";
    for (kind, name, contents, wanted) in [
        (
            "list of grid of tile",
            "a.txt",
            "\u{feff}; one\r\n#$\r\n#\r\n\r\n \r\n; two\r\n #\r\n\r\n",
            "[[[1,2],[1,0]],[[0,1]]]",
        ),
        ("grid of bool", "a.csv", "x,\n,\n,x\n,\n", "[[true,false],[false,false],[false,true]]"),
        (
            "list of { a: u4 = 7, b: tile = box, c: bool = true }",
            "a.csv",
            "a,c\n,no\n1,",
            "[{a:7,b:2,c:false},{a:1,b:2,c:true}]",
        ),
        (
            "list of { s: string = 'x' }",
            "a.json",
            r#"[{}, {"s": ""}, {"s": "a\"b"}]"#,
            r#"[{s:"x"},{s:""},{s:"a\"b"}]"#,
        ),
        ("list of string", "a.csv", "one\n\"two, three\"", r#"["one","two, three"]"#),
        ("list of { to: string, n: u4.1 }", "a.csv", "to,n\n\"3,4\",\"0,5\"", r#"[{to:"3,4",n:0.5}]"#),
        ("list of list of string", "a.csv", "a,\"b;c\"\nd,\"e;f\"", r#"[["a","b;c"],["d","e;f"]]"#),
        ("list of 0..35", "a.txt", "1a\n.Z\n", "[1,10,0,35]"),
        ("list of list of bool", "a.txt", "#.\nx", "[[true,false],[true]]"),
        ("grid 2x2 of i4", "a.CSV", "1,-2,\n\n 3 ,\"4\"\n,,\n", "[[1,-2],[3,4]]"),
        (ENEMY, "a.csv", "Enemies\nOn;Hit points;note;at.x;BOSS\nWall;3;\"a;b\";-0.3;TRUE\n$;0;;1.0;\n", ENEMIES),
        (
            "{ map: grid of tile, n: u8 }",
            "a.json",
            r##"{"n": 1e2, "map": ["#.", ["box", 1]], "x": 0}"##,
            "{map:[[1,0],[2,1]],n:100}",
        ),
    ] {
        assert_eq!(table(kind, name, contents), wanted);
    }
    let indexed = image(png::ColorType::Indexed, png::BitDepth::Two, 4, 1, &[0b00_01_10_01]);
    assert_eq!(table("grid of u2", "a.png", &indexed), "[[0,1,2,1]]");
    assert_eq!(table("list of grid 2x1 of colour", "a.png", &indexed), "[[[0,8]],[[12,8]]]");
    assert!(table("grid of tile", "a.png", &indexed).contains("a.png:1: t[0][2]: the pixel #29adff at 2,0"));
    assert!(table("grid of u2", "a.png", &indexed[..50]).contains("cannot read"));
    let rgba = image(png::ColorType::Rgba, png::BitDepth::Eight, 1, 2, &[0xff, 0, 0x4d, 255, 9, 9, 9, 0]);
    assert_eq!(table("grid of tile", "a.png", &rgba), "[[1],[0]]");
    assert_eq!(table("grid of bool", "a.png", &rgba), "[[true],[false]]");

    let schema =
        read("data t: list of grid of u4 from 'a.txt', 'b.csv'", &[("a.txt", b"12"), ("b.csv", b"3")]).unwrap();
    assert!(schema.javascript(&[Encoding::LITERAL]).unwrap().unwrap().contains("[[[1,2]],[[3]]]"));
}

#[test]
fn a_misfit_names_its_file_line_and_field() {
    for (kind, name, contents, wanted) in [
        (
            "list of grid 2x1 of tile",
            "a.txt",
            "##\n\n#?",
            "a.txt:3: t[1][0][1]: the character '?' stands for no member",
        ),
        ("list of grid 2x2 of tile", "a.txt", "##\n##\n\n##", "a.txt:4: t[1]: expected 2 rows, found 1"),
        ("list of { x: u4 }", "a.csv", "x\n1\n\n\n16\n", "a.csv:5: t[1].x: `16` does not fit 0..15"),
        ("list of { x: u4, y: u4 }", "a.csv", "x,z\n1,2", "a.csv:1: the header has no column `y`"),
        (
            "list of { x: u4.1 }",
            "a.json",
            "[\n{\"x\": 1},\n{\n\"x\": 0.25\n}\n]",
            "a.json:4: t[1].x: `0.25` does not fit 0..15.5 step 0.5",
        ),
        ("list of { x: u4 }", "a.json", "[\n{\"x\": 1},\n{\"y\": 1}\n]", "a.json:3: t[1]: the field `x` is missing"),
        ("list up to 1 of u4", "a.json", "[1,\n2]", "a.json:1: t: expected up to 1 items, found 2"),
        ("list of u4", "a.csv", "1;2,5", "`2.5` does not fit 0..15"),
        ("list of list of string", "a.csv", "a,b;c\nd,e;f", "commas and semicolons may both part its cells"),
        ("list of string", "a.csv", "Hello\nWait; listen\nBye", "only some lines have a semicolon"),
        ("list of u4", "a.txt", "\n", "it is empty"),
        ("list of u4", "a.json", "[1,\n2,]", "a.json:2:3: bad JSON"),
    ] {
        let found = table(kind, name, contents);
        assert!(found.contains(wanted), "{found}");
    }
}

#[test]
fn a_bad_schema_names_its_line_and_cause() {
    let deep = format!("state a: {}", "list of ".repeat(100_000));
    let doubling = (0..20)
        .fold("type t0 = bool\n".to_owned(), |all, n| format!("{all}type t{} = {{ a: t{n}, b: t{n} }}\n", n + 1));
    for (schema, wanted) in [
        ("# note\nstate a u4", "test.bits:2:9: expected `:`, found `u4`"),
        ("state a: tiel", "`tiel` is not a type"),
        ("state a: u33", "1 to 32 bits"),
        ("state a: 5..1", "must rise"),
        ("state a: 0..99999999999", "limit of 32 bits"),
        ("state a: 0..1 step 0.1", "power of two"),
        ("state a: list of u4", "needs a size"),
        ("state a: array 4 of active", "cells of one grid"),
        ("state a: { b: bool } state a_b: bool", "both be called `get_a_b`"),
        ("state a: grid 9999999x9999999 of u8", "limit of 32 MiB"),
        ("state a: u16", "does not fit PICO-8's numbers"),
        ("state a: grid 9x9 of u5 in sheet", "from 0 to 15"),
        ("state a: grid 9x9 of u4 in sheet state b: grid 9x9 of u4 in sheet at 8,8", "overlaps"),
        ("use 0x5f00..0x5f10", "hardware"),
        ("data a: u4 from 'gone.json'", "cannot find gone.json"),
        ("stream a: u4 from 'gone.json'", "the items of a `list`"),
        ("enum e { a '.', b '.' }", "already stands for"),
        ("enum e { a = 1, b = 0, c }", "1 is already the value"),
        ("state a: u4 = 16", "test.bits:1:15: `16` does not fit 0..15"),
        ("state a: { b: array 2 of u4 = 1 }", "takes a default"),
        ("state a: string", "is for data"),
        ("enum e { é }", "expected a name"),
        (&deep, "32 levels"),
        (&doubling, "1000 parts"),
    ] {
        let found = read(schema, &[]).and_then(|schema| lua(&schema, &[], None)).unwrap_err().to_string();
        assert!(found.contains(wanted), "{found}");
    }
}

#[test]
fn strings_and_enum_values_survive_every_encoding() {
    let schema = "use map enum e { a = 17, b, c = 5 } data t: list of { say: string, kind: e } from 'a.json'";
    let data = r#"[{"say": "hi \"you\"\n1\\", "kind": "b"}, {"say": "", "kind": 5}, {"say": "♥❎", "kind": "a"}]"#;
    let schema = read(schema, &[("a.json", data.as_bytes())]).unwrap();
    let wanted = r#"same(t,{{say="hi \"you\"\n1\\",kind=18},{say="",kind=e_c},{say="♥❎",kind=17}}) same(e_c,5)"#;
    let codes = Encoding::all(Language::Lua).iter().map(|&it| lua(&schema, &[it], None).unwrap().unwrap());
    run_in_lua(&Vec::from_iter(codes.map(|code| [loaded(&code), p8scii::from_text(wanted.as_bytes())].concat())));

    let wanted = r#"same(t,[{say:"hi \"you\"\n1\\",kind:18},{say:"",kind:E_C},{say:"♥❎",kind:17}]);same(E_C,5)"#;
    let modules = Encoding::all(Language::JavaScript).iter().filter_map(|&it| schema.javascript(&[it]).unwrap());
    let modules: Vec<Vec<u8>> = modules.map(|module| (module + wanted).into()).collect();
    assert!(modules.len() > 10);
    run_in_node(&modules);
}

#[test]
fn a_level_unpacks_into_the_map() {
    let schema = |place: &str| {
        let text =
            format!("enum t {{ sky '.', rock = 64 '#' }} data levels: list of grid of t from 'a.txt' in map {place}");
        read(&text, &[("a.txt", b"#.\n\n.#\n##")])
    };
    let code = lua(&schema("at 5,1").unwrap(), &[Encoding::LITERAL], Some("load_levels")).unwrap().unwrap();
    let host = "cells={} function mset(x,y,tile) cells[x..','..y]=tile end\n";
    let script = "load_levels(2) same(cells,{['5,1']=0,['6,1']=64,['5,2']=64,['6,2']=64})";
    run_in_lua(&[[host.as_bytes(), &loaded(&code), script.as_bytes()].concat()]);
    assert!(schema("at 127,0").unwrap_err().to_string().contains("outside the 128x64 map"));

    // Neither state nor packed data may lie in the rows that a level fills.
    let map = schema("use map keep general, font state a: u8").unwrap().memory_map(Language::Lua).unwrap();
    assert_eq!((map[0].name.as_str(), map[0].address / 8), ("a", 0x2100));
}
