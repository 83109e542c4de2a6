// All sprites, drawn at start-up into one image of 8 by 8 cells. Most are white, and are tinted when they are used.

import { CHARACTERS } from "../game/characters";
import { WEAPONS } from "../game/weapons";

export const enum Sprite {
  /** Not a cell, but the whole of a texture. */
  Whole = -1,
  Glow,
  Disc,
  Ring,
  Bar,
  Streak,
  Slash,
  Grass,
  Pine,
  Stone,
  Barrel,
  Blade,
  Coat,
  Medicine,
  Crown,
  Mushroom,
  Leaves,
  Flower,
  FirstFace,
  FirstWeapon = FirstFace + 13,
}

export const ATLAS_PIXELS = 2048;

export const atlas = document.createElement("canvas");
atlas.width = atlas.height = ATLAS_PIXELS;
const context = atlas.getContext("2d")!;
let cellCount = 0;

/** Moves on to the next cell, which reaches from -10 to 10. */
function nextCell() {
  context.setTransform(12.8, 0, 0, 12.8, (cellCount % 8) * 256 + 128, (cellCount++ >> 3) * 256 + 128);
}

function fill(path: string, colour: string | CanvasGradient = "#fff") {
  context.fillStyle = colour;
  context.fill(new Path2D(path));
}

function outlined(path: string, colour = "#fff") {
  context.stroke(new Path2D(path + "z"));
  fill(path, colour);
}

function emoji(character: string) {
  nextCell();
  context.fillText(character, 0, 5);
}

const DISC = "M-9 0a9 9 0 0 0 18 0a9 9 0 0 0-18 0";
const glow = context.createRadialGradient(0, 0, 0, 0, 0, 9);
for (let stop = 0; stop <= 8; stop++) glow.addColorStop(stop / 8, `rgb(255 255 255/${(1 - stop / 8) ** 2})`);
context.font = "14px sans-serif";
context.textAlign = "center";
context.lineJoin = "round";
context.lineWidth = 1.4;
context.strokeStyle = "#112";

// In the order of `Sprite`.
nextCell();
fill(DISC, glow);
nextCell();
fill(DISC);
nextCell();
fill(DISC + "m1 0a8 8 0 0 1 16 0a8 8 0 0 1-16 0");
nextCell();
fill("M-9-9h18v18h-18");
nextCell();
fill("M-9 0q9-3 18 0q-9 3-18 0");
nextCell();
fill("M0-9a9 9 0 0 1 0 18q11-9 0-18");
nextCell();
fill("M-4 8l-5-11 7 8 1-14 2 14 7-11-4 14");

nextCell();
fill("M-1 5h2l.5 4h-3", "#754");
for (let tier = 0; tier < 4; tier++) {
  fill("M0-3q2 5 7 8l-3 0-1 1.5-3-1-3 1-1-1.5-3 0q5-3 7-8", "#154");
  fill("M0-3q1 4 3 7l-2-.5-1 1.5-2-1-2 1-1-1-2 1q5-3 7-8", "#396");
  context.transform(0.8, 0, 0, 0.85, 0, -2.5);
}

nextCell();
outlined("M-8-8h16v16h-16", "#bbb");
fill("M-8-8h16l-2 2h-12v12l-2 2");

nextCell();
outlined("M-6-6q6-4 12 0v12q-6 4-12 0", "#d33");
fill("M-6-6q6-4 12 0q-6 4-12 0", "#f87");
fill("M-6-1q6 3 12 0v3q-6 3-12 0", "#fd5");

nextCell();
for (let tooth = 0; tooth < 8; tooth++) {
  fill("M0-2v-7q6 3 4 7");
  context.rotate(Math.PI / 4);
}

nextCell();
outlined("M-7 5q0-13 7-13t7 13q-7 5-14 0");

for (const character of ["❤️", "👑", "🍄", "🍂", "🌼"]) emoji(character);

// A dark edge sets the fighters off from the ground.
context.shadowColor = "#000";
context.shadowBlur = 12;
for (const character of CHARACTERS) emoji(character.face);
for (const weapon of WEAPONS) {
  nextCell();
  outlined(weapon.outline);
}
