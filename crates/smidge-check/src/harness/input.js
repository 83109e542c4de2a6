// Turns the inputs of a play into the events that a browser would send.
import { SHORTEST_WAIT, runTask } from "./clock.js";
import { holdGamepad, switchTab } from "./devices.js";
import { globals, prototypeOf, real, replaceGetter } from "./natives.js";
import { hearFromRelay } from "./relay.js";
import { settings, state } from "./state.js";

/**
 * @typedef {{ code: string, key: string, keyCode: number }} Key
 * @typedef {{ id: number, x: number, y: number }} Finger
 * @typedef {{ frame: number, type: string } & Record<string, any>} Input `Timed` of `play.rs`
 */

const DOUBLE_CLICK_FRAMES = 20;
/** Pixels that a finger may slide and still tap. */
const TAP_SLOP = 10;
const TEXT_FIELDS = `textarea, input:is(:not([type]), [type=text], [type=search], [type=password], [type=number])`;

const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };
const MOUSE = { pointerId: 1, pointerType: "mouse", isPrimary: true };
const pointer = { x: 0, y: 0 };
let buttons = 0;
/** @type {Element | null} */
let hovered = null;
/** Where the last button went down. @type {Element | null} */
let pressed = null;
let lastClick = { x: 0, y: 0, frame: -Infinity };
/** The `key` of each `code` that is down. @type {Map<string, string>} */
const heldKeys = new Map();
/** @type {Map<number, { touch: Touch, start: Finger, isTap: boolean }>} */
const fingers = new Map();
let skip = { milliseconds: 0, frames: 0 };

/** @param {EventTarget | null} target @param {() => Event} create @returns {Promise<boolean>} false if prevented */
async function send(target, create) {
  let proceeds = true;
  state.inputSent = true;
  if (target && !state.destination) await runTask(() => (proceeds = target.dispatchEvent(create())));
  return proceeds;
}

function modifiers() {
  const held = Array.from(heldKeys.values());
  const [shiftKey, ctrlKey, altKey, metaKey] = ["Shift", "Control", "Alt", "Meta"].map((key) => held.includes(key));
  return { shiftKey, ctrlKey, altKey, metaKey };
}

/** @param {"keydown" | "keyup"} type @param {Key} key */
async function sendKey(type, { code, key, keyCode }) {
  state.isActivated = true;
  const repeat = type === "keydown" && heldKeys.has(code);
  if (type === "keydown") heldKeys.set(code, key);
  else heldKeys.delete(code);
  const target = document.activeElement ?? document.documentElement;
  const init = { ...BUBBLING, ...modifiers(), key, code, repeat };
  const proceeds = await send(target, () => new KeyboardEvent(type, { ...init, keyCode, which: keyCode }));
  if (type === "keyup" || !proceeds) return;
  if (key.length === 1 || key === "Enter") {
    const charCode = key === "Enter" ? 13 : key.charCodeAt(0);
    const press = () => new KeyboardEvent("keypress", { ...init, charCode, keyCode: charCode, which: charCode });
    if (!(await send(target, press))) return;
  }
  if (target?.matches(TEXT_FIELDS)) await edit(/** @type {HTMLInputElement} */ (target), key);
}

/** A browser edits a field only for a real key. @param {HTMLInputElement} field @param {string} key */
async function edit(field, key) {
  if (key === "Enter") await send(field, () => new Event("change", BUBBLING));
  if (field.readOnly || (key.length > 1 && key !== "Backspace")) return;
  if (key.length === 1 && field.maxLength >= 0 && field.value.length >= field.maxLength) return;
  field.value = key === "Backspace" ? field.value.slice(0, -1) : field.value + key;
  await send(field, () => new Event("input", BUBBLING));
}

/** @param {{ x: number, y: number }} place */
function elementAt({ x, y }) {
  const element = document.pointerLockElement ?? document.elementFromPoint(x, y);
  // Following a link would leave the game, and a disabled control hears nothing.
  const isOffLimits = element?.closest(':disabled, a[href]:not([href^="#"], [href^="javascript:"])');
  return isOffLimits ? null : (element ?? document.documentElement);
}

/** @param {{ x: number, y: number }} place */
const position = ({ x, y }) => ({ clientX: x, clientY: y, screenX: x, screenY: y });

/** @param {Element | null} target @param {string} phase @param {PointerEventInit} init */
async function sendPointerAndMouse(target, phase, init) {
  const common = { ...BUBBLING, ...position(pointer), ...modifiers(), buttons, ...init };
  const event = (/** @type {PointerEvent[]} */ coalescedEvents) => new PointerEvent(`pointer${phase}`, { ...common, ...MOUSE, coalescedEvents });
  await send(target, () => event(phase === "move" ? [event([])] : []));
  return send(target, () => new MouseEvent(`mouse${phase}`, common));
}

