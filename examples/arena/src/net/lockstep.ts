// Deterministic lockstep between equal peers, over a transport that may lose, repeat and reorder packets.
// It knows nothing of the game or of the browser. The README explains the protocol.

export const TICK_MILLISECONDS = 1000 / 60;

/** A command takes effect this many ticks after it is read, which gives it time to reach the others. */
const INPUT_DELAY = 3;
/** The game stops when it would have to guess more ticks than this. */
const LONGEST_PREDICTION = 30;
/** A new member's log starts with this many empty commands, so that nobody waits for its snapshot to arrive. */
const JOINING_TICKS = 60;

const SEND_MILLISECONDS = 30;
const PACKETS_PER_SNAPSHOT = 8;
const SILENCE_MILLISECONDS = 5000;
/** Time in which this peer did not run is not held against the others. */
const LONGEST_UPDATE_MILLISECONDS = 100;

/** An entry of a log is a command, which is below this, plus this times the id of a peer to admit. */
const ADMISSION = 2 ** 24;
/** The last entry of a dropped peer's log. */
const GONE = -1;

/** Each member's command for one tick, by its id. */
export type Commands = Map<number, number>;

export interface Game<World> {
  /** The world that a new game starts with. It must be plain JSON. */
  world: World;
  /** Advances a world by one tick. If that is not confirmed, the world is a copy and some commands are guesses. */
  step(world: World, commands: Commands, isConfirmed: boolean): void;
  readCommand(): number;
}

export interface Session<World> {
  /** Call this at least once a tick, with the time in milliseconds. */
  update(now: number): void;
  /** The world to show, and the part of a tick that has passed since. */
  predict(): [World, number];
  meet(id: number): void;
  receive(id: number, text: string): void;
  /** Drops a peer without waiting for its silence. */
  shun(id: number): void;
}

/** What all members agree on. */
interface State<World> {
  tick: number;
  /** The oldest first. */
  members: number[];
  world: World;
}

interface Packet {
  /** The sender's confirmed tick; 0 while it waits to join. */
  tick: number;
  clock: number;
  /** The peers that it has heard from. */
  heard: number[];
  /** The peers that it no longer listens to. */
  shunned: number[];
  /** How much it has of each member's log. */
  lengths: Record<number, number>;
  /** The entries that the receiver has not acknowledged. */
  excerpts: [owner: number, start: number, entries: number[]][];
  snapshot?: string;
}

interface Peer {
  log: number[];
  silence: number;
  latest?: Packet;
  /** The state just after this peer was admitted, and its tick. */
  snapshot?: string;
  admittedAt: number;
}

/**
 * Joins the game of the peers that it meets. If it hears of none for `patience` milliseconds, it starts one.
 * Ids are positive, and never used twice.
 */
