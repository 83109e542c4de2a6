// Canvases. 2D drawing is compared call by call. WebGL is too, but for shaders and the names in them, which are
// compared by the pixels that they make.
import { prototypeOf, real, replaceMethods, replaceSetter } from "./natives.js";
import { ANIMATION_GAP, framesToPhotograph } from "./painting.js";
import {
  digestOfBytes,
  pixelsOf,
  handleOf,
  recordCall,
  recordConstructors,
  recordInterfaces,
  recordText,
} from "./record.js";
import { notice, settings, state } from "./state.js";

/** Software WebGL is slow, so a target that is redrawn all the time is really drawn once in this many frames. */
const DRAW_INTERVAL = { live: 1, full: 60, sparse: 600, none: Infinity }[settings.drawing];
/** The fewest frames between two pictures that are compared. */
const PICTURE_GAP = 30;
const SKETCH_SIDE = 32;
/** Sizes of font to a pixel. */
const FONT_STEPS = 32;
const DRAWS =
  "clear drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements blitFramebuffer";

/**
 * @typedef {{ frame: number, streak: number, realFrame: number }} Target when a framebuffer was last drawn to
 * @typedef {object} Surface
 * @property {WebGL2RenderingContext} gl
 * @property {Record<string, Function>} natives
 * @property {boolean} preserves whether the game asked for `preserveDrawingBuffer`
 * @property {boolean} readsBack whether the game looks at what it drew
 * @property {object | null} framebuffer
 * @property {WeakMap<object, Target>} targets
 * @property {number} comparedFrame
 */

/** The surface of each WebGL context, and of its instancing extension. @type {WeakMap<object, Surface>} */
const surfaces = new WeakMap();

