// node page.mjs SITE: the page works by keyboard and at a phone's width, takes a dropped folder, and sends nothing.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { launchChromium } from "../support/launch.mjs";
import { serve } from "./compare.mjs";

const origin = await serve(process.argv[2]);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
page.setDefaultTimeout(300_000);
const [requests, errors] = [[], []];
page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
page.on("pageerror", (error) => errors.push(error));
await page.goto(`${origin}/site/index.html`);

const press = (key) => page.keyboard.press(key);
const status = () => page.textContent("#status");
const finished = () => page.waitForSelector("#progress", { state: "hidden" });
async function tabTo(selector) {
  for (let presses = 0; presses < 12; presses++) {
    await press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}
/** A frame out of sight is not drawn. */
async function treemapShows(file) {
  await finished();
  await page.locator("#report").scrollIntoViewIfNeeded();
  await page.frameLocator("iframe").locator(".tile.part", { hasText: file }).waitFor();
}

await press("Control+Enter");
assert.match(await status(), /Paste some code/);

const folder = resolve("<i>moth");
mkdirSync(`${folder}/lib`, { recursive: true });
writeFileSync(`${folder}/index.html`, "<script src=lib/wing.js></script>");
writeFileSync(`${folder}/lib/wing.js`, "onclick = () => alert('The moth beats its wings against the lamp')");
const devtools = await page.context().newCDPSession(page);
for (const type of ["dragEnter", "dragOver", "drop"]) {
  await devtools.send("Input.dispatchDragEvent", { type, x: 50, y: 50, data: { items: [], files: [folder], dragOperationsMask: 1 } });
}
await page.locator("#chosen", { hasText: "moth" }).waitFor();
await treemapShows("wing.js");
assert.equal(await page.textContent("#chosen"), "<i>moth: 2 files");
assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);

await tabTo("#text");
await page.keyboard.insertText("onclick = function greet() { alert('<b>Welcome</b> to the quiet harbour') }");
await page.selectOption("#effort", "max");
await press("Control+Enter");
await press("Escape");
await finished();
assert.equal(await status(), "Cancelled.");

await page.selectOption("#effort", "fast");
await tabTo("#shrink");
await press("Enter");
await finished();
await tabTo("#downloads a");
const [download] = await Promise.all([page.waitForEvent("download"), press("Enter")]);
const bytes = readFileSync(await download.path()).length;
assert.equal(download.suggestedFilename(), "game.zip");
assert.equal(await status(), `${bytes} bytes ${(13_312 - bytes).toLocaleString("en")} bytes left of 13,312`);
await treemapShows("main.js");

await browser.close();
assert.deepEqual(errors, []);
assert.deepEqual(requests.filter((request) => !/^GET (blob:|data:)/.test(request) && !request.startsWith(`GET ${origin}/site/`)), []);
