// Turns the game's events into particles, light, sound and words.

import { announce } from "../audio/commentator";
import { play, playAt } from "../audio/synthesiser";
import { CHARACTERS } from "../game/characters";
import { type GameEvent, Happening, events } from "../game/events";
import { WINNING_SCORE, levelOf } from "../game/fighters";
import { ORIGIN, QUARTER_TURN, angleTo, distance, offset } from "../game/maths";
import { Projectile, WEAPONS } from "../game/weapons";
import { type Fighter, MEDICINE, type World, findFighter, isAlive } from "../game/world";
import { player } from "../player";
import { Sprite } from "./atlas";
import { camera } from "./camera";
import { paintGround, stain } from "./ground";
import { BLOOD, FIRE, RING, SHELL, SMOKE, SPARK, emit } from "./particles";

const STREAK_NAMES = ["Double kill", "Triple kill", "Rampage", "Unstoppable", "Legend of the glade"];
const VERBS = ["felled", "pruned", "mulched", "uprooted", "composted"];

const titleOf = (fighter: Fighter) => (fighter.id === player.id ? "You" : CHARACTERS[fighter.character].title);

function showShot(event: GameEvent) {
  const weapon = WEAPONS[event.subject];
  const muzzle = offset(event, event.angle, 560);
  const isGun = weapon.projectile === Projectile.Bullet;
  playAt(event, weapon.tone, 0.15 + weapon.interval / 90, weapon.projectile < Projectile.Grenade ? 0.7 : 0.1, 3, 0.3 + weapon.interval / 100);
  if (event.cause === player.id) camera.shake += Math.abs(weapon.recoil) * 2;
  if (weapon.magazine) emit({ ...FIRE, size: 1000, ticks: 5, colour: isGun ? 0xfc6 : weapon.colour }, muzzle, 2);
  if (isGun) {
    emit(SPARK, muzzle, 3, event.angle, 150);
    emit(SHELL, event, 1, event.angle - QUARTER_TURN, 150);
  }
}

function showTrail(event: GameEvent) {
  const { projectile, colour } = WEAPONS[event.subject];
  if (projectile === Projectile.Flame) emit({ ...FIRE, ticks: 7 }, event);
  else if (projectile === Projectile.Rocket) emit({ ...SMOKE, size: 300 }, event);
  else if (projectile === Projectile.Beam) emit({ ...RING, sprite: Sprite.Streak, size: 520, growth: 0, colour }, event, 2, event.angle, 0);
  else emit({ ...FIRE, size: 300, pace: 4, colour }, event);
}

function showExplosion(event: GameEvent) {
  emit({ ...SMOKE, pace: 60, size: 800 }, event, 14);
  emit({ ...FIRE, pace: 70, size: 1400 }, event, 24);
  emit({ ...SPARK, pace: 150, ticks: 30 }, event, 30);
  emit({ ...RING, size: event.subject / 2, ticks: 12 }, event);
  stain(Sprite.Glow, event, 2600, 2600, 0x000, 0.8, 0);
  playAt(event, 90, 1.4, 0.8, 3, 1.6);
  camera.shake += Math.max(0, 700 - distance(event, camera) / 10);
}

function showKill(event: GameEvent, victim: Fighter, killer = victim) {
  emit(BLOOD, event, 40);
  emit({ ...BLOOD, sprite: Sprite.FirstFace + victim.character, size: 560, colour: 0xaaa, ticks: 40, pace: 50, growth: -0.3 }, event);
  stain(Sprite.Glow, event, 1300, 1000, BLOOD.colour, 0.8, 0);
  playAt(event, 300, 0.5, 0.2, 3, 0.7);

  if (killer.id === player.id || victim.id === player.id) {
    const whom = killer === victim ? "yourself" : victim.id === player.id ? "you" : titleOf(victim);
    const deed = `${titleOf(killer)} ${VERBS[Math.floor(Math.random() * VERBS.length)]} ${whom}`;
    announce((victim.id !== player.id && STREAK_NAMES[killer.streak - 2]) || deed);
    play(880, 0.5, 0, 0, 0.3);
    camera.shake += 200;
  }
  if (killer.score === WINNING_SCORE - 1 && player.character) announce(`Match point, ${titleOf(killer)}`);
}

function show(world: World, event: GameEvent) {
  const cause = findFighter(world, event.cause);
  const isOwn = event.cause === player.id;
  switch (event.happening) {
    case Happening.Shot:
      return showShot(event);
    case Happening.Trail:
      return showTrail(event);
    case Happening.Explosion:
      return showExplosion(event);
    case Happening.Kill:
      return showKill(event, findFighter(world, event.subject)!, cause);
    case Happening.Dash:
      emit({ ...SMOKE, ticks: 24 }, event, 6);
      return playAt(event, 100, 0.25, 1, -3, 0.4);
    case Happening.Reload:
      return playAt(event, 900, 0.06, 0.6, 1, 0.3);
    case Happening.Ricochet:
      emit(SPARK, event, 4, event.angle, 300);
      return playAt(event, 1400, 0.06, 0.6, 1, 0.15);
    case Happening.Wound:
      emit(BLOOD, event, 5, event.angle, 200);
      if (event.subject === player.id) camera.shake += 120;
      return playAt(event, isOwn ? 1200 : 200, 0.1, 0.3, 2, 0.4);
    case Happening.Pickup:
      emit(RING, event);
      if (isOwn && event.subject !== MEDICINE) announce(WEAPONS[event.subject].title);
      return playAt(event, 440, 0.3, 0, -2, 0.3);
    case Happening.Spawn:
      return emit({ ...RING, colour: 0x6cf, size: 3000, growth: -1 }, event);
    case Happening.LevelUp:
      emit({ ...SPARK, ticks: 40 }, event, 40);
      if (isOwn) announce(`Level ${levelOf(cause!) + 1}`);
      return playAt(event, 330, 1, 0, -2, 0.4);
    case Happening.Victory:
      if (player.character) announce(`${titleOf(cause!)} won the night!`);
      return play(220, 2, 0, -2, 0.5);
    case Happening.Round:
      paintGround();
      if (player.character) announce("Fight!");
  }
}

/**
 * A tick is stepped again for each frame until it is confirmed, and its events may change on the way. So they are shown
 * once it is confirmed; but the player's own actions, which need no guessing, are shown the first time.
 */
export function showEvents(world: World, isConfirmed: boolean, isFirstTime: boolean) {
  for (const event of events) {
    if (event.cause === player.id && event.happening <= Happening.Reload ? isFirstTime : isConfirmed) show(world, event);
  }
  if (!isConfirmed || world.age % 8) return;
  for (const fighter of world.fighters) {
    if (!isAlive(fighter) || !(fighter.speedX || fighter.speedY)) continue;
    const heading = angleTo(ORIGIN, { x: fighter.speedX, y: fighter.speedY });
    const foot = offset({ x: fighter.x, y: fighter.y + 200 }, heading + QUARTER_TURN, world.age & 8 ? 70 : -70);
    stain(Sprite.Disc, foot, 130, 80, fighter.health < 40 ? BLOOD.colour : 0x112, 0.25, heading);
  }
}
