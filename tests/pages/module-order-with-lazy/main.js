import "./first.js";
import "./second.js";
import "./third.js";
window.finished = import("./later.js").then((later) => console.log(later.name));
