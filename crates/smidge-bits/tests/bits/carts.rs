//! A schema in a cart: its state keeps out of the cart's memory, and its names out of the cart's way.

use std::collections::BTreeMap;
use std::path::Path;

use smidge_bits::{CartSchema, Encoding, Language, Schema};
use smidge_pico8::{Cart, Listing, p8scii};
use smidge_source::{Error, Vfs};

use crate::run_in_lua;

/// `code` starts on line 2 of its file.
fn fit(schema: &str, code: &str) -> Result<CartSchema, Error> {
    fit_file(schema, &format!("#include a.bits\n{code}"))
}

fn fit_file(schema: &str, code: &str) -> Result<CartSchema, Error> {
    let files = [("/a.bits", schema.to_owned()), ("/a.lua", code.to_owned()), ("/a.txt", "12".into())];
    let vfs = Vfs::new(BTreeMap::from(files.map(|(path, text)| (path.into(), text.into_bytes()))));
    let path = Path::new("/a.lua");
    let listing = Listing::new(&Cart::read(path, &vfs)?, path, &vfs, &|path| path.ends_with("a.bits"))?;
    CartSchema::new(&Schema::read(&listing.foreign(), &vfs)?, &listing, 42)
}

/// With the least in plain tables.
fn generated(schema: &str, code: &str) -> Result<String, Error> {
    let fitted = fit(schema, code)?;
    let lua = fitted.lua(&vec![Encoding::LITERAL; fitted.tables()], &fitted.plain_choices()[0])?;
    Ok(p8scii::to_text(&lua.unwrap().code))
}

/// Where 256 bytes of state start, beside `code`.
fn address(uses: &str, code: &str) -> String {
    let lua = generated(&format!("{uses} state s: array 256 of u8"), &format!("{code}\nset_s(0,1)")).unwrap();
    lua.split_once("memset(").map_or("plain", |(_, call)| call.split(',').next().unwrap()).to_owned()
}

#[test]
fn state_starts_past_what_the_cart_touches() {
    for (code, wanted) in [
        ("poke(0x5f2d,1) x=@0x6000 reload() print('5600')", "0x4300"),
        ("poke(0x4300,1)", "0x4301"),
        ("poke2(17152,1,2,3)", "0x4306"),
        ("x=$0x4310", "0x4314"),
        ("x=peek(0x4300,9)", "0x4309"),
        ("base=0x4300 local size=8*4 memset(base,0,size)", "0x4320"),
        ("memcpy(0x6000,0x4300,0x100)", "0x4400"),
        ("reload(0x4300,0,64)", "0x4340"),
        ("for i=0,15 do poke4(0x4300+i*4,i) end", "0x4340"),
        ("for a=0x4340,0x4300,-1 do poke(a,0) end", "0x4341"),
        ("poke(0x4300+(t()&63),flr(t()))", "0x4340"),
        ("poke(0x4300+t()%10,1)", "0x430a"),
        ("poke(0x4300|t()&7,1)", "0x4308"),
        ("poke(0x4300+mid(0,t(),20),1)", "0x4315"),
        ("poke(0x4300+@0x6000,1)", "0x4400"),
        ("poke(btn(1) and 0x4300 or 0x4302,1)", "0x4303"),
        ("function put(i) poke(0x4300+i,1) end put(3) put(40)", "0x4329"),
        ("poke(0x4300,unpack(split'1,2,3'))", "0x4303"),
        ("function two() return 1,2 end poke(0x4300,two())", "0x4302"),
        ("?'\\^@43000004abcd'", "0x4304"),
        ("function f(_ENV) reload(0x4300,0,2) end", "0x4302"),
        ("memset(0x4300,0,0x1300)", "0x5600"),
        ("memset(0x4300,0,0x1300) ?'\\014a'", "0x8000"),
        ("memset(0x4300,0,0x1300) ?chr(14)..'a'", "0x8000"),
        ("memset(0x4300,0,0x1300) poke(0x5f58,0x81)", "0x8000"),
        ("memset(0x4300,0,0x1b00) poke(0x8000,1)", "0x8001"),
        ("memset(0x4300,0,0x1b00) poke(0x5f56,0x80)", "plain"),
    ] {
        assert_eq!(address("", code), wanted, "{code}");
    }
}

