// The record of a game's effects. Each frame is reduced to a digest; one chosen frame is also kept in words.
// Nothing here depends on spelling: objects are numbered by first use, and images and buffers stand for their contents.
import { isLoading } from "./loads.js";
import { interfaceOf, prototypeOf, real, replaceConstructors, replaceMethods, replaceSetter } from "./natives.js";
import { settings, state } from "./state.js";

const MAX_EFFECTS_IN_WORDS = 50_000;
/** As 32-bit floats. Which of them a sum gives depends on how far the engine has optimised it. */
const [NAN, NEGATIVE_NAN] = [0x7fc00000, 0xffc00000 | 0];
const scratchFloat = new Float32Array(1);
const scratchBits = new Int32Array(scratchFloat.buffer);

/** @param {number} digest @param {number} word */
function mix(digest, word) {
  const product = Math.imul(digest ^ word, 0x9e3779b1);
  return ((product ^ (product >>> 15)) + 1) | 0;
}

/** Numbers count as 32-bit floats, as they do for a canvas. @param {number} digest @param {string | number} token */
function mixToken(digest, token) {
  if (typeof token === "number") {
    scratchFloat[0] = token + 0;
    return mix(digest, token === token ? (scratchBits[0] ?? 0) : -1);
  }
  for (let index = 0; index < token.length; index++) digest = mix(digest, token.charCodeAt(index));
  return mix(digest, token.length);
}

/** Games make tens of thousands of calls a frame, with the same few names. @type {Map<string, number>} */
const nameDigests = new Map();

/** @param {string} name */
function digestOfName(name) {
  let digest = nameDigests.get(name);
  if (digest === undefined) nameDigests.set(name, (digest = mixToken(0, name)));
  return digest;
}

/** @param {number} digest */
const hex = (digest) => (digest >>> 0).toString(16).padStart(8, "0");

/** @param {ArrayBufferView} view */
export function digestOfBytes({ buffer, byteOffset, byteLength }) {
  const wordCount = byteOffset % 4 ? 0 : byteLength >> 2;
  const words = new Int32Array(buffer, wordCount ? byteOffset : 0, wordCount);
  let digest = byteLength;
  for (let index = 0; index < wordCount; index++) {
    const word = words[index] ?? 0;
    digest = mix(digest, word === NEGATIVE_NAN ? NAN : word);
  }
  for (const byte of new Uint8Array(buffer, byteOffset + wordCount * 4, byteLength - wordCount * 4)) {
    digest = mix(digest, byte);
  }
  return hex(digest);
}

/**
 * The image's RGBA bytes; none if it is empty or broken.
 * @param {CanvasImageSource} image @param {number} width @param {number} height @returns {Uint8ClampedArray | Uint8Array}
 */
export function pixelsOf(image, width, height) {
  try {
    /** @type {any} */
    const context = Reflect.apply(real.offscreenContext, new OffscreenCanvas(width, height), ["2d"]);
    Reflect.apply(real.drawImage, context, [image, 0, 0]);
    return context.getImageData(0, 0, width, height).data;
  } catch {
    return new Uint8Array(0);
  }
}

/** @type {WeakMap<object, { url: string | undefined, text: string, tint: number[] | null, frame: number }>} */
const knownImages = new WeakMap();
const TINT_INTERVAL = 60;

/**
 * A browser's PNG and WebP decoders round the colour of a translucent pixel differently, so this clears those colours.
 * @param {Uint8ClampedArray | Uint8Array} pixels @returns {number[] | null} their premultiplied mean
 */
function takeTint(pixels) {
  let [red, green, blue, count] = [0, 0, 0, 0];
  for (let start = 0; start < pixels.length; start += 4) {
    const opacity = (pixels[start + 3] ?? 0) / 255;
    if (opacity === 0 || opacity === 1) continue;
    red += (pixels[start] ?? 0) * opacity;
    green += (pixels[start + 1] ?? 0) * opacity;
    blue += (pixels[start + 2] ?? 0) * opacity;
    pixels.fill(0, start, start + 3);
    count++;
  }
  return count ? [red, green, blue].map((sum) => Math.round(sum / count)) : null;
}

