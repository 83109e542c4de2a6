// Sound. The real audio context stays suspended, so the browser still checks every call but renders nothing, while
// the game sees one that runs on the virtual clock.
import { schedule } from "./clock.js";
import { waitFor } from "./loads.js";
import { dataUrlBytes, prototypeOf, real, replaceConstructors, replaceGetter, replaceMethods } from "./natives.js";
import { digestOfBytes, recordCall, recordConstructors, recordInterfaces, recordText } from "./record.js";
import { notice, settings, state } from "./state.js";

const AUDIO_NODES = `AudioBufferSourceNode BiquadFilterNode ConstantSourceNode ConvolverNode DelayNode
DynamicsCompressorNode GainNode OscillatorNode PannerNode StereoPannerNode WaveShaperNode`.replace("\n", " ");

/** Games pass these the options of the node's constructor, which the browser ignores and an optimiser may drop. */
const TAKES_NOTHING = /^create(Analyser|BiquadFilter|BufferSource|ConstantSource|Convolver|Dynamics|Gain|Osc|Panner|Stereo|WaveSh)/;

const UNHEARD_INTERVAL = 120;

/** @type {WeakMap<object, { state: string, elapsed: number, since: number }>} */
const audioClocks = new WeakMap();
/** @type {WeakSet<object>} */
const endedSources = new WeakSet();
/** @type {WeakSet<object>} */
const playingMedia = new WeakSet();

const audioTime = () => state.now + state.skipped;

/** @param {{ state: string, elapsed: number, since: number }} clock */
const secondsOn = (clock) => clock.elapsed + (clock.state === "running" ? (audioTime() - clock.since) / 1000 : 0);

/** @param {AudioScheduledSourceNode} source @param {number} time on its context's clock */
function endAt(source, time) {
  if (!audioClocks.has(source.context) || !(time < Infinity)) return;
  schedule(Math.max(3, (time - source.context.currentTime) * 1000), () => {
    if (endedSources.has(source)) return;
    endedSources.add(source);
    source.dispatchEvent(new Event("ended"));
  });
}

/** Those that have not been compared. @type {Set<AudioBuffer>} */
const unheard = new Set();

/** @param {AudioBuffer} buffer */
function recordSamples(buffer) {
  unheard.delete(buffer);
  const channels = Array.from({ length: buffer.numberOfChannels }, (_, index) => buffer.getChannelData(index));
  recordText(`sound of ${buffer.length} samples ${channels.map(digestOfBytes).join(" ")}`);
}

/** A page's policy may let it play a `data:` URL and forbid fetching it. @param {string} url */
async function bytesAt(url) {
  return dataUrlBytes(url) ?? new Uint8Array(await real.arrayBuffer.call(await real.fetch(url)));
}

/** Media counts by its bytes, wherever they come from. @param {HTMLMediaElement} media */
function recordMedia(media) {
  recordCall(media, "play", [media.volume, media.playbackRate, media.loop]);
  if (!settings.recording || !media.src) return;
  let digest = "that cannot be read";
  waitFor(bytesAt(media.src).then((bytes) => (digest = digestOfBytes(bytes))));
  schedule(0, () => recordText(`media ${digest}`));
}

export function installAudio() {
  const suspend = prototypeOf("AudioContext").suspend;
  replaceConstructors("AudioContext", (create, args) => {
    const context = create(args);
    context.addEventListener("statechange", (/** @type {Event} */ event) => {
      if (event.isTrusted) event.stopImmediatePropagation();
    });
    suspend.call(context).catch(() => {});
    audioClocks.set(context, { state: "running", elapsed: 0, since: audioTime() });
    return context;
  });
  for (const [method, next] of Object.entries({ resume: "running", suspend: "suspended", close: "closed" })) {
    replaceMethods(prototypeOf("AudioContext"), method, async (_native, self) => {
      const clock = audioClocks.get(self);
      if (!clock || clock.state === next) return;
      audioClocks.set(self, { state: next, elapsed: secondsOn(clock), since: audioTime() });
      schedule(0, () => self.dispatchEvent(new Event("statechange")));
    });
  }
  replaceGetter(
    prototypeOf("BaseAudioContext"),
    "state",
    (native, self) => audioClocks.get(self)?.state ?? native.call(self),
  );
  replaceGetter(prototypeOf("BaseAudioContext"), "currentTime", (native, self) => {
    const clock = audioClocks.get(self);
    return clock ? secondsOn(clock) : native.call(self);
  });
  replaceGetter(prototypeOf("AudioContext"), "outputLatency", () => 0);
  replaceMethods(prototypeOf("AudioBufferSourceNode"), "start", (native, self, args) => {
    Reflect.apply(native, self, args);
    if (!self.buffer) return;
    if (settings.recording) recordSamples(self.buffer);
    const [when = 0, offset = 0, length = self.loop ? Infinity : self.buffer.duration - offset] = args;
    endAt(self, Math.max(when, self.context.currentTime) + length / Math.abs(self.playbackRate.value));
  });
  replaceMethods(prototypeOf("AudioNode"), "connect", (native, self, args) => {
    if (args[0] === self.context?.destination) notice("unseen-output");
    return Reflect.apply(native, self, args);
  });
  replaceMethods(prototypeOf("AudioScheduledSourceNode"), "stop", (native, self, args) => {
    Reflect.apply(native, self, args);
    endAt(self, args[0] ?? 0);
  });

  replaceMethods(prototypeOf("HTMLMediaElement"), "play", async (_native, self) => {
    if (!state.isActivated && !(self.muted && self.localName === "video")) {
      throw new DOMException("play() failed because the user didn't interact with the document first.", "NotAllowedError");
    }
    notice("unseen-output");
    playingMedia.add(self);
    recordMedia(self);
  });
  replaceMethods(prototypeOf("HTMLMediaElement"), "pause", (_native, self) => {
    if (playingMedia.delete(self)) recordCall(self, "pause", []);
  });
  replaceGetter(prototypeOf("HTMLMediaElement"), "paused", (_native, self) => !playingMedia.has(self));
  replaceMethods(prototypeOf("SpeechSynthesis"), "speak", (_native, self, [utterance]) => {
    notice("unseen-output");
    recordCall(self, "speak", [utterance.text, utterance.pitch, utterance.rate]);
    schedule(500, () => utterance.dispatchEvent(new Event("end")));
  });

  if (!settings.recording) return;
  // Many games make all their sounds at the start, and a play hears few of them.
  replaceMethods(prototypeOf("BaseAudioContext"), "createBuffer", (native, self, args) => {
    const buffer = Reflect.apply(native, self, args);
    unheard.add(buffer);
    return buffer;
  });
  state.afterFrame.push(() => {
    if (state.frame % UNHEARD_INTERVAL === 0 || state.frame === settings.frames - 1) unheard.forEach(recordSamples);
  });
  recordInterfaces(`BaseAudioContext AudioNode AudioParam AudioScheduledSourceNode ${AUDIO_NODES}`, (method, args) =>
    TAKES_NOTHING.test(method) ? [] : args,
  );
  recordConstructors(`PeriodicWave ${AUDIO_NODES}`);
}
