import "./dice.js";

console.log(Dice.highest(3));
