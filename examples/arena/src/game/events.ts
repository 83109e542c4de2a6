// What the rules tell the screen and the speakers. Nothing here comes back into the world.

import type { Point } from "./maths";

export const enum Happening {
  // A player's own events, up to `Reload`, are shown as soon as they are predicted.
  Shot,
  Trail,
  Dash,
  Reload,
  Ricochet,
  Wound,
  Explosion,
  Kill,
  Pickup,
  Spawn,
  LevelUp,
  Victory,
  Round,
}

export interface GameEvent extends Point {
  happening: Happening;
  /** The id of the fighter that caused it. */
  cause: number;
  angle: number;
  /** The weapon; for a wound or a kill, the victim's id; for an explosion, its radius. */
  subject: number;
}

/** The events of the last step. */
export const events: GameEvent[] = [];

export function report(happening: Happening, at: Point, cause: number, subject = 0, angle = 0) {
  events.push({ x: at.x, y: at.y, happening, cause, subject, angle });
}
