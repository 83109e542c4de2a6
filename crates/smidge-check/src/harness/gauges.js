// For the search: how near the game's comparisons come to the outcome that they have not had. `Program::with_gauges`
// writes the calls.
import { globals } from "./natives.js";
import { state } from "./state.js";

/**
 * `Reading` of `sights.rs`, with the last frame in which the comparison was made, and in how many it was.
 * @typedef {{ id: number, outcome: boolean, distance: number, frame: number, standing: number | null, last: number, frames: number }} Reading
 */

/** By id, since the last look. @type {Map<number, Reading>} */
const readings = new Map();
/** The outcomes that each has had, as two bits. */
const outcomesHad = new Uint8Array(1 << 16);
const BOTH_OUTCOMES = 3;
const FEW_FRAMES = 6;

/** @param {number} id @param {any} left @param {any} right */
function gauge(id, left, right) {
  const outcome = id & 2 ? (id & 1 ? left >= right : left > right) : id & 1 ? left <= right : left < right;
  const had = outcomesHad[id >> 2] ?? BOTH_OUTCOMES;
  if (had !== BOTH_OUTCOMES && typeof left === "number" && typeof right === "number") {
    const has = (outcomesHad[id >> 2] = had | (outcome ? 1 : 2));
    const distance = has === BOTH_OUTCOMES ? -1 : left > right ? left - right : right - left;
    if (distance < Infinity) read(id, outcome, distance);
  }
  return outcome;
}

/** @param {number} id @param {boolean} outcome @param {number} distance */
function read(id, outcome, distance) {
  const { frame } = state;
  const reading = readings.get(id);
  if (!reading) return void readings.set(id, { id, outcome, distance, frame, standing: distance, last: frame, frames: 1 });
  if (distance < reading.distance) Object.assign(reading, { distance, frame });
  if (reading.last !== frame || distance < (reading.standing ?? 0)) reading.standing = distance;
  if (reading.last !== frame) reading.frames++;
  reading.last = frame;
}

export function takeReadings() {
  const taken = Array.from(readings.values());
  for (const reading of taken) if (reading.last < state.frame - FEW_FRAMES || reading.frames < FEW_FRAMES) reading.standing = null;
  readings.clear();
  return taken;
}

export function installGauges() {
  Object.defineProperty(globals, "smidgeGauge", { value: gauge });
}
