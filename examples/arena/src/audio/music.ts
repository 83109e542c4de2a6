// Drums and a bass under a tune that changes a few of its notes on each round.

import { audio, play } from "./synthesiser";

const STEP_SECONDS = 0.115;
/** In semitones above A: the roots of the four bars, and the minor pentatonic scale. */
const ROOTS = [0, 0, -4, -2];
const SCALE = [0, 3, 5, 7, 10, 12, 15];

const tune: number[] = [];
let step = 0;

const pitchOf = (semitones: number) => 55 * 2 ** (semitones / 12);

/** Call this often; it schedules a little ahead. */
export function playMusic() {
  for (; audio && step * STEP_SECONDS < audio.currentTime + 0.3; step++) {
    const time = step * STEP_SECONDS;
    const beat = step % 16;
    if (time < audio.currentTime) continue;

    if (beat % 4 === 0) play(130, 0.25, 0, 3, 0.3, 0, time);
    else play(pitchOf(ROOTS[(step >> 4) % 4] + (beat % 4 === 2 ? 12 : 0)), 0.25, 0, 0, 0.14, 0, time);
    if (beat % 8 === 4) play(600, 0.2, 0.9, 1, 0.12, 0, time);
    if (beat % 2) play(3000, 0.05, 1, 0, 0.04, 0.4, time);

    if (step < 16 || Math.random() < 0.1) tune[beat] = Math.floor(Math.random() * 12);
    if (step & 192 && tune[beat] < SCALE.length) play(pitchOf(SCALE[tune[beat]] + 36), 0.5, 0, 0, 0.05, -0.4, time);
  }
}
