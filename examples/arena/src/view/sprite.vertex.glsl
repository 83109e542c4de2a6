#version 300 es
// One instance is one sprite. Its four corners come from the number of the vertex.

layout(location = 0) in vec4 box; // x, y, width, height
layout(location = 1) in vec4 look; // angle, cell of the atlas, colour, opacity
layout(location = 2) in vec4 extras; // style, flash, taper

uniform vec4 camera; // x, y, half the width, half the height

out vec2 texturePlace;
out vec2 screenPlace;
out vec4 tint;
flat out vec4 manner;

void main() {
  vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
  vec2 local = (corner - 0.5) * box.zw;
  local.y *= 1.0 + extras.z * corner.x;
  float angle = look.x / 163.0; // 1024ths of a turn
  vec2 place = (box.xy + local.x * vec2(cos(angle), sin(angle)) + local.y * vec2(-sin(angle), cos(angle)) - camera.xy) / camera.zw;

  // A cell of -1 stands for the whole texture.
  texturePlace = look.y < 0.0 ? corner : (corner + vec2(int(look.y) % 8, int(look.y) / 8)) / 8.0;
  screenPlace = place * 0.5 + 0.5;
  tint = vec4(int(look.z) / 256, int(look.z) / 16 % 16, int(look.z) % 16, 15) / 15.0 * look.w;
  manner = extras;
  gl_Position = vec4(place, 0, 1);
}
