// Paints with each brush, and compares the spectrum on the canvas with a plain DFT of the picture beside it.
import assert from "node:assert/strict";
import { withDemo } from "./browser.mjs";

const SIDE = 256;
const indices = [...Array(SIDE).keys()];
const [COSINES, SINES] = [Math.cos, Math.sin].map((wave) => indices.map((step) => wave((2 * Math.PI * step) / SIDE)));

/** The sum that defines the DFT, along each row. The result is transposed. */
function transformRows([real, imaginary]) {
  const result = [new Float64Array(SIDE * SIDE), new Float64Array(SIDE * SIDE)];
  for (let row = 0; row < SIDE; row++) {
    for (let frequency = 0; frequency < SIDE; frequency++) {
      for (let column = 0; column < SIDE; column++) {
        const [from, to, step] = [row * SIDE + column, frequency * SIDE + row, (frequency * column) % SIDE];
        result[0][to] += real[from] * COSINES[step] + imaginary[from] * SINES[step];
        result[1][to] += imaginary[from] * COSINES[step] - real[from] * SINES[step];
      }
    }
  }
  return result;
}

/** The spectrum's green must be a clamped straight line in the logarithm of the magnitude, with frequency 0 in the middle. */
function assertIsSpectrum(picture, shown) {
  const [real, imaginary] = transformRows(transformRows([picture, picture.map(() => 0)]));
  const pairs = shown.map((green, at) => {
    const from = ((Math.floor(at / SIDE) + SIDE / 2) % SIDE) * SIDE + ((at + SIDE / 2) % SIDE);
    return [Math.log(Math.hypot(real[from], imaginary[from])), green];
  });
  const unclamped = pairs.filter(([, green]) => green > 0 && green < 255);
  assert.ok(unclamped.length > 10_000, "most of the spectrum is black or white");
  const mean = (term) => unclamped.reduce((sum, pair) => sum + term(...pair), 0) / unclamped.length;
  const [meanLog, meanGreen] = [mean((log) => log), mean((_, green) => green)];
  const slope = mean((log, green) => (log - meanLog) * (green - meanGreen)) / mean((log) => (log - meanLog) ** 2);
  assert.ok(slope > 10);
  for (const [at, [log, green]] of pairs.entries()) {
    const expected = Math.min(255, Math.max(0, meanGreen + slope * (log - meanLog)));
    assert.ok(Math.abs(green - expected) <= 1, `pixel ${at} is ${green}, not ${expected}`);
  }
}

await withDemo(async (page) => {
  const box = await page.locator("canvas").boundingBox();
  const green = (left) =>
    page.evaluate(([x, side]) => {
      const { data } = document.querySelector("canvas").getContext("2d").getImageData(x, 0, side, side);
      return data.filter((_, at) => at % 4 === 1).join();
    }, [left, SIDE]).then((text) => text.split(",").map(Number));
  const whiteArea = async () => (await green(0)).reduce((sum, value) => sum + value / 255, 0);
  const assertInStep = async () => assertIsSpectrum(await green(0), await green(SIDE));
  const moveTo = (x, y) => page.mouse.move(box.x + x, box.y + y);
  const choose = async (size, shape, colour) => {
    await page.locator("[type=range]").fill(String(size));
    await page.locator("select").first().selectOption(shape);
    await page.locator("select").last().selectOption(colour);
  };
  const dab = async (x, y, ...brush) => {
    await choose(...brush);
    await page.mouse.click(box.x + x, box.y + y);
  };
  const reset = async () => {
    await page.locator("[type=reset]").click();
    assert.deepEqual(new Set([...(await green(0)), ...(await green(SIDE))]), new Set([0]));
  };

  await assertInStep();
  await reset();
  await moveTo(50, 50);
  assert.equal(await whiteArea(), 0, "it paints with no button down");

  const slider = page.locator("[type=range]");
  for (const [key, size] of [["Home", "1"], ["End", "100"]]) {
    await slider.press(key);
    assert.equal(await slider.inputValue(), size);
  }
  await dab(200, 30, 1, "Square", "White");
  assert.equal(await whiteArea(), 1);
  assert.equal((await green(0))[200 + 30 * SIDE], 255);
  await dab(90, 120, 100, "Square", "White");
  assert.equal(await whiteArea(), 1 + 100 * 100);
  await dab(80, 130, 60, "Round", "Black");
  const hole = 1 + 100 * 100 - (await whiteArea());
  assert.ok(Math.abs(hole / (Math.PI * 30 * 30) - 1) < 0.05, `a round brush of 60 covers ${hole}`);
  await assertInStep();

  // A slanted stroke tells a mirrored or transposed spectrum from the right one. The button stays down: it is live.
  await reset();
  await choose(5, "Round", "White");
  await moveTo(40, 200);
  await page.mouse.down();
  await moveTo(190, 150);
  const picture = await green(0);
  for (let step = 0; step <= 50; step++) assert.equal(picture[40 + 3 * step + (200 - step) * SIDE], 255, "a gap");
  await assertInStep();
  await page.mouse.up();

  // Two strokes of a finger, whose events tell no movement. Each is whole, and nothing joins them.
  await reset();
  await page.evaluate(() => ["movementX", "movementY"].map((name) => Object.defineProperty(MouseEvent.prototype, name, { value: 0 })));
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...places) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y]) => ({ x: box.x + x, y: box.y + y })) });
  for (const y of [50, 150]) {
    await touch("touchStart", [20, y]);
    await touch("touchMove", [220, y]);
    await touch("touchEnd");
  }
  const strokes = await green(0);
  const row = (y) => new Set(strokes.slice(y * SIDE + 20, y * SIDE + 220));
  assert.deepEqual([50, 100, 150].map(row), [new Set([255]), new Set([0]), new Set([255])]);
});
