// The rules. Distances are in the game's pixels, and times in steps of a sixtieth of a second.

import { steering, takePress } from "./input";
import { HEIGHT, type Point, WIDTH } from "./screen";
import { playFlower, playGameOver, playSplash, playStart } from "./sound";

export const GROUND = HEIGHT - 14;

const MARGIN = 8;
const THRUST = 0.24;
const DRAG = 0.88;
const FLOWER_REACH = 12;
const RAINDROP_REACH = 7;
const STARTING_LIVES = 3;
const SAFE_STEPS_AFTER_HIT = 90;

/** So that a last frantic tap does not skip the score. */
const STEPS_BEFORE_RESTART = 30;

/** Every js13k game shares one origin, so a key needs a prefix of its own. */
const BEST_SCORE_KEY = "smidge-bumble:best";

export const enum Scene {
  Title,
  Playing,
  GameOver,
}

interface Mover extends Point {
  speedX: number;
  speedY: number;
}

interface Speck extends Mover {
  colour: string;
  stepsLeft: number;
}

export let scene = Scene.Title;
export let stepsInScene = 0;
export let score = 0;
export let bestScore = 0;
export let lives = 0;
export let safeSteps = 0;
export let bee: Mover;
export let flower: Point;
export let raindrops: Mover[] = [];
export let specks: Speck[] = [];

function random(low: number, high: number) {
  return low + Math.random() * (high - low);
}

function clamp(value: number, low: number, high: number) {
  return Math.min(Math.max(value, low), high);
}

function distanceToBee(point: Point) {
  return Math.hypot(point.x - bee.x, point.y - bee.y);
}

function move(mover: Mover) {
  mover.x += mover.speedX;
  mover.y += mover.speedY;
}

function burst({ x, y }: Point, colour: string, count: number) {
  for (let made = 0; made < count; made++) {
    specks.push({ x, y, speedX: random(-1, 1), speedY: random(-1.5, 0), colour, stepsLeft: random(15, 30) });
  }
}

function enter(nextScene: Scene) {
  scene = nextScene;
  stepsInScene = 0;
}

/** The next flower grows in the other half of the meadow, so there is always rain to cross. */
function plantFlower() {
  const fromEdge = random(20, WIDTH / 2 - 30);
  flower = { x: bee.x > WIDTH / 2 ? fromEdge : WIDTH - fromEdge, y: random(60, GROUND - 16) };
}

function start() {
  score = safeSteps = 0;
  lives = STARTING_LIVES;
  bee = { x: WIDTH / 2, y: HEIGHT / 2, speedX: 0, speedY: 0 };
  raindrops = [];
  plantFlower();
  enter(Scene.Playing);
  playStart();
}

function recordScore() {
  bestScore = Math.max(bestScore, score);
  try {
    // Read only now, since another tab may have done better in the meantime.
    bestScore = Math.max(bestScore, Number(localStorage.getItem(BEST_SCORE_KEY)) || 0);
    localStorage.setItem(BEST_SCORE_KEY, String(bestScore));
  } catch {
    // Storage is blocked or full, so the best score lasts as long as the page.
  }
}

function finish() {
  recordScore();
  enter(Scene.GameOver);
  playGameOver();
}

function flyBee() {
  const direction = steering(bee);
  bee.speedX = bee.speedX * DRAG + direction.x * THRUST;
  bee.speedY = bee.speedY * DRAG + direction.y * THRUST;
  move(bee);
  bee.x = clamp(bee.x, MARGIN, WIDTH - MARGIN);
  bee.y = clamp(bee.y, MARGIN, GROUND - MARGIN);

  if (distanceToBee(flower) < FLOWER_REACH) {
    burst(flower, "#ffd23f", 14);
    playFlower(score++);
    plantFlower();
  }

  if (safeSteps > 0) {
    safeSteps--;
  } else if (raindrops.some((drop) => distanceToBee(drop) < RAINDROP_REACH)) {
    burst(bee, "#fff", 20);
    safeSteps = SAFE_STEPS_AFTER_HIT;
    if (--lives > 0) playSplash();
    else finish();
  }
}

/** The rain gets heavier and faster with every flower. */
function rain() {
  if (Math.random() < 0.025 + score * 0.004) {
    raindrops.push({ x: random(0, WIDTH), y: -MARGIN, speedX: 0, speedY: random(0.7, 1.2 + score * 0.03) });
  }
  for (const drop of raindrops) {
    move(drop);
    if (drop.y >= GROUND) burst(drop, "#bfe6ff", 4);
  }
  raindrops = raindrops.filter((drop) => drop.y < GROUND);
}

export function update() {
  const pressed = takePress();
  stepsInScene++;
  if (scene === Scene.Playing) flyBee();
  else if (pressed && (scene === Scene.Title || stepsInScene > STEPS_BEFORE_RESTART)) start();

  rain();
  for (const speck of specks) {
    speck.speedY += 0.06;
    move(speck);
  }
  specks = specks.filter((speck) => --speck.stepsLeft > 0);
}
