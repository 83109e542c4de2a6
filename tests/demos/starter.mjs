// Loses games of the starter, and reads the best score from what it draws.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { withBrowser } from "./browser.mjs";

const KEY = "smidge-bumble:best";

/** Runs in the page. Gives `window.lose`, which plays a game without moving, and returns its last words. */
function takeOver() {
  let [time, frame, texts] = [0];
  // Every drop falls on the middle, where the bee starts.
  let turn = 0;
  Math.random = () => (turn++ % 7 ? 0.5 : 0);
  window.requestAnimationFrame = (action) => (frame = action);
  CanvasRenderingContext2D.prototype.fillText = (text) => texts.push(text);
  window.lose = () => {
    for (let frames = 0; frames < 2000; frames++) {
      texts = [];
      if (frames === 10) dispatchEvent(new KeyboardEvent("keydown", { code: "Space" }));
      frame((time += 100));
      if (frames > 10 && texts.includes("Soaked!")) return texts.find((text) => text.includes("Best"));
    }
  };
}

await withBrowser(async (browser) => {
  const errors = [];
  const open = async (context) => {
    const page = await context.newPage();
    page.on("pageerror", (error) => errors.push(String(error)));
    await page.addInitScript(takeOver);
    await page.goto(pathToFileURL(process.argv[2]).href);
    return page;
  };

  const shared = await browser.newContext();
  const page = await open(shared);
  assert.match(await page.evaluate("lose()"), /Best: 0$/);
  await (await open(shared)).evaluate((key) => localStorage.setItem(key, "12"), KEY);
  await page.waitForFunction((key) => localStorage.getItem(key) === "12", KEY, { polling: 20 });
  assert.match(await page.evaluate("lose()"), /Best: 12$/);
  assert.equal(await page.evaluate((key) => localStorage.getItem(key), KEY), "12");
  await page.evaluate((key) => localStorage.setItem(key, "damaged"), KEY);
  assert.match(await page.evaluate("lose()"), /Best: 12$/);

  const blocked = await browser.newContext();
  await blocked.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    });
  });
  assert.match(await (await open(blocked)).evaluate("lose()"), /Best: 0$/);
  assert.deepEqual(errors, []);
});
