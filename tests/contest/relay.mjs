// Three tabs on the relay of `smidge dev`, two of them in one room.
import assert from "node:assert/strict";
import { withDev } from "./dev.mjs";

await withDev(async (browser, url) => {
  const context = await browser.newContext();
  context.setDefaultTimeout(120_000);
  const hears = async (tab, count) => {
    await tab.waitForFunction((wanted) => window.heard?.length >= wanted, count, { polling: 20 });
    return tab.evaluate(() => window.heard.splice(0));
  };
  const join = async (room) => {
    const tab = await context.newPage();
    await tab.goto(`${url}#${room}`);
    const [welcome] = await hears(tab, 1);
    assert.equal(welcome[0], "@");
    return [tab, welcome.slice(1)];
  };
  const [[ann, annId], [eve, eveId], [bob, bobId]] = [await join("lamp"), await join("moon"), await join("lamp")];
  assert.equal(await ann.evaluate(() => window.length5), 5);
  assert.deepEqual(await hears(ann, 1), [`+${bobId}`]);

  await bob.evaluate((ids) => ["hé", new Uint8Array(3), ...ids.map((id) => `@${id}|a|b`)].forEach((it) => socket.send(it)), [eveId, annId]);
  assert.deepEqual(await hears(ann, 3), ["hé", 3, "a|b"]);
  await ann.evaluate(() => socket.send("back"));
  assert.deepEqual(await hears(bob, 1), ["back"]);
  await bob.close();
  assert.deepEqual(await hears(ann, 1), [`-${bobId}`]);
  assert.deepEqual(await hears(eve, 0), []);

  // A page of another origin is kept out. The relay's own port is one.
  const relay = await ann.evaluate(() => socket.url);
  const stranger = await context.newPage();
  await stranger.route("**/stranger", (route) => route.fulfill({ body: "<p>", contentType: "text/html" }));
  await stranger.goto(new URL("/stranger", relay.replace("ws:", "http:")).href);
  const outcome = (address) => new Promise((resolve) => Object.assign(new WebSocket(address), { onopen: resolve, onerror: resolve })).then((it) => it.type);
  assert.equal(await stranger.evaluate(outcome, relay), "error");
  assert.equal(await eve.evaluate(outcome, relay), "open");
});
