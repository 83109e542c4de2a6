// The browser would paint the page sixty times in a real second, for nobody. A page that is wholly transparent is laid
// out, animated and clicked as any other, and is not painted.
import { CSSStyleSheet, real } from "./natives.js";

const veil = new CSSStyleSheet();

/** @param {boolean} isVeiled */
export function setVeil(isVeiled) {
  if (window !== window.top) return;
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== veil);
  if (isVeiled !== (others.length === document.adoptedStyleSheets.length)) return;
  veil.replaceSync(`:root { transition: none !important; ${isVeiled ? "opacity: 0 !important" : ""} }`);
  // Styles are brought up to date first, or a rule for `*` would fade the page in.
  if (!isVeiled && document.documentElement) void real.computedStyle(document.documentElement).opacity;
  document.adoptedStyleSheets = isVeiled ? [...others, veil] : others;
}
