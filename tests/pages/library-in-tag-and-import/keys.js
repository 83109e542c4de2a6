const Keys={presses:0}
addEventListener('keydown',()=>console.log('press',++Keys.presses))
if(typeof module=='object')module.exports=Keys;else window.Keys=Keys