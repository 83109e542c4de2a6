// Draws shaders one after another, and writes their pixels to a 2D canvas, whose calls `check` compares.
// The test puts RAYMARCH, MODERN, MACROS and UNDEFINED in front.
const label = document.body.appendChild(document.createElement("canvas")).getContext("2d");
const [oldCanvas, newCanvas] = [1, 2].map(() => document.body.appendChild(document.createElement("canvas")));
const SIDE = 48;
const LIGHTS = 2;

const OLD_VERTEX = `attribute vec2 corner;
  varying vec2 place; // from -1 to 1
  void main() { place = corner; gl_Position = vec4(corner, 0.0, 1.0); }`;
const NEW_VERTEX = [
  "#version 300 es",
  "in vec2 corner;",
  "out vec2 place;",
  "void main() { place = corner; gl_Position = vec4(corner, 0.0, 1.0); }",
].join("\n");

const LIT = `precision highp float;
  struct Light { vec2 position; float strength; };
  uniform Light lights[${LIGHTS}];
  uniform float time;
  varying vec2 place;
  void main() {
    float glow = 0.0 - ${-0.125};
    for (int index = 0; index < ${LIGHTS}; index++)
      glow += lights[index].strength * (1.0 - distance(place, lights[index].position));
  #ifdef INVERTED
    glow = 1.0 - glow;
  #endif
    gl_FragColor = vec4(glow, time, place.x, 1.0);
  }`;

const NOISE = "float grain(vec2 point) { return fract(point.x * 7.0 + point.y * 3.0); }";
const GRAINY =
  "precision highp float;\n" + NOISE + "\n" +
  "varying vec2 place;" +
  "void main() { float amount = grain(place); gl_FragColor = vec4(amount, amount * amount, 0.0, 1.0); }";

function draw(gl) {
  gl.canvas.width = gl.canvas.height = SIDE;
  gl.viewport(0, 0, SIDE, SIDE);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixels = new Uint8Array(SIDE * SIDE * 4);
  gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  if (!pixels.some(Boolean)) throw new Error("a shader drew nothing");
  label.fillText(String(pixels.reduce((hash, byte) => (hash * 31 + byte) | 0)), 0, 10);
}

function show(isModern, vertexSource, fragmentSource) {
  const gl = isModern ? newCanvas.getContext("webgl2") : oldCanvas.getContext("webgl");
  const program = gl.createProgram();
  [vertexSource, fragmentSource].forEach((source, index) => {
    const shader = gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  const location = gl.getAttribLocation(program, "corner");
  gl.enableVertexAttribArray(location);
  gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 0, 0);
  const uniform = (name) => gl.getUniformLocation(program, name);
  gl.uniform1f(uniform("time"), 0.375);
  for (let index = 0; index < LIGHTS; index++) {
    gl.uniform2f(uniform(`lights[${index}].position`), index - 0.5, 0.25);
    gl.uniform1f(uniform("lights[" + index + "].strength"), 0.5);
  }
  draw(gl);
}

show(false, OLD_VERTEX, RAYMARCH);
show(true, NEW_VERTEX, MODERN);
show(false, OLD_VERTEX, MACROS);
show(false, OLD_VERTEX, UNDEFINED);
show(false, OLD_VERTEX, LIT);
show(false, OLD_VERTEX, "#define INVERTED\n" + LIT);
show(false, OLD_VERTEX, GRAINY);