/** @param {any} image an `<img>` or an `ImageBitmap` @param {boolean} [isBackground] so it is the harness's own */
export function describeImage(image, isBackground) {
  if (isLoading(image) || image.complete === false) return "an image that is still loading";
  let known = knownImages.get(image);
  // A new source takes a frame to load, and reading a long `data:` URL at every call would take most of the time.
  if (known?.frame === state.frame && !isBackground) return known.text;
  const isTintDue = isBackground || !known || state.frame % TINT_INTERVAL === 0;
  if (!known || known.url !== image.src) {
    const [width, height] = [image.naturalWidth ?? image.width, image.naturalHeight ?? image.height];
    const pixels = pixelsOf(image, width, height);
    const tint = takeTint(pixels);
    state.usesTranslucentImage ||= Boolean(tint) && !isBackground;
    known = { url: image.src, text: `image of ${width}x${height} pixels ${digestOfBytes(pixels)}`, tint, frame: -1 };
    knownImages.set(image, known);
  }
  if (known.tint && isTintDue) state.sketches.push({ frame: state.frame, cells: known.tint });
  known.frame = state.frame;
  return known.text;
}

/** The node that each `AudioParam` belongs to. @type {WeakMap<object, { node: object, name: string }>} */
export const parameterOwners = new WeakMap();

/** Such as `WebGLUniformLocation#3`: the third of its kind that the game has used. @param {any} object @returns {string} */
export function handleOf(object) {
  let handle = state.handles.get(object);
  if (handle) return handle;
  const [kind, owner] = [interfaceOf(object), parameterOwners.get(object)];
  const count = (state.handleCounts.get(kind) ?? 0) + 1;
  state.handleCounts.set(kind, count);
  state.handles.set(object, (handle = owner ? `${handleOf(owner.node)}.${owner.name}` : `${kind}#${count}`));
  if (kind.includes("RenderingContext")) {
    const isOpaque = object.getContextAttributes?.()?.alpha === false;
    recordText(`${handle} draws on ${handleOf(object.canvas)}${isOpaque ? ", which is opaque" : ""}`);
  }
  return handle;
}

/** An argument of a native call. @param {any} value @returns {string | number} */
function tokenOf(value, depth = 0) {
  if (typeof value === "number") return value;
  if (typeof value === "boolean") return +value;
  if (typeof value === "string") return `"${value}"`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return String(value);
  const handle = state.handles.get(value);
  if (handle) return handle;
  const kind = interfaceOf(value);
  if (kind === "Array" || ArrayBuffer.isView(value)) {
    const { length } = /** @type {any} */ (value);
    if (kind !== "Array" && !(length <= 16)) return `${kind}(${length}) ${digestOfBytes(value)}`;
    if (depth > 2) return kind;
    const items = Array.from(value, (item) => tokenOf(item, depth + 1));
    return length > 16 ? `Array(${length}) ${hex(items.reduce(mixToken, 0))}` : `[${items.map(inWords).join(", ")}]`;
  }
  if (kind === "ArrayBuffer") return `${kind} ${value.byteLength && digestOfBytes(new Uint8Array(value))}`;
  if (kind === "ImageData") return `${kind} ${value.width}x${value.height} ${digestOfBytes(value.data)}`;
  if (kind === "HTMLImageElement" || kind === "ImageBitmap") return describeImage(value);
  if (kind.startsWith("DOMMatrix")) return tokenOf(value.toFloat32Array());
  // A game's own object, of which the browser reads only the names that it knows.
  if (kind === "Object") return depth > 2 ? kind : `{${dictionaryFields(value, depth)}}`;
  return handleOf(value);
}

const DICTIONARY_KEYS = `a b c d e f x y type frequency detune gain Q pan delayTime offset buffer loop playbackRate
  curve real imag length sampleRate numberOfChannels positionX positionY positionZ panningModel distanceModel
  refDistance maxDistance rolloffFactor threshold knee ratio attack release loopStart loopEnd maxDelayTime`.split(/\s+/);

