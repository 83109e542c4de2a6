import { layers } from "./art.js";
console.log(layers.push("hud"), layers.join());
