// What the two ways to play online have in common.

import { announce } from "../audio/commentator";
import { connection, rooms } from "../page";
import type { Session } from "./lockstep";

/** How long a newcomer waits for a running game, for each player who came before it. */
export const PATIENCE_MILLISECONDS = 15000;
/** A packet that would only queue up is better lost: the next one repeats it. */
export const MOST_QUEUED_BYTES = 50000;

export type StartSession = (id: number, patience: number, send: (id: number, text: string) => void) => Session<unknown>;

export function showOnline() {
  connection.textContent = "You are online. Share this address to invite friends";
  rooms.hidden = true;
}

/** Says so at once, and in the menu for good. The links to the rooms come back, for another try. */
export function showTrouble(text: string) {
  announce(text);
  connection.textContent = text;
  rooms.hidden = false;
}