/** The element under the mouse, which is told so if that is news. */
async function hover() {
  const [left, target] = [hovered, elementAt(pointer)];
  if (target === left) return target;
  hovered = target;
  /** @param {Element | null} inner @param {Element | null} other @returns {Element[]} */
  const crossed = (inner, other) =>
    inner && !inner.contains(other) ? [inner, ...crossed(inner.parentElement, other)] : [];
  if (left?.isConnected) {
    await sendPointerAndMouse(left, "out", { relatedTarget: target });
    for (const element of crossed(left, target)) await sendPointerAndMouse(element, "leave", { bubbles: false });
  }
  await sendPointerAndMouse(target, "over", { relatedTarget: left });
  for (const element of crossed(target, left).reverse()) {
    await sendPointerAndMouse(element, "enter", { bubbles: false });
  }
  return target;
}

/** @param {number} button @returns {number} its bit in `buttons`, where the middle and the right one change places */
const bitOf = (button) => [1, 4, 2][button] ?? 1 << button;

/** @param {Element | null} target */
async function moveFocus(target) {
  const field = /** @type {HTMLElement | null | undefined} */ (target?.closest(TEXT_FIELDS));
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  if (field) await runTask(() => field.focus({ preventScroll: true }));
  else if (focused?.matches(TEXT_FIELDS)) await runTask(() => focused.blur());
}

/** @param {number} button */
async function pressButton(button) {
  state.isActivated = true;
  const target = (pressed = await hover());
  buttons |= bitOf(button);
  if (await sendPointerAndMouse(target, "down", { button, detail: 1 })) await moveFocus(target);
  const init = { ...BUBBLING, ...position(pointer), ...MOUSE, button, buttons };
  if (button === 2 && !document.pointerLockElement) await send(target, () => new PointerEvent("contextmenu", init));
}

/** @param {number} button */
async function releaseButton(button) {
  const target = await hover();
  buttons &= ~bitOf(button);
  await sendPointerAndMouse(target, "up", { button, detail: 1 });
  if (target !== pressed) return;
  const init = { ...BUBBLING, ...position(pointer), ...modifiers(), ...MOUSE, button, buttons, detail: 1 };
  await send(target, () => new PointerEvent(button ? "auxclick" : "click", init));
  if (button) return;
  const isDouble =
    state.frame - lastClick.frame < DOUBLE_CLICK_FRAMES && lastClick.x === pointer.x && lastClick.y === pointer.y;
  lastClick = { ...pointer, frame: isDouble ? -Infinity : state.frame };
  if (isDouble) await send(target, () => new MouseEvent("dblclick", { ...init, detail: 2 }));
}

/** @param {"touchstart" | "touchmove" | "touchend"} type @param {Finger} finger */
async function sendTouch(type, finger) {
  const { id, x, y } = finger;
  const known = fingers.get(id);
  const target = /** @type {Element | null | undefined} */ (
    type === "touchstart" ? elementAt(finger) : known?.touch.target
  );
  if (!target) return;
  const touch = new Touch({ identifier: id, target, ...position(finger), pageX: x + scrollX, pageY: y + scrollY });
  const held = type === "touchstart" || !known ? { touch, start: finger, isTap: !fingers.size } : known;
  const movement = { movementX: x - held.touch.clientX, movementY: y - held.touch.clientY };
  held.touch = touch;
  held.isTap &&= Math.hypot(x - held.start.x, y - held.start.y) <= TAP_SLOP;
  fingers.set(id, held);
  const isPrimary = fingers.keys().next().value === id;
  if (type === "touchend") {
    fingers.delete(id);
    state.isActivated = true;
  }
  const init = { ...BUBBLING, ...position(finger), ...movement };
  const device = { pointerId: 2 + id, pointerType: "touch", isPrimary, buttons: +(type !== "touchend") };
  const phase = { touchstart: "down", touchmove: "move", touchend: "up" }[type];
  await send(target, () => new PointerEvent(`pointer${phase}`, { ...init, ...device }));

  // A desktop browser has no `ontouchstart`, so a handler assigned to it is a plain property.
  /** @type {EventTarget[]} */
  const path = [window, document];
  for (let /** @type {Element | null} */ node = target; node; node = node.parentElement) path.push(node);
  /** @this {EventTarget} @param {Event} event */
  function callHandler(event) {
    const handler = Object.getOwnPropertyDescriptor(this, `on${type}`)?.value;
    if (typeof handler === "function" && handler.call(this, event) === false) event.preventDefault();
  }
  const touches = Array.from(fingers.values(), (other) => other.touch);
  const lists = { touches, targetTouches: touches.filter((other) => other.target === target), changedTouches: [touch] };
  for (const node of path) real.listen.call(node, type, callHandler, { passive: false });
  if (!(await send(target, () => new TouchEvent(type, { ...BUBBLING, ...lists })))) held.isTap = false;
  for (const node of path) node.removeEventListener(type, callHandler);

  if (type !== "touchend" || !held.isTap) return;
  // A tap is also a click, for pages that know only the mouse.
  for (const name of ["mousemove", "mousedown", "mouseup"]) {
    await send(elementAt(finger), () => new MouseEvent(name, { ...init, buttons: +(name === "mousedown") }));
  }
  await send(elementAt(finger), () => new PointerEvent("click", { ...init, ...device, detail: 1 }));
}

