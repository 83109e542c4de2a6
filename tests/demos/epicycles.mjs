// Draws a shape, records the circles of each frame, and compares the path of their end with the drawn points.
import assert from "node:assert/strict";
import { withDemo } from "./browser.mjs";

const FRAMES_PER_LAP = 600;
/** It has no symmetry, and is left open: the demo closes it. */
const SHAPE = [[150, 140], [420, 100], [640, 260], [480, 300], [560, 480], [300, 380], [170, 450]];

/** Runs in the page. Gives `window.step`, which runs the demo's timer once and returns what it drew. */
function takeOver() {
  let drawn;
  for (const method of ["arc", "lineTo"]) {
    const real = CanvasRenderingContext2D.prototype[method];
    CanvasRenderingContext2D.prototype[method] = function (...args) {
      drawn[method].push(args);
      real.apply(this, args);
    };
  }
  window.setInterval = (draw) => {
    window.step = () => {
      drawn = { arc: [], lineTo: [] };
      draw();
      return drawn;
    };
  };
}

const distance = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);
const tipOf = ([x, y, radius, angle]) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
const farthest = (points, others) =>
  Math.max(...points.map((point) => Math.min(...others.map((other) => distance(point, other)))));

/** A point for each pixel of the closed shape. */
const outline = SHAPE.flatMap((from, corner) => {
  const to = SHAPE[(corner + 1) % SHAPE.length];
  const length = Math.round(distance(from, to));
  return Array.from({ length }, (_, step) => from.map((start, axis) => start + ((to[axis] - start) * step) / length));
});

/** The sizes of the outline's Fourier coefficients, the largest first, without the constant one. */
const radii = Array.from({ length: 41 }, (_, index) => index - 20)
  .filter((frequency) => frequency !== 0)
  .map((frequency) => {
    const sum = [0, 0];
    for (const [step, [x, y]] of outline.entries()) {
      const angle = (-2 * Math.PI * frequency * step) / outline.length;
      sum[0] += x * Math.cos(angle) - y * Math.sin(angle);
      sum[1] += x * Math.sin(angle) + y * Math.cos(angle);
    }
    return Math.hypot(...sum) / outline.length;
  })
  .toSorted((one, other) => other - one);

async function play(page) {
  const box = await page.locator("canvas").boundingBox();
  const gearsNow = () => page.evaluate(() => window.step().arc);
  const press = async (key, times) => {
    for (let time = 0; time < times; time++) await page.keyboard.press(key);
  };

  /** The path of the last gear's tip over a lap. The trace on the screen must follow it. */
  async function lap() {
    const { frames, trace } = await page.evaluate(
      (length) => ({ frames: Array.from({ length }, () => window.step().arc), trace: window.step().lineTo }),
      FRAMES_PER_LAP,
    );
    for (const gears of frames) {
      for (const [index, gear] of gears.slice(1).entries()) {
        assert.ok(gear[2] <= gears[index][2], "the largest gear comes first");
        assert.ok(distance(gear, tipOf(gears[index])) < 0.01, "each gear sits on the one before");
      }
    }
    const path = frames.map((gears) => tipOf(gears.at(-1)));
    assert.ok(trace.length > FRAMES_PER_LAP * 0.9 && farthest(trace, path) < 1);
    return path;
  }
  const errorOf = (path) => Math.max(farthest(path, outline), farthest(outline, path));

  const first = await page.evaluate(() => Array.from({ length: 100 }, window.step).at(-1).lineTo);
  assert.ok(first.every(([x, y]) => x > 0 && x < box.width && y > 0 && y < box.height));
  assert.ok(distance(first[0], first.at(-1)) > 100, "there is a first shape");

  for (const [corner, [x, y]] of SHAPE.entries()) {
    // The hand's speed changes from side to side.
    await page.mouse.move(box.x + x, box.y + y, { steps: 1 + (corner % 3) * 4 });
    if (corner === 0) await page.mouse.down();
  }
  await page.mouse.up();
  await page.mouse.move(20, 300);

  const gears = await gearsNow();
  assert.equal(gears.length, 20);
  for (const [index, [, , radius]] of gears.slice(0, 10).entries()) {
    assert.ok(Math.abs(radius - radii[index]) < 1.5, `gear ${index} has radius ${radius}, not ${radii[index]}`);
  }

  await press("ArrowUp", 20);
  assert.equal((await gearsNow()).length, 40);
  const error = errorOf(await lap());
  assert.ok(error < 10, `40 gears are ${error} pixels off`);

  await press("ArrowDown", 45);
  assert.equal((await gearsNow()).length, 1);
  await press("ArrowUp", 1);
  assert.equal((await gearsNow()).length, 2);
  assert.ok(farthest(await page.evaluate(() => window.step().lineTo), outline) > 30, "the trace follows the gears at once");

  // A click leaves the shape, even from an unsteady hand.
  const sizes = async () => (await gearsNow()).map(([, , radius]) => radius);
  const before = await sizes();
  await page.mouse.click(300, 300);
  await page.mouse.down();
  await page.mouse.move(306, 305);
  await page.mouse.up();
  assert.deepEqual(await sizes(), before);
}

await withDemo(play, { prepare: (page) => page.addInitScript(takeOver) });
