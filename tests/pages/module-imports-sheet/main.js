import sheet from "./hud.css" with { type: "css" };
document.adoptedStyleSheets = [sheet];
console.log(hud.offsetWidth);
