import { ORIGIN, type Point } from "../game/maths";
import { stage } from "../page";

/** Every screen shows the same area of the glade, whatever its shape: a square of this side. */
const VIEW_UNITS = 9600;

export const camera = {
  x: 0,
  y: 0,
  halfWidth: 0,
  halfHeight: 0,
  /** Units to a CSS pixel. */
  scale: 0,
  shake: 0,
  playerOnScreen: ORIGIN,
};

export const scatter = (range: number) => (Math.random() - 0.5) * range;

/** Eases towards `goal`. `ticks` is the time since the last frame. */
export function moveCamera(goal: Point, subject: Point, ticks: number) {
  const sharpness = Math.min(devicePixelRatio, 2);
  const width = (innerWidth * sharpness) | 0;
  const height = (innerHeight * sharpness) | 0;
  if (stage.width !== width || stage.height !== height) {
    stage.width = width;
    stage.height = height;
  }
  camera.scale = VIEW_UNITS / Math.sqrt(innerWidth * innerHeight);
  camera.halfWidth = (innerWidth * camera.scale) / 2;
  camera.halfHeight = (innerHeight * camera.scale) / 2;

  const easing = 1 - 0.88 ** ticks;
  camera.x += (goal.x - camera.x) * easing + scatter(camera.shake);
  camera.y += (goal.y - camera.y) * easing + scatter(camera.shake);
  camera.shake *= 0.8 ** ticks;
  camera.playerOnScreen = {
    x: (subject.x - camera.x + camera.halfWidth) / camera.scale,
    y: (subject.y - camera.y + camera.halfHeight) / camera.scale,
  };
}

/** The place in the glade under a pixel. */
export function fromScreen(pixel: Point): Point {
  return { x: pixel.x * camera.scale + camera.x - camera.halfWidth, y: pixel.y * camera.scale + camera.y - camera.halfHeight };
}

export function isInView(at: Point): boolean {
  return Math.abs(at.x - camera.x) < camera.halfWidth + 2400 && Math.abs(at.y - camera.y) < camera.halfHeight + 2400;
}
