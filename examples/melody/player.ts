import { tempo, wave } from "./controls";

/** Code that plays `notes`, an eighth note each, in the audio context `A`. Users copy it, so it is written short. */
export const player = (notes: number[]): string =>
  `[${notes}].map((n,t,o,g)=>n&&(` +
  // An oscillator starts at 440 Hz, which is note 10.
  `o=new OscillatorNode(A,{type:"${wave.value}",detune:n*100-1e3}),` +
  `g=new GainNode(A,{gain:.2}),` +
  `o.connect(g).connect(A.destination),` +
  `o.start(t=A.currentTime+t*30/${tempo.value}),` +
  // A note fades out, since cutting it off would click.
  `o.stop(t+1),g.gain.setTargetAtTime(0,t,.1)))`;
