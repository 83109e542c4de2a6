// Virtual time and seeded chance. Time stands still until the page has loaded, then moves as fast as the game runs.
import { holdAnimations } from "./animations.js";
import { globals, prototypeOf, real, replaceGetter, replaceMethods } from "./natives.js";
import { recordCall } from "./record.js";
import { FRAME_MILLISECONDS, state } from "./state.js";

const EPOCH = Date.UTC(2025, 8, 13, 11);
/** Code that reads the clock this often in one task is taken to be waiting for it. */
const SPINNING_READS = 5000;
/** No real page runs its first script at time 0, and games divide by the time or test it for truth. */
const PAGE_AGE = 100;
/** A shorter timer is a game's loop, not a wait. */
export const SHORTEST_WAIT = 500;
const MAX_IDLE = 120_000;

export const pageTime = () => PAGE_AGE + state.now + state.skew;

function readClock() {
  if (++state.clockReads > SPINNING_READS) state.skew += 0.05;
  return pageTime();
}

/** A 32-bit counter through an integer hash. */
function seededRandom() {
  let bits = (state.randomSeed = (state.randomSeed + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

/** Runs `run` as a task of its own. The harness's timers have negative ids, which no game clears.
 * @param {number} delay @param {() => void} run @param {number} [id] */
export function schedule(delay, run, id = -1 - state.nextOrder) {
  state.timers.set(id, { id, delay, due: state.now + delay, order: state.nextOrder++, run });
  return id;
}

/** @param {any[]} args of `setTimeout` or `setInterval` @param {boolean} repeats */
function startTimer([handler, delay, ...rest], repeats) {
  const id = state.nextId++;
  const wanted = Math.max(delay | 0, 0);
  recordCall(window, repeats ? "setInterval" : "setTimeout", [wanted]);
  const arm = () => {
    // As in HTML, deeply nested timers wait 4 ms; otherwise a chain of them would never let the frame end.
    const depth = state.timerDepth + 1;
    const run = () => {
      state.timerDepth = depth;
      if (repeats) arm();
      if (typeof handler === "function") Reflect.apply(handler, window, rest);
      else real.eval(String(handler));
    };
    schedule(Math.max(wanted, depth > 5 ? 4 : 0.01), run, id);
  };
  arm();
  return id;
}

const taskChannel = new MessageChannel();
/** @type {(() => void)[]} */
const queuedTasks = [];
taskChannel.port1.addEventListener("message", () => queuedTasks.shift()?.());
taskChannel.port1.start();

/** Runs `run` in a real task, so that promises settle after it and what it throws is uncaught, as for a real timer.
 * @param {() => void} run */
export async function runTask(run) {
  while (state.pending.length) await Promise.all(state.pending.splice(0));
  await new Promise((resolve) => {
    // The second task resumes the harness, after every microtask of the first.
    const begin = () => {
      state.clockReads = state.timerDepth = 0;
      taskChannel.port2.postMessage(0);
      run();
      // A busy Firefox may render before the next task, and a short transition would be over by then.
      Promise.resolve().then(holdAnimations);
    };
    queuedTasks.push(begin, () => resolve(undefined));
    taskChannel.port2.postMessage(0);
  });
  holdAnimations();
}

/** @param {number} end the time to move to */
export async function runTimers(end) {
  while (!state.destination) {
    const due = [...state.timers.values()].filter((timer) => timer.due <= end);
    if (!due.length) break;
    due.sort((a, b) => a.due - b.due || a.order - b.order);
    const firstNew = state.nextOrder;
    for (const timer of due) {
      await runTask(() => {
        if (state.timers.get(timer.id) !== timer) return;
        state.timers.delete(timer.id);
        state.now = Math.max(state.now, timer.due);
        timer.run();
      });
      // A timer that was just set may come before the rest.
      if (state.nextOrder !== firstNew) break;
    }
  }
  state.now = end;
}

/** While the game only waits, moves to its next timer. Nothing is skipped, so it sees what a patient player's would. */
export async function skipIdleTime() {
  const latest = state.now + MAX_IDLE;
  while (!state.frameRequests.size && !state.destination) {
    const timers = [...state.timers.values()].filter((timer) => timer.id > 0);
    const due = timers.reduce((first, timer) => Math.min(first, timer.due), Infinity);
    if (due > latest || timers.some((timer) => timer.delay < SHORTEST_WAIT)) return;
    await runTimers(due);
  }
}

/** Runs the timers that fall in the current frame, then its animation callbacks. */
export async function advanceClock() {
  await runTimers((state.frame + 1) * FRAME_MILLISECONDS);
  await runFrameRequests();
}

export async function runFrameRequests() {
  const time = pageTime();
  for (const [id, callback] of Array.from(state.frameRequests)) {
    if (!state.destination) await runTask(() => state.frameRequests.delete(id) && callback(time));
  }
}

export function installClock() {
  replaceMethods(window, "setTimeout", (_native, _self, args) => startTimer(args, false));
  replaceMethods(window, "setInterval", (_native, _self, args) => startTimer(args, true));
  replaceMethods(window, "clearTimeout clearInterval cancelIdleCallback", (_native, _self, [id]) => {
    if (id > 0) state.timers.delete(id | 0);
  });
  replaceMethods(window, "requestIdleCallback", (_native, _self, [callback]) => {
    const deadline = { didTimeout: false, timeRemaining: () => Math.max(0, 10 - state.clockReads++ / 10) };
    return schedule(FRAME_MILLISECONDS, () => callback(deadline), state.nextId++);
  });
  replaceMethods(window, "requestAnimationFrame webkitRequestAnimationFrame", (native, _self, args) => {
    if (typeof args[0] !== "function") return Reflect.apply(native, window, args);
    state.frameRequests.set(state.nextId, args[0]);
    return state.nextId++;
  });
  replaceMethods(window, "cancelAnimationFrame webkitCancelAnimationFrame", (_native, _self, [id]) => {
    state.frameRequests.delete(id);
  });

  const today = () => Math.floor(EPOCH + readClock());
  replaceMethods(Date, "now", today);
  globals.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: () => String(new Date(today())),
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [today()], subclass),
  });
  replaceMethods(prototypeOf("Performance"), "now", readClock);
  replaceGetter(prototypeOf("Performance"), "timeOrigin", () => EPOCH);
  // Frame counters show it.
  replaceGetter(prototypeOf("Performance"), "memory", () => ({ usedJSHeapSize: 1e7, totalJSHeapSize: 2e7, jsHeapSizeLimit: 2e9 }));
  replaceGetter(prototypeOf("Event"), "timeStamp", pageTime);
  replaceGetter(prototypeOf("AnimationTimeline"), "currentTime", pageTime);

  replaceMethods(Math, "random", seededRandom);
  replaceMethods(prototypeOf("Crypto"), "getRandomValues", (native, self, args) => {
    const array = Reflect.apply(native, self, args);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = seededRandom() * 256;
    return array;
  });
  replaceMethods(prototypeOf("Crypto"), "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(seededRandom() * 16).toString(16)),
  );
}
