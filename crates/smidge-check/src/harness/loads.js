// Loads finish one frame after they start, in the order in which they started, however long they really take. So a
// file from the network and the same file inlined arrive at the same moment.
import { schedule } from "./clock.js";
import { globals, interfaceOf, prototypeOf, real, realDelay, realFrame } from "./natives.js";
import { replaceConstructors, replaceGetter, replaceMethods, replaceSetter } from "./natives.js";
import { FRAME_MILLISECONDS, state } from "./state.js";

/** Real time after which the clock goes on without a load: a stream may be waiting for the clock itself. */
const LOAD_PATIENCE = 10_000;

/** Stops the clock until `work` has really ended. @param {Promise<unknown>} work */
export function waitFor(work, patience = LOAD_PATIENCE) {
  state.pending.push(Promise.race([work.catch(() => {}), realDelay(patience)]));
}

/** @template T @param {Promise<T>} work @returns {Promise<T>} the same outcome, on the virtual clock */
function hold(work) {
  waitFor(work);
  return new Promise((resolve, reject) => schedule(FRAME_MILLISECONDS, () => void work.then(resolve, reject)));
}

/** @param {EventTarget} target @param {string} types separated by spaces */
export const nextEvent = (target, types) =>
  new Promise((resolve) => {
    for (const type of types.split(" ")) target.addEventListener(type, resolve, { once: true, capture: true });
  });

/**
 * Sends a copy, since in Chromium an event that was stopped at a target other than a node stays stopped.
 * @param {EventTarget} target @param {any} event
 */
export const sendAgain = (target, event) => target.dispatchEvent(new event.constructor(event.type, event));

/** The load that each target is in the middle of. @type {WeakMap<EventTarget, HeldLoad>} */
const heldTargets = new WeakMap();

/** What ends the load of each image that began before the window's `load`. @type {(() => unknown)[] | null} */
let earlyImages = [];

/** @typedef {{ intercept: (event: Event) => void, abandon: () => void }} HeldLoad */

/** @this {EventTarget} @param {Event} event */
function interceptHeld(event) {
  heldTargets.get(this)?.intercept(event);
}

/** @param {EventTarget} target @param {string[]} types */
function listenForHeld(target, types) {
  for (const type of types) real.listen.call(target, type, interceptHeld, true);
}

/** @param {EventTarget} target */
export const isLoading = (target) => heldTargets.has(target);

/**
 * Keeps a target's events from the game until the clock releases them.
 * @param {EventTarget} target @param {string} early events on the way @param {string} final events that end the load
 */
function holdEvents(target, early, final) {
  heldTargets.get(target)?.abandon();
  const types = `${early} ${final}`.trim().split(" ");
  /** @type {Event[]} */
  let events = [];
  /** @type {(value?: unknown) => void} */
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const intercept = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !types.includes(event.type)) return;
    event.stopImmediatePropagation();
    events = [...events.filter(({ type }) => type !== event.type), event];
    if (final.split(" ").includes(event.type)) finish();
  };
  const stop = () => {
    if (heldTargets.get(target) === load) heldTargets.delete(target);
  };
  const load = {
    intercept,
    abandon() {
      events = [];
      stop();
      finish();
    },
  };
  listenForHeld(target, types);
  heldTargets.set(target, load);
  waitFor(finished);
  const release = () => {
    stop();
    for (const event of events.splice(0)) sendAgain(target, event);
  };
  schedule(FRAME_MILLISECONDS, release);
  if (earlyImages && interfaceOf(target) === "HTMLImageElement") earlyImages.push(() => events.length && release());
}

/** The window's `load` waits for the images that have been asked for by then, and a game that hears it counts on that. */
function releaseImagesAtLoad() {
  let hearsLoad = false;
  real.listen.call(window, "load", () => {
    const releases = earlyImages ?? [];
    earlyImages = null;
    if (hearsLoad || window.onload) releases.forEach((release) => release());
  });
  replaceMethods(prototypeOf("EventTarget"), "addEventListener", (native, self, args) => {
    hearsLoad ||= args[0] === "load" && (self ?? window) === window;
    return Reflect.apply(native, self, args);
  });
}

/** @param {any} element whose `src` was just set */
function holdElement(element) {
  if (element.localName === "img" && element.loading !== "lazy") holdEvents(element, "", "load error");
  else if (/^(audio|video)$/.test(element.localName) && element.preload !== "none") {
    // Media that is not preloaded in full sends no final event, so this only gives it a moment.
    waitFor(nextEvent(element, "canplaythrough error"), 1000);
  }
}

/** Elements that markup or `append` brings in: their events come between two tasks. @param {any} element */
function awaitInserted(element) {
  const loadsScript = element.localName === "script" && element.src && /^$|module|javascript/.test(element.type);
  const loadsImage = element.localName === "img" && !element.complete && !isLoading(element);
  const loadsStyle = element.localName === "link" && element.rel === "stylesheet" && !element.sheet;
  if (loadsScript || loadsImage || loadsStyle) waitFor(nextEvent(element, "load error"), 2000);
}

/** Only those that the browser fills: one that the game fills may be waiting for the clock. */
function holdStreams() {
  const filled = new WeakSet();
  /** @type {import("./natives.js").Replacement} */
  const mark = (native, self, args) => {
    const result = Reflect.apply(native, self, args);
    if (result && (interfaceOf(self) !== "ReadableStream" || filled.has(self))) filled.add(result);
    return result;
  };
  replaceMethods(prototypeOf("Blob"), "stream", mark);
  replaceGetter(prototypeOf("Response"), "body", mark);
  replaceMethods(prototypeOf("ReadableStream"), "pipeThrough getReader", mark);
  // It takes no time, since the size of a chunk is up to the browser.
  replaceMethods(prototypeOf("ReadableStreamDefaultReader"), "read", (native, self, args) => {
    const chunk = Reflect.apply(native, self, args);
    if (filled.has(self)) waitFor(chunk);
    return chunk;
  });
}

