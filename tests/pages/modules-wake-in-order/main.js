import "./timer.js";
import "./sky.js";
import "./hero.js";
import "./hud.js";
import "./music.js";
console.log("main");
