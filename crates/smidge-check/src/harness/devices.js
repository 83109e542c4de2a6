// What a game can know of besides keys and pointers: a gamepad, and whether its window has the player's attention.
import { runTask } from "./clock.js";
import { prototypeOf, replaceGetter, replaceMethods } from "./natives.js";
import { state } from "./state.js";

const PAD_BUTTONS = 17;

/** With a bit for each button. @type {{ buttons: number, axes: number[] } | null} */
let heldPad = null;
let isAway = false;

/** @param {EventTarget} target @param {string} type @param {object} [fields] */
async function announce(target, type, fields) {
  const event = Object.assign(new Event(type, { bubbles: target === document }), fields);
  if (!state.destination) await runTask(() => target.dispatchEvent(event));
}

export function gamepadState() {
  const { buttons, axes } = heldPad ?? { buttons: 0, axes: [0, 0, 0, 0] };
  const values = Array.from({ length: PAD_BUTTONS }, (_, index) => (buttons >> index) & 1);
  const identity = { id: "smidge", index: 0, connected: true, mapping: "standard", timestamp: state.now };
  return { ...identity, axes, buttons: values.map((value) => ({ pressed: value > 0, touched: value > 0, value })) };
}

/** @param {NonNullable<typeof heldPad>} pad */
export async function holdGamepad(pad) {
  const isNew = !heldPad;
  heldPad = pad;
  if (isNew) await announce(window, "gamepadconnected", { gamepad: gamepadState() });
}

/** The player goes to another tab, or comes back. @param {boolean} isLeaving */
export async function switchTab(isLeaving) {
  isAway = isLeaving;
  if (isLeaving) await announce(window, "blur");
  await announce(document, "visibilitychange");
  if (isLeaving) return;
  await announce(window, "focus");
  await announce(window, "resize");
}

export function installDevices() {
  // A player's own controller would make two runs differ.
  replaceMethods(prototypeOf("Navigator"), "getGamepads", (native, self) => {
    state.listened.add("gamepad");
    // Chromium always has four places.
    const places = Array.from(native.call(self), () => null);
    return heldPad ? [gamepadState(), ...places.slice(1)] : places;
  });
  replaceMethods(prototypeOf("Document"), "hasFocus", () => !isAway);
  replaceGetter(prototypeOf("Document"), "hidden", () => isAway);
  replaceGetter(prototypeOf("Document"), "visibilityState", () => (isAway ? "hidden" : "visible"));
  // The window's own events come at moments of the browser's choosing.
  for (const type of ["blur", "focus", "resize"]) {
    const ignore = (/** @type {Event} */ event) => {
      if (event.isTrusted && event.target === window && window === window.top) event.stopImmediatePropagation();
    };
    window.addEventListener(type, ignore, true);
  }
}
