import { scores } from "./scores.js";
scores.push(1);
window.best = 1;
