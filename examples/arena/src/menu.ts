// The title screen, which is also the menu of a running game. The fighter keeps its seat and its score behind it.

import { startAudio } from "./audio/synthesiser";
import { CHARACTERS } from "./game/characters";
import { faces, invite } from "./page";
import { player } from "./player";

function chooseCharacter(index: number) {
  player.character = index + 1;
  player.isInMenu = false;
  startAudio();
}

/** Leaves the menu; from the title screen, as any character. */
export function play() {
  chooseCharacter(player.character ? player.character - 1 : Math.floor(Math.random() * CHARACTERS.length));
}

export function toggleMenu() {
  if (player.character) player.isInMenu = !player.isInMenu;
}

CHARACTERS.forEach((character, index) => {
  const button = document.createElement("button");
  button.title = character.title;
  button.textContent = character.face;
  button.onclick = () => chooseCharacter(index);
  faces.append(button);
});

// A room is as private as its name, and the address bar is the invitation.
invite.href = "?room=" + Math.random().toString(36).slice(2);
