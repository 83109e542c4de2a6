import "./first.js";
console.log("third");
