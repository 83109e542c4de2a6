import { scores } from "./scores.js";
import { bonus, Medal } from "./bonus.js";
console.log(scores, window.best, bonus(), new Medal().worth);
