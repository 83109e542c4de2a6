// Two spiral staircases that wind about each other. Each step is 5x5 cubes, and a cube's side is 1em.

const STEPS = 40;
const STEP_SIDE = 5;
const CUBES_IN_STEP = STEP_SIDE * STEP_SIDE;
const RADIUS = 9;
/** A little over half a turn, so that the even steps make one staircase and the odd ones the other. */
const RADIANS_PER_STEP = 3.3;

document.write(
  `<body bgcolor=#123>` +
    // The browser runs a CSS animation without laying out the 6,000 faces again.
    `<style>@keyframes turn{to{transform:rotateY(1turn)}}</style>` +
    `<p style="position:fixed;inset:50%;transform-style:preserve-3d;rotate:x -25deg;animation:turn 30s linear infinite">`,
);

for (let cube = STEPS * CUBES_IN_STEP; cube--; ) {
  const step = (cube / CUBES_IN_STEP) | 0;
  // Whole coordinates put the faces into few planes, which the browser sorts by depth quickly.
  const x = ((Math.cos(step * RADIANS_PER_STEP) * RADIUS) | 0) + (cube % STEP_SIDE) - 2;
  const y = STEPS / 4 - (step >> 1);
  const z = ((Math.sin(step * RADIANS_PER_STEP) * RADIUS) | 0) + (((cube / STEP_SIDE) | 0) % STEP_SIDE) - 2;
  for (let face = 6; face--; ) {
    document.write(
      `<a style="position:fixed;inset:-.5em;backface-visibility:hidden;` +
        `background:hsl(${step * 184} 80 ${(face % 3) * 12 + (cube % 2) * 6 + 36});` +
        `transform:translate3d(${x}em,${y}em,${z}em)` +
        `rotate3d(1,1,1,${face / 3}turn)rotateY(${face / 2}turn)translateZ(.5em)">`,
    );
  }
}
