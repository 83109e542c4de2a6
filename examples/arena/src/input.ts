// Keyboard and mouse, two virtual sticks, or a gamepad, turned into one command a tick.

import { toggleMute } from "./audio/synthesiser";
import { Button, createCommand } from "./game/commands";
import { ORIGIN, type Point, angleTo, distance } from "./game/maths";
import { play, toggleMenu } from "./menu";
import { player } from "./player";
import { camera } from "./view/camera";

/** A virtual stick is centred where the finger came down. Places are in pixels. */
export interface Stick {
  pointer: number;
  centre: Point;
  finger: Point;
}

/** The left stick walks; the right one aims and fires. */
export const sticks: (Stick | undefined)[] = [];
export const STICK_PIXELS = 50;
export let isTouching = false;

const held = new Set<string>();
/** Keys since the last command, so that none is too short to count. */
const tapped = new Set<string>();
let mouse: Point | undefined;
let aim = 0;
let wasBackDown: boolean | undefined;

const placeOf = (event: PointerEvent): Point => ({ x: event.clientX, y: event.clientY });

/** Browsers offer gamepads only to secure pages. */
const readGamepad = () => navigator.getGamepads?.()[0];

function tap(key: string) {
  tapped.add(key);
  if (key === "KeyM") toggleMute();
  if (key === "Escape") toggleMenu();
}

onkeydown = (event) => {
  held.add(event.code);
  if (!event.repeat) tap(event.code);
  // On a face or a link, Enter chooses that.
  if (event.code === "Enter" && event.target === document.body) play();
};
onkeyup = (event) => held.delete(event.code);
onblur = () => held.clear();
oncontextmenu = () => false;
onwheel = () => tapped.add("KeyQ");

onpointerdown = (event) => {
  const { id } = event.target as Element;
  const at = placeOf(event);
  isTouching = event.pointerType === "touch";
  if (id !== "stage") {
    // A button on the screen has the id of its key.
    tap(id);
  } else if (isTouching) {
    mouse = undefined;
    sticks[at.x > innerWidth / 2 ? 1 : 0] = { pointer: event.pointerId, centre: at, finger: at };
  } else {
    tapped.add(event.button ? "Space" : "Mouse");
    if (!event.button) held.add("Mouse");
  }
};

onpointermove = (event) => {
  if (event.pointerType !== "touch") mouse = placeOf(event);
  for (const stick of sticks) {
    if (stick?.pointer === event.pointerId) stick.finger = placeOf(event);
  }
};

onpointerup = onpointercancel = (event) => {
  held.delete("Mouse");
  sticks.forEach((stick, side) => {
    if (stick?.pointer === event.pointerId) sticks[side] = undefined;
  });
};

/** The angle of a virtual stick or of the gamepad's, if it is pushed. `angleTo` never gives 0. */
function stickAngle(side: number, gamepad?: Gamepad | null): number | undefined {
  const stick = sticks[side];
  if (stick && distance(stick.centre, stick.finger) > 12) return angleTo(stick.centre, stick.finger);
  const tilt = gamepad && { x: gamepad.axes[side * 2] * 1000, y: gamepad.axes[side * 2 + 1] * 1000 };
  if (tilt && distance(ORIGIN, tilt) > 300) return angleTo(ORIGIN, tilt);
}

/** Call this every frame: a gamepad sends no events, and a paused game reads no commands. */
export function readMenuButtons() {
  const buttons = readGamepad()?.buttons;
  const isBackDown = buttons?.[8]?.pressed;
  if (isBackDown && !wasBackDown) toggleMenu();
  wasBackDown = isBackDown;
  if (buttons?.[9]?.pressed) play();
}

export function readCommand(): number {
  const gamepad = readGamepad();
  const isDown = (key: string, gamepadButton: number) => held.has(key) || tapped.has(key) || gamepad?.buttons[gamepadButton]?.pressed;
  const axis = (key: string, arrow: string, gamepadButton: number) => (isDown(key, gamepadButton) || held.has(arrow) ? 1000 : 0);

  const keys = {
    x: axis("KeyD", "ArrowRight", 15) - axis("KeyA", "ArrowLeft", 14),
    y: axis("KeyS", "ArrowDown", 13) - axis("KeyW", "ArrowUp", 12),
  };
  const heading = keys.x || keys.y ? angleTo(ORIGIN, keys) : stickAngle(0, gamepad);
  const stickAim = stickAngle(1, gamepad);
  if (stickAim) mouse = undefined;
  aim = stickAim ?? (mouse ? angleTo(camera.playerOnScreen, mouse) : (heading ?? aim));

  const buttons =
    (heading ? Button.Move : 0) |
    (isDown("Mouse", 7) || (stickAim && sticks[1]) ? Button.Fire : 0) |
    (isDown("KeyQ", 3) ? Button.Swap : 0) |
    (isDown("KeyR", 2) ? Button.Reload : 0) |
    (isDown("Space", 6) ? Button.Dash : 0);
  tapped.clear();
  return createCommand(aim, heading ?? 0, buttons, player.character);
}
