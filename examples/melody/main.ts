// A grid of 32 eighth notes by two octaves, with controls and the tune's code below it.
import { clear, code, play, shownTempo, tempo } from "./controls";
import { player } from "./player";

const STEPS = 32;
/** Notes are numbered in semitones, from 1 for middle C. */
const NOTES = 25;
const REST = 0;
const NAMES = ["B", "C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#"];
/** `smidge.toml` makes the canvas as high as all the rows. */
const ROW_HEIGHT = 16;
const FRAME_MILLISECONDS = 30;

const columnWidth = a.width / STEPS;
const audio = new AudioContext();
const tune = [13, 0, 8, 10, 13, 0, 17, 15, 13, 0, 8, 10, 5, 0, 8, 0, 13, 0, 8, 10, 13, 0, 17, 15, 20, 0, 17, 15, 13, 0, 1, 0];
let playhead = -1;

// The editor runs the code that it shows, so you hear just what you copy.
const sound = (note: number): void => Function("A", player([note]))(audio);

function tick(): void {
  setTimeout(tick, 30_000 / +tempo.value);
  if (play.checked) sound(tune[(playhead = (playhead + 1) % STEPS)]);
  else playhead = -1;
}
tick();

setInterval(() => {
  c.reset();
  tune.map((chosen, step) => {
    for (let note = NOTES; note; note--) {
      const name = NAMES[note % 12];
      const isBlackKey = name[1];
      const light = (isBlackKey ? 78 : 88) - (step == playhead ? 20 : step & 4);
      c.fillStyle = note == chosen ? `hsl(${note * 30} 80 35)` : `hsl(220 30 ${light})`;
      c.fillRect(step * columnWidth, (NOTES - note) * ROW_HEIGHT, columnWidth - 1, ROW_HEIGHT - 1);
      c.fillStyle = "#fff";
      if (note == chosen) c.fillText(name, step * columnWidth + 5, (NOTES - note) * ROW_HEIGHT + 11);
    }
  });
  shownTempo.value = tempo.value.padStart(4);
  code.value = `A=new AudioContext;${player(tune)}`;
}, FRAME_MILLISECONDS);

a.onclick = (event) => {
  const step = (event.offsetX / columnWidth) | 0;
  const note = NOTES - ((event.offsetY / ROW_HEIGHT) | 0);
  sound((tune[step] = tune[step] == note ? REST : note));
};
clear.onclick = () => tune.fill(REST);
