// Whole numbers only. Engines may round Math.sin and Math.atan2 differently, and one bit would split a game in two.

export interface Point {
  x: number;
  y: number;
}

export interface Circle extends Point {
  radius: number;
}

/** Angles are in 1024ths of a turn, clockwise from the right. */
export const TURN = 1024;
export const HALF_TURN = 512;
export const QUARTER_TURN = 256;

/** `length` times the sine, by Bhaskara's formula. */
export function sine(angle: number, length: number): number {
  const rest = angle & (HALF_TURN - 1);
  const arch = rest * (HALF_TURN - rest);
  return (((angle & HALF_TURN ? -4 : 4) * length * arch) / (327680 - arch)) | 0;
}

export function cosine(angle: number, length: number): number {
  return sine(angle + QUARTER_TURN, length);
}

export function offset(from: Point, angle: number, length: number): Point {
  return { x: from.x + cosine(angle, length), y: from.y + sine(angle, length) };
}

export function distance(from: Point, to: Point): number {
  const across = to.x - from.x;
  const down = to.y - from.y;
  return Math.sqrt(across * across + down * down) | 0;
}

/** Finds the angle by halving. */
export function angleTo(from: Point, to: Point): number {
  let angle = 0;
  for (let step = QUARTER_TURN; step; step >>= 1) {
    angle += cosine(angle, to.y - from.y) > sine(angle, to.x - from.x) ? step : -step;
  }
  return angle;
}

/** The shortest turn from one angle towards another, but no more than `limit` either way. */
export function turnTowards(from: number, to: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, ((to - from + HALF_TURN) & (TURN - 1)) - HALF_TURN));
}

/** A number from 0 to `limit` - 1, from Lehmer's generator. */
export function random(generator: { seed: number }, limit: number): number {
  generator.seed = (generator.seed * 48271) % 2147483647;
  return generator.seed % limit;
}

export const ORIGIN: Point = { x: 0, y: 0 };
