// Instanced sprites: `draw` adds one to a list, and `flush` draws the whole list in one call.

import type { Point } from "../game/maths";
import { stage } from "../page";
import { ATLAS_PIXELS, type Sprite, atlas } from "./atlas";
import fragmentShader from "./sprite.fragment.glsl";
import vertexShader from "./sprite.vertex.glsl";

/** How a sprite meets the light. The fragment shader knows these numbers. */
export const enum Style {
  Additive,
  Unlit,
  /** Lit, and tall enough to stand above the shadows. */
  Tall,
  /** Lit, and darker in the shadows. */
  Flat,
  /** Under the fog of war: seen only where there is light, and a clear view. */
  Fogged,
  /** The whole quad, with no image. */
  Solid,
}

/** The textures, by their units. */
export const enum Layer {
  Atlas,
  Ground,
  Light,
  Screen,
}

const LIGHT_PIXELS = 512;
const FLOATS_PER_SPRITE = 12;

const gl = stage.getContext("webgl2", { alpha: false, antialias: false })!;
const program = gl.createProgram();
let instances: number[] = [];

function attachShader(type: number, source: string) {
  const shader = gl.createShader(type)!;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}

attachShader(gl.VERTEX_SHADER, vertexShader);
attachShader(gl.FRAGMENT_SHADER, fragmentShader);
gl.linkProgram(program);
gl.useProgram(program);
gl.enable(gl.BLEND);
gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
for (let attribute = 0; attribute < 3; attribute++) {
  gl.enableVertexAttribArray(attribute);
  gl.vertexAttribPointer(attribute, 4, gl.FLOAT, false, FLOATS_PER_SPRITE * 4, attribute * 16);
  gl.vertexAttribDivisor(attribute, 1);
}

const LAYER_PIXELS = [ATLAS_PIXELS, ATLAS_PIXELS, LIGHT_PIXELS];
const framebuffers = LAYER_PIXELS.map((pixels, layer) => {
  const texture = gl.createTexture();
  const framebuffer = gl.createFramebuffer();
  gl.activeTexture(gl.TEXTURE0 + layer);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, layer === Layer.Atlas ? 5 : 1, gl.RGBA8, pixels, pixels);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  return framebuffer;
});

gl.activeTexture(gl.TEXTURE0 + Layer.Atlas);
gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, atlas);
gl.generateMipmap(gl.TEXTURE_2D);

/** `flash` is added to the colour. `taper` widens the sprite's right end. */
export function draw(style: Style, sprite: Sprite, at: Point, width: number, height: number, colour = 0xfff, opacity = 1, angle = 0, flash = 0, taper = 0) {
  instances.push(at.x, at.y, width, height, angle, sprite, colour, opacity, style, flash, taper, 0);
}

/** Draws the waiting sprites, cut from `source`, onto `target`, which shows this much around `centre`. */
export function flush(source: Layer, target: Layer, centre: Point, halfWidth: number, halfHeight: number) {
  const pixels = LAYER_PIXELS[target];
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffers[target] ?? null);
  gl.viewport(0, 0, pixels ?? stage.width, pixels ?? stage.height);
  if (target === Layer.Light) gl.clear(gl.COLOR_BUFFER_BIT);
  gl.uniform4f(gl.getUniformLocation(program, "camera"), centre.x, centre.y, halfWidth, halfHeight);
  gl.uniform1i(gl.getUniformLocation(program, "image"), source);
  // A texture cannot be read while it is drawn to.
  gl.uniform1i(gl.getUniformLocation(program, "lightMap"), target === Layer.Light ? Layer.Atlas : Layer.Light);
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(instances), gl.STREAM_DRAW);
  gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, instances.length / FLOATS_PER_SPRITE);
  instances = [];
}
