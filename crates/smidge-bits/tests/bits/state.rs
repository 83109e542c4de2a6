//! Accessors keep what they are given, and change nothing else.

use smidge_bits::{Language, Schema};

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
        let index_in = |&size: &u64| format!("{}{}", random.below(size), random.pick(&["", "", ".5", ".99"]));
        let at = list(language, sizes.iter().map(index_in));
        list(language, [format!("\"{verb}\""), index.to_string(), at, value].into_iter())
    });
    (schema, format!("play({described},{})\n", list(language, changes)))
}

/// The schema with its state packed, and with as much as may be in plain tables or arrays.
fn forms(schema: &str, language: Language) -> [Schema; 2] {
    let schema = read(schema, &[]).unwrap_or_else(|error| panic!("{error}"));
    let plain = schema.plain_choices(language, |_| true).unwrap().into_iter().max_by_key(Vec::len).unwrap();
    [schema.clone(), schema.with_plain(&plain)]
}

pub fn for_node(schema: &str, script: &str) -> [Vec<u8>; 2] {
    forms(schema, Language::JavaScript).map(|schema| (schema.javascript(&[]).unwrap().unwrap() + script).into())
}

pub fn for_lua(schema: &str, script: &str) -> [Vec<u8>; 2] {
    let code = |schema| lua(&schema, &[], None).unwrap_or_else(|error| panic!("{error}")).unwrap();
    forms(schema, Language::Lua).map(|schema| [&loaded(&code(schema)), script.as_bytes()].concat())
}

#[test]
fn both_forms_wrap_any_value_alike() {
    let (mut random, mut in_lua, mut in_node) = (Random(7), Vec::new(), Vec::new());
    for language in [Language::Lua, Language::JavaScript].repeat(150) {
        let kind = Kind::new(&mut random, 0, Rules { language, is_state: true }).text();
        let text =
            format!("{ENUMS} state a: array 8 of {kind} state b: array 8 of {kind} state c: {kind} state d: {kind}");
        let schema = read(&text, &[]).unwrap().with_plain(&["b".into(), "d".into()]);
        let number = |_| exactly((random.below(1 << 32) as i64 - (1 << 31)) >> random.below(24), 1 << 16);
        let values = list(language, (0..60).map(number));
        if language == Language::Lua {
            let script = format!(
                "for v in all{values} do set_a(3,v) set_b(3,v) set_c(v) set_d(v)\n\
                same(get_b(3),get_a(3)) same(get_d(),get_c()) fill_a(v) same(get_a(5),get_b(3)) end"
            );
            in_lua.push([loaded(&lua(&schema, &[], None).unwrap().unwrap()), script.into()].concat());
        } else {
            let script = format!(
                "for(let v of[...{values},undefined]){{setA(3,v);setB(3,v);setC(v);setD(v);same(getB(3),getA(3));same(getD(),getC())}}"
            );
            in_node.push((schema.javascript(&[]).unwrap().unwrap() + &script).into());
        }
    }
    run_in_lua(&in_lua);
    run_in_node(&in_node);
}

#[test]
fn defaults_hold_at_the_start_and_after_a_clear() {
    let schema = "enum e { a = 3, b = 9 } state lives: 0..9 = 3\n\
        state g: grid 4x2 of { on: bool = true, kind: e = b, speed: -2..2 step 1/4 = -0.5, n: u8 }";
    let lua = "for pass=1,2 do same({get_lives(),get_g_on(3,1),get_g_kind(3,1),get_g_speed(3,1),get_g_n(3,1)},{3,true,9,-.5,0})\n\
        set_lives(0) set_g_on(3,1) fill_g_kind(e_a) set_g_speed(3,1,0) set_g_n(3,1,7)\n\
        same({get_lives(),get_g_on(3,1),get_g_kind(3,1),get_g_speed(3,1)},{0,false,3,0}) clear_g() clear_lives() end";
    let javascript = "for(let pass of[1,2]){const all=()=>[getLives(),getGOn(3,1),getGKind(3,1),getGSpeed(3,1),getGN(3,1)];\
        same(all(),[3,true,9,-.5,0]);setLives(0);setGOn(3,1);fillGKind(E_A);setGSpeed(3,1,0);setGN(3,1,7);\
        same(all(),[0,false,3,0,7]);clearG();clearLives()}";
    run_in_lua(&for_lua(schema, lua));
    run_in_node(&for_node(schema, javascript));
}

#[test]
fn random_layouts_in_node() {
    let cases = (0..80).map(|seed| case(seed, Language::JavaScript));
    run_in_node(&cases.flat_map(|(schema, script)| for_node(&schema, &script)).collect::<Vec<_>>());
}

