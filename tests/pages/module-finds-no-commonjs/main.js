import "./tried.js";
import "./windowed.js";
import * as unused from "./tested.js";
import "./station.js";
import "./dock.js";
console.log(typeof Tried, typeof Windowed, typeof Tested, window.module.crew);
