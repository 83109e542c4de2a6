// Keyboard, mouse and touch, reduced to a direction and a button.

import { type Point, toGame } from "./screen";

/** Within this distance of the pointer, the bee slows down. */
const BRAKING_DISTANCE = 16;

const heldKeys = new Set<string>();
let pointer: Point | undefined;
let pressed = false;

onkeydown = (event) => {
  heldKeys.add(event.code);
  pointer = undefined;
  if (event.code === "Space" || event.code === "Enter") pressed = true;
};
onkeyup = (event) => heldKeys.delete(event.code);
onblur = () => heldKeys.clear();
onpointermove = (event) => (pointer = toGame(event));
onpointerdown = (event) => {
  pointer = toGame(event);
  pressed = true;
};

/** Whether there was a click, a tap, Space or Enter since the last call. */
export function takePress() {
  const wasPressed = pressed;
  pressed = false;
  return wasPressed;
}

function held(arrow: string, letter: string) {
  return Number(heldKeys.has(arrow) || heldKeys.has(letter));
}

/** Which way the player wants to go from `position`, as a vector no longer than 1. */
export function steering(position: Point): Point {
  const x = pointer ? (pointer.x - position.x) / BRAKING_DISTANCE : held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA");
  const y = pointer ? (pointer.y - position.y) / BRAKING_DISTANCE : held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW");
  const length = Math.max(1, Math.hypot(x, y));
  return { x: x / length, y: y / length };
}
