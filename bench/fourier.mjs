// Times the built `fourier` demo in Chromium: from a move of the mouse to the new spectrum on the canvas.
//
//   node bench/fourier.mjs [path/to/smidge]
import { cpSync } from "node:fs";
import { join } from "node:path";
import { withDemo } from "../tests/demos/browser.mjs";
import { machine, root, scratch, seconds, smidgeBinary } from "./tools.mjs";

const GOAL = 33;
const MOVES = 200;

const folder = scratch("fourier");
cpSync(join(root, "examples/fourier"), folder, { recursive: true });
seconds(smidgeBinary(process.argv[2]), ["build", folder]);

/**
 * Runs in the page. Drags the largest brush round a circle, a move to each frame.
 * @param {number} moves
 */
async function drag(moves) {
  const [canvas, slider] = [document.querySelector("canvas"), document.querySelector("input")];
  if (!canvas || !slider) throw new Error("The demo did not start.");
  slider.value = "100";
  const { left, top } = canvas.getBoundingClientRect();
  const times = [];
  for (let move = 0; move < moves; move++) {
    await new Promise(requestAnimationFrame);
    const [cos, sin] = [Math.cos(move / 8), Math.sin(move / 8)];
    const place = { clientX: left + 128 + 80 * cos, clientY: top + 128 + 80 * sin };
    const event = new PointerEvent("pointermove", { ...place, movementX: -10 * sin, movementY: 10 * cos, buttons: 1 });
    const start = performance.now();
    canvas.dispatchEvent(event);
    times.push(performance.now() - start);
  }
  if (!canvas.getContext("2d")?.getImageData(128, 48, 1, 1).data[0]) throw new Error("The demo did not paint.");
  return times;
}

await withDemo(
  async (page) => {
    const times = (await page.evaluate(drag, MOVES)).toSorted((one, other) => one - other);
    const [median = 0, slow = 0, worst = 0] = [0.5, 0.95, 1].map((share) => times[Math.ceil(share * MOVES) - 1]);
    console.log(`Painting and one transform, on ${machine}:`);
    console.log(`median ${median.toFixed(1)} ms, 95th percentile ${slow.toFixed(1)}, worst ${worst.toFixed(1)} (goal: ${GOAL})`);
    if (slow > GOAL) process.exitCode = 1;
  },
  { path: join(folder, "dist/index.html") },
);