/** The buttons, and the like, each with its centre. */
function allControls() {
  const elements = Array.from(document.querySelectorAll("body :not(script, style, link, meta, title)")).slice(0, 1000);
  /** @param {Element} element */
  const isControl = (element) =>
    element.matches("button, input, summary") ||
    /** @type {HTMLElement} */ (element).onclick ||
    real.computedStyle(element).cursor === "pointer";
  return elements.filter(isControl).map((element) => {
    const box = element.getBoundingClientRect();
    return { element, x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  });
}

/** Those that a player could press. */
export const controls = () =>
  allControls().filter(({ element, x, y }) => element.contains(document.elementFromPoint(x, y)));

/** How far down the first control lies, if it is below the window's edge and none is in sight; else 0. */
export function depthOfControls() {
  const below = allControls().find(({ element, y }) => y >= innerHeight && !element.closest("a[href]"));
  return below && !controls().length ? below.y : 0;
}

/** @param {number} x @param {number} y @param {number} movementX @param {number} movementY */
async function moveMouse(x, y, movementX, movementY) {
  Object.assign(pointer, { x, y });
  await sendPointerAndMouse(await hover(), "move", { movementX, movementY });
}

/** @type {Record<string, (input: any) => unknown>} */
const SENDERS = {
  keydown: (key) => sendKey("keydown", key),
  keyup: (key) => sendKey("keyup", key),
  mousemove: ({ x, y, dx, dy }) => moveMouse(x, y, dx, dy),
  control({ nth }) {
    const found = controls();
    const control = found[nth % found.length];
    return control && moveMouse(control.x, control.y, 0, 0);
  },
  mousedown: ({ button }) => pressButton(button),
  mouseup: ({ button }) => releaseButton(button),
  wheel: ({ dx, dy }) =>
    send(elementAt(pointer), () => new WheelEvent("wheel", { ...BUBBLING, ...position(pointer), deltaX: dx, deltaY: dy })),
  touchstart: (finger) => sendTouch("touchstart", finger),
  touchmove: (finger) => sendTouch("touchmove", finger),
  touchend: (finger) => sendTouch("touchend", finger),
  value({ nth, value, event }) {
    const control = /** @type {HTMLInputElement | undefined} */ (document.querySelectorAll("select, input")[nth]);
    if (control) control.value = value;
    return send(control ?? null, () => new Event(event, BUBBLING));
  },
  gamepad: holdGamepad,
  tab: ({ away }) => switchTab(away),
  relay: ({ socket, message }) => runTask(() => hearFromRelay(socket, message)),
  skip: ({ milliseconds, frames }) => (skip = { milliseconds, frames }),
};

/** The time left on each timer that the game is waiting for. */
export const waits = () =>
  Array.from(state.timers.values())
    .filter((timer) => timer.id > 0 && timer.delay >= SHORTEST_WAIT)
    .map((timer) => timer.due - state.now);

/** As when a machine is busy: the clock has moved on, and what fell due meanwhile runs once. */
function jump() {
  const milliseconds = waits().reduce((least, wait) => Math.min(least, Math.max(wait, 0)), skip.milliseconds);
  state.skew += milliseconds;
  state.skipped += milliseconds;
  for (const timer of state.timers.values()) timer.due -= milliseconds;
}

/** @param {Input[]} inputs of the current frame */
export async function sendInputs(inputs) {
  for (const input of inputs) await SENDERS[input.type]?.(input);
  if (skip.frames-- > 0) jump();
}

/** What games ask to tell a phone from a desktop, as far as the browser does not emulate it. */
export function poseAsPhone() {
  if (!settings.touch) return;
  for (const owner of [globals, prototypeOf("Document"), prototypeOf("HTMLElement")]) {
    for (const name of ["ontouchstart", "ontouchmove", "ontouchend", "ontouchcancel"]) {
      if (!(name in owner)) owner[name] = null;
    }
  }
  replaceGetter(prototypeOf("Navigator"), "maxTouchPoints", () => 5);
  replaceGetter(prototypeOf("Navigator"), "userAgent", (native, self) =>
    native.call(self).replace(/\(.*?\)/, "(Linux; Android 10; Mobile)"),
  );
}
