// Glade Runner: a peer-to-peer shooter in a forest at night.

import { playMusic } from "./audio/music";
import { step } from "./game/step";
import { type World, createWorld } from "./game/world";
import { recordTick, startDebugging } from "./debug";
import { readCommand } from "./input";
import { type Session, createSession } from "./net/lockstep";
import { goOnline } from "./net/webrtc";
import { player } from "./player";
import { showEvents } from "./view/effects";
import { drawHud } from "./view/hud";
import { drawScene } from "./view/scene";

let session: Session<World>;

/** Alone or online, the game is the same: alone, there is just nobody to send to. */
function startSession(id: number, patience: number, send: (id: number, text: string) => void) {
  let newestTick = 0;
  player.id = id;
  session = createSession(
    {
      world: createWorld(1 + Math.floor(Math.random() * 1e9)),
      readCommand,
      step(world, commands, isConfirmed) {
        if (DEBUG && isConfirmed) recordTick(world, commands);
        step(world, commands);
        showEvents(world, isConfirmed, world.age > newestTick);
        newestTick = Math.max(newestTick, world.age);
      },
    },
    id,
    patience,
    send,
  );
  return session;
}

function frame() {
  session.update(performance.now());
  const [world, fraction] = session.predict();
  drawScene(world, fraction);
  drawHud(world);
  playMusic();
  requestAnimationFrame(frame);
}

if (!(DEBUG && startDebugging())) {
  startSession(1, 0, () => {});
  if (location.search.startsWith("?room=")) goOnline(startSession);
  requestAnimationFrame(frame);
  // A hidden tab gets no frames, but the other players need its commands.
  setInterval(() => session.update(performance.now()), 16);
}
