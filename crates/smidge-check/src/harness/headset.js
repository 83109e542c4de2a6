// A WebXR headset and two controllers, worked by the mouse: its place is where the player looks and points, its left
// button selects and its right one squeezes. Both eyes are drawn on the game's own canvas.
import { schedule } from "./clock.js";
import { gamepadState } from "./devices.js";
import { DOMException, DOMMatrix, Event, EventTarget, globals, prototypeOf, replaceMethods } from "./natives.js";
import { settings, state } from "./state.js";

const { XRRigidTransform } = globals;
const EYE_HEIGHT = 1.6;
/** In radians, from the middle of the screen to its edge. */
const WIDEST_TURN = 2;
const STEEPEST_TILT = 1;
/** In metres. */
const BENT_ARM = 0.4;
const REACH_IN_A_FRAME = 0.04;
const LONGEST_REACH = 0.25;
const SESSION_EVENTS = "end inputsourceschange select selectstart selectend squeeze squeezestart squeezeend".split(" ");

/** @typedef {{ position: DOMPoint, orientation: DOMPoint, matrix: Float32Array, inverse: Rigid }} Rigid */
/** @typedef {{ placed: () => Rigid }} Space */

/** The head's turn to the left, and its tilt upwards. */
const gaze = { turn: 0, tilt: 0 };
/** The frame since which a button is down. */
let pressedAt = Infinity;
/** @type {any} */
let liveSession = null;

export const isInHeadset = () => Boolean(liveSession);

/** @param {number} x @param {number} y @param {number} z @returns {Rigid} */
const shifted = (x, y, z) => new XRRigidTransform({ x, y, z });

/** `inner`, as seen from outside `outer`. @param {Rigid} outer @param {Rigid} inner @returns {Rigid} */
function combined(outer, inner) {
  const [a, b] = [outer.orientation, inner.orientation];
  const { x, y, z } = DOMMatrix.fromFloat32Array(Float32Array.from(outer.matrix)).transformPoint(inner.position);
  const orientation = {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
  return new XRRigidTransform({ x, y, z }, orientation);
}

function head() {
  const turned = new XRRigidTransform({ y: EYE_HEIGHT }, { y: Math.sin(gaze.turn / 2), w: Math.cos(gaze.turn / 2) });
  return combined(turned, new XRRigidTransform({}, { x: Math.sin(gaze.tilt / 2), w: Math.cos(gaze.tilt / 2) }));
}

/** @param {() => Rigid} placed @returns {Space} */
function referenceSpace(placed) {
  const getOffsetReferenceSpace = (/** @type {Rigid} */ offset) => referenceSpace(() => combined(placed(), offset));
  return Object.assign(new EventTarget(), { placed, getOffsetReferenceSpace, boundsGeometry: [] });
}

/** A hand that holds a button reaches out, as to put a thing down. */
const reach = () => BENT_ARM + Math.min(Math.max(state.frame - pressedAt, 0) * REACH_IN_A_FRAME, LONGEST_REACH);

/** @param {string} handedness @param {number} side */
function controller(handedness, side) {
  const space = { placed: () => combined(head(), shifted(side * 0.15, -0.15, -reach())) };
  return {
    handedness,
    targetRayMode: "tracked-pointer",
    targetRaySpace: space,
    gripSpace: space,
    profiles: ["generic-trigger-squeeze-thumbstick"],
    get gamepad() {
      state.listened.add("gamepad");
      return { ...gamepadState(), mapping: "xr-standard", hapticActuators: [] };
    },
  };
}

/** @param {any} session */
function frameOf(session) {
  /** @param {Space} space @param {Space} base */
  const getPose = (space, base) => ({ transform: combined(base.placed().inverse, space.placed()), emulatedPosition: false });
  /** @param {Space} base */
  function getViewerPose(base) {
    const pose = getPose({ placed: head }, base);
    const { depthNear: near, depthFar: far } = session.renderState;
    const depth = [0, 0, (far + near) / (near - far), -1, 0, 0, (2 * far * near) / (near - far), 0];
    const projectionMatrix = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, ...depth);
    /** @param {string} eye @param {number} x */
    const view = (eye, x) => ({ eye, projectionMatrix, transform: combined(pose.transform, shifted(x, 0, 0)) });
    return { ...pose, views: [view("left", -0.03), view("right", 0.03)] };
  }
  return { session, getPose, getViewerPose };
}

