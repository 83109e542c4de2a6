window.finished=(async()=>{
function start(){console.log(window.Dice?.roll())}
await import('./dice.js').then(start)
})()
