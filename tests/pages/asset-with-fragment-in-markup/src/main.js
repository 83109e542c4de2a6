const wait = ms => new Promise(done => setTimeout(done, ms));
const sheet = new URL("./icons.svg", import.meta.url);
hud.innerHTML = `<svg><use href="${sheet}#coin"/></svg>`;
window.finished = wait(250).then(() => console.log(hud.querySelector("use").getBBox().width));