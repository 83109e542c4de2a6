window.finished=(async()=>{
const text=u=>fetch(u).then(r=>r.text())
stage.innerHTML=await text('menu.html')
const b=stage.querySelector('button')
console.log(await text('maps/'+b.id))
})()
