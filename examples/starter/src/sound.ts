// Sound is made from notes: a recording of one second would fill most of the zip.

/** Semitones of the pentatonic scale, in which any run of notes is a tune. */
const SCALE = [0, 2, 4, 7, 9, 12, 14, 16];
const NOTE_SECONDS = 0.08;
const FADE_SECONDS = 0.3;

let audio: AudioContext | undefined;

/** Plays notes one after another. Each is in semitones above concert A. */
function play(wave: OscillatorType, notes: number[]) {
  // Browsers allow sound only after a click or a key, so the context is made at the first need.
  audio ??= new AudioContext();
  audio.resume();
  let start = audio.currentTime;
  for (const note of notes) {
    const oscillator = new OscillatorNode(audio, { type: wave, frequency: 440 * 2 ** (note / 12) });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + FADE_SECONDS);
    oscillator.connect(volume).connect(audio.destination);
    oscillator.start(start);
    oscillator.stop(start + FADE_SECONDS);
    start += NOTE_SECONDS;
  }
}

export function playStart() {
  play("triangle", [0, 4, 7, 12]);
}

/** Each flower sounds a step higher than the last. */
export function playFlower(score: number) {
  const note = SCALE[score % SCALE.length]!;
  play("triangle", [note, note + 7]);
}

export function playSplash() {
  play("sawtooth", [-14, -20]);
}

export function playGameOver() {
  play("square", [-5, -8, -12, -17, -24]);
}
