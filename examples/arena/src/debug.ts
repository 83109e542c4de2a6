// Only in the debug build. The address may have these, after `?room=NAME`:
//
//   &four          four clients side by side
//   &loss=0.2      the share of packets to lose
//   &delay=150     milliseconds added to each packet
//   &jitter=60     up to this many more, which reorders packets

import { hashOf } from "./game/hash";
import type { World } from "./game/world";
import type { Commands } from "./net/lockstep";
import { player } from "./player";

type Send = (id: number, text: string) => void;

/** How many ticks back a hash is sent, so that the receiver has most likely got there too. */
const HASH_LAG = 40;

/** The console and the tests know this as `arena`. */
const arena = {
  player,
  /** The confirmed world, and its hash at each age. */
  world: undefined as World | undefined,
  hashes: {} as Record<number, number>,
  /** The first world, and every tick's commands since: enough to replay the game. */
  recording: { world: "", commands: [] as [number, number][][] },
  /** Hashes that were compared with another peer's, and those that differed. */
  compared: 0,
  differed: 0,
  /** Packets that the game sent, and those that `impair` lost, or let a later one overtake. */
  sent: 0,
  lost: 0,
  overtaken: 0,
};

/** Gives whether the page now holds four clients, and so is none itself. */
export function startDebugging(): boolean {
  Object.assign(window, { arena });
  if (!new URLSearchParams(location.search).has("four")) return false;

  document.body.replaceChildren();
  for (let index = 0; index < 4; index++) {
    const frame = document.createElement("iframe");
    frame.src = location.search.replace("&four", "");
    frame.style.cssText = `width:50%;height:50%;border:0;left:${(index & 1) * 50}%;top:${(index >> 1) * 50}%`;
    document.body.append(frame);
  }
  return true;
}

/** Call this before each confirmed step. */
export function recordTick(world: World, commands: Commands) {
  if (arena.world !== world) Object.assign(arena, { world, hashes: {}, recording: { world: JSON.stringify(world), commands: [] } });
  arena.hashes[world.age] = hashOf(world);
  arena.recording.commands.push([...commands]);
}

/** Gives a `send` that is as bad as the address asks, and follows each packet with a hash. */
export function impair(send: Send): Send {
  const setting = (name: string) => Number(new URLSearchParams(location.search).get(name));
  const newestDelivered: Record<number, number> = {};
  return (id, text) => {
    const serial = ++arena.sent;
    if (Math.random() < setting("loss")) {
      arena.lost++;
      return;
    }
    const age = (arena.world?.age ?? 0) - HASH_LAG;
    const hasJoined = JSON.parse(text).tick > 0;
    setTimeout(
      () => {
        if (serial < newestDelivered[id]) arena.overtaken++;
        else newestDelivered[id] = serial;
        send(id, text);
        if (hasJoined && age in arena.hashes) send(id, `#${age} ${arena.hashes[age]}`);
      },
      setting("delay") + Math.random() * setting("jitter"),
    );
  };
}

/** If the message is a peer's hash, compares it with ours. */
export function isDebugMessage(id: number, text: string): boolean {
  if (text[0] !== "#") return false;
  const [age, hash] = text.slice(1).split(" ").map(Number);
  const isInOurGame = arena.recording.commands.at(-1)?.some(([member]) => member === id);
  if (isInOurGame && age in arena.hashes) {
    arena.compared++;
    if (hash !== arena.hashes[age] && !arena.differed++) console.error(`peer ${id} has another world at tick ${age}`);
  }
  return true;
}
