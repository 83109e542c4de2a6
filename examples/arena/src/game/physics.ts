import { type Grid, touching } from "./grid";
import { GLADE_RADIUS, obstacleGrid } from "./map";
import { ORIGIN, type Point, angleTo, cosine, distance, sine } from "./maths";
import type { Body } from "./world";

export function accelerate(body: Body, angle: number, strength: number) {
  body.speedX += cosine(angle, strength);
  body.speedY += sine(angle, strength);
}

export function shift(point: Point, angle: number, length: number) {
  point.x += cosine(angle, length);
  point.y += sine(angle, length);
}

export function moveBody(body: Body, bodies: Grid<Body>) {
  body.x += body.speedX;
  body.y += body.speedY;
  body.speedX = ((body.speedX * 5) / 6) | 0;
  body.speedY = ((body.speedY * 5) / 6) | 0;
  if (body.flash) body.flash--;

  for (const other of touching(bodies, body, body.radius)) {
    if (other !== body) accelerate(body, angleTo(other, body), 14);
  }
  for (const obstacle of touching(obstacleGrid, body, body.radius)) {
    shift(body, angleTo(obstacle, body), body.radius + obstacle.radius - distance(obstacle, body));
  }
  shift(body, angleTo(body, ORIGIN), Math.max(0, distance(body, ORIGIN) - GLADE_RADIUS));
}
