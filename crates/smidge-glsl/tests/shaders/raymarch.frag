// GLSL ES 1.00: overloads, prototypes, structs, out parameters and hidden names.
precision highp float;
uniform float time;
uniform vec2 unusedSize;
varying vec2 place;

const int STEPS = 24;
const float NEAR = 0.0010, RADIUS = 0.75;
const vec3 SUN = vec3(0.6, 0.7, -0.4);
float travelled = 0.0;

struct Hit { float distance; vec3 rgb; };
float scene(vec3 point);

float neverCalled(float value) { return value * NEAR; }
float square(float value) { return value * value; }
vec2 square(vec2 value) { return value * value; }
float ball(vec3 point, float radius) { return length(point) - radius; }
float advance(float by) { travelled = travelled + by; return travelled; }
void swap(inout float left, inout float right) { float held = left; left = right; right = held; }

Hit nearer(Hit first, Hit second) {
  if (first.distance < second.distance) { return first; } else { return second; }
}

float stripe(float height) {
  if (fract(height * 4.0) < 0.5) return 1.0;
  return 0.25;
}

float scene(vec3 point) { return min(ball(point, RADIUS), point.y + 1.0); }

void main(void) {
  vec3 direction = normalize(vec3(place, 1.5));
  vec3 point = vec3(0.0, 0.0, -2.0);
  for (int count = 0; count < STEPS; count++) {
    float step = scene(point);
    if (step < NEAR) { break; }
    point = point + direction * step;
  }
  float before = travelled;
  float after = advance(0.25);
  float red = square(place.x), green = square(place).y;
  float firstRed = red;
  swap(red, green);
  float length = length(point);
  {
    float red = red * 0.5 - (green - firstRed);
    point.z -= -red;
  }
  Hit hit = nearer(Hit(length, vec3(red, green, before + after)), Hit(2.0, SUN.bgr));
  if (place.x > 0.0) { if (place.y > 0.9) discard; } else { hit.rgb.g = 1.0 - hit.rgb.g; }
  gl_FragColor = vec4(hit.rgb * stripe(point.y + point.z + time), 1.0);
}
