import 'dice'
console.log(window.Dice?.roll())