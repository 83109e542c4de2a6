// One tick of the game: the same world and commands always give the same world.

import type { Commands } from "../net/lockstep";
import { botCommand } from "./bots";
import { explode, updateBullet } from "./combat";
import { characterOf } from "./commands";
import { Happening, events, report } from "./events";
import { createFighter, updateFighter } from "./fighters";
import { createGrid } from "./grid";
import { ORIGIN, random } from "./maths";
import { moveBody } from "./physics";
import { PISTOL, WEAPONS } from "./weapons";
import { MEDICINE, type World, createBody, findFighter, freePlace, isAlive } from "./world";

const BARREL_COUNT = 18;
const BARREL_BLAST = 1800;
const PICKUP_COUNT = 14;

function fillSeats(world: World, commands: Commands) {
  const ids = [...commands].filter(([, command]) => characterOf(command)).map(([id]) => id);
  // A round starts after a truce, and for the first player, so that the bots get no head start.
  const isFirstPlayer = ids.length && world.fighters.every((fighter) => fighter.id < 0);
  if (isFirstPlayer || (world.truce && !--world.truce)) {
    world.fighters = [];
    world.truce = 0;
    report(Happening.Round, ORIGIN, 0);
  }
  for (let bot = -1; ids.length < world.seats; bot--) ids.push(bot);
  world.fighters = ids.map((id) => findFighter(world, id) ?? createFighter(id));
}

/** Fills the glade in its first second, and replaces things slowly after that. */
function restock(world: World) {
  if (world.age > 60 && world.age % 90) return;
  if (world.barrels.length < BARREL_COUNT) world.barrels.push(createBody(-100 - world.age, freePlace(world), 25));
  if (world.pickups.length > PICKUP_COUNT + 6) world.pickups.shift();
  if (world.pickups.length < PICKUP_COUNT) {
    const item = random(world, WEAPONS.length + 1) % WEAPONS.length;
    world.pickups.push({ item: item > PISTOL ? item : MEDICINE, ...freePlace(world) });
  }
}

export function step(world: World, commands: Commands) {
  events.length = 0;
  world.age++;
  fillSeats(world, commands);
  restock(world);
  for (const fighter of world.fighters) {
    updateFighter(world, fighter, commands.get(fighter.id) ?? botCommand(world, fighter));
  }

  const bodies = [...world.fighters.filter(isAlive), ...world.barrels];
  const grid = createGrid(bodies);
  world.bullets = world.bullets.filter((bullet) => updateBullet(world, bullet, grid));
  for (const body of bodies) moveBody(body, grid);

  // A barrel bursts when its flash ends, so a chain of them goes off one by one.
  world.barrels = world.barrels.filter((barrel) => {
    if (isAlive(barrel) || barrel.flash) return true;
    explode(world, barrel, BARREL_BLAST, barrel.attacker);
  });
}
