window.finished=(async()=>{
const level=await(await fetch('level.json')).json()
stage.innerHTML=`<div style="height:9px;background:${level.sky}"></div>`
await new Promise(r=>setTimeout(r,150))
console.log(performance.getEntriesByType('resource').filter(e=>e.initiatorType=='css').map(e=>e.responseStatus))
})()
