import type { World } from "./world";

/** A hash of every number in the world, in order. Keys are left out, since each build names them differently. */
export function hashOf(world: World): number {
  let hash = 0;
  JSON.stringify(world, (_key, value) => {
    if (typeof value === "number") {
      if (!Number.isInteger(value)) throw new Error(`the world holds ${value}`);
      hash = Math.imul(hash ^ value, 0x9e3779b1) + (hash >>> 15);
    }
    return value;
  });
  return hash >>> 0;
}
