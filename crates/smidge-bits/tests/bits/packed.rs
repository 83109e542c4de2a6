//! Random data comes back from every encoding.

use std::collections::BTreeMap;

use smidge_bits::{Encoding, Language, Schema};

use crate::random::{ENUMS, Kind, Random, Rules};
use crate::{loaded, lua, read, run_in_lua, run_in_node};

/// For each random schema, a script for each encoding and one for a mixture. Each checks its own data.
fn scripts(language: Language, write: impl Fn(&Schema, &[Encoding]) -> Option<Vec<u8>>) -> Vec<Vec<u8>> {
    let (mut scripts, mut uses) = (Vec::new(), BTreeMap::new());
    for seed in 0..60 {
        let (mut random, mut text, mut checks, mut files) =
            (Random(seed), format!("{ENUMS}use map\n"), String::new(), Vec::new());
        for name in ["first", "second", "third"].into_iter().take(1 + random.below(3) as usize) {
            let mut kind = Kind::new(&mut random, seed as u32 % 4, Rules { language, is_state: false });
            let is_stream = seed % 3 == 0 && name != "second";
            let length = if seed % 4 == 0 { 300 } else { 5 };
            if is_stream || seed % 4 == 0 {
                kind = Kind::Array(length, Box::new(kind));
            }
            let value = kind.value(&mut random);
            let keyword = if is_stream { "stream" } else { "data" };
            text += &format!("{keyword} {name}: {} from \"{name}.json\"\n", kind.text());
            let whole = match language {
                _ if !is_stream => name.to_owned(),
                Language::JavaScript => format!("Array.from({{length:{length}}},()=>{name}())"),
                Language::Lua => {
                    format!("(function() local t={{}} for i=1,{length} do t[i]={name}() end return t end)()")
                }
            };
            checks += &format!("same({whole},{});\n", value[usize::from(language == Language::Lua)]);
            files.push((format!("{name}.json"), value[0].clone()));
        }
        let files: Vec<_> = files.iter().map(|(name, json)| (name.as_str(), json.as_bytes())).collect();
        let schema = read(&text, &files).unwrap_or_else(|error| panic!("{error}"));
        let all = Encoding::all(language);
        let mixed = [(); 3].map(|()| random.pick(all));
        for encodings in all.iter().map(|&encoding| [encoding; 3]).chain([mixed]) {
            let Some(code) = write(&schema, &encodings) else { continue };
            *uses.entry(encodings[0].name()).or_insert(0) += 1;
            scripts.push([&code, checks.as_bytes()].concat());
        }
    }
    assert!(Encoding::all(language).iter().all(|encoding| uses[encoding.name()] >= 10), "{uses:?}");
    scripts
}

#[test]
fn in_node() {
    run_in_node(&scripts(Language::JavaScript, |schema, encodings| {
        schema.javascript(encodings).unwrap().map(Vec::from)
    }));
}

#[test]
fn in_lua() {
    run_in_lua(&scripts(Language::Lua, |schema, encodings| lua(schema, encodings, None).unwrap().as_ref().map(loaded)));
}

#[test]
fn tables_with_one_encoding_share_a_reader() {
    let schema =
        read("data a: list of u4 from 'a.txt' data b: grid of u4 from 'a.txt'", &[("a.txt", b"1234\n5f60")]).unwrap();
    let radix = Encoding::all(Language::JavaScript).iter().find(|it| it.name() == "radix-ascii").unwrap();
    assert_eq!(schema.javascript(&[*radix; 2]).unwrap().unwrap().matches("charCodeAt").count(), 1);
    assert_eq!(lua(&schema, &[Encoding::LITERAL; 2], Some("b")).unwrap().unwrap().code, b"b={{1,2,3,4},{5,15,6,0}}");
}

#[test]
fn a_stream_is_declared_as_a_function() {
    let schema = read("stream next: list of list of bool from 'a.txt'", &[("a.txt", b"#.\n.#")]).unwrap();
    assert!(schema.declarations().unwrap().ends_with("export function next(): boolean[];\n"));
}
