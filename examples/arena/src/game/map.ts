// The glade. Every peer generates the same one, so it is no part of the world that they exchange.

import { createGrid, touching } from "./grid";
import { type Circle, ORIGIN, type Point, TURN, angleTo, distance, offset, random } from "./maths";

/** Lengths are in units of about a sixteenth of a pixel. */
export const GLADE_RADIUS = 11000;
export const TILE = 512;

export const enum Scenery {
  Wall,
  Tree,
  Fire,
}

export interface Obstacle extends Circle {
  scenery: Scenery;
  /** From 0 to 99, to tell one from the next. */
  variety: number;
}

export const floorTiles: Point[] = [];
export const obstacles: Obstacle[] = [];

const generator = { seed: 1313 };

function addObstacle(scenery: Scenery, at: Point, radius: number) {
  obstacles.push({ radius, scenery, variety: random(generator, 100), ...at });
}

/** A paved room with a fire in it, and walls that have mostly fallen. */
function addRuin(centre: Point) {
  const halfWidth = 3 + random(generator, 2);
  const halfHeight = 3 + random(generator, 2);
  for (let row = -halfHeight; row <= halfHeight; row++) {
    for (let column = -halfWidth; column <= halfWidth; column++) {
      const tile = { x: centre.x + column * TILE, y: centre.y + row * TILE };
      const isEdge = Math.abs(row) === halfHeight || Math.abs(column) === halfWidth;
      const isDoor = Math.abs(row) < 2 || Math.abs(column) < 2;
      floorTiles.push(tile);
      if (isEdge && !isDoor && random(generator, 6)) addObstacle(Scenery.Wall, tile, 270);
    }
  }
  addObstacle(Scenery.Fire, centre, 200);
}

addObstacle(Scenery.Fire, ORIGIN, 200);
for (let angle = 90; angle < TURN; angle += 341) addRuin(offset(ORIGIN, angle, 6600));

// Trees stand far apart in the glade, and close together around it.
for (let attempt = 0; attempt < 1500; attempt++) {
  const at = offset(ORIGIN, random(generator, TURN), 2600 + random(generator, 12000));
  const gap = distance(at, ORIGIN) < GLADE_RADIUS ? 2100 : 900;
  const isFree = obstacles.every((other) => distance(at, other) > gap) && floorTiles.every((tile) => distance(at, tile) > 900);
  if (isFree) addObstacle(Scenery.Tree, at, 260);
}

export const obstacleGrid = createGrid(obstacles);

export function isBlocked(at: Point, radius: number): boolean {
  return distance(at, ORIGIN) > GLADE_RADIUS || touching(obstacleGrid, at, radius).length > 0;
}

export function canSee(from: Point, to: Point): boolean {
  const angle = angleTo(from, to);
  for (let length = distance(from, to); length > 0; length -= 300) {
    if (touching(obstacleGrid, offset(from, angle, length), 0).length) return false;
  }
  return true;
}
