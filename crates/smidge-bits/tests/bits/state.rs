//! Accessors keep what they are given, and change nothing else.

use smidge_bits::Language;

use crate::random::{ENUMS, FIELDS, Kind, Random, Rules, exactly, list};
use crate::{loaded, lua, read, run_in_lua, run_in_node, tokens};

/// The name, the sizes of the indices, and the type of each field.
fn planes<'a>(kind: &'a Kind, name: String, sizes: Vec<u64>, found: &mut Vec<(String, Vec<u64>, &'a Kind)>) {
    let within = |more: &[u64]| [&sizes[..], more].concat();
    match kind {
        Kind::Record(fields) => {
            FIELDS
                .iter()
                .zip(fields)
                .for_each(|(field, kind)| planes(kind, format!("{name}_{field}"), within(&[]), found));
        }
        Kind::Array(length, item) | Kind::List(length, item) => planes(item, name, within(&[*length]), found),
        Kind::Grid(size, cell) => planes(cell, name, within(&<[u64; 2]>::from(size.unwrap())), found),
        _ => found.push((name, sizes, kind)),
    }
}

/// A random schema, and a call that tests its accessors.
fn case(seed: u64, language: Language) -> (String, String) {
    let mut random = Random(seed);
    let kinds = [2, 1, 0, 1].map(|depth| Kind::new(&mut random, depth, Rules { language, is_state: true }));
    let (mut schema, mut all) = (ENUMS.to_owned(), Vec::new());
    for (name, kind) in ["a", "b", "c", "d"].into_iter().zip(&kinds) {
        schema += &format!("state {name}: {{ x: {} }}\n", kind.text());
        planes(kind, format!("{name}_x"), Vec::new(), &mut all);
    }
    let function = |verb: &str, name: &str| match language {
        Language::Lua => format!("{verb}_{name}"),
        Language::JavaScript => {
            name.split('_').fold(verb.to_owned(), |all, it| all + &it[..1].to_uppercase() + &it[1..])
        }
    };
    let described = all.iter().map(|(name, sizes, kind)| {
        let cleared = match **kind {
            Kind::Number { first, count, step, .. } if first > 0 || first + (count as i64) <= 0 => {
                exactly(first * step.0, step.1)
            }
            Kind::Number { .. } => "0".into(),
            _ => "false".into(),
        };
        let [get, set, fill] =
            ["get", "set", if sizes.is_empty() { "set" } else { "fill" }].map(|verb| function(verb, name));
        let (clear, sizes) = (function("clear", &name[..1]), list(language, sizes.iter().map(u64::to_string)));
        let text = format!("{{get={get},set={set},fill={fill},clear={clear},sizes={sizes},cleared={cleared}}}");
        if language == Language::Lua { text } else { text.replace('=', ":") }
    });
    let described = list(language, described);
    let changes = (0..60).map(|_| {
        let index = random.below(all.len() as u64) as usize;
        let (_, sizes, kind) = &all[index];
        let verb = random.pick(&["set", "set", "set", "set", "set", "wild", "fill", "fill", "clear"]);
        let [mut value, _] = kind.value(&mut random);
        if verb == "wild" {
            value = random.pick(&["-1", "32767.5", "-12345.75"]).into();
        }
        let at = list(language, sizes.iter().map(|&size| random.below(size).to_string()));
        list(language, [format!("\"{verb}\""), index.to_string(), at, value].into_iter())
    });
    (schema, format!("play({described},{})\n", list(language, changes)))
}

fn for_node(schema: &str, script: &str) -> Vec<u8> {
    (read(schema, &[]).unwrap_or_else(|error| panic!("{error}")).javascript(&[]).unwrap().unwrap() + script).into()
}

fn for_lua(schema: &str, script: &str) -> Vec<u8> {
    let code = read(schema, &[]).and_then(|schema| lua(&schema, &[], None)).unwrap_or_else(|error| panic!("{error}"));
    [&loaded(&code.unwrap()), script.as_bytes()].concat()
}

#[test]
fn random_layouts_in_node() {
    let cases = (0..80).map(|seed| case(seed, Language::JavaScript));
    run_in_node(&cases.map(|(schema, script)| for_node(&schema, &script)).collect::<Vec<_>>());
}

#[test]
fn random_layouts_in_lua() {
    // Crumbs of memory at both ends force fields apart. What lies between must stay as it was.
    let starts = (0..30).map(|at| 0x8000 + at * 64).chain((0..150).map(|at| at * 64));
    let crumbs: String = starts.map(|start| format!("use {start}..{} ", start + start / 64 % 17)).collect();
    let scattered = format!("keep general, font {crumbs}\n");
    let untouched = "for a=63,0x3000,64 do same(@a,0xa5) same(@(a+0x8000),0xa5) same(@(a-46),0xa5) end";
    let scripts = (0..120).map(|seed| match (case(seed, Language::Lua), seed % 2) {
        ((schema, script), 0) => for_lua(&schema, &script),
        ((schema, script), _) => for_lua(&format!("{scattered}{schema}"), &(script + untouched)),
    });
    let scripts: Vec<Vec<u8>> = scripts.collect();
    assert!(scripts.iter().filter(|script| String::from_utf8_lossy(script).contains("a+=a<")).count() > 5);
    run_in_lua(&scripts);
}

