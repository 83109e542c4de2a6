import { score } from "./player.js?one";
import { score as other } from "./player.js?two";
import { score as same } from "./player.js?one";
import * as fourth from "./player.js#four";
console.log(score(), score(), other(), same(), fourth?.score(), fourth?.owner());
