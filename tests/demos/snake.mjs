// Plays all 55 puzzles with a solver's keys, and reads the board from the canvas's pixels.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withDemo } from "./browser.mjs";
import { coverings, move, parseLevels, solve } from "./snake-solver.mjs";

const [PLAIN_LEVELS, LEVELS, CELL_PIXELS] = [25, 55, 64];
const [LEFT, UP, RIGHT, DOWN] = ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"];
const levels = parseLevels(readFileSync("levels.txt", "utf8")).slice(0, LEVELS);
const ascending = (cells) => cells.toSorted((one, other) => one - other);

assert.equal(new Set(levels.map((level) => JSON.stringify(level))).size, LEVELS);
assert.deepEqual([...new Set(levels.slice(PLAIN_LEVELS).map(({ size }) => size))], [4, 5, 6, 7]);
for (const level of levels.slice(PLAIN_LEVELS)) assert.deepEqual(coverings(level, false), [], "it needs no wrap");

/** Runs in the page. Takes the board to be in the middle of the canvas, so one that is not reads wrongly. */
function readScreen(cellPixels) {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const pixel = (x, y) => data.subarray((x + y * canvas.width) * 4).slice(0, 4);
  const size = [7, 6, 5, 4].find((it) => pixel((canvas.width + it * cellPixels) / 2 - 12, (canvas.height + it * cellPixels) / 2 - 12)[3]);
  const cellsWhere = (right, down, test) =>
    [...Array(size * size).keys()].filter((cell) => {
      const x = (canvas.width - size * cellPixels) / 2 + (cell % size) * cellPixels + right;
      const y = (canvas.height - size * cellPixels) / 2 + Math.floor(cell / size) * cellPixels + down;
      return test(...pixel(x, y));
    });
  return {
    size,
    marks: cellsWhere(10, 10, (red, _, blue) => red > blue + 99),
    snake: cellsWhere(32, 44, (red, green) => green > red + 60),
    text: window.lastText,
  };
}

function recordText() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (...args) {
    window.lastText = args[0];
    fillText.apply(this, args);
  };
}

async function play(page) {
  const screen = () => page.evaluate(readScreen, CELL_PIXELS);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  /** Walls, wrapping, the snake's own body, its length and undoing, against the solver's rules. */
  async function wander(level, wraps) {
    const loop = [RIGHT, DOWN, LEFT, UP];
    const keys = [LEFT, UP, ...loop, ...Array(level.size + 1).fill(DOWN), UP, UP, ...Array(level.size + 1).fill(RIGHT), ...loop];
    let trail = [0];
    for (const key of keys) {
      trail = move(level, wraps, trail, key);
      await press(key);
      assert.deepEqual((await screen()).snake, ascending(trail.slice(0, level.marks.length)), key);
    }
    await press("r");
    assert.deepEqual((await screen()).snake, [0], "R restarts");
  }

  for (const [index, level] of levels.entries()) {
    const [number, wraps] = [index + 1, index >= PLAIN_LEVELS];
    const { text, ...board } = await screen();
    assert.deepEqual(board, { ...level, snake: [0] }, `level ${number}`);
    assert.match(text, new RegExp(`^${number}/55`));
    assert.match(text, wraps ? /wrap/ : /Cover the gold.*Arrows/);
    if ([1, 4, 25, 26, 36, 55].includes(number)) await wander(level, wraps);

    const keys = solve(level, wraps);
    await press(...keys.slice(0, -1));
    assert.equal((await screen()).text, text, `level ${number} is solved too early`);
    await press(keys.at(-1));
    const solved = await screen();
    assert.deepEqual(solved.snake, level.marks, `level ${number}`);
    assert.notEqual(solved.text, text);
    await press("Space");
  }
  assert.match((await screen()).text, /You win/);
  await press(RIGHT, DOWN, "r", "Space");
  assert.match((await screen()).text, /You win/);
}

await withDemo(play, { prepare: (page) => page.addInitScript(recordText) });
