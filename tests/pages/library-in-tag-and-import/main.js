import './keys.js'
dispatchEvent(new KeyboardEvent('keydown'))
console.log(Keys.presses)