// Steer the snake until it lies on exactly the marked cells.
import { nextCell } from "./levels.bits";

const PLAIN_LEVELS = 25;
const LEVELS = 55;
const SMALLEST_BOARD = 4;
const LEVELS_PER_SIZE = 8;

const KEY_LEFT = 37;
const KEY_UP = 38;
const KEY_RIGHT = 39;
const KEY_DOWN = 40;
const KEY_R = 82;

// The snake is a string of beads, STEPS to a cell, so that it bends smoothly and shows where it wraps.
// A point is one number, `x + y * ROW`, in steps from the board's corner.
const STEP_BITS = 5;
const STEPS = 1 << STEP_BITS;
const ROW_BITS = 8;
const ROW = 1 << ROW_BITS;
const FIRST_CENTRE = STEPS / 2 + (STEPS / 2) * ROW;

/** Counts from 1. */
let level = 0;
/** In cells. */
let boardSize: number;
/** By the point at each cell's centre: 1 if it is marked, or else 0. */
let board: number[];
/** In cells: as many as there are marks. */
let snakeLength: number;
let uncoveredMarks = 0;
/** Every point that the head has passed, the latest first. The snake is its beginning, and the rest allows undoing. */
let trail: number[];

function loadNextLevel(): void {
  boardSize = (SMALLEST_BOARD + (level < PLAIN_LEVELS ? level : level - PLAIN_LEVELS) / LEVELS_PER_SIZE) | 0;
  level++;
  board = [];
  snakeLength = 0;
  for (let cell = 0; cell < boardSize * boardSize; cell++) {
    const centre = FIRST_CENTRE + (cell % boardSize) * STEPS + ((cell / boardSize) << (STEP_BITS + ROW_BITS));
    snakeLength += board[centre] = nextCell();
  }
}

/** Any key but an arrow makes a move onto the head's own cell, which is refused like any other onto the snake. */
function move(key: number): void {
  // A plain board wraps too, but beyond its edge, where there are no cells.
  const period = level > PLAIN_LEVELS ? boardSize * STEPS : ROW;
  let longer = trail;
  for (let step = STEPS; step--; ) {
    const x = (+(key == KEY_RIGHT) - +(key == KEY_LEFT) + (longer[0] % ROW) + period) % period;
    const y = (+(key == KEY_DOWN) - +(key == KEY_UP) + (longer[0] >> ROW_BITS) + period) % period;
    longer = [x + y * ROW, ...longer];
  }
  // Going back takes the last move back.
  if (longer[0] == trail[STEPS]) trail = trail.slice(STEPS);
  // The shift divides by STEPS, and turns "not found" into a huge number.
  else if (longer[0] in board && trail.indexOf(longer[0]) >>> STEP_BITS >= snakeLength) trail = longer;
}

/** A square with round corners. Small ones are circles. */
function drawBlock(point: number, radius: number, colour: string): void {
  c.fillStyle = colour;
  c.beginPath();
  c.roundRect((point % ROW) - radius, (point >> ROW_BITS) - radius, radius * 2, radius * 2, 9);
  c.fill();
}

function press(key?: number): void {
  if (!uncoveredMarks) loadNextLevel();
  // The snake starts coiled up in the corner.
  if (!uncoveredMarks || key == KEY_R) trail = [FIRST_CENTRE];
  else move(key!);

  c.reset();
  c.transform(2, 0, 0, 2, a.width / 2 - boardSize * STEPS, a.height / 2 - boardSize * STEPS);
  board.map((isMarked, centre) => drawBlock(centre, 15, isMarked ? "#fc5" : "#345"));
  // From the tail to the head, with stripes.
  uncoveredMarks = snakeLength;
  for (let bead = snakeLength * STEPS - (STEPS - 1); bead--; ) {
    if (board[trail[bead]]) uncoveredMarks--;
    drawBlock(trail[bead], bead ? 9 : 12, bead & 8 ? "#2b6" : "#195");
  }
  drawBlock(trail[0] - 5, 3, "#fff");
  drawBlock(trail[0] + 5, 3, "#fff");
  const hint = level > PLAIN_LEVELS ? "/55 Edges wrap" : "/55 Cover the gold. Arrows, R";
  c.fillText(level > LEVELS ? "You win!" : uncoveredMarks ? level + hint : "Solved!", 2, -9);
}

b.bgColor = "#123";
onkeydown = (event) => press(event.which);
press();
