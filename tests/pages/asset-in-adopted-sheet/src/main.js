import sheet from './hud/hud.css' with {type:'css'}
document.adoptedStyleSheets=[sheet]
window.finished=(async()=>{
const image=new Image;image.src=getComputedStyle(p).backgroundImage.slice(5,-2);await image.decode().catch(()=>{});console.log(image.width,sheet.cssRules.length,sheet.cssRules[1].style.color)
})()
