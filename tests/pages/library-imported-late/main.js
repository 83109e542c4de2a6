window.finished=(async()=>{
await import('./dice.js')
console.log(window.Dice?.roll())
})()
