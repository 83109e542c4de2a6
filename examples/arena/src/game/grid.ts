// A spatial hash. A circle is listed in every cell from which something could touch it, so a search reads one cell.

import { type Circle, type Point, distance } from "./maths";

export type Grid<Item> = Map<number, Item[]>;

const CELL_BITS = 10;
const CELLS_PER_ROW = 64;
/** No radius that searches the grid is larger. */
const REACH = 450;

export function createGrid<Item extends Circle>(items: Item[]): Grid<Item> {
  const grid: Grid<Item> = new Map();
  for (const item of items) {
    const reach = item.radius + REACH;
    for (let row = (item.y - reach) >> CELL_BITS; row <= (item.y + reach) >> CELL_BITS; row++) {
      for (let column = (item.x - reach) >> CELL_BITS; column <= (item.x + reach) >> CELL_BITS; column++) {
        const cell = row * CELLS_PER_ROW + column;
        grid.set(cell, [...(grid.get(cell) ?? []), item]);
      }
    }
  }
  return grid;
}

/** The items that overlap a circle. */
export function touching<Item extends Circle>(grid: Grid<Item>, at: Point, radius: number): Item[] {
  const cell = (at.y >> CELL_BITS) * CELLS_PER_ROW + (at.x >> CELL_BITS);
  return (grid.get(cell) ?? []).filter((item) => distance(at, item) < item.radius + radius);
}
