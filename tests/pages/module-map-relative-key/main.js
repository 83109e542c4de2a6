import { lives } from "./config.js";
import { hud } from "./ui/hud.js";
console.log(lives, hud());
