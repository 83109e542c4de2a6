const URL = "wss://relay.js13kgames.com/moth";
const folder = import.meta.url.replace(/[^/]*$/, "");
window.finished = fetch(folder + "map.txt").then(r => r.text()).then(map => console.log(map, URL.length));