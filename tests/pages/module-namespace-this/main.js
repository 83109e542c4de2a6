import * as verbs from "./verbs.js";
import { passedOn } from "./all.js";
console.log(verbs.look(), verbs["peek"](), passedOn.look(), verbs.shout`!`, verbs.plain(2), verbs.made?.(), verbs.missing?.());
