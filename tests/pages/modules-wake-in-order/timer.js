import "./art.js";
console.log("timer");
