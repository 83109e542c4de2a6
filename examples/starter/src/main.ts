// Bumble: fly the bee to the flowers, and keep out of the rain.

import { draw } from "./draw";
import { update } from "./game";

/** The game moves in fixed steps, so that it plays the same on every display. */
const STEP_MILLISECONDS = 1000 / 60;

/** After a pause, such as a hidden tab, the game goes on where it was. */
const LONGEST_CATCH_UP = 100;

let simulatedTime = 0;

function frame(time: number) {
  simulatedTime = Math.max(simulatedTime, time - LONGEST_CATCH_UP);
  for (; simulatedTime < time; simulatedTime += STEP_MILLISECONDS) update();
  draw();
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
