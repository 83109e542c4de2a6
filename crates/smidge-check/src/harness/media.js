// Sound and video elements, and speech. None of them really plays.
import { schedule } from "./clock.js";
import { nextEvent, waitFor } from "./loads.js";
import { dataUrlBytes, globals, prototypeOf, real, replaceGetter, replaceMethods, replaceSetter } from "./natives.js";
import { digestOfBytes, recordCall, recordText } from "./record.js";
import { notice, settings, state } from "./state.js";

const MEDIA_SETTINGS = "autoplay currentTime loop muted playbackRate volume";

/** Each element that plays, with a mark of that run. @type {WeakMap<object, object>} */
const playingMedia = new WeakMap();

/** A page's policy may let it play a `data:` URL and forbid fetching it. @param {string} url */
async function bytesAt(url) {
  return dataUrlBytes(url) ?? new Uint8Array(await real.arrayBuffer.call(await real.fetch(url)));
}

/** @param {HTMLMediaElement} media */
const sourceOf = (media) => media.src || media.querySelector("source")?.src;

/** Media counts by its bytes, wherever they come from. @param {HTMLMediaElement} media */
function recordMedia(media) {
  recordCall(media, "play", [media.volume, media.playbackRate, media.loop, media.muted]);
  const url = sourceOf(media);
  if (!settings.recording || !url) return;
  let digest = "that cannot be read";
  waitFor(bytesAt(url).then((bytes) => (digest = digestOfBytes(bytes))));
  schedule(0, () => recordText(`media ${digest}`));
}

/** @param {HTMLMediaElement} media */
function startPlaying(media) {
  const run = {};
  playingMedia.set(media, run);
  if (!sourceOf(media) || media.preload === "none") return;
  const hasFailed = media.error || (media.networkState === media.NETWORK_NO_SOURCE && media.currentSrc);
  if (!media.readyState && !hasFailed) waitFor(nextEvent(media, "loadedmetadata error"), 2000);
  const end = () => {
    if (playingMedia.get(media) !== run || media.loop) return;
    playingMedia.delete(media);
    media.dispatchEvent(new Event("ended"));
  };
  schedule(0, () => {
    const milliseconds = (media.duration / media.playbackRate) * 1000;
    if (milliseconds < Infinity) schedule(Math.max(milliseconds, 4), end);
  });
}

export function installMedia() {
  const prototype = prototypeOf("HTMLMediaElement");
  replaceMethods(prototype, "play", async (_native, self) => {
    if (!state.isActivated && !(self.muted && self.localName === "video")) {
      throw new DOMException("play() failed because the user didn't interact with the document first.", "NotAllowedError");
    }
    notice("unseen-output");
    if (!playingMedia.has(self)) startPlaying(self);
    recordMedia(self);
  });
  replaceMethods(prototype, "pause", (_native, self) => {
    if (playingMedia.delete(self)) recordCall(self, "pause", []);
  });
  replaceGetter(prototype, "paused", (_native, self) => !playingMedia.has(self));
  for (const name of MEDIA_SETTINGS.split(" ")) {
    replaceSetter(prototype, name, (native, self, args) => {
      Reflect.apply(native, self, args);
      recordCall(self, name, args, true);
    });
  }
  replaceMethods(prototypeOf("SpeechSynthesis"), "speak", (_native, self, [utterance]) => {
    notice("unseen-output");
    recordCall(self, "speak", [utterance.text, utterance.pitch, utterance.rate, utterance.volume, utterance.lang]);
    schedule(500, () => utterance.dispatchEvent(new globals.SpeechSynthesisEvent("end", { utterance })));
  });
}
