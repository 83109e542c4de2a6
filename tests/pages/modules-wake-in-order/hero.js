import { layers } from "./art.js";
import { tracks } from "./sound.js";
import "./sky.js";
console.log(layers.push("hero"), tracks);
