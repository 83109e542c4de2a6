// The harness in a worker, after the modules that it shares with the page. `workers.js` is the other side.
import { installClock, runFrameRequests, runTask, runTimers } from "./clock.js";
import { installGauges } from "./gauges.js";
import { installLoads, sendAgain } from "./loads.js";
import { URL, globals, prototypeOf, replaceConstructors, replaceMethods } from "./natives.js";
import { installRelay } from "./relay.js";
import { HANDLE, notice, settings, state } from "./state.js";

/**
 * @typedef {{ now: number, skew: number, skipped: number }} Moment the page's clock
 * @typedef {Moment & { settings: import("./state.js").Settings, url: string }} WorkerStart
 */

const postToPage = globals.postMessage.bind(globals);
/** @param {unknown} report */
const tellPage = (report) => postToPage({ [HANDLE]: report });

/** The worker was started from a URL of smidge's, so the browser has the wrong base. @param {string} base */
function resolveAgainst(base) {
  /** @param {unknown} address */
  const resolved = (address) => {
    const url = typeof address === "string" || address instanceof URL ? URL.parse(address, base)?.href : undefined;
    if (url && /^(http|ws)/.test(url)) notice("request", url);
    return url ?? address;
  };
  const location = new URL(base);
  Object.defineProperty(globals, "location", { get: () => location, configurable: true });
  replaceMethods(globals, "fetch", (native, _self, [url, ...rest]) => native(resolved(url), ...rest));
  replaceMethods(globals, "importScripts", (native, _self, urls) => native(...urls.map(resolved)));
  replaceMethods(prototypeOf("XMLHttpRequest"), "open", (native, self, [method, url, ...rest]) =>
    native.call(self, method, resolved(url), ...rest),
  );
  replaceConstructors("EventSource Request WebSocket Worker", (create, [url, ...rest]) =>
    create([resolved(url), ...rest]),
  );
}

/** @param {Moment} moment @param {Event[]} events what the page has sent since the last time */
async function moveTo({ now, skew, skipped }, events) {
  for (const timer of state.timers.values()) timer.due -= skipped - state.skipped;
  Object.assign(state, { skew: Math.max(skew, state.skew), skipped });
  const hasMoved = now > state.now;
  await runTimers(now);
  if (hasMoved) await runFrameRequests();
  for (const event of events) await runTask(() => sendAgain(globals, event));
  // This waits for the loads that those have started.
  await runTask(() => {});
  const due = [...state.timers.values()].reduce((first, timer) => Math.min(first, timer.due), Infinity);
  tellPage({ due: skipped + (state.frameRequests.size ? now : due), notices: state.notices.splice(0) });
}

/** @param {WorkerStart} start */
export function startWorker({ url, now, skew, skipped }) {
  Object.assign(state, { now, skew, skipped });
  resolveAgainst(url);
  installClock();
  installLoads();
  installRelay();
  // A worker may be made of a function's text.
  if (settings.drawing === "none") installGauges();
  replaceMethods(globals, "close", (native) => {
    // What the rest of this task sends still arrives.
    Promise.resolve().then(() => tellPage("closed"));
    native.call(globals);
  });
  /** @type {Event[]} */
  const events = [];
  let work = Promise.resolve();
  globals.addEventListener("message", (/** @type {MessageEvent} */ event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    const moment = event.data?.[HANDLE];
    if (!moment) return void events.push(event);
    const sent = events.splice(0);
    work = work.then(() => moveTo(moment, sent));
  });
  tellPage("started");
}
