import "./sound.js";
console.log("music");
