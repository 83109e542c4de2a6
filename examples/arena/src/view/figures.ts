// How each thing in the glade is put together from sprites.

import { CHARACTERS } from "../game/characters";
import { aimOf } from "../game/commands";
import { RELOAD_TICKS, fullHealthOf } from "../game/fighters";
import { type Obstacle, Scenery } from "../game/map";
import { type Point, QUARTER_TURN, cosine, distance, offset, sine } from "../game/maths";
import { Projectile, WEAPONS } from "../game/weapons";
import { type Body, type Bullet, type Fighter, MEDICINE, type Pickup } from "../game/world";
import { player } from "../player";
import { Sprite } from "./atlas";
import { Style, draw } from "./renderer";

export const above = (at: Point, height: number, right = 0): Point => ({ x: at.x + right, y: at.y - height });

function drawShadow(at: Point) {
  draw(Style.Fogged, Sprite.Disc, above(at, -210), 520, 220, 0x001, 0.4);
}

export function drawObstacle(obstacle: Obstacle, fighters: Fighter[], time: number) {
  const size = 2100 + obstacle.variety * 8;
  if (obstacle.scenery === Scenery.Tree) {
    const crown = above(obstacle, size * 0.38);
    // A tree turns clear when somebody is behind it.
    const opacity = Math.min(1, ...fighters.map((fighter) => 0.3 + (distance(crown, fighter) / 900) ** 4));
    draw(Style.Tall, Sprite.Pine, crown, size, size, obstacle.variety & 1 ? 0xfff : 0xacf, opacity, Math.sin(time / 50 + size) * 3);
  } else if (obstacle.scenery === Scenery.Wall) {
    draw(Style.Tall, Sprite.Stone, obstacle, 610, 610, 0x445);
    draw(Style.Tall, Sprite.Stone, above(obstacle, 240 + obstacle.variety), 610, 610, 0xaab);
  } else {
    for (const angle of [-70, 70]) draw(Style.Tall, Sprite.Stone, above(obstacle, -100), 760, 170, 0x643, 1, angle);
  }
}

export function drawBarrel(barrel: Body) {
  const size = 620 + barrel.flash * 16;
  drawShadow(barrel);
  draw(Style.Tall, Sprite.Barrel, barrel, size, size, 0xfff, 1, barrel.speedX, barrel.flash / 6);
}

export function drawPickup({ item, ...at }: Pickup, time: number) {
  const colour = item === MEDICINE ? 0xf56 : WEAPONS[item].colour;
  const floating = above(at, 80 + sine(time * 10, 50));
  draw(Style.Additive, Sprite.Ring, above(at, -160), 700, 340, colour, 0.5);
  if (item === MEDICINE) draw(Style.Unlit, Sprite.Medicine, floating, 480, 480);
  else draw(Style.Unlit, Sprite.FirstWeapon + item, floating, 800, 800, colour, 1, -50);
}

export function drawFighter(fighter: Fighter, at: Point, isLeader: boolean, time: number) {
  const isOwn = fighter.id === player.id;
  const style = isOwn ? Style.Unlit : Style.Fogged;
  const { coat } = CHARACTERS[fighter.character];
  const { weapon } = fighter.slots[0];
  const aim = aimOf(fighter.command);
  const facing = cosine(aim, 1000) < 0 ? -1 : 1;
  const flash = fighter.flash / 6;
  const stride = sine(time * 60, Math.min(60, Math.hypot(fighter.speedX, fighter.speedY)));
  const bob = Math.abs(stride);

  drawShadow(at);
  if (isOwn) {
    draw(Style.Additive, Sprite.Ring, above(at, -210), 760, 380, 0xfc6, 0.7);
    draw(Style.Additive, Sprite.Streak, offset(at, aim, 2000), 3200, 160, 0xfc6, 0.2, aim);
  }
  for (const side of [-1, 1]) draw(style, Sprite.Coat, above(at, stride * side - 200, side * 90), 180, 160, 0x544, 1, 0, flash);
  draw(style, Sprite.Coat, above(at, bob - 40), 460, 400, coat, 1, fighter.speedX / 3, flash);
  draw(style, Sprite.FirstFace + fighter.character, above(at, 260 + bob, facing * 20), -facing * 680, 680, 0xfff, 1, stride / 6, flash);

  if (isLeader) draw(style, Sprite.Crown, above(at, 560 + bob), 440, 440, 0xfff, 1, stride / 3);

  // A gun kicks back, a blade sweeps round, and either spins while it is reloaded.
  const { magazine, interval, colour } = WEAPONS[weapon];
  const kick = Math.min(1, fighter.cooldown / interval) ** 3;
  const swing = magazine ? -kick * 40 + (fighter.reloading * 2048) / RELOAD_TICKS : kick * 400 - 150;
  const hand = offset(above(at, -30), aim, magazine ? 300 - kick * 120 : 300 + kick * 200);
  draw(style, Sprite.FirstWeapon + weapon, hand, 760, facing * 760, colour, 1, aim + swing * facing, flash);

  const share = fighter.health / fullHealthOf(fighter);
  const barHeight = isLeader ? 800 : 650;
  draw(style, Sprite.Bar, above(at, barHeight), 600, 110, 0x012);
  draw(style, Sprite.Bar, above(at, barHeight, (share - 1) * 250), share * 555, 65, isOwn ? 0x6f6 : fighter.id > 0 ? 0x6cf : 0xf55);
  if (fighter.shielded) draw(Style.Additive, Sprite.Ring, above(at, 120), 1100, 1100, 0x6cf, fighter.shielded / 60);
}

export function drawBullet(bullet: Bullet, at: Point, time: number) {
  const { projectile, colour, calibre } = WEAPONS[bullet.weapon];
  const { angle } = bullet;
  if (projectile === Projectile.Slash) {
    draw(Style.Additive, Sprite.Slash, offset(at, angle, -calibre), calibre * 3, calibre * 3, colour, bullet.ticksLeft / 4, angle);
  } else if (projectile === Projectile.Blade) {
    draw(Style.Unlit, Sprite.Blade, at, 480, 480, colour, 1, time * 50, 0.3);
  } else if (projectile === Projectile.Grenade) {
    draw(Style.Unlit, Sprite.Coat, above(at, sine((time * 30) % 512, bullet.pace * 2)), 240, 240, colour, 1, bullet.pace * QUARTER_TURN / 20, bullet.ticksLeft & 4);
  } else if (projectile !== Projectile.Flame && projectile !== Projectile.Beam) {
    draw(Style.Additive, Sprite.Glow, at, 1000, 400, projectile === Projectile.Bullet ? 0xf83 : colour, 1, angle);
    draw(Style.Additive, Sprite.Streak, at, 200 + bullet.pace, 600, 0xffc, 1, angle);
  }
}
