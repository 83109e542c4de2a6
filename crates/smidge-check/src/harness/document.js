// What the page shows outside its canvases: compared as it is laid out, not as it is written.
import { real } from "./natives.js";
import { describeImage, recordText } from "./record.js";
import { notice, settings, state } from "./state.js";

const TEXT_INTERVAL = 5;
const LAYOUT_INTERVAL = 60;
const MAX_COMPARED_ELEMENTS = 1000;
/** Code, and what a game without code is played with. */
const ACTIVE_ELEMENTS = `script, iframe, embed, object, input, select, details, [popovertarget], a[href]:not([href*="//"])`;
const COMPARED_STYLES = `color background-color background-image border-top-color border-top-left-radius box-shadow
  text-shadow opacity visibility transform filter font-size font-weight z-index fill stroke stroke-width
  stroke-dashoffset rotate scale translate transition-duration transition-delay`.split(/\s+/);

let shownText = "";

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
