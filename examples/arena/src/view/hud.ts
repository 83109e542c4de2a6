// The scores and the belt are plain HTML over the canvas. A world may come from a stranger, so they take only text.

import { isMuted } from "../audio/synthesiser";
import { CHARACTERS } from "../game/characters";
import { levelOf } from "../game/fighters";
import { WEAPONS } from "../game/weapons";
import { type Fighter, type World, findFighter, isAlive, ranking } from "../game/world";
import { belt, dashButton, menu, menuButton, muteButton, reloadButton, scores, swapButton } from "../page";
import { player } from "../player";

function scoreLine(fighter: Fighter): HTMLElement {
  const { title, face } = CHARACTERS[fighter.character];
  const line = document.createElement("div");
  line.textContent = `${"★".repeat(levelOf(fighter))} ${title} ${fighter.id < 0 ? "bot " : ""}${face} ${fighter.score}`;
  line.style.color = fighter.id === player.id ? "#fc6" : fighter.id > 0 ? "#6cf" : "#abc";
  return line;
}

function drawBelt(fighter: Fighter) {
  const [held, spare] = fighter.slots;
  const { title, magazine } = WEAPONS[held.weapon];
  const ammunition = fighter.reloading ? "..." : magazine ? `${held.loaded} / ${held.spareMagazines * magazine}` : "";
  swapButton.textContent = `⇄ ${WEAPONS[spare.weapon].title}`;
  reloadButton.textContent = `${title} ${ammunition}`;
  dashButton.style.opacity = fighter.dashing ? "0.4" : "1";
}

export function drawHud(world: World) {
  const own = findFighter(world, player.id);
  menu.hidden = !player.isInMenu;
  menuButton.hidden = !player.character;
  menuButton.textContent = player.isInMenu ? "Resume" : "Menu";
  muteButton.textContent = isMuted ? "Unmute" : "Mute";
  scores.replaceChildren(...(world.age ? ranking(world).map(scoreLine) : ["Joining..."]));
  belt.hidden = player.isInMenu || !own || !isAlive(own);
  if (!belt.hidden) drawBelt(own!);
}
