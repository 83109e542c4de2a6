// How one element looks. The opening, and the end of each other play, get a closer look.
import { schedule } from "./clock.js";
import { waitFor } from "./loads.js";
import { real } from "./natives.js";
import { describeImage, recordText } from "./record.js";
import { state } from "./state.js";

const MAIN_STYLES = `color background-color background-image border-top-color border-top-left-radius box-shadow
  text-shadow opacity visibility transform filter font-size font-weight z-index fill stroke stroke-width
  stroke-dashoffset rotate scale translate transition-duration transition-delay`.split(/\s+/);
const FINER_STYLES = `background-position background-size background-repeat border-color border-style border-width
  border-radius outline-style outline-color clip-path cursor font-family font-style image-rendering letter-spacing
  mix-blend-mode object-fit overflow pointer-events text-align text-decoration-line text-transform transform-origin
  stroke-dasharray`.split(/\s+/);
const GENERATED_STYLES = "content color background-color width height".split(" ");
/** The build may respell or drop these, and their effects are compared. */
const RESPELT_ATTRIBUTES = /^(class|id|style|version|xmlns.*|on.*|.*href)$/;
const CSS_URL = /url\("((?:\\.|[^"])*)"\)/g;

/** A CSS minifier rounds numbers and moves files. @param {string} value */
export const normalStyle = (value) =>
  value.replace(CSS_URL, "url()").replace(/-?\d*\.\d+(e-?\d+)?/g, (number) => String(+(+number).toFixed(2)));

/** A gradient keeps its spelling when computed, so only its colours count. @param {string} value */
const normalBackground = (value) =>
  normalStyle(value)
    .match(/rgba?\([^)]*\)|(url|gradient)(?=\()/g)
    ?.join(" ") ?? value;

/** @type {Map<string, HTMLImageElement>} */
const backgrounds = new Map();

/** @param {string} name @param {string} escaped its URL, as in a computed style */
function recordBackground(name, escaped) {
  let image = backgrounds.get(escaped);
  if (!image) {
    backgrounds.set(escaped, (image = new real.Image()));
    real.setImageSource?.call(image, escaped.replace(/\\([0-9a-f]+) |\\(.)/g, (_, code, sign) => sign ?? String.fromCodePoint(+`0x${code}`)));
    waitFor(real.decodeImage.call(image));
  }
  schedule(0, () => recordText(`${name} on ${describeImage(image, true)}`));
}

/** @param {Node} parent */
function textIn(parent) {
  const isShown = (/** @type {any} */ node) => node.nodeType === 3 || node.checkVisibility?.();
  const texts = Array.from(parent.childNodes).filter(isShown);
  return texts.map((/** @type {any} */ node) => node.innerText ?? node.textContent).join("").replace(/\s+/g, " ").trim();
}

/** @param {any} element @param {CSSStyleDeclaration} style @param {string} name */
function recordDetails(element, style, name) {
  for (const property of FINER_STYLES) {
    recordText(`${name} with ${property}: ${normalStyle(style.getPropertyValue(property))}`);
  }
  for (const [, url = ""] of style.backgroundImage.matchAll(CSS_URL)) recordBackground(name, url);
  for (const part of ["::before", "::after"]) {
    const generated = real.computedStyle(element, part);
    if (generated.content === "none" || generated.content === "normal") continue;
    const values = GENERATED_STYLES.map((property) => normalStyle(generated.getPropertyValue(property)));
    recordText(`${name}${part} with ${values.join(", ")}`);
  }
  const isBesideBody = element.parentNode === document.documentElement && element !== document.body;
  // The body's text has none of these.
  const inner = element.shadowRoot ?? (isBesideBody ? element : element.contentDocument?.body);
  if (inner) recordText(`${name} holds ${JSON.stringify(textIn(inner))}`);
  if (style.whiteSpace.startsWith("pre") && !element.childElementCount) {
    recordText(`${name} with the lines ${JSON.stringify(element.innerText)}`);
  }
}

/** The shapes, gradients and filters of SVG are made of attributes. @param {Element} element @param {string} name */
function recordDrawing(element, name) {
  for (const attribute of element.getAttributeNames().filter((it) => !RESPELT_ATTRIBUTES.test(it)).sort()) {
    recordText(`${name} with ${attribute}="${element.getAttribute(attribute)}"`);
  }
}

/** @param {any} element @param {boolean} isClose */
export function recordElement(element, isClose) {
  const name = `<${element.localName}>`;
  if (isClose && element.namespaceURI?.endsWith("svg")) recordDrawing(element, name);
  const { x, y, width, height } = element.getBoundingClientRect();
  if (!width && !height) return;
  recordText(`${name} of ${Math.round(width)}x${Math.round(height)} at ${Math.round(x)},${Math.round(y)}`);
  const style = real.computedStyle(element);
  for (const property of MAIN_STYLES) {
    const normal = property === "background-image" ? normalBackground : normalStyle;
    recordText(`${name} with ${property}: ${normal(style.getPropertyValue(property))}`);
  }
  if (isClose) recordDetails(element, style, name);
  if (element.localName === "img") {
    recordText(`${name} with ${describeImage(element)}`);
  } else if (element.localName === "canvas") {
    recordText(`${name} is ${state.handles.get(element) ?? "unused"}, of ${element.width}x${element.height} pixels`);
  } else if (/^(input|textarea|select|progress|meter)$/.test(element.localName)) {
    recordText(`${name} with the value ${JSON.stringify([element.value, element.checked, element.placeholder])}`);
  }
}
