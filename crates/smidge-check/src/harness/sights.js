// What a player would see to press, for the search: controls, text and shapes, and which devices the game listens to.
import { installGauges, takeReadings } from "./gauges.js";
import { isInHeadset } from "./headset.js";
import { controls, depthOfControls, waits } from "./input.js";
import { prototypeOf, real, replaceMethods } from "./natives.js";
import { state } from "./state.js";

/** @typedef {{ kind: "control" | "text" | "shape", label: string, x: number, y: number }} Target */

const MAX_MARKS = 400;
const MAX_ELEMENTS = 600;
const MAX_ALIKE = 12;
const MAX_KEYS = 100;
const MAX_SAVED_CHARACTERS = 50_000;
const HANDLERS = `keydown keyup keypress click dblclick contextmenu mousedown mouseup mousemove pointerdown pointerup
  pointermove touchstart touchend touchmove wheel blur visibilitychange resize gamepadconnected`.split(/\s+/);

/** Those with a listener for presses. @type {WeakSet<object>} */
const pressable = new WeakSet();
/** What was last drawn on each canvas, in its own pixels. @type {Map<any, { frame: number, targets: Target[] }>} */
const marks = new Map();

/**
 * Notes a place that a 2D context draws to.
 * @param {CanvasRenderingContext2D} context @param {string} method @param {any[]} args
 */
export function mark(context, method, args) {
  let drawn = marks.get(context.canvas);
  // A still picture may be drawn in parts, over many frames.
  if (!drawn || (drawn.frame !== state.frame && (state.frameRequests.size || drawn.targets.length >= MAX_MARKS))) {
    if (marks.size >= MAX_MARKS) marks.clear();
    marks.set(context.canvas, (drawn = { frame: state.frame, targets: [] }));
  }
  drawn.frame = state.frame;
  const isText = method.endsWith("Text") && typeof args[0] === "string";
  if (drawn.targets.length >= (isText ? 2 * MAX_MARKS : MAX_MARKS)) {
    // What is drawn last lies on top.
    drawn.targets = drawn.targets.filter((target, index) => index % 2 || target.kind === "text").slice(-MAX_MARKS);
  }
  const box = isText ? textBox(context, args) : shapeBox(method, args);
  // Anything else might run the game's own `valueOf`.
  if (!box.every((number) => typeof number === "number")) return;
  const [left, top, width, height] = box;
  const { a, b, c, d, e, f } = context.getTransform();
  const [x, y] = [left + width / 2, top + height / 2];
  const label = isText ? args[0] : `${method} ${Math.round(Math.log2(Math.abs(width * height * (a * d - b * c)) + 1))}`;
  drawn.targets.push({ kind: isText ? "text" : "shape", label, x: a * x + c * y + e, y: b * x + d * y + f });
}

/** @param {CanvasRenderingContext2D} context @param {any[]} args */
function textBox(context, [text, x, y]) {
  if (typeof x !== "number" || typeof y !== "number") return [x, y, null];
  const size = context.measureText(text);
  const [left, top] = [size.actualBoundingBoxLeft, size.actualBoundingBoxAscent];
  return [x - left, y - top, left + size.actualBoundingBoxRight, top + size.actualBoundingBoxDescent];
}

/** @param {string} method @param {any[]} args */
function shapeBox(method, args) {
  if (method === "drawImage") return args.length > 3 ? args.slice(-4) : [args[1], args[2], args[0]?.width, args[0]?.height];
  if (/rect$/i.test(method)) return [args[0], args[1], args[2], args[3]];
  const radius = typeof args[2] === "number" ? args[2] : 0;
  return typeof args[0] === "number" && typeof args[1] === "number"
    ? [args[0] - radius, args[1] - radius, 2 * radius, 2 * radius]
    : [null];
}

/** A canvas that is not in the page is taken to be copied over the largest that is. @returns {Target[]} */
function canvasTargets() {
  const area = (/** @type {Element} */ canvas) => canvas.clientWidth * canvas.clientHeight;
  const largest = Array.from(document.querySelectorAll("canvas")).sort((a, b) => area(b) - area(a))[0];
  return Array.from(marks).flatMap(([canvas, { targets }]) => {
    const shown = canvas.isConnected ? canvas : largest;
    const isLikeIt = shown && Math.abs(canvas.width / canvas.height - shown.width / shown.height) < 0.1;
    if (!isLikeIt) return [];
    const box = shown.getBoundingClientRect();
    return targets.map((target) => ({
      ...target,
      x: box.x + (target.x * box.width) / canvas.width,
      y: box.y + (target.y * box.height) / canvas.height,
    }));
  });
}