export function installLoads() {
  /** @type {import("./natives.js").Replacement} */
  const held = (native, self, args) => hold(Reflect.apply(native, self, args));
  replaceMethods(window, "fetch createImageBitmap", held);
  replaceMethods(prototypeOf("Response"), "arrayBuffer blob bytes json text", held);
  replaceMethods(prototypeOf("Blob"), "arrayBuffer bytes text", held);
  replaceMethods(prototypeOf("HTMLImageElement"), "decode", held);
  replaceMethods(prototypeOf("OffscreenCanvas"), "convertToBlob", held);
  replaceMethods(prototypeOf("FontFace"), "load", held);
  replaceMethods(prototypeOf("FontFaceSet"), "load", held);
  replaceMethods(prototypeOf("Worklet"), "addModule", held);
  replaceMethods(prototypeOf("SubtleCrypto"), "digest", held);
  replaceMethods(globals.WebAssembly, "compile instantiate", held);
  replaceMethods(globals.WebAssembly, "compileStreaming instantiateStreaming", (native, self, [source, ...rest]) =>
    // Its argument is usually a held fetch, which the clock must not wait for.
    Promise.resolve(source).then((response) => held(native, self, [response, ...rest])),
  );
  replaceMethods(prototypeOf("OfflineAudioContext"), "startRendering", (native, self, args) => {
    holdEvents(self, "", "complete");
    return held(native, self, args);
  });
  replaceMethods(prototypeOf("BaseAudioContext"), "decodeAudioData", (native, self, [data, onDone, onError]) => {
    const decoded = held(native, self, [data]);
    if (onDone || onError) decoded.then(onDone, onError);
    return decoded;
  });
  replaceMethods(prototypeOf("HTMLCanvasElement"), "toBlob", (native, self, [callback, ...rest]) => {
    hold(new Promise((resolve) => Reflect.apply(native, self, [resolve, ...rest]))).then(callback);
  });
  holdStreams();
  releaseImagesAtLoad();
  // For these Chromium calls listeners in the order of their adding, whether they capture or not.
  replaceConstructors("FileReader OfflineAudioContext XMLHttpRequest", (create, args) => {
    const target = create(args);
    listenForHeld(target, "readystatechange progress load error abort timeout loadend complete".split(" "));
    return target;
  });
  replaceMethods(prototypeOf("XMLHttpRequest"), "send", (native, self, args) => {
    Reflect.apply(native, self, args);
    if (self.readyState !== 4) holdEvents(self, "readystatechange progress load error abort timeout", "loadend");
  });
  replaceConstructors("EventSource", (create, args) => {
    const source = create(args);
    // smidge's server ends every stream at once, which is an `error`.
    holdEvents(source, "open", "error");
    return source;
  });
  replaceMethods(prototypeOf("FileReader"), "readAsArrayBuffer readAsDataURL readAsText", (native, self, args) => {
    Reflect.apply(native, self, args);
    holdEvents(self, "progress load error abort", "loadend");
  });

  for (const name of ["HTMLImageElement", "HTMLMediaElement"]) {
    replaceSetter(prototypeOf(name), "src", (native, self, args) => {
      Reflect.apply(native, self, args);
      holdElement(self);
    });
  }
  replaceSetter(prototypeOf("HTMLImageElement"), "srcset", (native, self, args) => {
    Reflect.apply(native, self, args);
    if (self.srcset) holdElement(self);
  });
  replaceMethods(prototypeOf("Element"), "setAttribute", (native, self, args) => {
    Reflect.apply(native, self, args);
    if (args[0] === "src" || args[0] === "srcset") holdElement(self);
  });
  replaceSetter(prototypeOf("Element"), "innerHTML", (native, self, args) => {
    Reflect.apply(native, self, args);
    // Images load outside the document too, where no observer sees them.
    if (!self.isConnected && self.ownerDocument === document) self.querySelectorAll("img").forEach(awaitInserted);
  });
  replaceConstructors("Audio", (create, args) => {
    const audio = create(args);
    if (args.length) holdElement(audio);
    return audio;
  });
  replaceGetter(prototypeOf("HTMLImageElement"), "complete", (native, self) => !isLoading(self) && native.call(self));
  replaceMethods(prototypeOf("IDBFactory"), "open deleteDatabase", (native, self, args) => {
    const request = Reflect.apply(native, self, args);
    waitFor(nextEvent(request, "success error blocked"));
    return request;
  });
  replaceMethods(prototypeOf("IDBFactory"), "databases", held);
  // A transaction ends when its requests do, so their events cannot be put off. It takes no time instead.
  replaceMethods(prototypeOf("IDBDatabase"), "transaction", (native, self, args) => {
    const transaction = Reflect.apply(native, self, args);
    waitFor(nextEvent(transaction, "complete abort"));
    return transaction;
  });
  for (const name of ["ResizeObserver", "IntersectionObserver"]) {
    replaceMethods(prototypeOf(name), "observe", (native, self, args) => {
      Reflect.apply(native, self, args);
      waitFor(realFrame().then(realFrame));
    });
  }
}

export function watchInsertions() {
  new MutationObserver((changes) => {
    if (document.readyState !== "complete") return;
    for (const node of changes.flatMap((change) => Array.from(change.addedNodes))) {
      const element = /** @type {Element} */ (node);
      if (node.nodeType === 1) [element, ...element.querySelectorAll("img")].forEach(awaitInserted);
    }
  }).observe(document, { childList: true, subtree: true });
}
