// Snake's rules, written apart from the game. A level is { size, marks }, and a cell is `x + y * size`.

const STEPS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] };
const LONGEST_APPROACH = 12;

export function parseLevels(text) {
  const blocks = text.replace(/^;.*\n/gm, "").trim().split(/\n\n+/);
  return blocks.map((block) => {
    const rows = block.split("\n");
    if (rows.some((row) => row.length !== rows.length)) throw new Error(`not square:\n${block}`);
    return { size: rows.length, marks: [...rows.join("")].flatMap((symbol, cell) => (symbol === "#" ? [cell] : [])) };
  });
}

/** For each cell, a map from its neighbours to the keys that lead there. */
function exits(size, wraps) {
  return Array.from({ length: size * size }, (_, cell) => {
    const found = new Map();
    for (const [key, [right, down]] of Object.entries(STEPS)) {
      const [x, y] = [(cell % size) + right, Math.floor(cell / size) + down];
      const isInside = Math.min(x, y) >= 0 && Math.max(x, y) < size;
      if (isInside || wraps) found.set(((x + size) % size) + ((y + size) % size) * size, key);
    }
    return found;
  });
}

/** Every way for a snake to lie on exactly the marks, with the chance that a random walk on them takes it. */
export function coverings({ size, marks }, wraps) {
  const neighbours = exits(size, wraps).map((ways) => [...ways.keys()]);
  const [free, path, found] = [new Set(marks), [], []];
  const extend = (choices, chance) => {
    if (free.size === 0) found.push({ path: [...path], chance });
    for (const cell of choices) {
      free.delete(cell);
      path.push(cell);
      extend(neighbours[cell].filter((next) => free.has(next)), chance / choices.length);
      free.add(path.pop());
    }
  };
  extend(marks, 1);
  return found;
}

/** How many random walks on the marks it takes, on average, until one covers them all. */
export const difficulty = (level, wraps) => 1 / coverings(level, wraps).reduce((sum, { chance }) => sum + chance, 0);

/** The fewest keys that take the snake from the top left cell onto the marks, or undefined. */
export function solve(level, wraps) {
  const ways = exits(level.size, wraps);
  // Works back from a covering. The head may not enter any cell that the snake is on, its tail's included.
  const reachStart = (route, steps) => {
    if (steps === 0) return route[0] === 0 ? route : undefined;
    const earlier = [...ways[route[0]].keys()].filter((cell) => !route.slice(0, level.marks.length).includes(cell));
    return earlier.reduce((found, cell) => found ?? reachStart([cell, ...route], steps - 1), undefined);
  };
  const goals = coverings(level, wraps);
  for (let steps = 0; steps <= LONGEST_APPROACH; steps++) {
    for (const { path } of goals) {
      const route = reachStart(path, steps);
      if (route) return route.slice(1).map((cell, index) => ways[route[index]].get(cell));
    }
  }
}

/** The cells that the head has passed, the latest first, after one more key. Going back takes a move back. */
export function move({ size, marks }, wraps, trail, key) {
  const [cell] = [...exits(size, wraps)[trail[0]]].find(([, way]) => way === key) ?? trail;
  if (cell === trail[1]) return trail.slice(1);
  return trail.slice(0, marks.length).includes(cell) ? trail : [cell, ...trail];
}
