// Every sound, in the effects and in the music, is one falling tone mixed with noise.

import { type Point, distance } from "../game/maths";
import { camera } from "../view/camera";

/** Browsers allow sound only after a click. */
export let audio: AudioContext | undefined;
export let isMuted = false;
let output: AudioNode;
let echo: AudioNode;
const buffers = new Map<string, AudioBuffer>();

/** `noise` is from 0 to 1. `fall` is the number of octaves by which the pitch drops; a negative one rises. */
function synthesise(pitch: number, seconds: number, noise: number, fall: number): AudioBuffer {
  const { sampleRate } = audio!;
  const buffer = audio!.createBuffer(1, seconds * sampleRate, sampleRate);
  const samples = buffer.getChannelData(0);
  let phase = 0;
  let hiss = 0;
  for (let index = 0; index < samples.length; index++) {
    const progress = index / samples.length;
    const speed = (pitch * 2 ** (-fall * progress)) / sampleRate;
    const tone = Math.sin(phase * 6.283 + Math.sin(phase * 6.283) * 2 * (1 - progress));
    phase += speed;
    // Noise is held for longer at a low pitch, which makes it rumble.
    if (Math.random() < speed * 20) hiss = Math.random() * 2 - 1;
    samples[index] = (tone * (1 - noise) + hiss * noise) * (1 - progress) ** 3 * Math.min(1, index / 40);
  }
  return buffer;
}

export function startAudio() {
  if (audio) return;
  audio = new AudioContext();
  output = audio.createDynamicsCompressor();
  output.connect(audio.destination);
  // A burst of noise makes a fine echo among trees.
  echo = new ConvolverNode(audio, { buffer: synthesise(300, 2, 1, 2) });
  echo.connect(output);
}

export function play(pitch: number, seconds: number, noise: number, fall: number, volume: number, pan = 0, time = 0) {
  if (!audio || isMuted) return;
  const key = String([pitch, seconds, noise, fall]);
  if (!buffers.has(key)) buffers.set(key, synthesise(pitch, seconds, noise, fall));
  const source = new AudioBufferSourceNode(audio, { buffer: buffers.get(key) });
  const panner = source.connect(new GainNode(audio, { gain: volume })).connect(new StereoPannerNode(audio, { pan }));
  panner.connect(output);
  panner.connect(echo);
  source.start(time);
}

/** Plays to the left or right, and more quietly from far away. */
export function playAt(at: Point, pitch: number, seconds: number, noise: number, fall: number, volume: number) {
  const nearness = 1 - distance(at, camera) / 12000;
  if (nearness > 0) play(pitch, seconds, noise, fall, volume * nearness ** 2, Math.tanh((at.x - camera.x) / 5000));
}

export function toggleMute() {
  isMuted = !isMuted;
}
