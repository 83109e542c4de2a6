// The arena's rules, against the engine's own mathematics and brute force, and in whole games.
import { CHARACTERS } from "../../examples/arena/src/game/characters";
import { Button, createCommand } from "../../examples/arena/src/game/commands";
import { Happening, events } from "../../examples/arena/src/game/events";
import { createGrid, touching } from "../../examples/arena/src/game/grid";
import { hashOf } from "../../examples/arena/src/game/hash";
import { GLADE_RADIUS } from "../../examples/arena/src/game/map";
import { ORIGIN, angleTo, distance, random, sine } from "../../examples/arena/src/game/maths";
import { step } from "../../examples/arena/src/game/step";
import { WEAPONS } from "../../examples/arena/src/game/weapons";
import { createBody, createWorld } from "../../examples/arena/src/game/world";

function check(holds, message) {
  if (!holds) throw new Error(message);
}

const generator = { seed: 7 };
const anywhere = () => ({ x: random(generator, 24_000) - 12_000, y: random(generator, 24_000) - 12_000 });

for (let angle = -2048; angle < 2048; angle++) {
  check(Math.abs(sine(angle, 10_000) - 10_000 * Math.sin((angle * Math.PI) / 512)) < 18, `the sine of ${angle}`);
}

const circles = Array.from({ length: 500 }, () => ({ ...anywhere(), radius: random(generator, 400) }));
const grid = createGrid(circles);
for (let trial = 0; trial < 2000; trial++) {
  const at = anywhere();
  check(Math.abs(angleTo(ORIGIN, at) - (Math.atan2(at.y, at.x) * 512) / Math.PI) < 2, `the angle to ${at.x}, ${at.y}`);
  const radius = Math.max(...WEAPONS.map((weapon) => weapon.calibre));
  const expected = circles.filter((circle) => distance(at, circle) < circle.radius + radius);
  const found = touching(grid, at, radius);
  check(found.length === expected.length && expected.every((circle) => found.includes(circle)), `the grid at ${at.x}, ${at.y}`);
}

/** Player 1 fires to the right for two seconds, in the open middle of the glade. */
function duel(weapon, range, barrels = []) {
  const world = { ...createWorld(1), age: 90, seats: 0 };
  const commands = new Map([1, 2].map((id) => [id, createCommand(0, 0, 0, id)]));
  step(world, commands);
  const [shooter, target] = world.fighters;
  Object.assign(shooter, { x: -1200, y: 1000, slots: [{ weapon, loaded: WEAPONS[weapon].magazine, spareMagazines: 1 }, shooter.slots[1]] });
  Object.assign(target, { x: range - 1200, y: 1000, shielded: 0 });
  world.barrels = barrels;
  commands.set(1, createCommand(0, 0, Button.Fire, 1));
  for (let tick = 0; tick < 85; tick++) step(world, commands);
  return target;
}

check(new Set(CHARACTERS.map(({ face }) => face)).size === 13 && WEAPONS.length === 13, "13 of each");
WEAPONS.forEach(({ title, magazine }, weapon) => {
  check(duel(weapon, 800).health < 100, `${title} does no harm`);
  if (!magazine) check(duel(weapon, 3500).health === 100, `${title} reaches too far`);
});
const barrel = createBody(-100, { x: 200, y: 1000 }, 1000);
check(duel(1, 2400, [barrel]).health === 100 && barrel.health < 1000, "a barrel is no cover");
const victim = duel(1, 2400, [createBody(-100, { x: 200, y: 1000 }, 25)]);
check(victim.health < 60 && victim.attacker === 1, "a barrel does not explode");

// Bots alone finish a round and start the next. A copy through JSON, as a newcomer gets it, stays the same.
for (const seed of [1, 2]) {
  const world = createWorld(seed);
  const seen = new Set();
  let copy;
  while (!seen.has(Happening.Round)) {
    if (world.age === 1000) copy = JSON.parse(JSON.stringify(world));
    if (copy) step(copy, new Map());
    step(world, new Map());
    for (const { happening } of events) seen.add(happening);
    if (copy && world.age % 50 === 0) check(hashOf(copy) === hashOf(world), `the copy differs at tick ${world.age}`);
    check(world.age < 20_000, "nobody wins");
    check(world.fighters.every((fighter) => distance(fighter, ORIGIN) < GLADE_RADIUS + 50), "a fighter left the glade");
  }
  check(seen.size === Happening.Round + 1, `only these happened: ${[...seen]}`);
  check(world.fighters.every(({ score }) => !score), "scores outlive the round");
}
