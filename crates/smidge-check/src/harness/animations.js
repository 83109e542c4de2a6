// Puts CSS and script animations on the virtual clock.
import { normalStyle } from "./elements.js";
import { waitFor } from "./loads.js";
import { CSSAnimation, CSSTransition, prototypeOf, realFrame, replaceGetter, replaceMethods, replaceSetter } from "./natives.js";
import { recordText } from "./record.js";
import { FRAME_MILLISECONDS, notice, settings, state } from "./state.js";

/**
 * The animations under way, with the speed that the game gave them. Their real speed is 0, and the browser does not
 * list those that stand still in their delay.
 * @type {Map<Animation, { rate: number, time: number }>}
 */
const animations = new Map();
/** Those that the game has not started again since, with the time at which they end. @type {WeakMap<Animation, number>} */
const finishedAnimations = new WeakMap();
/** Those that are paused only because {@link standStill} took their start time. @type {WeakSet<Animation>} */
const parkedTransitions = new WeakSet();
/** Whether the game listens to the events of CSS animations, which only a real frame sends. */
let hearsAnimations = false;
const realMembers = Object.getOwnPropertyDescriptors(prototypeOf("Animation"));

/** @param {Animation} animation @param {"playbackRate" | "currentTime"} name @param {number} value */
const setReally = (animation, name, value) => realMembers[name]?.set?.call(animation, value);

/**
 * Takes new CSS and script animations off the real clock. This also brings styles up to date, so that which
 * transitions start does not depend on when the browser happens to render.
 */
export function holdAnimations() {
  for (const animation of document.getAnimations()) {
    if (animations.has(animation) || animation.playState !== "running") continue;
    if (animation.timeline !== document.timeline) continue;
    if (finishedAnimations.get(animation) === endOf(animation)) {
      animation.finish();
      continue;
    }
    notice("active");
    const rate = animation.playbackRate;
    const time = rate > 0 ? 0 : Number(animation.currentTime);
    animations.set(animation, { rate, time });
    standStill(animation, time);
  }
}

/** @param {Animation} animation */
const endOf = (animation) => Number(animation.effect?.getComputedTiming().endTime);

/** @param {Animation} animation @param {number} time */
function standStill(animation, time) {
  setReally(animation, "playbackRate", 0);
  // Firefox begins a transition where the real clock puts the one that it replaces, if that has a start time.
  if (animation instanceof CSSTransition) {
    animation.startTime = null;
    parkedTransitions.add(animation);
  }
  setReally(animation, "currentTime", time);
}

/** @param {Animation} animation */
function isAwaited(animation) {
  if (hearsAnimations || !(animation instanceof CSSAnimation || animation instanceof CSSTransition)) return true;
  const { target } = /** @type {KeyframeEffect} */ (animation.effect);
  return Boolean(target?.closest("[onanimationend], [ontransitionend], [onanimationstart], [onanimationiteration]"));
}

export function installAnimations() {
  replaceGetter(prototypeOf("Animation"), "playState", (native, self) => {
    const playState = Reflect.apply(native, self, []);
    return playState === "paused" && parkedTransitions.has(self) ? "running" : playState;
  });
  replaceMethods(prototypeOf("Animation"), "pause", (native, self, args) => {
    parkedTransitions.delete(self);
    return Reflect.apply(native, self, args);
  });
  letGameSteer();
  replaceMethods(prototypeOf("Element"), "animate", (native, self, args) => {
    const animation = Reflect.apply(native, self, args);
    const { effect } = animation;
    if (settings.recording) recordText(normalStyle(`animate(${JSON.stringify([effect.getKeyframes(), effect.getTiming()], withoutUrls)})`));
    return animation;
  });
  watchAnimationListeners();
}

/** @param {string} _key @param {unknown} value */
const withoutUrls = (_key, value) => (typeof value === "string" && value.includes("url(") ? "url()" : value);

function letGameSteer() {
  const prototype = prototypeOf("Animation");
  replaceGetter(prototype, "playbackRate", (native, self) => animations.get(self)?.rate ?? native.call(self));
  replaceSetter(prototype, "playbackRate", (native, self, [rate]) => {
    const progress = animations.get(self);
    if (progress) progress.rate = +rate;
    else native.call(self, rate);
  });
  replaceSetter(prototype, "currentTime", (native, self, [time]) => {
    native.call(self, time);
    const progress = animations.get(self);
    if (progress) progress.time = +time;
  });
  replaceMethods(prototype, "reverse", (native, self) => {
    const progress = animations.get(self);
    if (progress && self.playState === "running") progress.rate *= -1;
    else native.call(self);
  });
  /** @type {import("./natives.js").Replacement} */
  const restart = (native, self, args) => {
    finishedAnimations.delete(self);
    return Reflect.apply(native, self, args);
  };
  replaceMethods(prototype, "play reverse updatePlaybackRate", restart);
  for (const name of ["currentTime", "playbackRate", "startTime"]) replaceSetter(prototype, name, restart);
}

function watchAnimationListeners() {
  const isOfAnimation = (/** @type {string} */ name) => /^(on)?(webkit)?(animation|transition|finish)/i.test(name);
  replaceMethods(prototypeOf("EventTarget"), "addEventListener", (native, self, args) => {
    hearsAnimations ||= typeof args[0] !== "string" || isOfAnimation(args[0]);
    return Reflect.apply(native, self, args);
  });
  for (const owner of [window, ...["Animation", "Document", "HTMLElement", "SVGElement"].map(prototypeOf)]) {
    for (const name of Object.keys(owner).filter((key) => key.startsWith("on") && isOfAnimation(key))) {
      replaceSetter(owner, name, (native, self, args) => {
        hearsAnimations = true;
        Reflect.apply(native, self, args);
      });
    }
  }
}

/** Moves them by one virtual frame. */
export function advanceAnimations() {
  holdAnimations();
  let hasFinished = false;
  state.pageChanges += animations.size;
  for (const [animation, progress] of animations) {
    progress.rate = realMembers.playbackRate?.get?.call(animation) || progress.rate;
    if (animation.playState === "idle" || animation.playState === "finished") {
      setReally(animation, "playbackRate", progress.rate);
      animations.delete(animation);
    }
    if (animation.playState !== "running") continue;
    const time = (progress.time += progress.rate * FRAME_MILLISECONDS);
    if (progress.rate < 0 ? time <= 0 : progress.rate > 0 && time >= endOf(animation)) {
      setReally(animation, "playbackRate", progress.rate);
      animation.finish();
      animations.delete(animation);
      hasFinished ||= isAwaited(animation);
      // Chromium's compositor may yet report that it has begun, which would start it again.
      if (animation instanceof CSSTransition && !isAwaited(animation)) animation.cancel();
      else finishedAnimations.set(animation, endOf(animation));
    } else {
      standStill(animation, time);
    }
  }
  if (hasFinished) waitFor(realFrame());
}
