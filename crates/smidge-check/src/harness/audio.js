// Sound. The real audio context stays suspended, so the browser still checks every call but renders nothing, while
// the game sees one that runs on the virtual clock.
import { schedule } from "./clock.js";
import { interfaceOf, prototypeOf, replaceConstructors, replaceGetter, replaceMethods } from "./natives.js";
import { digestOfBytes, parameterOwners, recordCall, recordConstructors, recordInterfaces, recordText } from "./record.js";
import { notice, settings, state } from "./state.js";

const AUDIO_NODES = `AudioBufferSourceNode BiquadFilterNode ConstantSourceNode ConvolverNode DelayNode
DynamicsCompressorNode GainNode OscillatorNode PannerNode StereoPannerNode WaveShaperNode`.replace("\n", " ");

/** Games pass these the options of the node's constructor, which the browser ignores and an optimiser may drop. */
const TAKES_NOTHING = /^create(Analyser|BiquadFilter|BufferSource|ConstantSource|Convolver|Dynamics|Gain|Osc|Panner|Stereo|WaveSh)/;

const UNHEARD_INTERVAL = 120;
/** A synthesiser takes long, so outside the opening it runs only this often. */
const SAMPLED_BLOCKS = 8;

/** @type {WeakMap<object, { state: string, elapsed: number, since: number }>} */
const audioClocks = new WeakMap();
/** @type {WeakSet<object>} */
const endedSources = new WeakSet();
/** The timer of each source's last `stop`. @type {WeakMap<object, number | undefined>} */
const stopTimers = new WeakMap();
/** The channels that each script processor fills. @type {WeakMap<object, number>} */
const outputCounts = new WeakMap();
/** @type {WeakSet<object>} */
const connectedProcessors = new WeakSet();
const NativeAudioBuffer = window.AudioBuffer;

const audioTime = () => state.now + state.skipped;

/** @param {{ state: string, elapsed: number, since: number }} clock */
const secondsOn = (clock) => clock.elapsed + (clock.state === "running" ? (audioTime() - clock.since) / 1000 : 0);

/** @param {AudioScheduledSourceNode} source @param {number} time on its context's clock */
function endAt(source, time) {
  if (!audioClocks.has(source.context) || !(time < Infinity)) return undefined;
  return schedule(Math.max(3, (time - source.context.currentTime) * 1000), () => {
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
  recordText(`sound of ${buffer.length} samples at ${buffer.sampleRate} Hz ${channels.map(digestOfBytes).join(" ")}`);
}

/** A processor's handler fills one block after the other, as long as the node is connected. @param {ScriptProcessorNode} node */
function startProcessing(node) {
  const { bufferSize: length, channelCount, context } = node;
  const { sampleRate } = context;
  let blocksLeft = settings.drawing === "full" ? Infinity : SAMPLED_BLOCKS;
  const process = () => {
    if (!connectedProcessors.has(node) || !blocksLeft--) return void connectedProcessors.delete(node);
    schedule((length / sampleRate) * 1000, process);
    if (audioClocks.get(context)?.state !== "running") return;
    const inputBuffer = new NativeAudioBuffer({ length, sampleRate, numberOfChannels: channelCount || 1 });
    const outputBuffer = new NativeAudioBuffer({ length, sampleRate, numberOfChannels: outputCounts.get(node) || 1 });
    const fields = { inputBuffer, outputBuffer, playbackTime: context.currentTime };
    node.dispatchEvent(Object.assign(new Event("audioprocess"), fields));
    if (settings.recording) recordSamples(outputBuffer);
  };
  connectedProcessors.add(node);
  schedule(0, process);
}

function nameParameters() {
  for (const prototype of `AudioListener ${AUDIO_NODES}`.split(" ").map(prototypeOf).filter(Boolean)) {
    for (const name of Object.keys(prototype)) {
      replaceGetter(prototype, name, (native, node) => {
        const value = native.call(node);
        if (interfaceOf(value) === "AudioParam") parameterOwners.set(value, { node, name });
        return value;
      });
    }
  }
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
      if (clock.state === "closed") throw new DOMException(`Cannot ${method} a closed AudioContext.`, "InvalidStateError");
      recordCall(self, method, []);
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
    if (outputCounts.has(self) && !connectedProcessors.has(self)) startProcessing(self);
    return Reflect.apply(native, self, args);
  });
  replaceMethods(prototypeOf("AudioScheduledSourceNode"), "stop", (native, self, args) => {
    Reflect.apply(native, self, args);
    state.timers.delete(stopTimers.get(self) ?? 0);
    stopTimers.set(self, endAt(self, args[0] ?? 0));
  });

  replaceMethods(prototypeOf("BaseAudioContext"), "createScriptProcessor", (native, self, args) => {
    const node = Reflect.apply(native, self, args);
    if (audioClocks.has(self)) outputCounts.set(node, args[2] ?? 2);
    return node;
  });
  replaceMethods(prototypeOf("AudioNode"), "disconnect", (native, self, args) => {
    Reflect.apply(native, self, args);
    connectedProcessors.delete(self);
  });

  if (!settings.recording) return;
  // Many games make all their sounds at the start, and a play hears few of them.
  replaceMethods(prototypeOf("BaseAudioContext"), "createBuffer", (native, self, args) => {
    const buffer = Reflect.apply(native, self, args);
    unheard.add(buffer);
    return buffer;
  });
  replaceConstructors("AudioBuffer", (create, args) => {
    const buffer = create(args);
    unheard.add(buffer);
    return buffer;
  });
  nameParameters();
  state.afterFrame.push(() => {
    if (state.frame % UNHEARD_INTERVAL === 0 || state.frame === settings.frames - 1) unheard.forEach(recordSamples);
  });
  recordInterfaces(`BaseAudioContext AudioListener AudioNode AudioParam AudioScheduledSourceNode ${AUDIO_NODES}`, (method, args) =>
    TAKES_NOTHING.test(method) ? [] : args,
  );
  recordConstructors(`PeriodicWave ${AUDIO_NODES}`);
}
