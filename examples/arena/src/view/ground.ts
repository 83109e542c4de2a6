// The ground is one texture. It is painted once, and then blood, shells, scorch marks and footprints are baked into it.

import { Scenery, TILE, floorTiles, obstacles } from "../game/map";
import { ORIGIN, type Point, TURN, offset } from "../game/maths";
import { Sprite } from "./atlas";
import { scatter } from "./camera";
import { Layer, Style, draw, flush } from "./renderer";

export const GROUND_UNITS = 30000;

const stains: Parameters<typeof draw>[] = [];

export function stain(sprite: Sprite, at: Point, width: number, height: number, colour: number, opacity: number, angle: number) {
  stains.push([Style.Unlit, sprite, { x: at.x, y: at.y }, width, height, colour, opacity, angle]);
}

export function bakeStains() {
  for (const sprite of stains.splice(0)) draw(...sprite);
  flush(Layer.Atlas, Layer.Ground, ORIGIN, GROUND_UNITS / 2, GROUND_UNITS / 2);
}

function strew(count: number, sprite: Sprite, size: number, colour: number, opacity: number) {
  while (count--) {
    const scale = size + scatter(size);
    stain(sprite, offset(ORIGIN, scatter(TURN), Math.sqrt(Math.random()) * 14000), scale, scale, colour, opacity, scatter(100));
  }
}

/** Paints over the marks of earlier rounds. */
export function paintGround() {
  stain(Sprite.Disc, ORIGIN, GROUND_UNITS, GROUND_UNITS, 0x354, 1, 0);
  strew(200, Sprite.Glow, 4000, 0x574, 0.8);
  strew(100, Sprite.Glow, 4000, 0x244, 0.8);
  for (const obstacle of obstacles.filter(({ scenery }) => scenery === Scenery.Fire)) {
    // Trodden paths lead from each fire to the middle.
    for (let along = 0; along < 1; along += 0.004) {
      const size = 200 + Math.random() * 500;
      stain(Sprite.Disc, { x: obstacle.x * along + scatter(900), y: obstacle.y * along + scatter(900) }, size, size * 0.7, 0x875, 0.15, 0);
    }
  }
  strew(5000, Sprite.Grass, 200, 0x244, 0.7);
  strew(5000, Sprite.Grass, 200, 0x695, 0.7);
  strew(500, Sprite.Leaves, 240, 0xba9, 0.8);
  strew(400, Sprite.Flower, 180, 0xcdf, 1);
  strew(120, Sprite.Mushroom, 280, 0xccc, 1);
  for (const tile of floorTiles) {
    if (Math.random() < 0.9) stain(Sprite.Stone, tile, TILE * 1.1, TILE * 1.1, 0x788, 0.7 + scatter(0.5), scatter(12));
  }
  for (const obstacle of obstacles) stain(Sprite.Glow, obstacle, 2000, 1500, 0x001, 1, 0);
}

paintGround();
