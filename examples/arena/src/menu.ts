// The title screen. It shows for as long as the player has no character.

import { startAudio } from "./audio/synthesiser";
import { CHARACTERS } from "./game/characters";
import { faces, invite } from "./page";
import { player } from "./player";

export function chooseCharacter(index: number) {
  player.character = index + 1;
  startAudio();
}

CHARACTERS.forEach((character, index) => {
  const button = document.createElement("a");
  button.textContent = character.face;
  button.onclick = () => chooseCharacter(index);
  faces.append(button);
});

// A room is as private as its name, and the address bar is the invitation.
invite.href = "?room=" + Math.random().toString(36).slice(2);
