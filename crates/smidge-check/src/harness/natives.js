// The harness runs ahead of every script of the page. `harness.rs` joins these modules into one function, dropping
// their imports, so top-level names must be unique across the folder.

// Games declare their own `Map`, `Event` or `Touch`. In the joined function these constants hide such globals.
export const { Array, ArrayBuffer, Date, Error, JSON, Map, Math, Object, Promise, Proxy, Reflect, Set, String } =
  window;
export const { Boolean, MutationObserver, Number } = window;
export const { Event, KeyboardEvent, MouseEvent, PointerEvent, Touch, TouchEvent, WheelEvent } = window;
export const { Blob, CloseEvent, EventTarget, MessageEvent, WebSocket } = window;
export const { CSSAnimation, CSSStyleSheet, CSSTransition } = window;
export const { DOMException, DOMMatrix, Float32Array, Int32Array, OffscreenCanvas, URL, Uint8Array, WeakMap, WeakSet } = window;

/** The global object, for names that the DOM's types do not list. @type {any} */
export const globals = window;

/** The browser's own functions, from before anything is replaced. */
export const real = {
  now: performance.now.bind(performance),
  timings: performance.getEntriesByType.bind(performance),
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  fetch: window.fetch.bind(window),
  arrayBuffer: Response.prototype.arrayBuffer,
  computedStyle: window.getComputedStyle?.bind(window),
  eval: globals.eval,
  atob: window.atob.bind(window),
  unescape,
  encode: encodeURIComponent,
  listen: EventTarget.prototype.addEventListener,
  // A worker has no images.
  Image: window.Image,
  setImageSource: Object.getOwnPropertyDescriptor(window.HTMLImageElement?.prototype ?? {}, "src")?.set,
  decodeImage: window.HTMLImageElement?.prototype.decode,
  offscreenContext: OffscreenCanvas.prototype.getContext,
  drawImage: OffscreenCanvasRenderingContext2D.prototype.drawImage,
};

/** @param {number} milliseconds @returns {Promise<void>} */
export const realDelay = (milliseconds) => new Promise((resolve) => real.setTimeout(resolve, milliseconds));

/** Resolves once the browser has rendered, and so has sent its animation and observer events. */
export const realFrame = () =>
  Promise.race([new Promise((resolve) => real.requestAnimationFrame(resolve)), realDelay(1000)]).then(() =>
    realDelay(0),
  );

/** @param {string} url @returns {Uint8Array | null} none unless it is a `data:` URL */
export function dataUrlBytes(url) {
  const [, type, body] = /^data:([^,]*),(.*)/s.exec(url) ?? [];
  if (body === undefined) return null;
  const text = real.unescape(body);
  return Uint8Array.from(type?.endsWith(";base64") ? real.atob(text) : text, (byte) => byte.charCodeAt(0));
}

/** The name of a value's interface, also for a value from another frame. @param {unknown} value */
export const interfaceOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** @typedef {(native: any, self: any, args: any[]) => any} Replacement */

/**
 * Replaces one function of a property, if the browser has it. A proxy keeps the function's name and length, and the
 * property keeps its place and attributes, so a game that aliases methods in a `for...in` loop sees no change.
 * @param {any} owner @param {string} name @param {"value" | "get" | "set"} part @param {ProxyHandler<any>} traps
 */
function replacePart(owner, name, part, traps) {
  const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (typeof descriptor?.[part] !== "function") return;
  Object.defineProperty(owner, name, { ...descriptor, [part]: new Proxy(descriptor[part], traps) });
}

/** @param {any} owner @param {string} names separated by spaces @param {Replacement} apply */
export function replaceMethods(owner, names, apply) {
  for (const name of names.split(" ")) replacePart(owner, name, "value", { apply });
}

/** @param {any} owner @param {string} name @param {Replacement} apply */
export const replaceGetter = (owner, name, apply) => replacePart(owner, name, "get", { apply });

/** @param {any} owner @param {string} name @param {Replacement} apply */
export const replaceSetter = (owner, name, apply) => replacePart(owner, name, "set", { apply });

/** @param {string} names separated by spaces @param {(create: (args: any[]) => any, args: any[]) => any} construct */
export function replaceConstructors(names, construct) {
  for (const name of names.split(" ")) {
    const native = globals[name];
    if (!native) continue;
    replacePart(window, name, "value", {
      construct: (target, args, subclass) => construct((given) => Reflect.construct(target, given, subclass), args),
    });
    if (native.prototype.constructor === native) native.prototype.constructor = globals[name];
  }
}

/** @param {string} name of an interface that a browser may lack */
export const prototypeOf = (name) => globals[name]?.prototype;
