// Rasterising is most of what a frame costs, and 2D drawing is compared by its calls. So outside the opening, a canvas
// that is redrawn all the time is really painted only for a screenshot, or if the game looks at its pixels.
import { prototypeOf, replaceMethods } from "./natives.js";
import { mark } from "./sights.js";
import { settings, state } from "./state.js";

/** A target drawn again within this many frames is being animated. */
export const ANIMATION_GAP = 4;
/** A canvas that is drawn to in fewer frames in a row may be a picture that the game prepares. */
const SHORTEST_ANIMATION = 8;
/** Painted frames ahead of a screenshot, for games that leave trails. */
const EXPOSURE = 8;

/** @type {WeakMap<object, { frame: number, streak: number, readsBack: boolean }>} */
const easels = new WeakMap();

/** @param {object} canvas */
function easelOf(canvas) {
  let easel = easels.get(canvas);
  if (!easel) easels.set(canvas, (easel = { frame: -Infinity, streak: 0, readsBack: false }));
  if (easel.frame !== state.frame) {
    easel.streak = state.frame - easel.frame <= ANIMATION_GAP ? easel.streak + 1 : 0;
    easel.frame = state.frame;
  }
  return easel;
}

/** Frames until the screenshot is taken, which is at the end of a frame. */
export function framesToPhotograph() {
  const frame = settings.highlight ?? settings.frames - 1;
  return state.frame <= frame ? frame - state.frame : Infinity;
}

export function installPainting() {
  if (settings.drawing === "full" || settings.drawing === "live") return;
  const isSearch = settings.drawing === "none";
  /** @type {any} */
  let lastContext;
  /** @type {any} */
  let lastEasel;
  /** @param {any} context */
  function currentEasel(context) {
    if (context !== lastContext || lastEasel.frame !== state.frame) {
      [lastContext, lastEasel] = [context, easelOf(context.canvas)];
    }
    return lastEasel;
  }
  /** @param {any} context @param {string} method @param {any[]} args */
  function note(context, method, args) {
    if (state.frame === state.sightedFrame || currentEasel(context).streak < 2) mark(context, method, args);
  }

  for (const prototype of ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"].map(prototypeOf)) {
    for (const method of ["fill", "stroke", "clearRect", "fillRect", "strokeRect", "fillText", "strokeText", "drawImage"]) {
      const isMarked = isSearch && !/^(fill|stroke|clearRect)$/.test(method);
      const fewestArguments = prototype[method].length;
      replaceMethods(prototype, method, (native, self, args) => {
        const easel = currentEasel(self);
        if (isMarked) note(self, method, args);
        // The browser must still get the calls that it would refuse.
        const isDoubtful = args.length < fewestArguments || (method === "drawImage" && !(args[0]?.width && args[0].height));
        if (easel.readsBack && method === "drawImage" && !isDoubtful) easelOf(args[0]).readsBack = true;
        const isNeeded = easel.streak < SHORTEST_ANIMATION || easel.readsBack || framesToPhotograph() < EXPOSURE;
        if (isNeeded || isDoubtful) Reflect.apply(native, self, args);
      });
    }
    for (const method of isSearch ? ["rect", "roundRect", "arc", "ellipse"] : []) {
      replaceMethods(prototype, method, (native, self, args) => {
        Reflect.apply(native, self, args);
        note(self, method, args);
      });
    }
    replaceMethods(prototype, "getImageData", (native, self, args) => {
      easelOf(self.canvas).readsBack = true;
      return Reflect.apply(native, self, args);
    });
  }
}
