window.finished=(async()=>{
const text=u=>fetch(u).then(r=>r.text())
const doc=new DOMParser().parseFromString(await text('level.xml'),'text/xml')
console.log(await text('maps/'+doc.querySelector('exit').getAttribute('to')))
})()
