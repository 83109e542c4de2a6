// node server.mjs UNZIPPED_RELEASE: what the server relays, and what it refuses. It runs in a network of its own, so port 8080 is free.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "./harness.mjs";

const [folder] = process.argv.slice(2);
const address = await startServer(folder, {});
assert.equal(address, "http://127.0.0.1:8080");
await assert.rejects(fetch("http://127.0.0.2:8080"), "it listens on more than it was told to");

async function enter(room, at = address) {
  const response = await fetch(`${at}/signal?room=${room}`);
  if (!response.ok) return { status: response.status };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  async function next() {
    while (!text.includes("\n\n")) text += (await reader.read()).value ?? assert.fail("the stream ended");
    const [event] = text.split("\n\n");
    text = text.slice(event.length + 2);
    return event === ":" ? next() : JSON.parse(event.match(/^data:(.*)$/)[1]);
  }
  const [id, secret, others, stun] = await next();
  return { status: response.status, id, secret, others, stun, next, leave: () => reader.cancel() };
}

const post = async (secret, to, body) => (await fetch(`${address}/signal?secret=${secret}&to=${to}`, { method: "POST", body })).status;

/** Sends bytes as they are, and gives the first line of the answer. */
async function raw(text) {
  const socket = connect(8080, "127.0.0.1").end(text);
  let answer = "";
  socket.on("data", (chunk) => (answer += chunk)).on("error", () => {});
  await new Promise((closed) => socket.on("close", closed));
  return answer.split("\r\n")[0];
}

// Only the game is served.
const page = readFileSync(join(folder, "index.html"));
for (const path of ["/", "/index.html", "/?room=a"]) {
  assert.deepEqual(Buffer.from(await (await fetch(address + path)).arrayBuffer()), page);
}
for (const path of ["/server.js", "/../release.zip", "/%2e%2e/release.zip", "//", "/%", "/index.html/", "*"]) {
  assert.match(await raw(`GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`), / 404 /, path);
}

// Messages stay in their room, and bear their true sender.
const [ann, bob, eve] = [await enter("a"), await enter("a"), await enter("b")];
assert.deepEqual([ann.others, bob.others, eve.others, ann.stun], [[], [ann.id], [], null]);
assert.equal(await post(eve.secret, ann.id, "from another room"), 403);
for (const guess of [bob.id, "", "undefined", bob.secret.slice(1)]) assert.equal(await post(guess, ann.id, "as Bob"), 403);
assert.equal(await post(bob.secret, 999, "to nobody"), 403);
assert.equal(await post(bob.secret, ann.id, "x".repeat(20_001)), 413);
assert.equal(await post(bob.secret, ann.id, "x".repeat(5_000_000)), 413);
for (const text of [`\n\ndata:[${eve.id},"a second event"]\n\n`, "é🦊".repeat(6000), ""]) {
  assert.equal(await post(bob.secret, ann.id, text), 200);
  assert.deepEqual(await ann.next(), [bob.id, text]);
}

// It outlives nonsense.
for (const text of [
  "\0\xff nonsense\r\n\r\n",
  "GET /signal?room=%E0%A4%A&&==? HTTP/1.1\r\nHost: [\r\n\r\n",
  "POST /signal HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\ncut short",
  "POST /signal?secret&to HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
  "DELETE /signal HTTP/1.1\r\nHost: x\r\n\r\n",
  `GET /${"x".repeat(100_000)} HTTP/1.1\r\n\r\n`,
]) {
  await raw(text);
  assert.equal((await fetch(address)).status, 200);
}

// A client that never reads is cut off.
const deaf = connect(8080, "127.0.0.1").on("error", () => {});
deaf.write("GET /signal?room=b HTTP/1.1\r\nHost: x\r\n\r\n");
const deafId = Number(String((await once(deaf, "data"))[0]).match(/data:\[(\d+)/)[1]);
deaf.pause();
for (let count = 0; (await post(eve.secret, deafId, "x".repeat(20_000))) === 200; count++) assert.ok(count < 5000, "it buffers without end");
deaf.destroy();

// Rooms and the server fill up, and a seat is free again when its client leaves.
const crowd = [ann, bob, eve];
for (let count = 0; count < 6; count++) crowd.push(await enter("a"));
assert.equal((await enter("a")).status, 503);
while (crowd.length < 200) crowd.push(await enter(crowd.length));
assert.ok(crowd.every(({ status }) => status === 200));
assert.equal((await enter("one more")).status, 503);
await ann.leave();
for (let tries = 0; (await post(bob.secret, ann.id, "")) === 200; tries++) {
  assert.ok(tries < 1000, "a client that left is still listed");
  await sleep(20);
}
assert.equal(await post(ann.secret, bob.id, "from beyond"), 403);
assert.equal((await enter("a")).others.length, 7);

const configured = await startServer(folder, { PORT: "9090", HOST: "127.0.0.2", STUN: "stun:127.0.0.1:3478" });
assert.equal(configured, "http://127.0.0.2:9090");
assert.equal((await enter("a", configured)).stun, "stun:127.0.0.1:3478");
process.exit();
