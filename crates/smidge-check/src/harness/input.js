// The scripted player: keys, mouse and touches as a function of the frame number alone.
import { runTask } from "./clock.js";
import { real } from "./natives.js";
import { FIRST_INPUT_FRAME, settings, state } from "./state.js";

/** Frames at the end without input, in which its consequences show. */
const QUIET_FRAMES = 12;
const KEY_INTERVAL = 6;
const KEY_HOLD = 9;
const GESTURE_INTERVAL = 20;

/** Keys that start games come first, and those that pause or restart them last. */
const KEYS = `Enter Space ArrowRight ArrowUp ArrowLeft ArrowDown Space KeyD KeyW KeyA KeyS Enter KeyZ KeyX KeyC KeyE
  ArrowRight Space ArrowUp Digit1 Digit2 Digit3 KeyF KeyQ ShiftLeft KeyD KeyW KeyJ KeyK KeyL KeyI KeyH KeyB KeyG KeyN
  KeyO KeyT KeyU KeyV KeyY Tab Backspace KeyM KeyP KeyP Escape Escape KeyR`.split(/\s+/);
/** @type {Record<string, number>} */
const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  ShiftLeft: 16,
  Escape: 27,
  Space: 32,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
};
const GESTURES = ["click", "control", "tap", "control", "drag", "click", "swipe", "control"];
/** Fractions of the viewport, starting where games put their buttons. @type {[number, number][]} */
const SPOTS = [
  [0.5, 0.5],
  [0.5, 0.62],
  [0.5, 0.75],
  [0.3, 0.4],
  [0.7, 0.55],
  [0.5, 0.35],
  [0.2, 0.8],
  [0.85, 0.2],
  [0.12, 0.15],
];

const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };
const viewport = { width: innerWidth, height: innerHeight };
const pointer = { x: 0, y: 0 };
/** Where the current gesture began. @type {Element | null} */
let pressed = null;
let controlsPressed = 0;

/** @param {EventTarget | null} target @param {() => Event} create @returns {Promise<boolean>} false if prevented */
async function send(target, create) {
  let proceeds = true;
  state.inputSent = true;
  if (!state.destination) await runTask(() => (proceeds = target?.dispatchEvent(create()) ?? true));
  return proceeds;
}

/** @param {"keydown" | "keyup"} type @param {string} code */
async function sendKey(type, code) {
  state.isActivated = true;
  const character = /^(Key|Digit)/.test(code) ? code.slice(-1) : "";
  const key = character.toLowerCase() || (code === "Space" ? " " : code.replace("ShiftLeft", "Shift"));
  const keyCode = KEY_CODES[code] ?? character.charCodeAt(0);
  const target = document.activeElement ?? document.documentElement;
  const proceeds = await send(
    target,
    () => new KeyboardEvent(type, { ...BUBBLING, key, code, keyCode, which: keyCode }),
  );
  if (type === "keydown" && proceeds && (key.length === 1 || key === "Enter")) {
    const charCode = key === "Enter" ? 13 : key.charCodeAt(0);
    await send(
      target,
      () => new KeyboardEvent("keypress", { ...BUBBLING, key, code, charCode, keyCode: charCode, which: charCode }),
    );
  }
}

function elementUnderPointer() {
  const element = document.pointerLockElement ?? document.elementFromPoint(pointer.x, pointer.y);
  // Following a link would leave the game, and a disabled control hears nothing.
  const isOffLimits = element?.closest(':disabled, a[href]:not([href^="#"], [href^="javascript:"])');
  return isOffLimits ? null : (element ?? document.documentElement);
}

const position = () => ({ clientX: pointer.x, clientY: pointer.y, screenX: pointer.x, screenY: pointer.y });

/** @param {"down" | "move" | "up"} phase @param {boolean} isDown @param {PointerEventInit} movement */
async function sendMouse(phase, isDown, movement) {
  // Moving the mouse activates no page.
  if (phase === "down") state.isActivated = true;
  const target = elementUnderPointer();
  const init = { ...BUBBLING, ...position(), ...movement, buttons: +isDown, detail: +(phase !== "move") };
  const device = { pointerId: 1, pointerType: "mouse", isPrimary: true };
  await send(target, () => new PointerEvent(`pointer${phase}`, { ...init, ...device }));
  await send(target, () => new MouseEvent(`mouse${phase}`, init));
  if (phase === "down") pressed = target;
  if (phase === "up" && target === pressed) await send(target, () => new PointerEvent("click", { ...init, ...device }));
}