/** What a browser does between frames, but at a moment that is the same in every run. @param {Surface} surface */
function clearDrawingBuffer({ gl, natives }) {
  /** @param {string} name @param {unknown[]} args */
  const call = (name, ...args) => Reflect.apply(/** @type {Function} */ (natives[name]), gl, args);
  if (gl.isContextLost()) return;
  const [colour, colourMask, depth, depthMask] = [
    gl.COLOR_CLEAR_VALUE,
    gl.COLOR_WRITEMASK,
    gl.DEPTH_CLEAR_VALUE,
    gl.DEPTH_WRITEMASK,
  ].map((name) => gl.getParameter(name));
  const scissors = gl.isEnabled(gl.SCISSOR_TEST);
  call("disable", gl.SCISSOR_TEST);
  call("clearColor", 0, 0, 0, 0);
  call("colorMask", true, true, true, true);
  call("clearDepth", 1);
  call("depthMask", true);
  call("clear", gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
  call("clearColor", ...colour);
  call("colorMask", ...colourMask);
  call("clearDepth", depth);
  call("depthMask", depthMask);
  if (scissors) call("enable", gl.SCISSOR_TEST);
}

/** Whether this frame's drawing to the bound framebuffer is carried out. @param {Surface} surface */
function beginDrawing(surface) {
  const key = surface.framebuffer ?? surface.gl;
  const target = surface.targets.get(key) ?? { frame: -Infinity, streak: 0, realFrame: -Infinity };
  if (target.frame !== state.frame) {
    surface.targets.set(key, target);
    target.streak = state.frame - target.frame <= ANIMATION_GAP ? target.streak + 1 : 0;
    target.frame = state.frame;
    const isDue = Math.floor(state.frame / DRAW_INTERVAL) > Math.floor(target.realFrame / DRAW_INTERVAL);
    // For the screenshot: its frame, and one just before it for games that do not draw in every frame.
    const left = framesToPhotograph();
    const isLast = left === 0 || (left < ANIMATION_GAP && target.realFrame <= state.frame + left - ANIMATION_GAP);
    if (target.streak < 2 || isDue || isLast || surface.readsBack) {
      target.realFrame = state.frame;
      if (!surface.framebuffer && !surface.preserves) clearDrawingBuffer(surface);
    }
  }
  return target.realFrame === state.frame;
}

/** @param {Surface} surface */
function recordPicture(surface) {
  const { gl } = surface;
  const drawn = surface.targets.get(gl)?.realFrame ?? -Infinity;
  const isDue = state.frame - surface.comparedFrame >= PICTURE_GAP || state.frame === settings.frames - 1;
  if (drawn <= surface.comparedFrame || !isDue) return;
  surface.comparedFrame = state.frame;
  const { width, height } = gl.canvas;
  const pixels = pixelsOf(gl.canvas, width, height);
  if (state.usesTranslucentImage) state.sketches.push({ frame: state.frame, cells: sketchOf(pixels, width, height) });
  else recordText(`${handleOf(gl)} shows ${width}x${height} pixels ${digestOfBytes(pixels)}`);
}

/**
 * The mean premultiplied colour of each cell of a grid, for a picture that a decoder's rounding may have reached.
 * @param {ArrayLike<number>} pixels @param {number} width @param {number} height
 */
function sketchOf(pixels, width, height) {
  const sums = new Float32Array(SKETCH_SIDE * SKETCH_SIDE * 4);
  for (let y = 0, index = 0; y < height; y++) {
    const row = Math.floor((y * SKETCH_SIDE) / height) * SKETCH_SIDE;
    for (let x = 0; x < width; x++, index += 4) {
      const cell = (row + Math.floor((x * SKETCH_SIDE) / width)) * 4;
      const opacity = (pixels[index + 3] ?? 0) / 255;
      for (let channel = 0; channel < 4; channel++) {
        const value = channel < 3 ? (pixels[index + channel] ?? 0) : 255;
        sums[cell + channel] = (sums[cell + channel] ?? 0) + value * opacity;
      }
    }
  }
  const cellArea = Math.ceil(width / SKETCH_SIDE) * Math.ceil(height / SKETCH_SIDE) || 1;
  return Array.from(sums, (sum) => Math.round(sum / cellArea));
}

/** @param {string} method @param {any[]} args */
function webglEssentials(method, args) {
  if (/^(create|shaderSource|bindAttribLocation|transformFeedbackVaryings|uniformBlockBinding)/.test(method))
    return null;
  // A uniform that the shader does not use has no handle.
  if (method.startsWith("uniform") && !args[0]) return null;
  // The linker may number attributes by their names.
  return /vertexAttrib/i.test(method) ? args.slice(1) : args;
}

export function installGraphics() {
  /** @type {import("./natives.js").Replacement} */
  const draw = (native, self, args) => {
    const surface = surfaces.get(self);
    if (!surface || beginDrawing(surface)) Reflect.apply(native, self, args);
  };
  /** @type {Map<unknown, Record<string, Function>>} */
  const nativesOf = new Map();
  for (const prototype of ["WebGLRenderingContext", "WebGL2RenderingContext"].map(prototypeOf).filter(Boolean)) {
    const names = ["clear", "clearColor", "clearDepth", "colorMask", "depthMask", "disable", "enable"];
    nativesOf.set(prototype, Object.fromEntries(names.map((name) => [name, prototype[name]])));
    replaceMethods(prototype, DRAWS, draw);
    // The search draws nothing that is animated, so it need not send the data either.
    const uploads = Object.keys(prototype).filter((name) => /^(uniform(\d|Matrix)|bufferSubData|texSubImage)/.test(name));
    replaceMethods(prototype, settings.drawing === "none" ? uploads.join(" ") : "", (native, self, args) => {
      const surface = surfaces.get(self);
      if (!surface || surface.readsBack || !(surface.targets.get(self)?.streak ?? 0)) Reflect.apply(native, self, args);
    });
    replaceMethods(prototype, "bindFramebuffer", (native, self, args) => {
      const surface = surfaces.get(self);
      if (surface && args[0] !== self.READ_FRAMEBUFFER) surface.framebuffer = args[1];
      return Reflect.apply(native, self, args);
    });
    replaceMethods(prototype, "readPixels beginTransformFeedback beginQuery", (native, self, args) => {
      const surface = surfaces.get(self);
      if (surface) surface.readsBack = true;
      return Reflect.apply(native, self, args);
    });
    replaceMethods(prototype, "linkProgram", (native, self, args) => {
      Reflect.apply(native, self, args);
      if (self.getProgramParameter(args[0], self.LINK_STATUS) !== false) return;
      const logs = self
        .getAttachedShaders(args[0])
        .map((/** @type {unknown} */ shader) => self.getShaderInfoLog(shader));
      notice("shader", logs.join("") || self.getProgramInfoLog(args[0]));
      recordText("a WebGL program that does not link");
    });
    replaceMethods(prototype, "getExtension", (native, self, args) => {
      const extension = Reflect.apply(native, self, args);
      const surface = surfaces.get(self);
      if (!surface || !extension?.drawArraysInstancedANGLE || surfaces.has(extension)) return extension;
      surfaces.set(extension, surface);
      replaceMethods(Object.getPrototypeOf(extension), "drawArraysInstancedANGLE drawElementsInstancedANGLE", draw);
      return extension;
    });
  }

  for (const prototype of ["HTMLCanvasElement", "OffscreenCanvas"].map(prototypeOf)) {
    replaceMethods(prototype, "getContext", (native, self, args) => {
      const [kind, options] = args;
      if (!/^(experimental-)?webgl2?$/.test(kind)) return Reflect.apply(native, self, args);
      const preserving = Object.create(Object(options), { preserveDrawingBuffer: { value: true } });
      const gl = Reflect.apply(native, self, [kind, preserving]);
      if (!gl) {
        const standardKind = kind.replace("experimental-", "");
        if (!Reflect.apply(real.offscreenContext, new OffscreenCanvas(1, 1), [standardKind])) notice("lacks", "WebGL");
      } else if (!surfaces.has(gl)) {
        /** @type {Surface} */
        const surface = {
          gl,
          natives: nativesOf.get(Object.getPrototypeOf(gl)) ?? {},
          preserves: Boolean(options?.preserveDrawingBuffer),
          readsBack: false,
          framebuffer: null,
          targets: new WeakMap(),
          comparedFrame: -Infinity,
        };
        surfaces.set(gl, surface);
        if (settings.recording) state.afterFrame.push(() => recordPicture(surface));
      }
      return gl;
    });
    for (const side of settings.recording ? ["width", "height"] : []) {
      replaceSetter(prototype, side, (native, self, args) => {
        Reflect.apply(native, self, args);
        recordCall(self, side, [self[side]], true);
      });
    }
  }
  // Chromium keeps one font for sizes that are nearly the same, so a text's width would depend on what it has cached.
  for (const prototype of ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"].map(prototypeOf)) {
    replaceSetter(prototype, "font", (native, self, [font]) => {
      const rounded = (/** @type {string} */ size) => String(Math.round(+size * FONT_STEPS) / FONT_STEPS);
      native.call(self, typeof font === "string" ? font.replace(/\d*\.\d+(?=p[xt])/g, rounded) : font);
    });
  }
  replaceMethods(prototypeOf("GPU"), "requestAdapter", async (native, self, args) => {
    notice("lacks", "WebGPU");
    return Reflect.apply(native, self, args);
  });

  if (!settings.recording) return;
  recordInterfaces("CanvasRenderingContext2D OffscreenCanvasRenderingContext2D CanvasGradient CanvasPattern Path2D");
  recordInterfaces("ImageBitmapRenderingContext");
  // A number that is shown counts with all of its digits.
  for (const prototype of ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"].map(prototypeOf)) {
    replaceMethods(prototype, "fillText strokeText", (native, self, args) => Reflect.apply(native, self, args.length ? args.with(0, `${args[0]}`) : args));
  }
  recordConstructors("Path2D");
  recordInterfaces("WebGLRenderingContext WebGL2RenderingContext", webglEssentials);
}
