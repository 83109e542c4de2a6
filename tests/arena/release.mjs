// node release.mjs UNZIPPED_RELEASE: the zip as it ships, seen only through its page. Alone with each kind of control, then online.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Party, isShown, playWildly, playersOf, startServer, textOf, titlesOf } from "./harness.mjs";

const [folder] = process.argv.slice(2);
const centreOf = (page, selector) =>
  page.evaluate((selector) => {
    const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }, selector);

await Party.with(async (party) => {
  const file = pathToFileURL(join(folder, "index.html")).href;
  const page = await party.open(file, { hasTouch: true });
  const shotsLeft = async () => Number((await textOf(page, "#KeyR")).match(/^Pistol (\d+)/)[1]);
  await party.run(0.5);
  assert.match(await textOf(page, "#menu"), /Glade Runner/);
  assert.equal((await textOf(page, "#scores")).match(/ bot /g).length, 9);

  // A fighter comes to life with a full pistol, out of harm's way.
  await page.touchscreen.tap(...(await centreOf(page, "#faces button")));
  await party.run(0.2);
  assert.ok(!(await isShown(page, "#menu")));
  assert.deepEqual((await playersOf(page)).map((line) => line.trim()), ["Fox 🦊 0"]);
  assert.equal(await shotsLeft(), 10);

  await page.mouse.click(300, 100);
  await party.run(0.3);
  assert.equal(await shotsLeft(), 9, "the mouse");

  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 330, y: 150 });
  await touch("touchMove", { x: 330, y: 100 });
  await page.screenshot({ clip: { x: 0, y: 0, width: 1, height: 1 } }); // Moves are delivered with the next frame.
  await party.run(0.1);
  await touch("touchEnd");
  await party.run(0.2);
  assert.equal(await shotsLeft(), 8, "the right stick");

  await page.evaluate(() => (navigator.getGamepads = () => [{ axes: [0, 0, 1, 0], buttons: { 7: { pressed: true } } }]));
  await party.run(0.1);
  await page.evaluate(() => (navigator.getGamepads = () => []));
  assert.equal(await shotsLeft(), 7, "the gamepad");

  await page.touchscreen.tap(...(await centreOf(page, "#KeyQ")));
  await party.run(0.1);
  assert.match(await textOf(page, "#KeyR"), /^Knife/);
  assert.ok((await page.evaluate(() => probe.spoken)).includes("Fight!"));

  // The menu holds the game as it is. A new fighter would have a full pistol in hand.
  const scores = await textOf(page, "#scores");
  await page.keyboard.press("Escape");
  await party.run(20);
  assert.ok(await isShown(page, "#menu"));
  assert.equal(await textOf(page, "#scores"), scores);
  for (const isOpen of [false, true, false]) {
    await page.touchscreen.tap(...(await centreOf(page, "#Escape")));
    await party.run(0.1);
    assert.equal(await isShown(page, "#menu"), isOpen);
  }
  assert.match(await textOf(page, "#KeyR"), /^Knife/);

  await page.touchscreen.tap(...(await centreOf(page, "#KeyM")));
  await party.run(0.1);
  assert.equal(await textOf(page, "#KeyM"), "Unmute");

  for (const isPressed of [true, true, false]) {
    await page.evaluate((pressed) => (navigator.getGamepads = () => [{ axes: [0, 0, 0, 0], buttons: { 8: { pressed } } }]), isPressed);
    await party.run(0.1);
    assert.ok(await isShown(page, "#menu"), "the gamepad's Back");
  }
  assert.deepEqual(party.requests, [file]);
  assert.ok(!(await page.evaluate(() => "arena" in window)), "the debug code is in the release");
  await party.pages.pop().close();

  const typist = await party.open(file);
  await party.run(0.1);
  for (const key of ["Tab", "Tab", "Enter"]) await typist.keyboard.press(key);
  await party.run(0.2);
  assert.deepEqual(await titlesOf(typist), ["Bear"]);
  await party.pages.pop().close();

  const stop = new AbortController();
  const address = await startServer(folder, undefined, stop.signal);
  assert.equal(await (await fetch(address)).text(), readFileSync(join(folder, "index.html"), "utf8").replace(/^\uFEFF/, ""));
  for (let index = 0; index < 4; index++) {
    await party.join(`${address}/?room=test`);
    await party.run(1, playWildly);
  }
  await party.run(4, playWildly);
  for (const page of party.pages) {
    assert.deepEqual(await titlesOf(page), ["Bear", "Fox", "Frog", "Wolf"]);
    const settings = await page.evaluate(() => [probe.servers, probe.channels.map((channel) => [channel.ordered, channel.maxRetransmits])]);
    assert.deepEqual(settings, [[], [[false, 0], [false, 0], [false, 0]]]);
  }

  party.frozen.add(party.pages[1]);
  await party.run(6, playWildly);
  for (const index of [0, 2, 3]) assert.deepEqual(await titlesOf(party.pages[index]), ["Fox", "Frog", "Wolf"]);

  const [first] = party.pages;
  assert.match(await first.textContent("#connection"), /You are online/);
  await first.evaluate(() => {
    Object.defineProperty(probe.connection, "connectionState", { value: "failed" });
    probe.connection.dispatchEvent(new Event("connectionstatechange"));
  });
  assert.match(await first.textContent("#connection"), /No connection to another player/);
  stop.abort();
  for (const page of party.pages) {
    await page.locator("#connection", { hasText: "No connection to the server" }).waitFor({ state: "attached", timeout: 120_000 });
  }
  await party.run(0.5);
  assert.deepEqual(await titlesOf(first), ["Fox", "Frog", "Wolf"]);
  party.errors = party.errors.filter((error) => !error.includes("net::ERR_"));
});
