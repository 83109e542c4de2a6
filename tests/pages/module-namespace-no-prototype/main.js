import * as verbs from "./a.js"; for (const word of ["look", "constructor"]) console.log(word in verbs);
