// Comes first in a worker's harness, and lets the page's modules run there.

/** @type {any} */
export const window = self;
// The harness replaces own properties, and a worker inherits these.
for (const name of "setTimeout setInterval clearTimeout clearInterval fetch createImageBitmap importScripts".split(" ")) {
  window.Object.defineProperty(window, name, { value: window[name], writable: true, configurable: true });
}

// A worker has no page to hold still, and its effects count when they reach the page.
export const holdAnimations = () => {};
export const recordCall = () => {};
