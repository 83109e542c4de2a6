import "./dice.js";
import "./probe.js";
console.log(self.Dice, self.probe);