#[test]
fn random_layouts_in_lua() {
    // Crumbs of memory at both ends force fields apart. What lies between must stay as it was.
    let starts = (0..30).map(|at| 0x8000 + at * 64).chain((0..150).map(|at| at * 64));
    let crumbs: String = starts.map(|start| format!("use {start}..{} ", start + start / 64 % 17)).collect();
    let scattered = format!("keep general, font {crumbs}\n");
    let untouched = "for a=63,0x3000,64 do same(@a,0xa5) same(@(a+0x8000),0xa5) same(@(a-46),0xa5) end";
    let scripts = (0..120).flat_map(|seed| match (case(seed, Language::Lua), seed % 2) {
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
    run_in_lua(&for_lua("use map, upper state world: grid 256x256 of u5", script)[..1]);
}

#[test]
fn active_cells_and_the_sheet() {
    let schema = "state fire: grid 16x9 of { lit: active, heat: u3 } state art: grid 8x8 of colour in sheet at 16,8";
    let lua = "set_fire_lit(3.5,8.5,true) set_fire_lit(3,8,1) set_fire_lit(15,0,true) set_fire_lit(1,1,true) set_fire_lit(2,2)\n\
        seen={} each_fire_lit(function(x,y) add(seen,{x,y}) set_fire_lit(1,1,false) set_fire_lit(0,y,true) end)\n\
        same(seen,{{3,8},{15,0}}) same(count_fire_lit(),4) fill_fire_lit(true) same(count_fire_lit(),144)\n\
        clear_fire() same(count_fire_lit(),0) same(get_fire_lit(3,8),false)\n\
        same(get_art(0,0),5) set_art(1.5,2.5,9) same(sget(17,10),9) clear_art() same(sget(23,15),0) same(sget(24,15),5)";
    let javascript = "setFireLit(3.5,8.5,true);setFireLit(3,8,1);setFireLit(15,0,true);setFireLit(1,1,true);setFireLit(2,2);\
        let seen=[];eachFireLit((x,y)=>{seen.push([x,y]);setFireLit(1,1,false);setFireLit(0,y,true)});\
        same(seen,[[3,8],[15,0]]);same(countFireLit(),4);fillFireLit(true);same(countFireLit(),144);\
        clearFire();same(countFireLit(),0);same(getFireLit(3,8),false)";
    run_in_lua(&for_lua(schema, lua));
    run_in_node(&for_node(schema, javascript));
    run_in_node(&for_node(schema, "same(memory.length,18+54+32)")[..1]);
}

#[test]
fn the_debug_form_checks_indices_and_values() {
    let schema = "debug state heat: grid 4x2 of -1..5";
    let lua = "set_heat(3,1,-1) same(get_heat(3.5,1.5),-1)\n\
        same(sub(select(2,pcall(get_heat,4,0)),-32),'get_heat: index 1 is 4, not 0..3')\n\
        assert(not pcall(set_heat,0,0,6) and not pcall(get_heat,0,-.5) and not pcall(get_heat,0))";
    let javascript = "setHeat(3,1,-1);same(getHeat(3.5,1.5),-1);throws(()=>getHeat(4,0),/index 1 is 4, not 0..3/);\
        throws(()=>setHeat(0,0,6),/value is 6/);throws(()=>getHeat(0,-.5));throws(()=>getHeat(0))";
    run_in_lua(&for_lua(schema, lua));
    run_in_node(&for_node(schema, javascript));
}

#[test]
fn two_flags_a_pixel_take_4096_bytes_and_few_tokens() {
    let schema = read("state pixel: grid 128x128 of { broken: bool, burning: bool }", &[]).unwrap();
    let map = schema.memory_map(Language::Lua).unwrap();
    let used: Vec<_> =
        map.iter().filter(|row| !row.name.is_empty()).map(|row| (row.address / 8, row.bits / 8)).collect();
    assert_eq!(used, [(0x4300, 2048), (0x4b00, 2048)]);
    let count = |used| tokens(str::from_utf8(&lua(&schema, &[], Some(used)).unwrap().unwrap().code).unwrap());
    assert_eq!(count("get_pixel_broken set_pixel_broken get_pixel_burning set_pixel_burning"), 86 + 5);
    assert_eq!(count("get_pixel_broken"), 29 + 5);
    assert_eq!(count("other"), 0);
}

#[test]
fn what_does_not_fit_says_by_how_much() {
    let message = lua(&read("\nstate world: grid 128x128 of u4", &[]).unwrap(), &[], None).unwrap_err().to_string();
    for part in ["test.bits:2:", "by 1280 bytes", "map (4096 bytes)", "upper (32768 bytes)"] {
        assert!(message.contains(part), "{message}");
    }
}
