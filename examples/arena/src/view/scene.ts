// One frame: new marks onto the ground, the light map, then the ground and all that stands on it.

import { aimOf } from "../game/commands";
import { Scenery, obstacles } from "../game/map";
import { ORIGIN, type Point, QUARTER_TURN, angleTo, distance, offset } from "../game/maths";
import { WEAPONS } from "../game/weapons";
import { type Body, type World, findFighter, isAlive, ranking } from "../game/world";
import { STICK_PIXELS, isTouching, sticks } from "../input";
import { TICK_MILLISECONDS } from "../net/lockstep";
import { player } from "../player";
import { Sprite } from "./atlas";
import { camera, fromScreen, isInView, moveCamera, scatter } from "./camera";
import { drawBarrel, drawBullet, drawFighter, drawObstacle, drawPickup } from "./figures";
import { GROUND_UNITS, bakeStains } from "./ground";
import { BLOOD, FIRE, SPARK, drawParticles, emit, particles } from "./particles";
import { Layer, Style, draw, flush } from "./renderer";

const SHADOW_LENGTH = 9000;

/** In ticks. */
let time = 0;

function flushView(source: Layer, target: Layer) {
  flush(source, target, camera, camera.halfWidth, -camera.halfHeight);
}

function drawLight(at: Point, size: number, colour: number, strength: number) {
  draw(Style.Additive, Sprite.Glow, at, size, size, colour, strength);
}

function drawLightMap(world: World, viewer: Point, aim: number) {
  // Shadows are opaque and lights are not, so the alpha channel ends up holding what the viewer cannot see.
  for (const obstacle of obstacles.filter(isInView)) {
    if (obstacle.scenery === Scenery.Fire) continue;
    const angle = angleTo(viewer, obstacle);
    const taper = SHADOW_LENGTH / (distance(viewer, obstacle) + 1);
    draw(Style.Solid, Sprite.Bar, offset(obstacle, angle, SHADOW_LENGTH / 2), SHADOW_LENGTH, obstacle.radius * 2, 0x000, 1, angle, 0, taper);
  }
  drawLight(viewer, 15000, 0xdca, 0.6);
  drawLight(offset(viewer, aim, 2200), 9000, 0xddc, 0.4);
  for (const obstacle of obstacles) {
    if (obstacle.scenery === Scenery.Fire) drawLight(obstacle, 9000 + scatter(500), 0xf72, 0.9);
  }
  for (const pickup of world.pickups) drawLight(pickup, 2200, pickup.item ? WEAPONS[pickup.item].colour : 0xf56, 0.5);
  for (const bullet of world.bullets) drawLight(bullet, 2000, WEAPONS[bullet.weapon].colour, 0.25);
  for (const particle of particles) {
    const { style, size, colour } = particle.look;
    if (style === Style.Additive) drawLight(particle, size * 5, colour, (1 - particle.progress) / 5);
  }
  flushView(Layer.Atlas, Layer.Light);
}

function drawSticks() {
  const size = STICK_PIXELS * 2 * camera.scale;
  for (const side of [0, 1]) {
    const resting = { x: side ? innerWidth - 100 : 100, y: innerHeight - 100 };
    const { centre, finger } = sticks[side] ?? { centre: resting, finger: resting };
    const knob = offset(centre, angleTo(centre, finger), Math.min(STICK_PIXELS, distance(centre, finger)));
    draw(Style.Unlit, Sprite.Ring, fromScreen(centre), size * 1.3, size * 1.3, 0xfed, 0.3);
    draw(Style.Unlit, Sprite.Disc, fromScreen(knob), size * 0.6, size * 0.6, side ? 0xf83 : 0xfed, 0.5);
  }
}

/** `fraction` is the part of a tick since `world`. Things are drawn that much further on, for displays of any rate. */
export function drawScene(world: World, fraction: number) {
  const now = performance.now() / TICK_MILLISECONDS;
  const ticks = Math.min(now - time, 6);
  time = now;

  // The camera follows the player, or whoever killed them, or the winner.
  const own = findFighter(world, player.id);
  const [leader] = ranking(world);
  const subject = own && !world.truce ? (isAlive(own) ? own : (findFighter(world, own.attacker) ?? own)) : leader;
  const placeOf = (body: Body): Point => ({ x: body.x + body.speedX * fraction, y: body.y + body.speedY * fraction });
  const viewer = subject ? placeOf(subject) : ORIGIN;
  const aim = subject ? aimOf(subject.command) : 0;
  moveCamera(offset(viewer, aim, 600), viewer, ticks);

  bakeStains();
  drawLightMap(world, viewer, aim);
  draw(Style.Flat, Sprite.Whole, ORIGIN, GROUND_UNITS, GROUND_UNITS);
  flushView(Layer.Ground, Layer.Screen);

  // Only what is in view is sorted, from the back to the front.
  const living = world.fighters.filter(isAlive);
  const standing: [number, () => void][] = [];
  const stand = (at: Point, paint: () => void) => isInView(at) && standing.push([at.y, paint]);
  for (const obstacle of obstacles) stand(obstacle, () => drawObstacle(obstacle, living, time));
  for (const barrel of world.barrels) stand(barrel, () => drawBarrel(barrel));
  for (const pickup of world.pickups) stand(pickup, () => drawPickup(pickup, time));
  for (const fighter of living) {
    stand(fighter, () => drawFighter(fighter, placeOf(fighter), fighter === leader && fighter.score > 0, time));
  }
  for (const bullet of world.bullets) stand(bullet, () => drawBullet(bullet, offset(bullet, bullet.angle, bullet.pace * fraction), time));
  for (const [, paint] of standing.sort((first, second) => first[0] - second[0])) paint();

  if (Math.random() < ticks / 2) {
    for (const obstacle of obstacles) {
      if (obstacle.scenery === Scenery.Fire) emit({ ...FIRE, pace: 24, size: 900, ticks: 36, growth: -1 }, obstacle, 1, -QUARTER_TURN, 140);
    }
    if (world.truce) emit({ ...BLOOD, style: Style.Unlit, colour: Math.random() * 0xfff, size: 100, ticks: 60 }, viewer, 8);
    // Fireflies.
    emit({ ...SPARK, colour: 0xcf6, ticks: 150, pace: 8 }, { x: camera.x + scatter(30000), y: camera.y + scatter(30000) });
  }
  drawParticles(ticks);
  if (own?.flash) draw(Style.Additive, Sprite.Bar, camera, 50000, 50000, 0xf00, own.flash / 50);
  if (isTouching) drawSticks();
  flushView(Layer.Atlas, Layer.Screen);
}