#[test]
fn an_address_without_bounds_leaves_only_what_is_given_up() {
    for code in [
        "poke(t(),1)",
        "x=@stat(6)",
        "a=0x6000 function f() a+=1 poke(a,1) end",
        "memset(0x6000,0,t())",
        "function put(a) poke(a,1) end put(0x6000) foreach({1},put)",
        "p=poke",
        "_ENV['po'..'ke'](0x4300,1)",
        "g=_ENV g.poke(0x4300,1)",
        "a=0x6000 _ENV[stat(6)]=0x4300 poke(a,1)",
        "function min() return 0x4300 end poke(0x6000+max(min(1,2)&-1,-32768),1)",
        "m={__and=f} poke(0x6000+(x&1),1)",
        "for i=0x7000,0x7fff do poke(i,1) end",
        "print('\\^@'..x)",
        "print(chr(x)..'@43000001a')",
        "load('other')",
    ] {
        assert_eq!((address("", code), address("use upper", code)), ("plain".into(), "0x8000".into()), "{code}");
    }
}

#[test]
fn a_cart_and_its_state_share_no_byte() {
    let code = "for i=0,99 do set_s(i,i) end\n\
        for i=0,0x12ff do poke(0x4300+i,7) end memset(0x5600,7,0x7c0)\n\
        for i=0,99 do same(get_s(i),i) end clear_s() same(@0x4300,7) same(@0x5dbf,7)";
    let scripts = [code.to_owned(), code.replace("0x4300+i", "tonum(0x4300+i)")]
        .map(|code| format!("{}\n{code}", generated("state s: array 100 of u8", &code).unwrap()).into_bytes());
    run_in_lua(&scripts);
}

#[test]
fn each_choice_of_plain_states_runs_with_only_the_functions_that_are_used() {
    let schema = "state a: list up to 3 of { x: u4, y: i4, z: u2 = 1 } state b: list up to 2 of { x: u7, y: bool }\n\
        state c: grid 3x3 of { lit: active, heat: 1..6 = 2 }";
    let code = "function add_b(x) set_b_x(get_b_length(),x) set_b_length(get_b_length()+1) end\n\
        add_a(1,-2) add_a(3,4) remove_a(0) set_a_x(0,9) same({get_a_y(0),get_a_z(0)},{4,1})\n\
        add_b(5) add_b(6) remove_b(0) each_b(function(i) seen=get_b_x(i) end) same(seen,6)\n\
        set_c_lit(1,2,true) same({count_c_lit(),get_c_heat(2,2)},{1,2})";
    let fitted = fit(schema, code).unwrap();
    let script =
        |plain: &Vec<String>| [&fitted.lua(&[], plain).unwrap().unwrap().code, &b"\n"[..], code.as_bytes()].concat();
    assert_eq!(fitted.plain_choices().len(), 8);
    run_in_lua(&Vec::from_iter(fitted.plain_choices().iter().map(script)));
}

#[test]
fn the_schema_calls_the_built_ins_that_the_cart_replaces() {
    let schema = "state a: list up to 3 of u4 state c: grid 3x3 of { lit: active }";
    let code = "function unpack() end function del() end\n\
        add_a(1) add_a(3) remove_a(0) same(get_a(0),3) set_c_lit(1,2,true) set_c_lit(1,2) same(count_c_lit(),0)";
    let fitted = fit(schema, code).unwrap();
    let script =
        |plain: &Vec<String>| [&fitted.lua(&[], plain).unwrap().unwrap().code, &b"\n"[..], code.as_bytes()].concat();
    fitted.plain_choices().iter().for_each(|plain| run_in_lua(&[script(plain)]));

    let early = fit_file(schema, &format!("function del() end\n#include a.bits\n{code}")).unwrap();
    let found = early.lua(&[], &[]).unwrap_err().to_string();
    assert!(found.contains("a.lua:1:1: the schema's code needs PICO-8's `del`"), "{found}");
}

