// Glade Runner: a peer-to-peer shooter in a forest at night.

import { playMusic } from "./audio/music";
import { step } from "./game/step";
import { type World, createWorld } from "./game/world";
import { recordTick, startDebugging } from "./debug";
import { readCommand, readMenuButtons } from "./input";
import { type Session, createSession } from "./net/lockstep";
import { joinByRelay } from "./net/relay";
import { joinDirectly } from "./net/webrtc";
import { player } from "./player";
import { showEvents } from "./view/effects";
import { drawHud } from "./view/hud";
import { drawScene } from "./view/scene";

const room = new URLSearchParams(location.search).get("room");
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

/** The menu pauses a game that nobody else can join. */
function update() {
  if (room || !player.isInMenu || !player.character) session.update(performance.now());
}

function frame() {
  readMenuButtons();
  update();
  const [world, fraction] = session.predict();
  drawScene(world, fraction);
  drawHud(world);
  playMusic();
  requestAnimationFrame(frame);
}

if (!(DEBUG && startDebugging())) {
  startSession(1, 0, () => {});
  // The game's own server gives the page this name. Anywhere else, there is only the contest's relay.
  if (room) (location.pathname.endsWith("/direct") ? joinDirectly : joinByRelay)(room, startSession);
  requestAnimationFrame(frame);
  // A hidden tab gets no frames, but the other players need its commands.
  setInterval(update, 16);
}
