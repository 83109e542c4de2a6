#version 300 es
/* GLSL ES 3.00: integers, arrays,
   switch and loops. */
precision highp float;
precision highp int;
uniform float time;
in vec2 place;
layout(location = 0) out vec4 colour;

const float WEIGHTS[3] = float[](0.25f, 0.50, 1e0);
const uint MULTIPLIER = 0x9E3779B9u;

uint scramble(uint seed) {
  seed = seed * MULTIPLIER;
  seed ^= seed >> 0x10;
  return seed & 0xFFu;
}

float[2] halves(float value) {
  float whole;
  float part = modf(value, whole);
  return float[2](whole, part);
}

void main() {
  ivec2 cell = ivec2(gl_FragCoord.xy) / 010;
  float sum = 0.0;
  int index = 0;
  do { sum += WEIGHTS[index++] * place.s; } while (index < WEIGHTS.length());
  while (index > 0) { index--; if (index == 1) { continue; } sum = sum - (place.t - 0.125); }
  switch ((cell.x + cell.y) % 4) {
    case 0: sum = -sum;
    case 1: { float boost = sum * time; sum += boost; break; }
    case 2: break;
    default: sum = 0.5;
  }
  float[2] parts = halves(abs(sum) * 3.0);
  bool isOdd = (cell.x & 1) == 1 ^^ !(cell.y < 4);
  float blue;
  if (isOdd) blue = float(scramble(uint(cell.x + 8 * cell.y))) / 255.0; else blue = parts[0] / 4.0;
  mat2 turn = mat2(0.0, 1.0, -1.0, 0.0);
  vec2 turned = place;
  turned = turned * turn;
  turned = turn * turned * turn;
  colour = vec4(parts[1], fwidth(turned.x * turned.y) * 16.0, blue, 1.0);
}
