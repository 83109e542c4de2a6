// Comes ahead of the harness when `smidge dev` records a play, and sets the page up as `check` will find it.
import { JSON, replaceGetter } from "./natives.js";

/** Starts the window's name while it carries the recording to the game's next page. */
export const CARRIED = "smidge recording ";

/** @type {{ settings: Partial<import("./state.js").Settings>, screen: { width: number, height: number }, inputs: object[] }} */
export const recorded = window.name.startsWith(CARRIED)
  ? JSON.parse(window.name.slice(CARRIED.length))
  : startRecording();
window.name = "";
export const relayPort = document.currentScript?.dataset["relay"];
export const homePort = document.currentScript?.dataset["home"];
document.currentScript?.remove();
replaceGetter(window, "devicePixelRatio", () => 1);

function startRecording() {
  // Recordings have an origin of their own, so the player's saves are not these.
  localStorage.clear();
  sessionStorage.clear();
  const touch = matchMedia("(pointer: coarse)").matches;
  return { settings: { touch }, screen: { width: innerWidth, height: innerHeight, touch }, inputs: [] };
}
