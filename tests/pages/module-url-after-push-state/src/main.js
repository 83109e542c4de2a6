const load = n => fetch(new URL(`./levels/${n}.txt`, import.meta.url)).then(r => r.text());
async function enter(n) { history.pushState(n, "", `level/${n}`); console.log(await load(n)); }
window.finished = enter(1);