/** Menus often stay in the page, faded out. The root's opacity is the veil's.
 * @param {Element | null} element @param {Map<Element, boolean>} known @returns {boolean} */
function isFadedOut(element, known) {
  if (!element || element === document.documentElement) return false;
  const isFaded = known.get(element) ?? (isFadedOut(element.parentElement, known) || real.computedStyle(element).opacity === "0");
  known.set(element, isFaded);
  return isFaded;
}

/** @returns {Target[]} */
function elementTargets() {
  /** @param {Element} element */
  const lookOf = (element) => ["fill", "stroke", "class"].map((name) => element.getAttribute(name)).find(Boolean) ?? "";
  /** @param {Element} element */
  const labelOf = (element) => element.textContent?.trim() || `${lookOf(element)} ${element.localName}`;
  const faded = new Map();
  /** @type {Target[]} */
  const targets = controls()
    .filter(({ element }) => !isFadedOut(element, faded))
    .map(({ element, x, y }) => ({ kind: "control", label: labelOf(element), x, y }));
  const elements = Array.from(document.querySelectorAll("html, body, body :not(script, style)")).slice(0, MAX_ELEMENTS);
  for (const owner of [window, document, ...elements]) {
    for (const type of HANDLERS) if (/** @type {any} */ (owner)[`on${type}`]) listen(owner, type);
  }
  for (const element of elements.filter((it) => pressable.has(it) || !it.firstElementChild)) {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const kind = pressable.has(element) ? "control" : element.textContent?.trim() ? "text" : "shape";
    if (box.width && box.height && !isFadedOut(element, faded)) targets.push({ kind, label: labelOf(element), x, y });
  }
  return targets;
}

/** @param {object} target @param {unknown} type */
function listen(target, type) {
  if (typeof type !== "string" || !HANDLERS.includes(type)) return;
  state.listened.add(type);
  if (/^(click|mousedown|mouseup|pointerdown|pointerup|touchstart|touchend)$/.test(type)) pressable.add(target);
}

/** Taken before the harness watches it. */
const ownStorage = window === window.top && location.protocol === "http:" ? localStorage : {};

function savedGame() {
  const saved = { ...ownStorage };
  const text = JSON.stringify(saved);
  // Half of a surrogate pair, which JSON escapes, has no UTF-8.
  return text.length > MAX_SAVED_CHARACTERS || /\\ud[89a-f]/.test(text) ? {} : saved;
}

/** `Sights` of `sights.rs`. */
export function sights() {
  /** @type {Map<string, Target>} */
  const distinct = new Map();
  const targets = isInHeadset() ? [] : [...elementTargets(), ...canvasTargets()];
  for (const { kind, label, x, y } of targets) {
    if (!(x >= 0 && x < innerWidth && y >= 0 && y < innerHeight)) continue;
    const place = `${kind} ${x >> 4} ${y >> 4}`;
    if (!distinct.has(place)) distinct.set(place, { kind, label: label.slice(0, 24), x: x | 0, y: y | 0 });
  }
  const all = Array.from(distinct.values());
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { label } of all) counts.set(label, (counts.get(label) ?? 0) + 1);
  const counted = all.map((target) => ({ ...target, alike: counts.get(target.label) ?? 1 }));
  // Of common shapes a few will do, and other ones each time.
  const shapes = counted
    .filter(({ kind, alike }, index) => kind === "shape" && (index + state.frame) % Math.ceil(alike / MAX_ALIKE) === 0)
    .sort((a, b) => a.alike - b.alike)
    .map((shape) => ({ ...shape, alike: Math.min(shape.alike, MAX_ALIKE) }));
  const { pageChanges } = state;
  state.pageChanges = 0;
  return {
    targets: [...counted.filter(({ kind }) => kind !== "shape").slice(0, 100), ...shapes.slice(0, 60)],
    listened: Array.from(state.listened),
    soughtKeys: Array.from(state.soughtKeys).slice(0, MAX_KEYS),
    saved: savedGame(),
    longestWait: waits().reduce((longest, wait) => Math.max(longest, wait), 0),
    pageChanges,
    readings: takeReadings(),
    depthOfControls: depthOfControls(),
    isLocked: Boolean(document.pointerLockElement),
    width: innerWidth,
    height: innerHeight,
  };
}

export function installSights() {
  installGauges();
  const everything = { attributes: true, characterData: true, childList: true, subtree: true };
  new MutationObserver((changes) => (state.pageChanges += changes.length)).observe(document, everything);
  replaceMethods(prototypeOf("EventTarget"), "addEventListener", (native, self, args) => {
    listen(self ?? window, args[0]);
    return Reflect.apply(native, self, args);
  });
}
