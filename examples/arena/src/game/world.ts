// The whole state of a game: plain JSON, and whole numbers only.
// Objects spread their place last: V8 gives one that starts with a spread a shape of its own, and ticks take far longer.

import { isBlocked, GLADE_RADIUS } from "./map";
import { type Circle, ORIGIN, type Point, TURN, distance, offset, random } from "./maths";

/** What moves, collides and can be shot. */
export interface Body extends Circle {
  /** A player's is its peer's id. Those of bots are negative, and those of barrels more so. */
  id: number;
  speedX: number;
  speedY: number;
  health: number;
  /** Ticks left of the flash from the last hit. */
  flash: number;
  /** The fighter that gets the credit if this dies. */
  attacker: number;
}

export interface Slot {
  weapon: number;
  loaded: number;
  spareMagazines: number;
}

export interface Fighter extends Body {
  command: number;
  character: number;
  /** The first is in hand. */
  slots: Slot[];
  /** These five count ticks down. */
  cooldown: number;
  reloading: number;
  dashing: number;
  shielded: number;
  respawning: number;
  score: number;
  /** Kills since the last death. */
  streak: number;
}

export interface Bullet extends Point {
  angle: number;
  pace: number;
  ticksLeft: number;
  weapon: number;
  owner: number;
  /** The bodies that it has hit, and will now pass through. */
  struck: number[];
}

export interface Pickup extends Point {
  /** A weapon, or `MEDICINE`. */
  item: number;
}

export const MEDICINE = 0;

export interface World {
  age: number;
  seed: number;
  /** Bots take the seats that players leave free. */
  seats: number;
  /** Once somebody has won, the ticks until the next round. */
  truce: number;
  fighters: Fighter[];
  barrels: Body[];
  bullets: Bullet[];
  pickups: Pickup[];
}

export function createWorld(seed: number): World {
  return { age: 0, seed, seats: 9, truce: 0, fighters: [], barrels: [], bullets: [], pickups: [] };
}

export function createBody(id: number, at: Point, health: number): Body {
  return { id, radius: 220, speedX: 0, speedY: 0, health, flash: 0, attacker: 0, ...at };
}

export const isAlive = (body: Body) => body.health > 0;

export const findFighter = (world: World, id: number) => world.fighters.find((fighter) => fighter.id === id);

export const ranking = (world: World) => [...world.fighters].sort((first, second) => second.score - first.score);

/** An open place, away from the fighters if there is one. */
export function freePlace(world: World): Point {
  for (let gap = 4000; ; gap -= 100) {
    const at = offset(ORIGIN, random(world, TURN), GLADE_RADIUS - random(world, GLADE_RADIUS));
    if (!isBlocked(at, 450) && world.fighters.every((fighter) => distance(at, fighter) > gap)) return at;
  }
}

/** The closest of the items that are within `range`, and wanted. */
export function nearest<Item extends Point>(from: Point, items: Item[], range: number, isWanted: (item: Item) => unknown) {
  let found: Item | undefined;
  for (const item of items) {
    if (distance(from, item) < range && isWanted(item)) {
      range = distance(from, item);
      found = item;
    }
  }
  return found;
}
