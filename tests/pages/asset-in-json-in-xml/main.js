window.finished=(async()=>{
const text=u=>fetch(u).then(r=>r.text())
const doc=new DOMParser().parseFromString(await text('level.xml'),'text/xml')
const p=JSON.parse(doc.querySelector('properties').textContent)
console.log(await text('maps/'+p.next))
})()
