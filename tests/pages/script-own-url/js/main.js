"use strict";
const own = document.currentScript;
console.log(own.src.split("/").slice(-2).join("/"), own.getAttribute("src"));
const load = (name) => import(name);
window.finished = Promise.all([import("./later.js"), load("./later.js")]).then(([one, other]) => console.log(one.value, one === other));
