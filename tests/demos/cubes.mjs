// The 6,000 faces make 1,000 cubes that do not overlap, and the scene turns as a whole.
import assert from "node:assert/strict";
import { withDemo } from "./browser.mjs";
import { assertCube, assertTurned, centreOf, distance, facesOf } from "./faces.mjs";

await withDemo(async (page) => {
  const timing = await page.evaluate(() => document.getAnimations().map((it) => [it.playState, it.effect.getTiming().iterations]));
  assert.deepEqual(timing, [["running", Infinity]]);
  async function facesAt(milliseconds) {
    await page.evaluate((time) => {
      const [turning] = document.getAnimations();
      turning.pause();
      turning.currentTime = time;
    }, milliseconds);
    return facesOf(page);
  }

  const faces = await facesAt(1000);
  assert.equal(faces.length, 6000);
  const cubes = Array.from({ length: 1000 }, (_, cube) => faces.slice(cube * 6, cube * 6 + 6));
  const [side] = cubes.map(assertCube);
  const centres = cubes.map((cube) => centreOf(cube.flat()));
  for (const centre of centres) assert.equal(centres.filter((other) => distance(centre, other) < side * 0.99).length, 1);

  // A face's back is hidden, so each must look outwards.
  faces.forEach(([corner, right, , below], index) => {
    const from = (origin, point) => point.map((value, axis) => value - origin[axis]);
    const [across, down, out] = [from(corner, right), from(corner, below), from(centres[Math.floor(index / 6)], corner)];
    const normal = [0, 1, 2].map((axis) => across[(axis + 1) % 3] * down[(axis + 2) % 3] - across[(axis + 2) % 3] * down[(axis + 1) % 3]);
    assert.ok(normal.reduce((sum, value, axis) => sum + value * out[axis], 0) > 0, `face ${index} looks inwards`);
  });

  assertTurned(faces, await facesAt(9000));
});
