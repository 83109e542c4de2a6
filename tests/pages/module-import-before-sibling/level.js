import { tiles } from "./tiles.js";
export const level = tiles.length;
