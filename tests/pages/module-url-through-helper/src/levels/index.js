import { read, readBeside } from "../read.js";

window.finished = Promise.all([read("cave.txt", import.meta.url), readBeside("./sky.txt", import.meta)]).then(console.log);
