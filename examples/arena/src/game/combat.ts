// Bullets, explosions and what they do.

import { Happening, report } from "./events";
import { type Grid, touching } from "./grid";
import { obstacleGrid } from "./map";
import { HALF_TURN, type Point, angleTo, distance, turnTowards } from "./maths";
import { accelerate, shift } from "./physics";
import { Projectile, WEAPONS } from "./weapons";
import { type Body, type Bullet, type World, findFighter, isAlive, nearest } from "./world";

/** A bullet moves in strides of at most this, so that it cannot jump over anything. */
const LONGEST_STRIDE = 240;

function hurt(world: World, body: Body, attacker: number, damage: number, angle: number) {
  const fighter = findFighter(world, body.id);
  accelerate(body, angle, damage * 2);
  if (fighter?.shielded || world.truce || !isAlive(body)) return;
  // Bots pull their punches.
  body.health -= attacker < 0 ? ((damage * 2) / 3) | 0 : damage;
  body.flash = 6;
  body.attacker = attacker;
  report(fighter ? Happening.Wound : Happening.Ricochet, body, attacker, body.id, angle);
}

export function explode(world: World, at: Point, radius: number, owner: number) {
  report(Happening.Explosion, at, owner, radius);
  for (const body of [...world.fighters, ...world.barrels]) {
    // Your own explosion hurts you half as much.
    const damage = (radius + body.radius - distance(at, body)) >> (body.id === owner ? 5 : 4);
    if (damage > 0) hurt(world, body, owner, damage, angleTo(at, body));
  }
}

/** Gives whether the bullet flies on. */
export function updateBullet(world: World, bullet: Bullet, bodies: Grid<Body>): boolean {
  const weapon = WEAPONS[bullet.weapon];
  const isFairGame = (body: Body) => isAlive(body) && body.id !== bullet.owner && !bullet.struck.includes(body.id);

  if (weapon.projectile === Projectile.Grenade) bullet.pace = ((bullet.pace * 24) / 25) | 0;
  if (weapon.projectile === Projectile.Wisp) {
    const prey = nearest(bullet, world.fighters, 2600, isFairGame);
    if (prey) bullet.angle += turnTowards(bullet.angle, angleTo(bullet, prey), 9);
  }

  for (let rest = bullet.pace; rest > 0 && bullet.ticksLeft; rest -= LONGEST_STRIDE) {
    shift(bullet, bullet.angle, Math.min(rest, LONGEST_STRIDE));
    if (weapon.projectile > Projectile.Bullet || weapon.pace > LONGEST_STRIDE) {
      report(Happening.Trail, bullet, bullet.owner, bullet.weapon, bullet.angle);
    }

    for (const body of touching(bodies, bullet, weapon.calibre).filter(isFairGame)) {
      hurt(world, body, bullet.owner, weapon.damage, bullet.angle);
      bullet.struck.push(body.id);
      if (!weapon.pierces) bullet.ticksLeft = 0;
    }

    const [obstacle] = touching(obstacleGrid, bullet, 0);
    if (obstacle) {
      const normal = angleTo(obstacle, bullet);
      report(Happening.Ricochet, bullet, bullet.owner, bullet.weapon, normal);
      shift(bullet, normal, obstacle.radius - distance(obstacle, bullet));
      bullet.angle = 2 * normal + HALF_TURN - bullet.angle;
      bullet.struck = [];
      if (!weapon.bounces) bullet.ticksLeft = 0;
    }
  }

  if (--bullet.ticksLeft > 0) return true;
  if (weapon.blast) explode(world, bullet, weapon.blast, bullet.owner);
  return false;
}
