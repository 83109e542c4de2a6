console.log("between", window.best);
window.best = 2;
