let run = 0;
const start = async name => { const level = await import(`./levels/${name}.js?run=${run++}`); console.log(level.coins.pop(), level.coins.length); };
window.finished = start("cave").then(() => start("cave"));