// A bot gives the same commands as a player. Every peer runs every bot, so they cost no traffic.

import { CHARACTERS } from "./characters";
import { Button, aimOf, characterOf, createCommand, headingOf } from "./commands";
import { canSee, isBlocked } from "./map";
import { HALF_TURN, QUARTER_TURN, angleTo, distance, offset, random, sine, turnTowards } from "./maths";
import { PISTOL, WEAPONS } from "./weapons";
import { type Fighter, MEDICINE, type World, isAlive, nearest } from "./world";

/** Bots think in turns, which also gives them a reaction time. */
const THINKING_TICKS = 4;
const SIGHT = 4400;
const TURN_PER_THOUGHT = 45;

/** The heading nearest to the wanted one that does not lead into something. */
function steer(bot: Fighter, heading: number): number {
  for (let swerve = 1; swerve < 12 && isBlocked(offset(bot, heading, 450), bot.radius); swerve++) {
    heading += swerve * (swerve & 1 ? 64 : -64);
  }
  return heading;
}

export function botCommand(world: World, bot: Fighter): number {
  let character = characterOf(bot.command);
  const isTaken = world.fighters.some((other) => other.id > bot.id && other.character === bot.character);
  if (!character || (isTaken && world.fighters.length <= CHARACTERS.length)) {
    character = 1 + random(world, CHARACTERS.length);
  } else if ((world.age + bot.id) % THINKING_TICKS) {
    return bot.command;
  }
  if (!isAlive(bot)) return createCommand(0, 0, 0, character);

  const { weapon } = bot.slots[0];
  const { favouriteRange } = WEAPONS[weapon];
  /** Each bot's own slow rhythm, by which it circles, misses and pauses. */
  const mood = world.age + bot.id * 300;
  const isEnemy = (other: Fighter) => other !== bot && isAlive(other) && !other.shielded;
  const target = nearest(bot, world.fighters, SIGHT, (other) => isEnemy(other) && canSee(bot, other));
  const prize = nearest(bot, world.pickups, target ? 2000 : 6000, ({ item }) => (item === MEDICINE ? bot.health < 70 : weapon <= PISTOL));
  const goal = prize ?? target ?? nearest(bot, world.fighters, 30000, isEnemy);

  let heading = goal ? angleTo(bot, goal) : headingOf(bot.command);
  let wantedAim = heading;
  let buttons: number = Button.Move;
  if (target) {
    const range = distance(bot, target);
    wantedAim = angleTo(bot, target) + sine(mood * 9, 28);
    if (!prize) {
      // Close in, circle or back away.
      const veer = bot.reloading ? HALF_TURN - 100 : Math.min(HALF_TURN - 100, ((QUARTER_TURN * favouriteRange) / range) | 0);
      heading += mood & 128 ? veer : -veer;
    }
    const isOnTarget = Math.abs(turnTowards(aimOf(bot.command), wantedAim, HALF_TURN)) < 40;
    if (isOnTarget && range < favouriteRange + 1000 && mood & 96) buttons |= Button.Fire;
    if (bot.flash && !random(world, 8)) buttons |= Button.Dash;
  } else if (weapon < bot.slots[1].weapon && weapon <= PISTOL) {
    buttons |= Button.Swap;
  }

  const aim = aimOf(bot.command) + turnTowards(aimOf(bot.command), wantedAim, TURN_PER_THOUGHT);
  return createCommand(aim, steer(bot, heading), buttons, character);
}
