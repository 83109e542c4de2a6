// The canvas, and drawing on it in the game's own units.

import sheetUrl from "./sprites.png";

export const WIDTH = 240;
export const HEIGHT = 180;

/** Canvas pixels for each of the game's, which keeps text sharp and motion smooth. */
const ZOOM = 4;
const SPRITE_SIZE = 16;

/** The pictures in sprites.png, from left to right. */
export const enum Sprite {
  BeeWingsUp,
  BeeWingsDown,
  Flower,
  Raindrop,
  Heart,
  Cloud,
}

export interface Point {
  x: number;
  y: number;
}

const canvas = document.querySelector("canvas")!;
canvas.width = WIDTH * ZOOM;
canvas.height = HEIGHT * ZOOM;

const context = canvas.getContext("2d")!;
context.scale(ZOOM, ZOOM);
context.imageSmoothingEnabled = false;
context.textAlign = "center";

const sheet = new Image();
sheet.src = sheetUrl;

/** Where a pointer is in the game. The canvas is centred in the window, and as large as fits. */
export function toGame(event: PointerEvent): Point {
  const scale = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
  return {
    x: (event.clientX - innerWidth / 2) / scale + WIDTH / 2,
    y: (event.clientY - innerHeight / 2) / scale + HEIGHT / 2,
  };
}

export function drawBox(colour: string, left: number, top: number, width: number, height: number) {
  context.fillStyle = colour;
  context.fillRect(left, top, width, height);
}

/** Draws a sprite around its centre. A negative `scale` mirrors it. */
export function drawSprite(sprite: Sprite, x: number, y: number, scale = 1) {
  context.save();
  context.translate(Math.round(x * ZOOM) / ZOOM, Math.round(y * ZOOM) / ZOOM);
  context.scale(scale, Math.abs(scale));
  const corner = -SPRITE_SIZE / 2;
  context.drawImage(sheet, sprite * SPRITE_SIZE, 0, SPRITE_SIZE, SPRITE_SIZE, corner, corner, SPRITE_SIZE, SPRITE_SIZE);
  context.restore();
}

export function drawText(text: string, y: number, size: number, colour = "#fff") {
  context.font = `bold ${size}px monospace`;
  context.fillStyle = "#1d2b3a";
  context.fillText(text, WIDTH / 2, y + size / 12);
  context.fillStyle = colour;
  context.fillText(text, WIDTH / 2, y);
}