/** @param {any} session @param {string} type @param {object} [fields] */
function tellSession(session, type, fields) {
  session.dispatchEvent(Object.assign(new Event(type), { session, frame: frameOf(session) }, fields));
}

function startSession() {
  const { requestAnimationFrame, cancelAnimationFrame } = window;
  /** @type {any} */
  const session = Object.assign(new EventTarget(), {
    renderState: { depthNear: 0.1, depthFar: 1000, baseLayer: null },
    inputSources: [],
    enabledFeatures: ["viewer", "local", "local-floor"],
    visibilityState: "visible",
    environmentBlendMode: "opaque",
    updateRenderState: (/** @type {object} */ changes) => void Object.assign(session.renderState, changes),
    requestReferenceSpace: async (/** @type {string} */ type) =>
      referenceSpace(type === "viewer" ? head : () => shifted(0, type.endsWith("floor") ? 0 : EYE_HEIGHT, 0)),
    requestAnimationFrame: (/** @type {Function} */ callback) =>
      requestAnimationFrame((time) => liveSession === session && callback(time, frameOf(session))),
    cancelAnimationFrame: (/** @type {number} */ id) => cancelAnimationFrame(id),
    async end() {
      liveSession = null;
      schedule(0, () => tellSession(session, "end"));
    },
  });
  for (const type of SESSION_EVENTS) {
    session.addEventListener(type, (/** @type {Event} */ event) => session[`on${type}`]?.(event));
  }
  schedule(50, () => {
    session.inputSources.push(controller("right", 1), controller("left", -1));
    tellSession(session, "inputsourceschange", { added: [...session.inputSources], removed: [] });
  });
  for (const type of ["mousemove", "mousedown", "contextmenu"]) state.listened.add(type);
  return (liveSession = session);
}

/** @param {MouseEvent} event */
function takeMouse(event) {
  const session = liveSession;
  if (!session) return;
  event.stopImmediatePropagation();
  gaze.turn = (1 - (2 * event.clientX) / innerWidth) * WIDEST_TURN;
  gaze.tilt = (1 - (2 * event.clientY) / innerHeight) * STEEPEST_TILT;
  const [inputSource] = session.inputSources;
  const phases = { mousedown: ["start"], mouseup: ["", "end"] }[event.type] ?? [];
  for (const phase of inputSource ? phases : []) {
    tellSession(session, `${event.button ? "squeeze" : "select"}${phase}`, { inputSource });
  }
  if (phases.length) pressedAt = event.type === "mousedown" ? state.frame : Infinity;
}

class HeadsetLayer {
  /** @param {unknown} _session @param {WebGLRenderingContext} gl */
  constructor(_session, gl) {
    /** @type {WebGLFramebuffer | null} */
    this.framebuffer = null;
    this.framebufferWidth = gl.drawingBufferWidth;
    this.framebufferHeight = gl.drawingBufferHeight;
  }

  /** @param {{ eye: string }} view */
  getViewport({ eye }) {
    const width = this.framebufferWidth >> 1;
    return { x: eye === "right" ? width : 0, y: 0, width, height: this.framebufferHeight };
  }
}

export function installHeadset() {
  const hasHeadset = settings.headset && Boolean(XRRigidTransform);
  replaceMethods(prototypeOf("XRSystem"), "isSessionSupported requestSession", async (native, self, args) => {
    state.listened.add("headset");
    if (state.person) return Reflect.apply(native, self, args);
    const isSupported = hasHeadset && args[0] === "immersive-vr";
    if (native.name === "isSessionSupported") return isSupported || args[0] === "inline";
    if (isSupported && liveSession) throw new DOMException("There is already a session.", "InvalidStateError");
    return isSupported ? startSession() : Reflect.apply(native, self, args);
  });
  if (!hasHeadset) return;
  globals.XRWebGLLayer = HeadsetLayer;
  // Libraries then draw to a plain layer.
  delete globals.XRWebGLBinding;
  for (const name of ["WebGLRenderingContext", "WebGL2RenderingContext"]) {
    replaceMethods(prototypeOf(name), "makeXRCompatible", async () => {});
  }
  for (const type of "mousemove mousedown mouseup click pointermove pointerdown pointerup".split(" ")) {
    window.addEventListener(type, /** @type {EventListener} */ (takeMouse), true);
  }
}
