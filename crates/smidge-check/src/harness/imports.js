// Stops the clock while an `import()` loads. No function is called for one, so the harness hears of it from the
// page's report-only policy (`MODULE_WATCH` in `harness.rs`), which every script's URL breaks.
import { waitFor } from "./loads.js";
import { real, realDelay, realFrame } from "./natives.js";

const MODULE_WATCH_MARK = "smidge-harness";
/** @type {Set<string>} */
const awaitedModules = new Set();

/** @param {string} url of a module, or only its scheme if that is `blob` or `data` */
async function moduleLoaded(url) {
  if (url.includes("//")) {
    awaitedModules.add(url);
    // This shares the game's requests for the module and all that it imports. It then fails to link, and runs nothing.
    const probe = `import{"${MODULE_WATCH_MARK}"as none}from${JSON.stringify(url)}`;
    await import(`data:text/javascript,${real.encode(probe)}`).catch(() => {});
  }
  await realFrame();
  await realDelay(20);
}

export function installImports() {
  /** @param {SecurityPolicyViolationEvent} event */
  const onViolation = (event) => {
    if (!event.originalPolicy.includes(MODULE_WATCH_MARK)) return;
    event.stopImmediatePropagation();
    const url = event.blockedURI;
    const isInTag = Array.from(document.scripts).some((script) => script.src === url);
    if (!isInTag && !awaitedModules.has(url)) waitFor(moduleLoaded(url));
  };
  window.addEventListener("securitypolicyviolation", onViolation, true);
}
