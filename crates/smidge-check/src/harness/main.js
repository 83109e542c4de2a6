// Installs the harness, and plays when smidge asks.
import { advanceAnimations, holdAnimations, installAnimations } from "./animations.js";
import { installAudio } from "./audio.js";
import { advanceClock, installClock, runTask, skipIdleTime } from "./clock.js";
import { installDevices } from "./devices.js";
import { recordDocument, watchForActivity } from "./document.js";
import { installGraphics } from "./graphics.js";
import { installHeadset } from "./headset.js";
import { installImports } from "./imports.js";
import { poseAsPhone, sendInputs } from "./input.js";
import { installLoads, watchInsertions } from "./loads.js";
import { installMedia } from "./media.js";
import { real, realDelay, realFrame } from "./natives.js";
import { installPainting } from "./painting.js";
import { installServices } from "./services.js";
import { sights, installSights } from "./sights.js";
import { HANDLE, settings, state } from "./state.js";
import { setVeil } from "./veil.js";
import { installWorkers } from "./workers.js";

/** Real time after which a step reports back, so that smidge can tell a slow game from one that hangs. */
const STEP_MILLISECONDS = 500;

/** Real time from the start of navigation to the end of the first frame. @type {number | null} */
let startupMilliseconds = null;
let hasLeft = false;

/** @returns {Promise<number>} how long the page took to load */
export async function pageLoaded() {
  const timing = () => /** @type {PerformanceNavigationTiming | undefined} */ (real.timings("navigation")[0]);
  // After a late `document.write` the page is "loading" for ever, but the time of its load event stays.
  while (document.readyState !== "complete" && !timing()?.loadEventStart) {
    holdAnimations();
    await realDelay(5);
  }
  holdAnimations();
  const loaded = timing()?.loadEventEnd || real.now();
  await Promise.race([document.fonts.ready, realDelay(1000)]);
  await realFrame();
  return loaded;
}

/** A first paint may take longer than a whole transition, so this gets ahead of each. */
function holdAnimationsWhileLoading() {
  if (startupMilliseconds !== null) return;
  holdAnimations();
  real.requestAnimationFrame(holdAnimationsWhileLoading);
}

/** @param {import("./input.js").Input[]} inputs */
export async function playFrame(inputs) {
  // A game with nothing scheduled may be waiting for what the harness cannot hold, such as a frame's page.
  if (!state.timers.size && !state.frameRequests.size && state.frame < settings.firstFrame + 30) await realDelay(5);
  await sendInputs(inputs);
  await advanceClock();
  if (state.frame === settings.frames - 1) await skipIdleTime();
  await runTask(() => {
    advanceAnimations();
    for (const hook of state.afterFrame) hook();
    if (settings.recording) recordDocument();
  });
}

/**
 * @param {number} until the frame to play towards
 * @param {import("./input.js").Input[]} inputs up to that frame
 * @returns {Promise<string | null>} a `Step` of `run.rs`, as JSON
 */
async function step(until, inputs) {
  if (hasLeft) return null;
  const loadMilliseconds = startupMilliseconds === null ? await pageLoaded() : 0;
  setVeil(true);
  const start = real.now();
  const digests = [];
  state.sightedFrame = until - 1;
  do {
    await playFrame(inputs.filter((input) => input.frame === state.frame));
    startupMilliseconds ??= loadMilliseconds + real.now() - start;
    digests.push(state.digest >>> 0);
    state.digest = 0;
    state.frame++;
  } while (state.frame < until && !state.destination && real.now() - start < STEP_MILLISECONDS);
  // Lets the last requests go out and the last picture reach the screen.
  if (state.frame >= settings.frames) await realFrame().then(() => realDelay(50));
  hasLeft = state.destination !== null;
  const [effects, notices, sketches] = [state.effects, state.notices, state.sketches].map((list) => list.splice(0));
  const { destination, skipped } = state;
  const seen = settings.drawing === "none" && state.frame === until ? sights() : null;
  return JSON.stringify({ digests, startupMilliseconds, destination, skipped, effects, notices, sketches, sights: seen });
}

if (window !== window.top || location.protocol === "http:") {
  Object.defineProperty(window, HANDLE, { value: { state, step, setVeil } });
  installClock();
  installLoads();
  installPainting();
  watchInsertions();
  installImports();
  installWorkers();
  installGraphics();
  installAudio();
  installMedia();
  installServices();
  installDevices();
  installHeadset();
  poseAsPhone();
  if (settings.drawing === "none") installSights();
  watchForActivity();
  installAnimations();
  if (window === window.top) real.requestAnimationFrame(holdAnimationsWhileLoading);
}
