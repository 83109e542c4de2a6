// Plays over the relay of js13k's Online category, so the game needs no server of its own.
//
//   from the relay   @NAME            this client's name
//                    +NAME, -NAME     another has come, or gone
//   between peers    [NAME]           a greeting, from one who was here first
//                    [NAME, PACKET]

import { impair, isDebugMessage } from "../debug";
import type { Session } from "./lockstep";
import { MOST_QUEUED_BYTES, PATIENCE_MILLISECONDS, type StartSession, showOnline, showTrouble } from "./room";

/** The contest gives each entry a path of its own. */
const RELAY_URL = "wss://relay.js13kgames.com/glade-runner/";
const MOST_IN_A_ROOM = 8;
/** The relay does not say who is in a room, so a newcomer listens for greetings for this long. */
const GREETING_MILLISECONDS = 1500;
/** A prime, and small enough for an id to fit in an entry of a log. */
const ID_COUNT = 99999989;

/** Lockstep wants positive numbers. */
const idOf = (name: string) => [...name].reduce((hash, letter) => (hash * 131 + letter.charCodeAt(0)) % ID_COUNT, 0) + 1;

export function joinByRelay(room: string, startSession: StartSession) {
  const socket = new WebSocket(RELAY_URL + encodeURIComponent(room));
  /** Of the others in the room, by id. */
  const names = new Map<number, string>();
  const elders = new Set<string>();
  let ownName: string;
  let session: Session<unknown> | undefined;
  let hasLeft = false;

  function send(id: number, text?: string) {
    if (names.has(id) && socket.bufferedAmount < MOST_QUEUED_BYTES) socket.send(`@${names.get(id)}|${JSON.stringify([ownName, text])}`);
  }

  function meet(name: string) {
    names.set(idOf(name), name);
    session?.meet(idOf(name));
  }

  function part(name: string) {
    names.delete(idOf(name));
    elders.delete(name);
    session?.shun(idOf(name));
  }

  /** The game goes on, against bots. */
  function leave(reason: string) {
    hasLeft = true;
    socket.onclose = onoffline = null;
    socket.close();
    names.forEach(part);
    showTrouble(reason);
  }

  function begin() {
    if (hasLeft) return;
    if (elders.size >= MOST_IN_A_ROOM) return leave("The room is full");
    session = startSession(idOf(ownName), elders.size * PATIENCE_MILLISECONDS, DEBUG ? impair(send) : send);
    names.forEach(meet);
    showOnline();
  }

  function receive([name, text]: [string, string | null]) {
    if (!text) {
      elders.add(name);
      meet(name);
    } else if (!(DEBUG && isDebugMessage(idOf(name), text))) {
      session?.receive(idOf(name), text);
      session?.update(performance.now());
    }
  }

  // A socket can take minutes to notice that its network has gone.
  socket.onclose = onoffline = () => leave("No connection. You play against bots");
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const name = data.slice(1);
    if (data[0] === "[") receive(JSON.parse(data));
    if (data[0] === "-") part(name);
    if (data[0] === "+") {
      meet(name);
      send(idOf(name));
    }
    if (data[0] === "@") {
      ownName = name;
      setTimeout(begin, GREETING_MILLISECONDS);
    }
  };
}
