//! The 1k demos of `examples/`: each fits its budget, passes `check`, and is played against an oracle. And the starter.

use crate::support::Folder;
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

#[test]
fn snake_is_played_through_all_its_puzzles() {
    drive(&built("snake", 1024), "snake.mjs", "dist/index.html");
}

#[test]
fn fourier_shows_what_a_plain_dft_gives() {
    drive(&built("fourier", 1024), "fourier.mjs", "dist/index.html");
}

#[test]
fn epicycles_trace_the_drawn_points() {
    drive(&built("epicycles", 1024), "epicycles.mjs", "dist/index.html");
}

#[test]
fn a_hundred_generated_shaders_compile() {
    drive(&built("shaders", 1024), "shaders.mjs", "dist/index.html");
}

#[test]
fn the_starter_keeps_its_best_score_whatever_storage_does() {
    let folder = Folder::of(&[]);
    folder.smidge("new game", 0);
    folder.smidge("build game --effort fast -o game.zip", 0);
    drive(&folder, "starter.mjs", &folder.unzip("game.zip"));
}
