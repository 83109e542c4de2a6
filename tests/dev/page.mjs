// The error lies above whatever the game shows, and a tab survives `history.pushState`.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { withDev } from "../contest/dev.mjs";

await withDev(async (browser, url) => {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const source = readFileSync("main.js", "utf8");
  let saves = 0;
  const mend = async () => {
    writeFileSync("main.js", `${source}\nwindow.save = ${++saves};`);
    await page.waitForFunction((save) => window.save === save, saves);
  };
  const spoil = () => writeFileSync("main.js", source.replace("1.0);", "1.0)"));
  const errorIsOnTop = () =>
    page.waitForFunction(() => {
      const host = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
      return host?.shadowRoot?.elementFromPoint(innerWidth / 2, innerHeight / 2).closest("#error")?.textContent.includes("main.js:5:");
    });

  await page.goto(url);
  await page.evaluate(() => document.querySelector("canvas").requestFullscreen());
  spoil();
  await errorIsOnTop();
  await page.evaluate(() => document.querySelector("dialog").showModal());
  await errorIsOnTop();
  await mend();
  await page.evaluate(() => document.querySelector("dialog").showModal());
  spoil();
  await errorIsOnTop();
  await mend();

  for (const path of ["/level/3", "/level/1.5"]) {
    await page.evaluate((path) => history.pushState(null, "", path), path);
    await mend();
    assert.equal((await page.reload()).status(), 200);
    assert.deepEqual(await page.evaluate(() => [location.pathname, window.save, document.compatMode]), [path, saves, "CSS1Compat"]);
  }
  // What the zip would lack is still missing.
  assert.equal(await page.evaluate(async () => (await fetch("level/3")).status), 404);
  assert.equal((await page.goto(`${url}help.html`)).status(), 404);
});
