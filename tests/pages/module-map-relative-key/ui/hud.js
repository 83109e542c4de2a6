import { lives } from "../config.js";
export const hud = () => "lives " + lives;