export function createSession<World>(
  game: Game<World>,
  ownId: number,
  patience: number,
  send: (id: number, text: string) => void,
): Session<World> {
  const peers = new Map<number, Peer>();
  const shunned: number[] = [];
  let state: State<World> = { tick: 0, members: [], world: game.world };
  /** The tick that the player sees. It runs ahead of `state.tick` while commands are late. */
  let clock = 0;
  let lastUpdate = 0;
  let lastSend = 0;
  let packetCount = 0;
  let waited = 0;

  function peerOf(id: number): Peer {
    if (!peers.has(id)) peers.set(id, { log: [], silence: 0, admittedAt: 0 });
    return peers.get(id)!;
  }

  const isHeeded = (id: number) => !shunned.includes(id);
  const isMember = (id: number) => state.members.includes(id);
  const heededOthers = () => state.members.filter((id) => id !== ownId && isHeeded(id));

  function shun(id: number) {
    if (isHeeded(id)) shunned.push(id);
  }

  /** Starts a member's log at the present tick. */
  function openLog(id: number, emptyCommands: number) {
    const { log } = peerOf(id);
    log.length = state.tick + emptyCommands;
    log.fill(0, state.tick);
  }

  /** A command that has not arrived is guessed to be the same as the last. */
  function commandsAt(tick: number): Commands {
    return new Map(
      state.members.map((id) => {
        const { log } = peerOf(id);
        return [id, Math.max(log[tick] ?? log.at(-1) ?? 0, 0) % ADMISSION];
      }),
    );
  }

  /** A peer that waits to join, and is connected to every member; or 0. */
  function findNewcomer(): number {
    for (const [id, { latest }] of peers) {
      const isWaiting = latest && !latest.tick && isHeeded(id) && !isMember(id);
      if (isWaiting && state.members.every((member) => latest.heard.includes(member))) return id;
    }
    return 0;
  }

  /**
   * Whether a member's log has an entry for the present tick. A shunned member's log ends here if all who remain
   * lack that entry too, and shun the same peers: then none of them can ever get it.
   */
  function hasEntry(id: number): boolean {
    const { log } = peerOf(id);
    const agrees = (other: number) => {
      const { latest } = peerOf(other);
      return latest && latest.lengths[id] <= state.tick && shunned.every((peer) => latest.shunned.includes(peer));
    };
    if (log.length === state.tick && !isHeeded(id) && heededOthers().every(agrees)) log.push(GONE);
    return log.length > state.tick;
  }

  function confirmTick() {
    const entryOf = (id: number) => peerOf(id).log[state.tick];
    state.members = state.members.filter((id) => entryOf(id) !== GONE);
    const admissions = state.members.map((id) => Math.floor(entryOf(id) / ADMISSION));
    game.step(state.world, commandsAt(state.tick++), true);

    const newcomer = admissions.find((id) => id && !isMember(id));
    if (newcomer) {
      state.members.push(newcomer);
      openLog(newcomer, JOINING_TICKS);
      peerOf(newcomer).snapshot = JSON.stringify(state);
      peerOf(newcomer).admittedAt = state.tick;
    }
  }

  /**
   * The oldest member sends the snapshot, once all who are older than the newcomer have passed that tick. Any sooner,
   * it could rest on entries that the others will never see.
   */
  function snapshotFor(id: number): string | undefined {
    const { latest, snapshot, admittedAt } = peerOf(id);
    const [oldest, ...elders] = state.members.slice(0, state.members.indexOf(id)).filter(isHeeded);
    const isSettled = elders.every((elder) => (peerOf(elder).latest?.tick ?? 0) >= admittedAt);
    if (oldest === ownId && isSettled && !latest?.tick && !(packetCount % PACKETS_PER_SNAPSHOT)) return snapshot;
  }

  function sendPackets() {
    packetCount++;
    const heard = [...peers.keys()].filter((id) => peerOf(id).latest);
    const lengths: Packet["lengths"] = {};
    for (const id of state.members) lengths[id] = peerOf(id).log.length;

    for (const [id, { latest }] of peers) {
      const isInAnotherGame = state.tick && latest?.tick && !isMember(id);
      if (id === ownId || !isHeeded(id) || isInAnotherGame) continue;
      // A shunned peer may have told some members more than others, so everyone passes its log on.
      const excerpts: Packet["excerpts"] = [];
      for (const owner of [ownId, ...shunned]) {
        const start = latest?.lengths[owner];
        if (start) excerpts.push([owner, start, peerOf(owner).log.slice(start)]);
      }
      const packet: Packet = { tick: state.tick, clock, heard, shunned, lengths, excerpts, snapshot: snapshotFor(id) };
      send(id, JSON.stringify(packet));
    }
  }

  function receive(id: number, text: string) {
    if (!isHeeded(id)) return;
    const packet: Packet = JSON.parse(text);
    peerOf(id).latest = packet;
    peerOf(id).silence = 0;
    if (packet.tick) waited = 0;

    if (!state.tick && packet.snapshot) {
      state = JSON.parse(packet.snapshot);
      for (const member of state.members) openLog(member, member === ownId ? JOINING_TICKS : 0);
    }
    if (!isMember(id)) return;

    clock = Math.max(clock, packet.clock);
    packet.shunned.forEach(shun);
    for (const [owner, start, entries] of packet.excerpts) {
      const { log } = peerOf(owner);
      log.push(...entries.slice(log.length - start));
    }
  }

  function update(now: number) {
    const elapsed = Math.min(now - lastUpdate, LONGEST_UPDATE_MILLISECONDS);
    lastUpdate = now;

    if (state.tick) {
      for (const id of heededOthers()) {
        if ((peerOf(id).silence += elapsed) > SILENCE_MILLISECONDS) shun(id);
      }
      clock = Math.min(clock + elapsed / TICK_MILLISECONDS, state.tick + LONGEST_PREDICTION);

      const { log } = peerOf(ownId);
      const delay = state.members.length > 1 ? INPUT_DELAY : 0;
      while (log.length < clock + delay) log.push(game.readCommand() + findNewcomer() * ADMISSION);
      while (state.tick < clock && state.members.every(hasEntry)) confirmTick();
    } else if ((waited += elapsed) >= patience) {
      state.members = [ownId];
      clock = state.tick = 1;
      openLog(ownId, 0);
    }

    if (now - lastSend > SEND_MILLISECONDS) {
      lastSend = now;
      sendPackets();
    }
  }

  function predict(): [World, number] {
    let { tick, world } = state;
    if (tick < clock) world = structuredClone(world);
    while (tick < clock) game.step(world, commandsAt(tick++), false);
    return [world, clock % 1];
  }

  return { update, predict, meet: peerOf, receive, shun };
}
