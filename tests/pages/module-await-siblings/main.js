import { level, Tile, count, describe, last } from "./level.js";
import "./menu.js";
import "./start.js";
console.log("main", level, new Tile().kind, count, describe(), last, describe.name);
