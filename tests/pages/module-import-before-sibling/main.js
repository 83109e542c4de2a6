import { level } from "./boot.js";
import { tiles } from "./tiles.js";
console.log(level, tiles);
