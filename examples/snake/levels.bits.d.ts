// Written by smidge from the schema of the same name. Edits are lost.
export const CELL_EMPTY: 0;
export const CELL_MARKED: 1;
export function nextCell(): number;
