// Paints the game, from the back to the front.

import { bee, bestScore, flower, GROUND, lives, raindrops, safeSteps, Scene, scene, score, specks, stepsInScene } from "./game";
import { drawBox, drawSprite, drawText, HEIGHT, Sprite, WIDTH } from "./screen";

const SKY_BANDS = ["#5b9bd0", "#68a9d8", "#79b8df", "#8ec8e4", "#a9d8e6", "#c8e6e2"];
const HONEY = "#ffd23f";

/** Hills are columns of pixels under a slow wave. */
function drawHills(colour: string, height: number, wavelength: number) {
  for (let x = 0; x < WIDTH; x += 2) {
    drawBox(colour, x, Math.round(GROUND - height + Math.sin(x / wavelength + height) * 8), 2, HEIGHT);
  }
}

function drawMeadow() {
  SKY_BANDS.forEach((colour, band) => drawBox(colour, 0, band * 24, WIDTH, HEIGHT));
  drawHills("#8fcaa6", 32, 31);
  drawHills("#69b578", 14, 19);
  drawBox("#3f8f55", 0, GROUND, WIDTH, HEIGHT);
}

function drawClouds() {
  for (let x = 0; x <= WIDTH; x += 24) drawSprite(Sprite.Cloud, x, Math.sin(x) * 3, 2);
}

function drawBee(x: number, y: number, scale: number) {
  const sprite = stepsInScene % 8 < 4 ? Sprite.BeeWingsUp : Sprite.BeeWingsDown;
  drawSprite(sprite, x, y + Math.sin(stepsInScene / 9) * Math.abs(scale), scale);
}

function drawPlayers() {
  drawBox("#2f7046", flower.x - 1, flower.y, 2, GROUND - flower.y);
  drawSprite(Sprite.Flower, flower.x, flower.y);
  const blinksOff = safeSteps % 12 >= 6;
  if (!blinksOff) drawBee(bee.x, bee.y, bee.speedX < 0 ? -1 : 1);
}

function drawStatus() {
  for (let life = 0; life < lives; life++) drawSprite(Sprite.Heart, 10 + life * 11, HEIGHT - 7);
  drawText(`${score}`, HEIGHT - 3, 11, HONEY);
}

function drawMenu(heading: string, message: string) {
  drawBox("#1d2b3a70", 0, 0, WIDTH, HEIGHT);
  drawBee(WIDTH / 2, 46, 2);
  drawText(heading, 90, 24, HONEY);
  drawText(message, 108, 8);
  if (stepsInScene % 60 < 45) drawText("Click, tap or press Space", 134, 8, HONEY);
  drawText("Fly with the mouse, a finger, arrows or WASD", HEIGHT - 5, 6);
}

export function draw() {
  drawMeadow();
  if (scene === Scene.Playing) drawPlayers();
  for (const drop of raindrops) drawSprite(Sprite.Raindrop, drop.x, drop.y);
  for (const speck of specks) drawBox(speck.colour, speck.x, speck.y, 1.5, 1.5);
  drawClouds();

  if (scene === Scene.Playing) drawStatus();
  else if (scene === Scene.Title) drawMenu("Bumble", "Visit the flowers. Dodge the rain.");
  else drawMenu("Soaked!", `Flowers: ${score}   Best: ${bestScore}`);
}
