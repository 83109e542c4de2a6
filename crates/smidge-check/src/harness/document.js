// What the page shows outside its canvases: compared as it is laid out, not as it is written.
import { recordElement } from "./elements.js";
import { recordText } from "./record.js";
import { notice, settings, state } from "./state.js";

const TEXT_INTERVAL = 5;
const LAYOUT_INTERVAL = 60;
const MAX_COMPARED_ELEMENTS = 1000;
/** Code, and what a game without code is played with. */
const ACTIVE_ELEMENTS = `script, iframe, embed, object, input, select, details, [popovertarget], a[href]:not([href*="//"])`;
const UNSEEN = "head, script, style, link, meta, title";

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

/** @param {Document | ShadowRoot} root @param {string} selector @returns {Element[]} with those in open shadow trees */
const elementsIn = (root, selector) =>
  Array.from(root.querySelectorAll(selector)).flatMap((element) =>
    element.shadowRoot ? [element, ...elementsIn(element.shadowRoot, `:not(${UNSEEN})`)] : [element],
  );

export function recordDocument() {
  const isLast = state.frame === settings.frames - 1;
  if (state.frame % TEXT_INTERVAL === 0 || isLast) {
    const text = document.body?.innerText.replace(/\s+/g, " ").trim() ?? "";
    if (text !== shownText) recordText(`the text ${JSON.stringify(text)}`);
    shownText = text;
  }
  if ((state.frame + 1) % LAYOUT_INTERVAL === 0 || isLast) {
    const shown = elementsIn(document, `html, html > :not(${UNSEEN}), body :not(${UNSEEN})`);
    for (const element of shown.slice(0, MAX_COMPARED_ELEMENTS)) recordElement(element, isLast || settings.drawing === "full");
    recordText(`the title ${JSON.stringify(document.title)}`);
  }
}
