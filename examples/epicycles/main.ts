// Draw a shape. Its Fourier series becomes a chain of gears, the largest first, whose end traces it.

const TURN = 6.2832;
/** The pixels between two samples of a shape. */
const SPACING = 4;
/** A press that moves no further is a click, and leaves the shape as it is. */
const LONGEST_CLICK = 18;
const FRAMES_PER_LAP = 600;
const KEY_UP = 38;
const KEY_DOWN = 40;

/** An arm that turns. Samples are arms too, which lets one function serve the transform and its inverse. */
type Arm = [length: number, phase: number, speed: number];

let samples: Arm[] = [];
/** The first stands still: it leads from the corner to the shape's centre. None while a shape is being drawn. */
let gears: Arm[] = [];
let gearCount = 20;
let frame = 0;
/** The latest sample. */
let penX = a.width / 2;
let penY = a.height * 0.1;
/** Where the last chain ended. */
let tipX = 0;
let tipY = 0;

/** Joins arms end to end, as they stand at `time`. */
function chain(arms: Arm[], time: number, isShown?: boolean): void {
  tipX = tipY = 0;
  arms.map(([length, phase, speed]) => {
    phase += speed * time * TURN;
    if (isShown && speed) {
      // A spoke, and the rim.
      c.beginPath();
      c.moveTo(tipX, tipY);
      c.arc(tipX, tipY, length, phase, phase + TURN);
      c.fill();
      c.stroke();
    }
    tipX += length * Math.cos(phase);
    tipY += length * Math.sin(phase);
  });
}

/** Spaces the samples evenly, so that the speed of the hand does not matter. */
function sampleUpTo(x: number, y: number): void {
  while (Math.hypot(y - penY, x - penX) > SPACING) {
    const heading = Math.atan2(y - penY, x - penX);
    penX += SPACING * Math.cos(heading);
    penY += SPACING * Math.sin(heading);
    samples.push([Math.hypot(penY, penX), Math.atan2(penY, penX), samples.length]);
  }
}

/** Closes the shape, and takes its discrete Fourier transform. */
function makeGears(): void {
  chain(samples.slice(0, 1), 0);
  sampleUpTo(tipX, tipY);
  gears = samples.map((_, speed) => {
    speed -= samples.length >> 1;
    chain(samples, -speed / samples.length);
    return [Math.hypot(tipY, tipX) / samples.length, Math.atan2(tipY, tipX), speed];
  });
  gears.sort((first, second) => +!second[2] - +!first[2] || second[0] - first[0]);
  frame = 0;
}

function draw(): void {
  c.reset();
  c.font = "18px arial";
  c.fillStyle = c.strokeStyle = "#6be";
  c.fillText("Draw a shape. Gears (↑↓): " + gearCount, 18, 30);
  samples.map((sample) => {
    chain([sample], 0);
    c.fillRect(tipX, tipY, 1, 1);
  });
  c.fillStyle = "#6be2";
  chain(gears.slice(0, gearCount + 1), frame / FRAMES_PER_LAP, true);

  // The last lap is worked out afresh, so that a change of gears shows at once.
  c.beginPath();
  for (let age = 0; age < frame && age < FRAMES_PER_LAP - 20; age++) {
    chain(gears.slice(0, gearCount + 1), (frame - age) / FRAMES_PER_LAP);
    c.lineTo(tipX, tipY);
  }
  c.lineWidth = 3;
  c.strokeStyle = "#fc5";
  c.stroke();
  frame++;
}

a.onpointerdown = (event) => {
  penX = event.offsetX;
  penY = event.offsetY;
};
a.onpointermove = (event) => {
  if (!event.buttons) return;
  if (gears[0] && Math.hypot(event.offsetY - penY, event.offsetX - penX) > LONGEST_CLICK) {
    samples = [];
    gears = [];
  }
  if (!gears[0]) sampleUpTo(event.offsetX, event.offsetY);
};
onpointerup = () => gears[0] || makeGears();
onkeydown = (event) => {
  if (event.which == KEY_UP) gearCount++;
  if (event.which == KEY_DOWN && gearCount > 1) gearCount--;
};

// The first shape is a star.
for (let corner = 1; corner < 10; corner++) {
  chain([[a.height * (corner % 2 ? 0.16 : 0.4), -TURN / 4, corner]], 0.1);
  sampleUpTo(a.width / 2 + tipX, a.height / 2 + tipY);
}
makeGears();
a.style.touchAction = "none";
b.bgColor = "#123";
setInterval(draw, 16);
