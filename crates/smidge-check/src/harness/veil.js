// The browser would paint the page sixty times in a real second, for nobody. A page that is wholly transparent is laid
// out, animated and clicked as any other, and is not painted.
import { CSSStyleSheet } from "./natives.js";

const veil = new CSSStyleSheet();

/** @param {boolean} isVeiled */
export function setVeil(isVeiled) {
  if (window !== window.top) return;
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== veil);
  if (isVeiled && !veil.cssRules.length) veil.replaceSync(":root { opacity: 0 !important; transition: none !important }");
  if (isVeiled === (others.length === document.adoptedStyleSheets.length)) {
    document.adoptedStyleSheets = isVeiled ? [...others, veil] : others;
  }
}
