// What players and bots have in common: they walk, shoot, collect, die and come back.

import { Button, aimOf, characterOf, headingOf } from "./commands";
import { Happening, report } from "./events";
import { ORIGIN, distance, offset, random } from "./maths";
import { accelerate } from "./physics";
import { KNIFE, PISTOL, WEAPONS } from "./weapons";
import { type Fighter, MEDICINE, type Pickup, type Slot, type World } from "./world";
import { createBody, findFighter, freePlace, isAlive } from "./world";

export const WINNING_SCORE = 13;
export const RELOAD_TICKS = 60;
export const DASH_TICKS = 70;
const RESPAWN_TICKS = 130;
const SHIELD_TICKS = 100;
const TRUCE_TICKS = 300;
const KILLS_PER_LEVEL = 3;

export const levelOf = (fighter: Fighter) => (fighter.score / KILLS_PER_LEVEL) | 0;
export const fullHealthOf = (fighter: Fighter) => 100 + levelOf(fighter) * 10;

function createSlot(weapon: number): Slot {
  return { weapon, loaded: WEAPONS[weapon].magazine, spareMagazines: weapon === PISTOL ? 5 : 2 };
}

/** The fighter comes to life in its first tick. */
export function createFighter(id: number): Fighter {
  return {
    command: 0,
    character: 0,
    slots: [],
    cooldown: 0,
    reloading: 0,
    dashing: 0,
    shielded: 0,
    respawning: 1,
    score: 0,
    streak: 0,
    ...createBody(id, ORIGIN, 0),
  };
}

function respawn(world: World, fighter: Fighter) {
  Object.assign(fighter, createBody(fighter.id, freePlace(world), fullHealthOf(fighter)));
  fighter.slots = [createSlot(PISTOL), createSlot(KNIFE)];
  fighter.shielded = SHIELD_TICKS;
  fighter.reloading = 0;
  fighter.streak = 0;
  report(Happening.Spawn, fighter, fighter.id);
}

function reward(world: World, killer: Fighter) {
  killer.streak++;
  if (++killer.score % KILLS_PER_LEVEL === 0 && isAlive(killer)) {
    killer.health = fullHealthOf(killer);
    report(Happening.LevelUp, killer, killer.id);
  }
  if (killer.score === WINNING_SCORE) {
    world.truce = TRUCE_TICKS;
    report(Happening.Victory, killer, killer.id);
  }
}

function die(world: World, fighter: Fighter) {
  const killer = findFighter(world, fighter.attacker);
  const { weapon } = fighter.slots[0];
  fighter.respawning = RESPAWN_TICKS;
  world.pickups.push({ x: fighter.x, y: fighter.y, item: weapon > PISTOL ? weapon : MEDICINE });
  report(Happening.Kill, fighter, fighter.attacker, fighter.id);
  if (killer && killer !== fighter && !world.truce) reward(world, killer);
}

function shoot(world: World, fighter: Fighter, slot: Slot) {
  const weapon = WEAPONS[slot.weapon];
  const aim = aimOf(fighter.command);
  for (let pellet = 0; pellet < weapon.pellets; pellet++) {
    world.bullets.push({
      angle: aim + random(world, weapon.spread * 2 + 1) - weapon.spread,
      pace: weapon.pace + random(world, 30),
      ticksLeft: weapon.lifetime,
      weapon: slot.weapon,
      owner: fighter.id,
      struck: [],
      ...offset(fighter, aim, 200),
    });
  }
  if (slot.loaded) slot.loaded--;
  fighter.cooldown = weapon.interval;
  fighter.shielded = 0;
  accelerate(fighter, aim, -weapon.recoil);
  report(Happening.Shot, fighter, fighter.id, slot.weapon, aim);
}

function handleWeapon(world: World, fighter: Fighter, pressed: number) {
  const [slot, other] = fighter.slots;
  const { magazine } = WEAPONS[slot.weapon];
  const isEmpty = magazine && !slot.loaded;

  if (pressed & Button.Swap) {
    fighter.slots.reverse();
    fighter.reloading = 0;
    report(Happening.Reload, fighter, fighter.id);
  } else if (fighter.reloading) {
    if (!--fighter.reloading) {
      slot.loaded = magazine;
      slot.spareMagazines--;
      report(Happening.Reload, fighter, fighter.id);
    }
  } else if (slot.spareMagazines && (isEmpty || (pressed & Button.Reload && slot.loaded < magazine))) {
    fighter.reloading = RELOAD_TICKS;
    report(Happening.Reload, fighter, fighter.id);
  } else if (isEmpty) {
    fighter.slots = [other, createSlot(other.weapon === KNIFE ? PISTOL : KNIFE)];
  } else if (fighter.command & Button.Fire && !fighter.cooldown) {
    shoot(world, fighter, slot);
  }
}

/** Gives whether the pick-up was taken. A new weapon goes into the hand, and the one that was there onto the back. */
function collect(fighter: Fighter, pickup: Pickup): boolean {
  if (distance(fighter, pickup) > 480) return false;
  if (pickup.item === MEDICINE) {
    fighter.health = Math.min(fighter.health + 50, fullHealthOf(fighter));
  } else {
    fighter.slots = [createSlot(pickup.item), fighter.slots[0]];
    fighter.reloading = 0;
  }
  report(Happening.Pickup, fighter, fighter.id, pickup.item);
  return true;
}

export function updateFighter(world: World, fighter: Fighter, command: number) {
  const pressed = command & ~fighter.command;
  fighter.command = command;
  fighter.character = characterOf(command) - 1;
  if (fighter.cooldown) fighter.cooldown--;
  if (fighter.dashing) fighter.dashing--;
  if (fighter.shielded) fighter.shielded--;

  if (fighter.respawning) {
    if (!--fighter.respawning) respawn(world, fighter);
  } else if (!isAlive(fighter)) {
    die(world, fighter);
  } else {
    if (command & Button.Move) accelerate(fighter, headingOf(command), 10 + (levelOf(fighter) >> 1));
    if (pressed & Button.Dash && !fighter.dashing) {
      fighter.dashing = DASH_TICKS;
      accelerate(fighter, command & Button.Move ? headingOf(command) : aimOf(command), 220);
      report(Happening.Dash, fighter, fighter.id);
    }
    handleWeapon(world, fighter, pressed);
    world.pickups = world.pickups.filter((pickup) => !collect(fighter, pickup));
  }
}
