import { type Point, cosine, sine } from "../game/maths";
import { Sprite } from "./atlas";
import { isInView, scatter } from "./camera";
import { stain } from "./ground";
import { Style, draw } from "./renderer";

export interface Look {
  style: Style;
  sprite: Sprite;
  size: number;
  colour: number;
  ticks: number;
  pace: number;
  /** How much it swells over its life; -1 shrinks it to nothing. */
  growth: number;
  /** It flies in an arc, and stays on the ground where it lands. */
  falls?: boolean;
}

interface Particle extends Point {
  look: Look;
  angle: number;
  pace: number;
  /** From 0 to 1 over its life. */
  progress: number;
}

export let particles: Particle[] = [];

export const SPARK: Look = { style: Style.Additive, sprite: Sprite.Disc, size: 70, colour: 0xfc6, ticks: 16, pace: 90, growth: -1 };
export const FIRE: Look = { style: Style.Additive, sprite: Sprite.Glow, size: 700, colour: 0xf62, ticks: 26, pace: 16, growth: -0.5 };
export const SMOKE: Look = { style: Style.Tall, sprite: Sprite.Glow, size: 500, colour: 0x999, ticks: 50, pace: 20, growth: 2 };
export const RING: Look = { style: Style.Additive, sprite: Sprite.Ring, size: 300, colour: 0xfc6, ticks: 18, pace: 0, growth: 4 };
export const BLOOD: Look = { style: Style.Flat, sprite: Sprite.Disc, size: 70, colour: 0xa12, ticks: 18, pace: 80, growth: 0.6, falls: true };
export const SHELL: Look = { style: Style.Flat, sprite: Sprite.Bar, size: 45, colour: 0xfc4, ticks: 22, pace: 50, growth: 0, falls: true };

/** Sends particles out around `angle`, over an arc of `spread`. */
export function emit(look: Look, at: Point, count = 1, angle = 0, spread = 1024) {
  // A hidden tab draws nothing, so nothing would take its particles away.
  while (count-- && particles.length < 2000 && isInView(at)) {
    particles.push({ x: at.x, y: at.y, look, angle: angle + scatter(spread), pace: look.pace * (1 + scatter(1.6)), progress: 0 });
  }
}

export function drawParticles(ticks: number) {
  particles = particles.filter((particle) => {
    const { look, angle, progress } = particle;
    const size = look.size * (1 + look.growth * progress);
    if (look.falls) {
      draw(look.style, look.sprite, { x: particle.x, y: particle.y - sine(progress * 512, 250) }, size, size, look.colour, 1, angle + progress * 1024);
    } else {
      draw(look.style, look.sprite, particle, size, size, look.colour, 1 - progress, angle);
    }

    particle.x += cosine(angle, particle.pace * (1 - progress) * ticks);
    particle.y += sine(angle, particle.pace * (1 - progress) * ticks);
    particle.progress += ticks / look.ticks;
    if (particle.progress < 1) return true;
    if (look.falls) stain(look.sprite, particle, size * (1 + scatter(1)), size * 0.7, look.colour, 0.7, angle);
  });
}
