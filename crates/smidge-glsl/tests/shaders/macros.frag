// Macros whose meaning depends on parentheses, names and conditions.
#ifdef GL_ES
precision highp float;
#endif
#define TAU 6.283185307179586
#define OFFSET 0.25 + 0.125
#define WAVE(phase) sin(phase * TAU) * strength
#define COLOUR vec3
#define WRAPPED (0.25 + \
  gl_FragCoord.y * 0.005)
#define DETAIL 2
uniform float time;
varying vec2 place;

void main() {
  float strength = 0.5;
  float shade = (OFFSET) * 2.0 - OFFSET * 2.0;
  COLOUR tint = COLOUR(WAVE((place.x + time)), (WAVE(place.y + 0.5)) * 0.5, WRAPPED * WRAPPED + WRAPPED);
  if (place.y > 0.0) {
#if DETAIL > 1
    float shade = 0.75;
#endif
    tint.b += shade * 0.25;
  }
#ifndef MISSING
  tint = tint + shade;
#else
  tint = vec3(0.0);
#endif
  gl_FragColor = vec4(tint, 1.0);
}
