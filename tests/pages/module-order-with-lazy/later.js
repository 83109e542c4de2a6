export { name } from "./first.js";
