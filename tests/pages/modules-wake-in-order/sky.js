import { layers } from "./art.js";
console.log(layers.push("sky"));
Promise.resolve().then(() => console.log("later"));
