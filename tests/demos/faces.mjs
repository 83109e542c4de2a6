// Where the faces of a CSS 3D scene really are, and whether they make cubes.
import assert from "node:assert/strict";

/**
 * Each element that has a transform and no children: its corners in space, worked out from computed styles. They are
 * projected and compared with the box in which the browser draws the element.
 */
export async function facesOf(page) {
  const faces = await page.evaluate(() => {
    const known = new Map();
    function matrixOf(element) {
      if (!element) return new DOMMatrix();
      if (known.has(element)) return known.get(element);
      const { rotate, transform, transformStyle } = getComputedStyle(element);
      const [axis, angle] = rotate.split(" ");
      const own = new DOMMatrix(angle ? `rotate${axis}(${angle})` : "").multiply(new DOMMatrix(transform));
      if (element.children.length && !own.isIdentity && transformStyle !== "preserve-3d") throw Error("a flat scene");
      return known.set(element, matrixOf(element.parentElement).multiply(own)).get(element);
    }
    const isFace = (element) => !element.children.length && getComputedStyle(element).transform !== "none";
    // The point about which the scene turns: the middle of its outermost transformed element, as laid out.
    const scene = [...document.querySelectorAll("body, body *")].find((element) => !matrixOf(element).isIdentity);
    const middle = { x: scene.offsetLeft + scene.offsetWidth / 2, y: scene.offsetTop + scene.offsetHeight / 2 };
    const found = [...document.querySelectorAll("body *")].filter(isFace).map((element) => {
      const { width, height } = getComputedStyle(element);
      const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) =>
        matrixOf(element).transformPoint({ x: (x * parseFloat(width)) / 2, y: (y * parseFloat(height)) / 2 }),
      );
      const xs = corners.map(({ x, w }) => x / w + middle.x);
      const ys = corners.map(({ y, w }) => y / w + middle.y);
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return {
        corners: corners.map(({ x, y, z }) => [x, y, z]),
        projected: [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)],
        drawn: [left, top, right, bottom],
      };
    });
    return JSON.stringify(found);
  });
  const { width, height } = page.viewportSize();
  return JSON.parse(faces).map(({ corners, projected, drawn }) => {
    assert.ok(distance(projected, drawn) < 2, `a face is drawn at ${drawn}, not ${projected}`);
    assert.ok(drawn[0] >= 0 && drawn[1] >= 0 && drawn[2] <= width && drawn[3] <= height, `${drawn} is out of view`);
    return corners;
  });
}

export const distance = (one, other) => Math.hypot(...one.map((value, axis) => value - other[axis]));
export const centreOf = (points) => [0, 1, 2].map((axis) => points.reduce((sum, it) => sum + it[axis], 0) / points.length);

/** Six different squares whose corners meet in threes, at eight points. Returns the cube's side. */
export function assertCube(faces) {
  assert.equal(faces.length, 6);
  const side = distance(faces[0][0], faces[0][1]);
  assert.ok(side > 10);
  const isAbout = (length, sides) => Math.abs(length / side - sides) < 0.01;
  const corners = faces.flat();
  for (const face of faces) {
    assert.ok([1, Math.SQRT2, 1].every((sides, index) => isAbout(distance(face[0], face[index + 1]), sides)));
    assert.ok(isAbout(distance(centreOf(face), centreOf(corners)), 0.5));
    assert.equal(faces.filter((other) => isAbout(distance(centreOf(face), centreOf(other)), 0)).length, 1);
  }
  for (const corner of corners) assert.equal(corners.filter((other) => isAbout(distance(corner, other), 0)).length, 3);
  return side;
}

/** The scene has moved, as one rigid body. */
export function assertTurned(before, after) {
  const [from, to] = [before.flat(), after.flat()];
  assert.equal(from.length, to.length);
  assert.ok(Math.max(...from.map((point, index) => distance(point, to[index]))) > 20, "the scene stands still");
  for (const anchor of [0, 2, 6, from.length - 1]) {
    const stretch = (point, index) => Math.abs(distance(point, from[anchor]) - distance(to[index], to[anchor]));
    assert.ok(Math.max(...from.map(stretch)) < 0.1, "the scene changes its shape");
  }
}
