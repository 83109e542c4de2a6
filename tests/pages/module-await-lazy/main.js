import "./sound.js";
import "./art.js";
import "./title.js";
console.log("main");
window.finished = import("./later.js");
console.log((await import("./last.js")).last);