#[test]
fn a_stream_in_rom_is_clear_of_state_and_of_the_cart_and_other_data_need_not_be() {
    let in_rom = Encoding::all(Language::Lua).iter().find(|it| it.name() == "bytes-rom").unwrap();
    let start = |kind: &str| {
        let schema = format!("use map keep general, font {kind} t: list of u4 from 'a.txt' state s: array 16 of u8");
        let fitted = fit(&schema, "x=t memset(0x2000,0,4) clear_s()").unwrap();
        fitted.lua(&[*in_rom], &[]).unwrap().unwrap().rom[0].0
    };
    assert_eq!((start("data"), start("stream")), (0x2000, 0x2014));
}

#[test]
fn state_with_no_room_names_the_line_that_takes_it() {
    let error = |code| generated("state s: grid 200x200 of bool", code).unwrap_err().to_string();
    let unbounded = error("clear_s()\npoke(t(),1)");
    assert!(unbounded.contains("a.lua:3:1: smidge cannot tell") && unbounded.contains("`use upper`"), "{unbounded}");
    let crowded = error("clear_s()\npoke(0x4300,1)\nmemset(0x4400,0,0x7fff) memset(0xc000,0,0x4000)");
    assert!(crowded.contains("a.lua:4:1: this may touch 0x4400..0xc3fe"), "{crowded}");
}

const NAMED: &str = "enum tile { floor, wall } state fire: grid 8x8 of { heat: u3 } state shots: list up to 4 of u4\n\
    data levels: list of u4 from 'a.txt'";

#[test]
fn a_misspelt_or_taken_name_is_an_error() {
    for (code, wanted) in [
        ("x=get_fire_heta(1,2)", "a.lua:2:3: nothing defines `get_fire_heta`; did you mean `get_fire_heat`?"),
        ("set_fire_temperature(1,2,3)", "nothing defines `set_fire_temperature`"),
        ("getFireHeat(1,2)", "did you mean `get_fire_heat`?"),
        ("add_shot(1)", "did you mean `add_shots`?"),
        ("x=tile_door", "nothing defines `tile_door`"),
        ("x=levles[1]", "did you mean `levels`?"),
        ("function f(_ENV) clear_fier() end", "did you mean `clear_fire`?"),
        ("\nfunction clear_fire() end", "a.lua:3:1: the schema already defines `clear_fire`"),
        ("function f() levels={} end", "already defines `levels`"),
        ("local function get_fire_heat() end", "already defines `get_fire_heat`"),
        ("local tile_wall=5", "already defines `tile_wall`"),
    ] {
        let found = generated(NAMED, code).unwrap_err().to_string();
        assert!(found.contains(wanted), "{found}");
    }
    let found = generated("debug state a: u4", "function _check() end set_a(1)").unwrap_err().to_string();
    assert!(found.contains("a.lua:2:1: the schema's code needs the name `_check`"), "{found}");
}

#[test]
fn a_cart_gets_only_what_it_reads() {
    for (code, wanted) in [
        ("x=levels", "levels={1,2}"),
        ("local levels=levels", "levels={1,2}"),
        ("x=_ENV[split'levels,b'[1]]", "levels={1,2}"),
        ("x=_ENV['lev'..'els']", "levels={1,2}"),
        ("x=_ENV[kind..'_wall']", "tile_wall=1"),
        ("print('levels') game.levels=1 function f(levels) return levels end", ""),
        ("level=1 tile_size=8 x=level+tile_size+unrelated", ""),
        ("function add_shots() end add_shots()", ""),
    ] {
        assert_eq!(generated(NAMED, code).unwrap(), wanted, "{code}");
    }
}
