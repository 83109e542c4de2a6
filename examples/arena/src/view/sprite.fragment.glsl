#version 300 es
precision highp float;

uniform sampler2D image;
// Its colour is the light that falls on each place. Its alpha is 1 where the player's view is blocked.
uniform sampler2D lightMap;

in vec2 texturePlace;
in vec2 screenPlace;
in vec4 tint;
flat in vec4 manner;

out vec4 colour;

void main() {
  vec4 light = texture(lightMap, screenPlace);
  float style = manner.x; // `Style` in renderer.ts
  colour = style == 5.0 ? tint : texture(image, texturePlace) * tint;

  if (style == 2.0 || style == 3.0) {
    colour.rgb *= vec3(0.16, 0.24, 0.44) + light.rgb * (style == 2.0 ? 1.5 : 1.7 - light.a * 1.4);
  }
  colour.rgb += manner.y * colour.a;
  if (style == 4.0) colour *= (1.0 - light.a) * min(1.0, light.r * 9.0);
  // Colours are premultiplied, so without alpha they add to what is behind.
  if (style == 0.0) colour.a = 0.0;
}