#[test]
fn a_grid_spans_both_halves_of_memory() {
    let script = "for y=0,255 do for x=0,255 do set_world(x,y,(x*7+y*3)%31) end end\n\
        for y=0,255 do for x=0,255 do same(get_world(x,y),(x*7+y*3)%31) end end\n\
        same(@0x3000,0xa5) same(@0x5e00,0xa5) clear_world() same(get_world(255,255),0) same(get_world(9,240),0)";
    run_in_lua(&[for_lua("use map, upper state world: grid 256x256 of u5", script)]);
}

#[test]
fn active_cells_and_the_sheet() {
    let schema = "state fire: grid 16x9 of { lit: active, heat: u3 } state art: grid 8x8 of colour in sheet at 16,8";
    let lua = "set_fire_lit(3,8,true) set_fire_lit(3,8,1) set_fire_lit(15,0,true) set_fire_lit(1,1,true) set_fire_lit(2,2)\n\
        seen={} each_fire_lit(function(x,y) add(seen,{x,y}) set_fire_lit(1,1,false) set_fire_lit(0,y,true) end)\n\
        same(seen,{{3,8},{15,0}}) same(count_fire_lit(),4) fill_fire_lit(true) same(count_fire_lit(),144)\n\
        clear_fire() same(count_fire_lit(),0) same(get_fire_lit(3,8),false)\n\
        same(get_art(0,0),5) set_art(1,2,9) same(sget(17,10),9) clear_art() same(sget(23,15),0) same(sget(24,15),5)";
    let javascript = "setFireLit(3,8,true);setFireLit(3,8,1);setFireLit(15,0,true);setFireLit(1,1,true);setFireLit(2,2);\
        let seen=[];eachFireLit((x,y)=>{seen.push([x,y]);setFireLit(1,1,false);setFireLit(0,y,true)});\
        same(seen,[[3,8],[15,0]]);same(countFireLit(),4);fillFireLit(true);same(countFireLit(),144);\
        clearFire();same(countFireLit(),0);same(getFireLit(3,8),false);same(memory.length,18+54+32)";
    run_in_lua(&[for_lua(schema, lua)]);
    run_in_node(&[for_node(schema, javascript)]);
}

#[test]
fn the_debug_form_checks_indices_and_values() {
    let schema = "debug state heat: grid 4x2 of -1..5";
    let lua = "set_heat(3,1,-1) same(get_heat(3,1),-1)\n\
        same(sub(select(2,pcall(get_heat,4,0)),-32),'get_heat: index 1 is 4, not 0..3')\n\
        assert(not pcall(set_heat,0,0,6) and not pcall(get_heat,0,.5) and not pcall(get_heat,0))";
    let javascript = "setHeat(3,1,-1);same(getHeat(3,1),-1);throws(()=>getHeat(4,0),/index 1 is 4, not 0..3/);\
        throws(()=>setHeat(0,0,6),/value is 6/);throws(()=>getHeat(0,.5));throws(()=>getHeat(0))";
    run_in_lua(&[for_lua(schema, lua)]);
    run_in_node(&[for_node(schema, javascript)]);
}

#[test]
fn two_flags_a_pixel_take_4096_bytes_and_few_tokens() {
    let schema = read("state pixel: grid 128x128 of { broken: bool, burning: bool }", &[]).unwrap();
    let map = schema.memory_map(Language::Lua).unwrap();
    let used: Vec<_> =
        map.iter().filter(|row| !row.name.is_empty()).map(|row| (row.address / 8, row.bits / 8)).collect();
    assert_eq!(used, [(0x4300, 2048), (0x4b00, 2048)]);
    let count = |used| tokens(str::from_utf8(&lua(&schema, &[], Some(used)).unwrap().unwrap().code).unwrap());
    assert_eq!(count("get_pixel_broken set_pixel_broken get_pixel_burning set_pixel_burning"), 74 + 5);
    assert_eq!(count("get_pixel_broken"), 23 + 5);
    assert_eq!(count("other"), 0);
}

#[test]
fn what_does_not_fit_says_by_how_much() {
    let message = lua(&read("\nstate world: grid 128x128 of u4", &[]).unwrap(), &[], None).unwrap_err().to_string();
    for part in ["test.bits:2:", "by 1280 bytes", "map (4096 bytes)", "upper (32768 bytes)"] {
        assert!(message.contains(part), "{message}");
    }
}
