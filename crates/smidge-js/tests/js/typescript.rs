//! What TypeScript means where oxc would make something else of it. The expected values are those of `tsc`.

use smidge_js::{Defines, classics};

use crate::bundling::assert_logs;
use crate::oracle::*;

#[test]
fn a_string_member_has_no_reverse_entry_however_it_is_spelt() {
    let others = [
        ("keys.ts", "self.ran = 'keys'; export enum Key { Space = 'bat' } const name = 'b'; export { name as NAME }"),
        ("all/index.ts", "export * from '../keys'; export * as keys from '../keys.js'"),
    ];
    for (start, value) in [
        ("import './keys'; const NAME = 'bat';", "NAME"),
        ("import { Key } from './keys';", "Key.Space"),
        ("import { NAME as B } from './all';", "`${B}a` + 't'"),
        ("import * as all from './all';", "all.keys.Key['Space']"),
    ] {
        let main =
            format!("{start} enum Foe {{ Bat = {value}, Rat = 'rat' }} console.log(ran, Object.values(Foe).join())");
        assert_logs(&[("main.ts", &main), others[0], others[1]], &["keys", "bat,rat"]);
    }
}

#[test]
fn a_member_takes_no_value_from_what_may_change_or_is_hidden() {
    for code in [
        "let size = 1; size++; enum E { A = size } console.log(E.A)",
        "const size = 1; namespace N { let size = 2; export enum E { A = size } } console.log(N.E.A)",
        "const size = 1; function f(size: number) { enum E { A = size } return E.A } console.log(f(2))",
        "import { size } from './size'; enum E { A = size } console.log(E.A)",
        "class Sizes { static Big = 2 } enum E { A = Sizes.Big } console.log(E.A)",
    ] {
        let others =
            [("size.ts", "export let size = 1; size++"), ("global.ts", "const size = 7; enum Sizes { Big = 7 }")];
        assert_logs(&[("main.ts", &format!("{code}; export {{}}")), others[0], others[1]], &["2"]);
    }
}

#[test]
fn a_const_enum_is_inlined_wherever_it_is_declared() {
    let files = [
        ("main.ts", "import './size'; console.log(...early, Wide.W, Font.Big, Key['Page-Up'], State.Play)"),
        ("size.ts", "import './early'; const TILE = 16; export const enum Size { W = TILE * 20 }"),
        (
            "early.ts",
            "import { Size } from './size'; declare const enum State { Idle, Chase, Play } self.early = [Size.W, State.Play]",
        ),
        ("unloaded.ts", "const enum Wide { W = 20 }"),
        (
            "types.d.ts",
            "declare const PX = 12; declare const enum Font { Big = `${PX}px` }
            declare const enum Key { 'Page-Up' = 33 } declare const enum State { Menu, Play }",
        ),
    ];
    assert_logs(&files, &["320", "2", "20", "12px", "33", "1"]);
    let error =
        bundled(&[&files[..], &[("old/types.d.ts", "declare const enum State { Play }")]].concat()).unwrap_err();
    assert!(error.message.contains("give State.Play different values"), "{error}");
}

#[test]
fn the_blocks_of_a_namespace_see_each_other() {
    assert_logs(
        &[("main.ts", "namespace G.Audio { export const k = 2 } namespace G.Scenes { console.log(Audio.k) }")],
        &["2"],
    );
    let reopened = "namespace G { export enum T { A } } namespace G { export enum T { B = 1 } }";
    assert!(bundled(&[("main.ts", reopened)]).unwrap_err().message.contains("write the enum in one place"));

    let folder = project(&[
        ("a.ts", "namespace G { enum Act { Jump = Key.Up } console.log(Size.W, G.Size.W, Object.keys(Act).length) }"),
        ("b.ts", "namespace G { export const enum Size { W = 20 } } const enum Key { Up = 'w' }"),
    ]);
    let scripts = ["a.ts", "b.ts"].map(|name| script_in(&folder, name));
    let programs = classics(&scripts, &Defines::new(), &Default::default()).unwrap();
    assert_eq!(run(programs[0].text()), r#"["20","20","1"]"#);
}

#[test]
fn a_private_field_sees_the_parameter_properties() {
    let code = "class Ship { #hp = this.max; constructor(public max: number) {} hp() { return this.#hp } }
        console.log(new Ship(3).hp(), Object.keys(new Ship(3)).join())";
    assert_logs(&[("main.ts", code)], &["3", "max"]);
}

#[test]
fn a_field_does_not_see_the_names_of_the_constructor() {
    for class in [
        "width = size; constructor(size: number) { self.seen = size }",
        "width = size; constructor(public size: number) {}",
        "constructor(size: number) {} width: number=(Side.Left + size)",
        "width = { size }.size\n constructor(given: number) { const size = given; self.seen = size }",
        "get width() { return this.#read() } #read = () => size; tag = 1; constructor(); constructor(size?: number) {}",
    ] {
        let code = format!(
            "enum Side {{ Left }} {{ enum Side {{ Left = 1 }} }} const size = 5; class Ship {{ {class} }} console.log(new Ship(9).width)"
        );
        assert_logs(&[("main.ts", &code)], &["5"]);
    }
}

#[test]
fn an_enum_gives_no_values_to_another_of_its_name() {
    for code in [
        "enum Tint { Sky = 1 } function pick(Tint: any) { return Tint.Sky } console.log(pick({ Sky: 1 + Tint.Sky }))",
        "enum Tint { Sky = 1 } { const Tint = { Sky: 1 }\n Tint['Sky']++; console.log(Tint.Sky) }",
        "namespace Night { export const enum Tint { Sky = 1 } } const Tint = { Sky: 2 }; console.log(Tint.Sky * Night.Tint.Sky)",
        "function one() { enum Tint { Sky = 1 } return Tint.Sky } class Tint { static Sky = 2 } console.log(Tint.Sky * one())",
    ] {
        assert_logs(&[("main.ts", &format!("{code}; export {{}}"))], &["2"]);
    }
}

#[test]
fn an_import_may_have_the_name_of_a_local_enum() {
    let main =
        "import { Tint } from './tint'; const sky = Tint.Sky; { enum Tint { Sky = 1 } console.log(Tint.Sky, sky) }";
    assert_logs(&[("main.ts", main), ("tint.ts", "export const Tint = { Sky: 2 }")], &["1", "2"]);
}

#[test]
fn an_enum_in_a_case_or_a_static_block_has_no_reverse_entry_for_a_string() {
    let body = "enum Key { Up = START + 'p' } console.log(Object.keys(Key).join())";
    for place in [format!("switch (1) {{ case 1: {body} }}"), format!("class Keys {{ static {{ {body} }} }}")] {
        assert_logs(&[("main.ts", &format!("const START = 'u'; {place} export {{}}"))], &["Up"]);
    }
}

#[test]
fn an_enum_in_a_function_has_no_reverse_entry_for_a_string() {
    for (start, inner) in [("", "const GO = 'go';"), ("const GO = 'go';", ""), ("import { GO } from './words';", "")] {
        let main = format!("{start} const list = () => {{ {inner} {{ enum Order {{ A = GO, B = 'stop' }} return Object.values(Order) }} }};
            console.log(list().join()); export {{}}");
        assert_logs(&[("main.ts", &main), ("words.ts", "export const GO = 'go'")], &["go,stop"]);
    }
}