/** @param {"down" | "move" | "up"} phase */
async function sendTouch(phase) {
  if (phase === "down") pressed = elementUnderPointer();
  const target = pressed;
  if (!target) return;
  const finger = { pointerId: 2, pointerType: "touch", isPrimary: true, buttons: +(phase !== "up") };
  await send(target, () => new PointerEvent(`pointer${phase}`, { ...BUBBLING, ...position(), ...finger }));
  const type = { down: "touchstart", move: "touchmove", up: "touchend" }[phase];
  const changedTouches = [new Touch({ identifier: 0, target, ...position(), pageX: pointer.x, pageY: pointer.y })];
  const touches = phase === "up" ? [] : changedTouches;

  // A desktop browser has no `ontouchstart`, so a handler assigned to it is a plain property.
  /** @type {EventTarget[]} */
  const path = [window, document];
  for (let /** @type {Element | null} */ node = target; node; node = node.parentElement) path.push(node);
  /** @this {EventTarget} @param {Event} event */
  function callHandler(event) {
    const handler = Object.getOwnPropertyDescriptor(this, `on${type}`)?.value;
    if (typeof handler === "function") handler.call(this, event);
  }
  for (const node of path) node.addEventListener(type, callHandler, { passive: false });
  await send(target, () => new TouchEvent(type, { ...BUBBLING, touches, targetTouches: touches, changedTouches }));
  for (const node of path) node.removeEventListener(type, callHandler);
}

/** The centre of the next button, or the like, that a player could press. */
function nextControl() {
  const centres = [];
  for (const element of Array.from(document.querySelectorAll("body :not(script, style, link, meta, title)")).slice(
    0,
    1000,
  )) {
    const isControl = element.matches("button, input, summary") || /** @type {HTMLElement} */ (element).onclick;
    if (!isControl && real.computedStyle(element).cursor !== "pointer") continue;
    const box = element.getBoundingClientRect();
    const centre = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
    if (element.contains(document.elementFromPoint(centre.x, centre.y))) centres.push(centre);
  }
  return centres[controlsPressed++ % centres.length];
}

/** @param {number} index of the gesture @param {number} step its frame */
async function sendGesture(index, step) {
  const gesture = GESTURES[index % GESTURES.length];
  const isTouch = gesture === "tap" || gesture === "swipe";
  const moves = gesture === "drag" || gesture === "swipe";
  if (step === 0) {
    const [across, down] = SPOTS[index % SPOTS.length] ?? [0, 0];
    const spot = { x: Math.round(across * viewport.width), y: Math.round(down * viewport.height) };
    Object.assign(pointer, (gesture === "control" && nextControl()) || spot);
    if (!isTouch) await sendMouse("move", false, { movementX: 5, movementY: 1 });
  } else if (step === 3) {
    await (isTouch ? sendTouch("down") : sendMouse("down", true, {}));
  } else if (moves && step > 3 && step < 10) {
    Object.assign(pointer, { x: pointer.x + 12, y: pointer.y - 5 });
    await (isTouch ? sendTouch("move") : sendMouse("move", true, { movementX: 12, movementY: -5 }));
  } else if (step === (moves ? 10 : 7)) {
    await (isTouch ? sendTouch("up") : sendMouse("up", false, {}));
  } else if (step === 14 && gesture === "drag") {
    await send(elementUnderPointer(), () => new WheelEvent("wheel", { ...BUBBLING, ...position(), deltaY: 100 }));
  }
}

export async function sendInput() {
  const time = state.frame - FIRST_INPUT_FRAME;
  if (time < 0 || state.frame >= settings.frames - QUIET_FRAMES) return;
  await sendGesture(Math.floor(time / GESTURE_INTERVAL), time % GESTURE_INTERVAL);
  for (const [type, delay] of /** @type {const} */ ([
    ["keyup", 10 + KEY_HOLD],
    ["keydown", 10],
  ])) {
    const index = (time - delay) / KEY_INTERVAL;
    const code = index >= 0 && KEYS[index % KEYS.length];
    if (code) await sendKey(type, code);
  }
}
