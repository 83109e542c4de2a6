// node relay.mjs UNZIPPED_RELEASE: the page alone, with no server of its own, plays over a stand-in for the contest's relay.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Party, isShown, playWildly, textOf, titlesOf } from "./harness.mjs";

const file = pathToFileURL(join(process.argv[2], "index.html")).href;
/** By name. The names start with signs that the protocol uses too. */
const clients = new Map();
const names = ["-ann", "+bob", "@eve", "[joe"];
let isDown = false;

function drop(name) {
  const socket = clients.get(name);
  clients.delete(name);
  for (const other of clients.values()) other.send(`-${name}`);
  return socket.close();
}

function admit(socket) {
  if (isDown) return socket.close();
  assert.equal(socket.url(), "wss://relay.js13kgames.com/glade-runner/glade");
  const name = names.shift();
  socket.send(`@${name}`);
  for (const other of clients.values()) other.send(`+${name}`);
  clients.set(name, socket);
  socket.onMessage((message) => {
    const [, to, text] = message.match(/^@(.*?)\|(.*)/);
    clients.get(to)?.send(text);
  });
}

await Party.with(async (party) => {
  party.prepare = (page) => page.routeWebSocket(/relay/, admit);
  const says = async (page, words) => {
    for (let tries = 0; !words.test(await page.textContent("#connection")); tries++) {
      assert.ok(tries < 100, `the page does not say ${words}`);
      await party.run(0.2);
    }
  };
  const enter = async (face) => {
    const page = await party.open(`${file}?room=glade`);
    await page.evaluate((index) => document.querySelectorAll("#faces button")[index].click(), face);
    return page;
  };

  // Two come at once, and must not start a game each. The third finds it running.
  const [ann, bob] = [await enter(0), await enter(1)];
  await says(bob, /You are online/);
  await party.run(2, playWildly);
  const eve = await enter(2);
  await party.run(5, playWildly);
  const everyone = await titlesOf(ann);
  assert.equal(everyone.length, 3);
  for (const page of [bob, eve]) assert.deepEqual(await titlesOf(page), everyone);

  await drop("-ann");
  await says(ann, /No connection/);
  await party.run(1.5);
  assert.deepEqual(await titlesOf(ann), ["Fox"]);
  for (const page of [bob, eve]) assert.deepEqual(await titlesOf(page), everyone.filter((title) => title !== "Fox"));
  await ann.keyboard.press("Escape");
  await party.run(0.1);
  assert.doesNotMatch(await textOf(ann, "#menu"), /You are online/);
  assert.ok(await isShown(ann, "#rooms"), "there is no way to try again");

  // With loopback alone the browser is offline from the start, so it has no such change to report.
  await eve.evaluate(() => dispatchEvent(new Event("offline")));
  await says(eve, /No connection/);

  isDown = true;
  const joe = await enter(0);
  await says(joe, /No connection/);
  await party.run(0.2);
  assert.deepEqual(await titlesOf(joe), ["Fox"]);
  assert.deepEqual([...new Set(party.requests)], [`${file}?room=glade`]);
});
