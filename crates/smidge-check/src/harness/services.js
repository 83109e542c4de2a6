// Storage, the console, the network, navigation, and everything that needs a person at the screen.
import { schedule } from "./clock.js";
import { globals, prototypeOf, replaceConstructors, replaceGetter, replaceMethods, replaceSetter } from "./natives.js";
import { describeLogged, recordText } from "./record.js";
import { installRelay } from "./relay.js";
import { notice, settings, state } from "./state.js";

/** A game that asks this often is waiting for an answer that a script cannot give. */
const MAX_DIALOGS = 500;

/** @param {string} name @param {unknown[]} args */
function recordNamed(name, args) {
  if (settings.recording) recordText(`${name}(${args.map((value) => describeLogged(value)).join(", ")})`);
}

function watchStorage() {
  /** The name and the real object behind each proxy. @type {Map<unknown, { area: string, storage: Storage }>} */
  const areas = new Map();
  /** @param {string} area @param {string} key @param {string | null} value */
  const stored = (area, key, value) => {
    if (area === "localStorage") notice("storage-key", key);
    recordNamed(`${area}.setItem`, [key, value]);
  };
  const { getItem } = Storage.prototype;
  /** @param {string} area @param {unknown} key */
  const sought = (area, key) => {
    if (area === "localStorage" && typeof key === "string" && !(key in Storage.prototype)) state.soughtKeys.add(key);
  };
  if (window === window.top && !settings.firstFrame) Object.assign(localStorage, settings.storage);
  for (const area of ["localStorage", "sessionStorage"]) {
    /** @type {Storage | undefined} */
    let proxy;
    // Only a proxy sees `localStorage.best = 1`.
    replaceGetter(window, area, (native) => {
      if (proxy) return proxy;
      const storage = native.call(window);
      proxy = new Proxy(storage, {
        get(target, key) {
          sought(area, key);
          return target[key];
        },
        set(target, key, value) {
          target[key] = value;
          if (typeof key === "string") stored(area, key, getItem.call(target, key));
          return true;
        },
        deleteProperty(target, key) {
          recordNamed(`${area}.removeItem`, [key]);
          return Reflect.deleteProperty(target, key);
        },
      });
      areas.set(proxy, { area, storage });
      return proxy;
    });
  }
  replaceMethods(Storage.prototype, "clear getItem key removeItem setItem", (native, self, args) => {
    const { area, storage } = areas.get(self) ?? { area: "storage", storage: self };
    const result = Reflect.apply(native, storage, args);
    if (native.name === "getItem") sought(area, args[0]);
    if (native.name === "setItem") stored(area, String(args[0]), getItem.call(storage, args[0]));
    if (native.name === "removeItem" || native.name === "clear")
      recordNamed(`${area}.${native.name}`, args.map(String));
    if (native.name === "clear" && area === "localStorage") notice("storage-clear");
    return result;
  });
  for (const name of ["cookie", "title"]) {
    replaceSetter(Document.prototype, name, (native, self, args) => {
      recordNamed(`document.${name} = `, args);
      Reflect.apply(native, self, args);
    });
  }
}

function watchConsole() {
  replaceMethods(console, "debug dir error info log table warn", (native, self, args) => {
    if (settings.comparesConsole) recordNamed(`console.${native.name}`, args);
    // smidge hears of errors from the browser. Passing on the rest would only cost time.
    if (native.name === "error") Reflect.apply(native, self, args);
  });
}

/** The proxy refuses whatever is sent. These calls are noticed here too, as the play may end before they go out. */
function watchNetwork() {
  /** @param {unknown} url */
  const requested = (url) => notice("request", URL.parse(String(url), document.baseURI)?.href ?? "");
  replaceConstructors("WebSocket WebTransport EventSource", (create, args) => {
    requested(args[0]);
    return create(args);
  });
  installRelay();
  replaceMethods(Navigator.prototype, "sendBeacon", (native, self, args) => {
    requested(args[0]);
    return Reflect.apply(native, self, args);
  });
  // WebRTC goes around proxies. With relays alone allowed, and no relay, it has nothing to send from.
  /** @param {RTCConfiguration | undefined} configuration */
  const withoutServers = (configuration) => {
    for (const url of (configuration?.iceServers ?? []).flatMap((server) => server.urls))
      notice("request", String(url));
    return { ...configuration, iceServers: [], iceTransportPolicy: "relay" };
  };
  replaceMethods(prototypeOf("RTCPeerConnection"), "setConfiguration", (native, self, [configuration]) =>
    native.call(self, withoutServers(configuration)),
  );
  replaceConstructors("RTCPeerConnection webkitRTCPeerConnection", (create, [configuration]) =>
    create([withoutServers(configuration)]),
  );
}

