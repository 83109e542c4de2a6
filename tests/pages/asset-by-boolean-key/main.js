window.finished=(async()=>{
const level=await(await fetch('level.json')).json()
const won=performance.now()>=level.goal
console.log(await(await fetch('story/'+level.ending[won])).text())
})()
