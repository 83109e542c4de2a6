// What the page shows outside its canvases: compared as it is laid out, not as it is written.
import { waitFor } from "./loads.js";
import { CSSAnimation, CSSTransition, prototypeOf, real, realFrame, replaceMethods, replaceSetter } from "./natives.js";
import { describeImage, recordText } from "./record.js";
import { FRAME_MILLISECONDS, notice, settings, state } from "./state.js";

const TEXT_INTERVAL = 5;
const LAYOUT_INTERVAL = 60;
const MAX_COMPARED_ELEMENTS = 1000;
/** Code, and what a game without code is played with. */
const ACTIVE_ELEMENTS = `script, iframe, embed, object, input, select, details, [popovertarget], a[href]:not([href*="//"])`;
const COMPARED_STYLES = `color background-color background-image border-top-color border-top-left-radius box-shadow
  text-shadow opacity visibility transform filter font-size font-weight z-index fill stroke stroke-width
  stroke-dashoffset rotate scale translate transition-duration transition-delay`.split(/\s+/);

/**
 * The animations under way, with the speed that the game gave them. Their real speed is 0, and the browser does not
 * list those that stand still in their delay.
 * @type {Map<Animation, { rate: number, time: number }>}
 */
const animations = new Map();
/** @type {WeakSet<Animation>} */
const finishedTransitions = new WeakSet();
let shownText = "";
/** Whether the game listens to the events of CSS animations, which only a real frame sends. */
let hearsAnimations = false;

/**
 * Takes new CSS and script animations off the real clock. This also brings styles up to date, so that which
 * transitions start does not depend on when the browser happens to render.
 */
export function holdAnimations() {
  for (const animation of document.getAnimations()) {
    if (animations.has(animation) || animation.playState !== "running") continue;
    if (animation.timeline !== document.timeline) continue;
    if (finishedTransitions.has(animation)) {
      animation.finish();
      continue;
    }
    notice("active");
    const rate = animation.playbackRate;
    animations.set(animation, { rate, time: rate > 0 ? 0 : Number(animation.currentTime) });
    animation.playbackRate = 0;
  }
}

/** @param {Animation} animation */
function isAwaited(animation) {
  if (hearsAnimations || !(animation instanceof CSSAnimation || animation instanceof CSSTransition)) return true;
  const { target } = /** @type {KeyframeEffect} */ (animation.effect);
  return Boolean(target?.closest("[onanimationend], [ontransitionend], [onanimationstart], [onanimationiteration]"));
}

export function watchAnimationListeners() {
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
    progress.rate = animation.playbackRate || progress.rate;
    if (animation.playState === "idle" || animation.playState === "finished") {
      animation.playbackRate = progress.rate;
      animations.delete(animation);
    }
    if (animation.playState !== "running") continue;
    const time = (progress.time += progress.rate * FRAME_MILLISECONDS);
    if (
      progress.rate < 0 ? time <= 0 : progress.rate > 0 && time >= Number(animation.effect?.getComputedTiming().endTime)
    ) {
      animation.playbackRate = progress.rate;
      animation.finish();
      animations.delete(animation);
      hasFinished ||= isAwaited(animation);
      // Chromium's compositor may yet report that it has begun, which would start it again.
      if (animation instanceof CSSTransition && !isAwaited(animation)) animation.cancel();
      else if (animation instanceof CSSTransition) finishedTransitions.add(animation);
    } else {
      animation.playbackRate = 0;
      animation.currentTime = time;
    }
  }
  if (hasFinished) waitFor(realFrame());
}

/** Tells a page that can do something from an empty shell. Packed code may remove its own element, so this watches. */
export function watchForActivity() {
  const observer = new MutationObserver((changes) => {
    const isActive = changes.some((change) =>
      Array.from(change.addedNodes).some((node) => {
        const element = /** @type {Element} */ (node);
        if (node.nodeType !== 1) return false;
        return element.matches(ACTIVE_ELEMENTS) || element.getAttributeNames().some((name) => name.startsWith("on"));
      }),
    );
    if (!isActive) return;
    notice("active");
    observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });
}

/** A CSS minifier rounds numbers and moves files. @param {string} value */
const normalStyle = (value) =>
  value
    .replace(/url\("(\\.|[^"])*"\)/g, "url()")
    .replace(/-?\d*\.\d+(e-?\d+)?/g, (number) => String(+(+number).toFixed(2)));

/** @param {Element} element */
function recordElement(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  if (!width && !height) return;
  const name = `<${element.localName}>`;
  recordText(`${name} of ${Math.round(width)}x${Math.round(height)} at ${Math.round(x)},${Math.round(y)}`);
  const style = real.computedStyle(element);
  for (const property of COMPARED_STYLES) {
    const value = style.getPropertyValue(property);
    // Gradients keep their spelling when computed, so only their presence counts.
    recordText(
      `${name} with ${property}: ${property === "background-image" ? value.split("(")[0] : normalStyle(value)}`,
    );
  }
  if (element.localName === "img") recordText(`${name} with ${describeImage(element)}`);
  if (/^(input|textarea|select)$/.test(element.localName)) {
    recordText(`${name} with the value ${JSON.stringify(/** @type {HTMLInputElement} */ (element).value)}`);
  }
}

export function recordDocument() {
  const isLast = state.frame === settings.frames - 1;
  if (state.frame % TEXT_INTERVAL === 0 || isLast) {
    const text = document.body?.innerText.replace(/\s+/g, " ").trim() ?? "";
    if (text !== shownText) recordText(`the text ${JSON.stringify(text)}`);
    shownText = text;
  }
  if ((state.frame + 1) % LAYOUT_INTERVAL === 0 || isLast) {
    const shown = document.querySelectorAll("body, body :not(script, style, link, meta, title)");
    Array.from(shown).slice(0, MAX_COMPARED_ELEMENTS).forEach(recordElement);
  }
}
