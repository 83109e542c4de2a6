// node online.mjs DEBUG_BUILD RECORDING: four pages play over a bad network, and must have the same world in every tick.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { Party, playWildly, startServer, waitForPeers } from "./harness.mjs";

const [folder, recordingPath] = process.argv.slice(2);
const address = await startServer(folder);
const url = `${address}/?room=test&loss=0.2&delay=150&jitter=80`;

const ageOf = (page) => page.evaluate(() => arena.world?.age ?? 0);
const membersOf = (page) => page.evaluate(() => arena.recording.commands.at(-1).map(([id]) => id));

await Party.with(async (party) => {
  for (let index = 0; index < 3; index++) await party.join(url);
  await party.run(8, playWildly);
  const [oldest, second, third] = party.pages;
  assert.deepEqual((await membersOf(third)).toSorted(), [1, 2, 3]);

  const late = await party.join(url);
  await party.run(3, playWildly);
  const joinedAt = await late.evaluate(() => JSON.parse(arena.recording.world).age);
  assert.ok(joinedAt > 300, `joined at ${joinedAt}`);
  assert.equal((await membersOf(late)).length, 4);
  for (let seconds = 0; (await ageOf(oldest)) < joinedAt + 2000; seconds++) {
    assert.ok(seconds < 45, "the game runs too slowly");
    await party.run(1, playWildly);
  }

  // The oldest is the one that would be missed if there were a host.
  party.frozen.add(oldest);
  await party.run(4.5, playWildly);
  assert.equal((await membersOf(second)).length, 4, "dropped before five seconds");
  await party.run(2, playWildly);
  assert.deepEqual((await membersOf(second)).toSorted(), [2, 3, 4]);
  await party.run(4, playWildly);

  const peers = await Promise.all(party.pages.map((page) => page.evaluate(() => arena)));
  const [, reference] = peers;
  const droppedAt = ({ recording }) => JSON.parse(recording.world).age + recording.commands.findIndex((tick) => tick.every(([id]) => id !== 1));
  for (const peer of peers) {
    // The peer that vanished may have played on for a moment, with commands that reached nobody.
    const end = peer === peers[0] ? droppedAt(reference) : Infinity;
    const shared = Object.keys(peer.hashes).filter((age) => age in reference.hashes && age <= end);
    assert.ok(shared.length >= 2000, `only ${shared.length} ticks in common`);
    for (const age of shared) assert.equal(peer.hashes[age], reference.hashes[age], `peer ${peer.player.id}, tick ${age}`);
    assert.ok(peer.compared > 1000 && !peer.differed);
    if (peer === peers[0]) continue;
    assert.equal(droppedAt(peer), droppedAt(reference));
    assert.ok(peer.world.age > droppedAt(peer) + 200, "the game did not go on");
    console.log(`peer ${peer.player.id}: ${shared.length} equal hashes; the drop came at tick ${droppedAt(peer)}`);
  }

  // The game was a real one, and the network as bad as it should be.
  for (const id of [1, 2, 3, 4]) {
    const commands = new Set(reference.recording.commands.map((tick) => new Map(tick).get(id)));
    assert.ok(commands.size > 60, `player ${id} gave ${commands.size} different commands`);
  }
  assert.ok(new Set(Object.values(reference.hashes)).size > 2000);
  assert.ok(Math.abs(reference.lost / reference.sent - 0.2) < 0.04, `${reference.lost} of ${reference.sent} lost`);
  assert.ok(reference.overtaken > 100, `${reference.overtaken} packets were overtaken`);
  writeFileSync(recordingPath, JSON.stringify({ ...reference.recording, hash: reference.hashes[reference.world.age - 1] }));

  // The debug build's comparison notices a world that is off by one.
  await third.evaluate(() => arena.world.seed++);
  await party.run(3);
  assert.match(party.errors.splice(0).join(), /peer 3 has another world/);
  await Promise.all(party.pages.splice(0).map((page) => page.close()));

  const four = await party.open(`${address}/?room=side&four`);
  const clients = four.frames().slice(1);
  assert.equal(clients.length, 4);
  for (const client of clients) {
    await waitForPeers(client, 3);
  }
});
