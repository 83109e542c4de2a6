// Each line counts on something that a compiler or the preprocessor would do differently if it came any earlier.
precision highp float;
varying vec2 place;

#define PAIR 0.25, 0.5
#define POINT(parts) vec2(parts)

struct Lens { float near; float far; };

float fade(float amount) { return smoothstep(1.0, 0.0, amount); }
float half_way() { return 0.5; }

void main() {
  float outer = 0.75, inner = 0.25, low = 0.5;
  const float QUARTER = 0.25;
  float wide = QUARTER * 3.0;
  Lens lens = Lens(0.25, 0.5);
  gl_FragColor.r = smoothstep(outer, inner, 0.5) * 0.5;
  gl_FragColor.r += fade(0.25) * 0.5;
  gl_FragColor.g = smoothstep(wide, 0.0, QUARTER) * 0.5 + smoothstep(half_way(), 0.0, 0.125) * 0.5;
  gl_FragColor.b = clamp(0.125, low, 0.25);
  gl_FragColor.b += dot(POINT(PAIR), place);
  gl_FragColor.a = lens.near + lens.far * gl_DepthRange.far + gl_DepthRange.near + gl_DepthRange.diff * 0.25;
}
