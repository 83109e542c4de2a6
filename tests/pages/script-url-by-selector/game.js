const tag = document.querySelector('script[src*="game.js"]');
console.log(tag ? new URL(tag.src).searchParams.get("lives") : "no tag");