/** @param {object} dictionary @param {number} depth */
function dictionaryFields(dictionary, depth) {
  const fields = DICTIONARY_KEYS.map((key) => [key, Object.getOwnPropertyDescriptor(dictionary, key)?.value]);
  const given = fields.filter(([, value]) => value !== undefined);
  // One-letter keys are a matrix's or a point's only in an object that holds nothing else; a renamer makes them too.
  const isPlain = given.length === Object.keys(dictionary).length;
  const read = given.filter(([key]) => isPlain || key.length > 1);
  return read.map(([key, value]) => `${key}: ${inWords(tokenOf(value, depth + 1))}`).join(", ");
}

/** @param {string | number} token */
const inWords = (token) => (typeof token === "number" ? String(+Math.fround(token).toPrecision(9)) : token);

/** @param {string} text */
function keepInWords(text) {
  if (state.effects.length < MAX_EFFECTS_IN_WORDS) state.effects.push({ text, stack: new Error().stack ?? "" });
}

/** Records an effect that is already in words. @param {string} text */
export function recordText(text) {
  if (!settings.recording) return;
  state.digest = mixToken(state.digest, text);
  if (state.frame === settings.detailFrame) keepInWords(text);
}

/** @param {object} self @param {string} name @param {any[]} args @param {boolean} [isAssignment] */
export function recordCall(self, name, args, isAssignment) {
  if (!settings.recording || !self) return;
  const handle = handleOf(self);
  let count = args.length;
  while (!isAssignment && count && args[count - 1] === undefined) count--;
  let digest = mix(mix(state.digest, digestOfName(handle)), digestOfName(name));
  for (let index = 0; index < count; index++) digest = mixToken(digest, tokenOf(args[index]));
  state.digest = digest;
  if (state.frame !== settings.detailFrame) return;
  const list = Array.from({ length: count }, (_, index) => inWords(tokenOf(args[index]))).join(", ");
  keepInWords(isAssignment ? `${handle}.${name} = ${list}` : `${handle}.${name}(${list})`);
}

/** Methods that only ask. An optimiser may drop or repeat them. */
const QUERY = /^(constructor$|get|is[A-Z]|check|measure)/;

/**
 * Records every method and setter of the named interfaces.
 * @param {string} names separated by spaces
 * @param {(method: string, args: any[]) => any[] | null} [essentials] the arguments that count, or null if none does
 */
export function recordInterfaces(names, essentials = (_method, args) => args) {
  for (const prototype of names.trim().split(/\s+/).map(prototypeOf).filter(Boolean)) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (QUERY.test(name) || name.startsWith("on")) continue;
      replaceMethods(prototype, name, (native, self, args) => {
        const counted = essentials(name, args);
        if (counted) recordCall(self, name, counted);
        return Reflect.apply(native, self, args);
      });
      replaceSetter(prototype, name, (native, self, args) => {
        Reflect.apply(native, self, args);
        // Read back, a colour or a font has one spelling.
        recordCall(self, name, typeof args[0] === "string" && get ? [get.call(self)] : args, true);
      });
    }
  }
}

/** @param {string} names separated by spaces */
export function recordConstructors(names) {
  replaceConstructors(names, (create, args) => {
    const object = create(args);
    if (args.length) recordCall(object, "constructor", args);
    return object;
  });
}

/** A logged value. No getter or `toString` of the game's is run. @param {any} value @returns {string} */
export function describeLogged(value, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "function";
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  const kind = interfaceOf(value);
  // The browser's own messages quote variable names.
  if (kind === "Error") return value.name === "Error" ? `Error: ${value.message}` : value.name;
  if (kind === "RegExp" || kind === "Date") return String(value);
  if (ArrayBuffer.isView(value)) return String(tokenOf(value));
  if (depth > 2) return kind;
  if (kind === "Map" || kind === "Set") return `${kind} ${describeLogged(Array.from(value), depth)}`;
  if (kind !== "Object" && kind !== "Array") return kind;
  const fields = Object.keys(value)
    .slice(0, 100)
    .map((key) => {
      const text = describeLogged(Object.getOwnPropertyDescriptor(value, key)?.value, depth + 1);
      return kind === "Array" ? text : `${key}: ${text}`;
    });
  return kind === "Array" ? `[${fields.join(", ")}]` : `{${fields.join(", ")}}`;
}
