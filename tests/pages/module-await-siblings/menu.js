import { describe } from "./level.js";
console.log("menu", describe());
