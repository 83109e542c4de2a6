// Replays a recording from the debug build, in any engine. Gives the hash of the world before the last tick, as that build does.
import { hashOf } from "../../examples/arena/src/game/hash";
import { step } from "../../examples/arena/src/game/step";

globalThis.replay = (text) => {
  const recording = JSON.parse(text);
  const world = JSON.parse(recording.world);
  for (const commands of recording.commands.slice(0, -1)) step(world, new Map(commands));
  return hashOf(world);
};
