// What a player or a bot does in one tick, as the bits of one number.

import { TURN } from "./maths";

export const enum Button {
  Move = 1 << 15,
  Fire = 1 << 16,
  Swap = 1 << 17,
  Reload = 1 << 18,
  Dash = 1 << 19,
}

/** The heading keeps its top five bits. `character` counts from 1; with 0 the player only watches. */
export function createCommand(aim: number, heading: number, buttons: number, character: number): number {
  return (aim & (TURN - 1)) | (((heading + 16) & (TURN - 32)) << 5) | buttons | (character << 20);
}

export const aimOf = (command: number) => command & (TURN - 1);
export const headingOf = (command: number) => (command >> 5) & (TURN - 32);
export const characterOf = (command: number) => command >> 20;
