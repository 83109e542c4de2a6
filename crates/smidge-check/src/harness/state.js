import { globals } from "./natives.js";

/**
 * @typedef {object} Settings
 * @property {number} firstFrame where the clock starts: past 0 when the game has loaded another page
 * @property {number} frames the length of the whole play
 * @property {number} seed of the play's chance
 * @property {Record<string, string>} storage what `localStorage` holds at the start of the play
 * @property {boolean} headset whether the player has one
 * @property {boolean} touch whether the screen is a phone's
 * @property {number} skipped the milliseconds that earlier pages jumped over
 * @property {boolean} isActivated whether the player pressed something on an earlier page
 * @property {"live" | "full" | "sparse" | "none"} drawing `Drawing` of `harness.rs`
 * @property {number | null} highlight the frame to photograph, if not the last
 * @property {{ answers: (string | null)[], hasRelay: boolean }} replies `Replies` of `play.rs`
 * @property {boolean} recording whether effects are wanted, for a comparison
 * @property {boolean} comparesConsole whether what is logged counts among them
 * @property {number | null} detailFrame the frame whose effects are wanted in words
 *
 * @typedef {{ id: number, delay: number, due: number, order: number, run: () => void }} Timer
 * @typedef {{ send: (message: any) => void, close: () => void }} Line to the relay of `smidge dev`
 * @typedef {{ ask: (dialog: string, args: any[]) => string | null, connect: (room: string, socket: number) => Line }} Person
 * @typedef {{ text: string, stack: string }} Effect
 * @typedef {{ kind: string, detail: string, stack: string }} Notice
 */

/** The non-enumerable property of `window` through which smidge drives the play. */
export const HANDLE = "smidge harness";
export const FRAME_MILLISECONDS = 1000 / 60;

/** `harness.rs` fills this in. @type {Settings} */
export const settings = JSON.parse("SETTINGS");

const freshState = () => ({
  frame: settings.firstFrame,
  now: settings.firstFrame * FRAME_MILLISECONDS,
  /** Time added for code that spins until the clock moves, and by jumps. */
  skew: settings.skipped,
  /** The jumps' part of that. */
  skipped: settings.skipped,
  clockReads: 0,
  timerDepth: 0,
  nextId: 1,
  nextOrder: 0,
  randomSeed: 13312 + settings.seed + settings.firstFrame,
  /** @type {Map<number, Timer>} */
  timers: new Map(),
  /** @type {Map<number, FrameRequestCallback>} */
  frameRequests: new Map(),
  /** Real work that the clock waits for. @type {Promise<unknown>[]} */
  pending: [],
  /** @type {(() => void)[]} */
  afterFrame: [],
  /** The frame whose drawing the search will look at. */
  sightedFrame: -1,
  /** Changes to the page that the browser had to lay out, for the search's count of steps. */
  pageChanges: 0,
  /** For the search: the kinds of input that the game attends to, and the keys that it asks `localStorage` for. */
  listened: /** @type {Set<string>} */ (new Set()),
  soughtKeys: /** @type {Set<string>} */ (new Set()),
  digest: 0,
  usesTranslucentImage: false,
  /** Pictures that are compared with a tolerance. @type {{ frame: number, cells: number[] }[]} */
  sketches: [],
  /** @type {Effect[]} */
  effects: [],
  /** @type {WeakMap<object, string>} */
  handles: new WeakMap(),
  /** @type {Map<string, number>} */
  handleCounts: new Map(),
  /** @type {Notice[]} */
  notices: [],
  /** @type {Set<string>} */
  noticed: new Set(),
  inputSent: settings.firstFrame > 0,
  /** The player has pressed something, so sound may play. That outlasts a reload. */
  isActivated: settings.isActivated,
  /** Who plays, while `smidge dev` records. @type {Person | null} */
  person: null,
  /** The page that the game asked to load next. @type {string | null} */
  destination: null,
});

/** Frames share the page's clock and record. One of another origin cannot, and runs on its own state. */
function stateOfPage() {
  try {
    return globals.top[HANDLE]?.state;
  } catch {
    return undefined;
  }
}

/** @type {ReturnType<typeof freshState>} */
export const state = stateOfPage() ?? freshState();

/** Tells smidge, once, of something that a rule speaks of. @param {string} kind @param {string} [detail] */
export function notice(kind, detail = "") {
  if (state.noticed.size >= 1000 || state.noticed.has(kind + detail)) return;
  state.noticed.add(kind + detail);
  state.notices.push({ kind, detail, stack: new Error().stack ?? "" });
}
