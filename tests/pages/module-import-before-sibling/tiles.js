export const tiles = [..."abc"];
