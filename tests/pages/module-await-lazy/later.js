import { volume } from "./sound.js";
import { width } from "./art.js";
export const both = volume + width;
