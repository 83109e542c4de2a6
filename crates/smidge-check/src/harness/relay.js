// The relay of js13k's Online category, on the virtual clock. The game is alone in each room, unless it opens
// several sockets, or the play was recorded with others in the room.
import { schedule } from "./clock.js";
import { Blob, CloseEvent, Event, EventTarget, MessageEvent, URL, WebSocket } from "./natives.js";
import { globals, interfaceOf, replaceGetter, replaceMethods, replaceSetter } from "./natives.js";
import { recordCall } from "./record.js";
import { FRAME_MILLISECONDS, settings, state } from "./state.js";

const RELAY_ORIGIN = "wss://relay.js13kgames.com";

/**
 * @typedef {object} RelayClient
 * @property {WebSocket} socket
 * @property {string} id
 * @property {string} room
 * @property {boolean} isInRoom
 * @property {import("./state.js").Line} [line]
 * @property {Record<string, any>} fields what the socket's accessors give
 */

/** @type {Map<unknown, RelayClient>} */
const relayClients = new Map();

/** @param {RelayClient} client @param {string | ArrayBuffer | Blob} message */
function deliver({ socket, fields }, message) {
  if (fields.readyState !== WebSocket.OPEN) return;
  const data = typeof message === "string" || fields.binaryType !== "blob" ? message : new Blob([message]);
  socket.dispatchEvent(new MessageEvent("message", { data, origin: RELAY_ORIGIN }));
}

/** @param {number} socket its number in the page @param {string | number[]} message */
export function hearFromRelay(socket, message) {
  const client = Array.from(relayClients.values())[socket];
  if (client) deliver(client, typeof message === "string" ? message : Uint8Array.from(message).buffer);
}

/** @param {RelayClient} sender @param {string | ArrayBuffer | Blob} message @param {string} [only] the id to send to */
function passOn(sender, message, only) {
  if (state.person || settings.replies.hasRelay) return;
  for (const other of relayClients.values()) {
    if (!other.isInRoom || other.room !== sender.room || (only ? other.id !== only : other === sender)) continue;
    schedule(FRAME_MILLISECONDS, () => deliver(other, message));
  }
}

/** @param {RelayClient} client */
function enterRoom(client) {
  if (client.fields.readyState !== WebSocket.CONNECTING) return;
  client.fields.readyState = WebSocket.OPEN;
  client.isInRoom = true;
  client.line = state.person?.connect(client.room, Array.from(relayClients.values()).indexOf(client));
  passOn(client, `@${client.id}`, client.id);
  passOn(client, `+${client.id}`);
  client.socket.dispatchEvent(new Event("open"));
}

/** @param {URL} url @param {Function} subclass */
function relaySocket(url, subclass) {
  const socket = Reflect.construct(EventTarget, [], subclass);
  const fields = {
    url: url.href,
    readyState: WebSocket.CONNECTING,
    binaryType: "blob",
    bufferedAmount: 0,
    protocol: "",
    extensions: "",
  };
  const client = { socket, id: `${relayClients.size + 1}-player`, room: url.pathname, isInRoom: false, fields };
  relayClients.set(socket, client);
  recordCall(socket, "connect", [url.href]);
  schedule(FRAME_MILLISECONDS, () => enterRoom(client));
  return socket;
}

/** @param {RelayClient} client @param {any} data */
function sendToRelay(client, data) {
  if (client.fields.readyState === WebSocket.CONNECTING) {
    throw new DOMException("Failed to execute 'send' on 'WebSocket': Still in CONNECTING state.", "InvalidStateError");
  }
  if (client.fields.readyState !== WebSocket.OPEN) return;
  let message = data;
  if (ArrayBuffer.isView(data)) message = data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength);
  else if (interfaceOf(data) === "ArrayBuffer") message = data.slice(0);
  else if (interfaceOf(data) !== "Blob") message = String(data);
  recordCall(client.socket, "send", [message]);
  client.line?.send(message);
  const [, id, rest] = (typeof message === "string" && /^@([^|]+)\|(.*)/s.exec(message)) || [];
  passOn(client, rest ?? message, id);
}

/** @param {RelayClient} client @param {number} [code] @param {string} [reason] */
function leaveRoom(client, code = 1005, reason = "") {
  if (client.fields.readyState >= WebSocket.CLOSING) return;
  client.fields.readyState = WebSocket.CLOSING;
  recordCall(client.socket, "close", []);
  if (client.isInRoom) passOn(client, `-${client.id}`);
  client.isInRoom = false;
  client.line?.close();
  schedule(FRAME_MILLISECONDS, () => {
    client.fields.readyState = WebSocket.CLOSED;
    client.socket.dispatchEvent(new CloseEvent("close", { code, reason, wasClean: true }));
  });
}

export function installRelay() {
  /** @param {(client: RelayClient, ...args: any[]) => unknown} standIn @returns {import("./natives.js").Replacement} */
  const forRelay = (standIn) => (native, self, args) => {
    const client = relayClients.get(self);
    return client ? standIn(client, ...args) : Reflect.apply(native, self, args);
  };
  const { prototype } = WebSocket;
  globals.WebSocket = prototype.constructor = new Proxy(globals.WebSocket, {
    construct(target, args, subclass) {
      const url = URL.parse(String(args[0]));
      const isRelay = url?.origin.replace(/^https:/, "wss:") === RELAY_ORIGIN;
      return isRelay ? relaySocket(url, subclass) : Reflect.construct(target, args, subclass);
    },
  });
  replaceMethods(prototype, "send", forRelay(sendToRelay));
  replaceMethods(prototype, "close", forRelay(leaveRoom));
  const accessors = "url readyState binaryType bufferedAmount protocol extensions onopen onmessage onclose onerror";
  for (const name of accessors.split(" ")) {
    /** @param {RelayClient} client @param {unknown} value */
    const set = ({ socket, fields }, value) => {
      if (!(name in fields)) socket.addEventListener(name.slice(2), (event) => fields[name]?.call?.(socket, event));
      fields[name] = value;
    };
    replaceGetter(
      prototype,
      name,
      forRelay(({ fields }) => fields[name] ?? null),
    );
    replaceSetter(prototype, name, forRelay(set));
  }
}
