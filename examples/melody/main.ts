// A grid of 32 eighth notes by two octaves, with controls and the tune's code below it.
import { CONTROLS } from "./controls";
import { player } from "./player";

const STEPS = 32;
/** Notes are numbered in semitones, from 1 for middle C. */
const NOTES = 25;
const REST = 0;
const ROW_HEIGHT = 16;

d.write(CONTROLS);

const audio = new AudioContext();
const tune = [13, 0, 8, 10, 13, 0, 17, 15, 13, 10, 8, 0, 5, 8, 10, 0, 6, 10, 13, 18, 17, 13, 8, 0, 15, 12, 8, 12, 13, 0, 0, 0];
let playhead = -1;

// The editor runs the code that it shows, so you hear just what you copy.
const sound = (note: number): void => Function("A", player([note]))(audio);

function show(): void {
  a.height = NOTES * ROW_HEIGHT;
  const columnWidth = a.width / STEPS;
  tune.map((chosen, step) => {
    for (let note = NOTES; note; note--) {
      // Seven semitones are a fifth, and the black keys are five fifths in a row.
      const isBlackKey = (note * 7 + 6) % 12 > 6;
      const light = (isBlackKey ? 78 : 88) - (step & 4) - (step == playhead ? 20 : 0);
      c.fillStyle = `hsl(${note == chosen ? `${note * 30} 80 45` : `220 30 ${light}`})`;
      c.fillRect(step * columnWidth, (NOTES - note) * ROW_HEIGHT, columnWidth - 1, ROW_HEIGHT - 1);
    }
  });
  code.value = `A=new AudioContext;${player(tune)}`;
}

function tick(): void {
  playhead = play.checked ? (playhead + 1) % STEPS : -1;
  if (play.checked) sound(tune[playhead]);
  show();
  setTimeout(tick, 30_000 / +tempo.value);
}

a.onclick = (event) => {
  const step = ((event.offsetX * STEPS) / a.width) | 0;
  const note = NOTES - ((event.offsetY / ROW_HEIGHT) | 0);
  sound((tune[step] = tune[step] == note ? REST : note));
};
reset.onclick = () => tune.fill(REST);
// These events reach the body after the handlers above have run.
b.onclick = b.oninput = show;
tick();
