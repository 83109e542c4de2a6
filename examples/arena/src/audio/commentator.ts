import { caption } from "../page";
import { audio, isMuted } from "./synthesiser";

/** Shows a line for a moment, and says it unless the game is muted. */
export function announce(text: string) {
  caption.textContent = text;
  caption.style.opacity = "0";
  caption.animate({ opacity: [1, 1, 1, 1, 0] }, 3000);
  caption.animate({ scale: [2, 1] }, 120);
  if (!audio || isMuted) return;

  const utterance = new SpeechSynthesisUtterance(text);
  utterance.lang = "en";
  utterance.pitch = 0.5;
  speechSynthesis.cancel();
  speechSynthesis.speak(utterance);
}