/** A link that the player follows is not a resource of the game. @param {string} url */
function leaveFor(url) {
  recordNamed("navigate", [url.replace(location.origin, "")]);
  if (!state.inputSent) notice("request", url);
}

function watchNavigation() {
  const stopLoading = window.stop.bind(window);
  let [destinationFrame, isAnnounced] = [-1, false];
  /** @param {Event} event @param {string | null} url none for a download */
  const keepPage = (event, url) => {
    // smidge loads the game's next page itself, once it has the record of this frame.
    if (window !== window.top || (state.destination && state.frame > destinationFrame)) return;
    if (event.cancelable && event.type === "navigate") {
      event.preventDefault();
    } else {
      // Firefox 140 cannot cancel a navigation, only stop it once it has begun.
      isAnnounced = true;
      Promise.resolve().then(() => {
        isAnnounced = false;
        stopLoading();
      });
    }
    if (url?.startsWith(`${location.origin}/`)) [state.destination, destinationFrame] = [state.destination ?? url, state.frame];
    else if (url) leaveFor(url);
  };
  globals.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (!event.destination.sameDocument) keepPage(event, event.downloadRequest === null ? event.destination.url : null);
  });
  replaceMethods(window, "open", (_native, _self, [url]) => {
    leaveFor(URL.parse(url ?? "about:blank", document.baseURI)?.href ?? "");
    return null;
  });
  // In Firefox 140 a reload has no other event. Where it has, this is a person who leaves a recording.
  if (state.person && globals.navigation) return;
  window.addEventListener("beforeunload", (event) => event.isTrusted && !isAnnounced && keepPage(event, location.href));
}

/** Scripted input carries no user activation, so what needs it is granted here. */
function standInForPlayer() {
  let dialogs = 0;
  replaceMethods(window, "alert confirm print prompt", (native, _self, args) => {
    const asks = native.name === "confirm" || native.name === "prompt";
    const answer = state.person ? state.person.ask(native.name, args) : asks ? settings.replies.answers.shift() : undefined;
    if (answer === undefined && !state.person && ++dialogs > MAX_DIALOGS) {
      notice("dialogs", String(MAX_DIALOGS));
      throw new Error("smidge harness: too many dialogs");
    }
    notice("unseen-output");
    recordNamed(native.name, args);
    if (native.name === "prompt") return answer === undefined ? String(args[1] || 1) : answer;
    return asks ? answer !== null : undefined;
  });
  for (const { request, exit, holder, change } of [
    {
      request: "requestPointerLock",
      exit: "exitPointerLock",
      holder: "pointerLockElement",
      change: "pointerlockchange",
    },
    {
      request: "requestFullscreen webkitRequestFullscreen mozRequestFullScreen",
      exit: "exitFullscreen",
      holder: "fullscreenElement",
      change: "fullscreenchange",
    },
  ]) {
    /** @type {Element | null} */
    let current = null;
    const grant = async (/** @type {Element | null} */ element) => {
      if (element === current) return;
      const told = holder === "fullscreenElement" ? (element ?? current) : null;
      current = element;
      recordNamed(change, [element?.localName]);
      schedule(1, () => (told?.isConnected ? told : document).dispatchEvent(new Event(change, { bubbles: true })));
    };
    replaceMethods(Element.prototype, request, (_native, self) => grant(self));
    replaceMethods(Document.prototype, exit, () => grant(null));
    replaceGetter(Document.prototype, holder, () => current);
  }
  replaceMethods(Element.prototype, "setPointerCapture releasePointerCapture", () => {});
  replaceMethods(Navigator.prototype, "vibrate", (_native, _self, args) => {
    recordNamed("vibrate", args);
    return true;
  });
  replaceMethods(prototypeOf("Clipboard"), "write writeText", async (_native, _self, args) =>
    recordNamed("copy", args),
  );
  // These wait for a permission that nobody is there to give or refuse.
  const unanswered = () => new Promise(() => {});
  replaceMethods(Navigator.prototype, "share requestMIDIAccess", unanswered);
  replaceMethods(prototypeOf("Clipboard"), "read readText", unanswered);
  replaceMethods(prototypeOf("MediaDevices"), "getUserMedia getDisplayMedia", unanswered);
  replaceMethods(prototypeOf("ScreenOrientation"), "lock", unanswered);
  replaceMethods(prototypeOf("Keyboard"), "lock", unanswered);
  replaceMethods(prototypeOf("WakeLock"), "request", unanswered);
  replaceMethods(window, "close", () => {});
}

export function installServices() {
  watchStorage();
  watchConsole();
  watchNetwork();
  watchNavigation();
  standInForPlayer();
}
