window.finished=(async()=>{
const story=JSON.parse(document.getElementById('story').textContent)
stage.innerHTML=story.intro
const im=stage.querySelector('img');await im.decode().catch(()=>{}).catch(()=>{});console.log(im.naturalWidth)
})()
