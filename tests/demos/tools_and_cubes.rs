use crate::support::demo::{built, drive};

#[test]
fn cube_is_a_cube_that_turns() {
    drive(&built("cube", 256), "cube.mjs", "dist/index.html");
}

#[test]
fn cubes_are_a_thousand_that_turn_together() {
    drive(&built("cubes", 500), "cubes.mjs", "dist/index.html");
}

#[test]
fn melody_gives_a_snippet_that_plays_the_notes_entered() {
    drive(&built("melody", 1024), "melody.mjs", "dist/index.html");
}

#[test]
fn nes_agrees_with_da65_and_with_the_art_of_the_tiles() {
    let folder = built("nes", 1024);
    drive(&folder, "nes.mjs", &folder.unzip("dist/game.zip"));
}
