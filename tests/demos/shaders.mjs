// Generates 100 shaders. Each must link in the demo, and compile in a wrapper like Shadertoy's.
import assert from "node:assert/strict";
import { withDemo } from "./browser.mjs";

const SHADERS = 100;
/** So many are also drawn at two times, by the demo and by the wrapper. */
const DRAWN = 8;

/** Runs in the page. Seeds `Math.random`, and gives `window.step`, which runs the demo's timer once. */
function takeOver() {
  let state = 1;
  Math.random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  window.setInterval = (draw) => (window.step = draw);
}

/** Runs in the page. Makes the next shader, and compares the demo's pictures with those of the source that it shows. */
function nextShader(isDrawn) {
  const canvas = document.querySelector("canvas");
  const { width, height } = canvas;
  canvas.click();
  const source = document.querySelector("textarea").value;
  const own = canvas.getContext("webgl");
  const running = own.getParameter(own.CURRENT_PROGRAM);
  const isNew = running !== window.lastProgram && own.getProgramParameter(running, own.LINK_STATUS);
  window.lastProgram = running;

  const gl = (window.wrapper ??= new OffscreenCanvas(width, height).getContext("webgl2"));
  const program = gl.createProgram();
  const stages = {
    [gl.VERTEX_SHADER]: "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
    [gl.FRAGMENT_SHADER]: `precision highp float; uniform vec3 iResolution; uniform float iTime; out vec4 outColour;
      ${source}
      void main() { mainImage(outColour, gl_FragCoord.xy); }`,
  };
  let log = "";
  for (const [kind, text] of Object.entries(stages)) {
    const shader = gl.createShader(Number(kind));
    gl.shaderSource(shader, `#version 300 es\n${text}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    log += gl.getShaderInfoLog(shader);
  }
  gl.linkProgram(program);
  const result = { source, isNew, log, links: gl.getProgramParameter(program, gl.LINK_STATUS) };
  if (!isDrawn || !result.links) return result;

  const pixels = (context) => {
    const bytes = new Uint8Array(width * height * 4);
    context.readPixels(0, 0, width, height, context.RGBA, context.UNSIGNED_BYTE, bytes);
    return bytes;
  };
  const difference = (one, other) => one.reduce((sum, byte, at) => sum + Math.abs(byte - other[at]), 0) / one.length;
  gl.useProgram(program);
  gl.uniform3f(gl.getUniformLocation(program, "iResolution"), width, height, 1);
  const [before, after] = [1, 5].map((steps) => {
    for (let step = 0; step < steps; step++) window.step();
    gl.uniform1f(gl.getUniformLocation(program, "iTime"), own.getUniform(running, own.getUniformLocation(running, "iTime")));
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    return { shown: pixels(own), expected: pixels(gl) };
  });
  return {
    ...result,
    error: Math.max(difference(before.shown, before.expected), difference(after.shown, after.expected)),
    motion: difference(before.shown, after.shown),
    colours: new Set(new Uint32Array(after.shown.buffer)).size,
  };
}

async function play(page) {
  // A line's height stands for the machine's fonts.
  for (const height of [1, 3]) {
    await page.addStyleTag({ content: `body, textarea { line-height: ${height} }` });
    const overflow = await page.evaluate(({ documentElement: root } = document) => [root.scrollWidth - innerWidth, root.scrollHeight - innerHeight]);
    assert.deepEqual(overflow, [0, 0], "the source is in view");
  }

  const sources = new Set();
  for (let index = 0; index < SHADERS; index++) {
    const { source, isNew, log, links, ...picture } = await page.evaluate(nextShader, index < DRAWN);
    assert.ok(isNew, `the demo does not run ${source}`);
    assert.ok(links, `${log}\n${source}`);
    if (index < DRAWN) assert.ok(picture.error < 0.5 && picture.motion > 1 && picture.colours > 200, JSON.stringify(picture));
    sources.add(source);
  }
  assert.equal(sources.size, SHADERS);

  const edit = async (source) => {
    await page.locator("textarea").fill(source);
    return page.evaluate(() => {
      const [gl, bytes] = [document.querySelector("canvas").getContext("webgl"), new Uint8Array(4)];
      window.step();
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
      return { corner: [...bytes], isRed: document.querySelector("textarea").style.color === "red" };
    });
  };
  // An edit runs at once, even after one that does not compile.
  const shader = (colour) => `void mainImage(out vec4 colour, in vec2 place) { colour = ${colour}; }`;
  assert.ok((await edit(shader("vec4("))).isRed);
  assert.deepEqual(await edit(shader("vec4(0,1,0,1)")), { corner: [0, 255, 0, 255], isRed: false });
  assert.deepEqual(await edit(`${shader("vec4(0,0,1,1)")} // blue`), { corner: [0, 0, 255, 255], isRed: false });
  assert.deepEqual(await edit(`#define WHITE vec4(1)\n${shader("WHITE")}`), { corner: [255, 255, 255, 255], isRed: false });
}

await withDemo(play, { prepare: (page) => page.addInitScript(takeOver) });
