console.log(document.querySelector('[src$="game.js"]').getAttribute("src"));
