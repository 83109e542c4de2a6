// The arena's lockstep protocol on a simulated network, with many seeds. The game is a running hash of all commands,
// so any disagreement about a command, a member or a tick shows at once and for ever.
import { createSession } from "../../examples/arena/src/net/lockstep";

const STEP = 16;

function check(holds, message) {
  if (!holds) throw new Error(message);
}

class Network {
  now = 0;
  peers = [];
  inFlight = [];

  constructor(seed, { loss = 0.2, delay = 150, jitter = 120 } = {}) {
    Object.assign(this, { seed: seed * 7919 + 1, loss, delay, jitter });
  }

  random = () => (this.seed = (this.seed * 48271) % 2147483647) / 2147483647;
  pick = (list) => list[Math.floor(this.random() * list.length)];
  living = () => this.peers.filter((peer) => !peer.isDead);

  join() {
    const peer = { id: this.peers.length + 1, history: new Map(), deafTo: new Set(), pausedUntil: 0, members: [] };
    const game = {
      world: { ticks: 0, hash: 0 },
      readCommand: () => Math.floor(this.random() * 2 ** 24),
      step(world, commands, isConfirmed) {
        for (const value of [...commands].flat()) world.hash = (Math.imul(world.hash, 31) + value) | 0;
        world.ticks++;
        if (!isConfirmed) return;
        peer.history.set(world.ticks, world.hash);
        Object.assign(peer, { ticks: world.ticks, members: [...commands.keys()] });
      },
    };
    const send = (to, text) => {
      const copies = this.random() < this.loss ? 0 : this.random() < 0.05 ? 2 : 1;
      for (let copy = 0; copy < copies && !this.peers[to - 1].deafTo.has(peer.id); copy++) {
        this.inFlight.push({ from: peer.id, to, text, due: this.now + this.delay + this.random() * this.jitter });
      }
    };
    peer.session = createSession(game, peer.id, this.living().length * 15_000, send);
    peer.clockRate = 0.99 + this.random() * 0.02;
    for (const other of this.living()) {
      other.session.meet(peer.id);
      peer.session.meet(other.id);
    }
    this.peers.push(peer);
    return peer;
  }

  run(milliseconds) {
    for (const end = this.now + milliseconds; this.now < end; this.now += STEP) {
      const isAwake = (peer) => !peer.isDead && peer.pausedUntil <= this.now;
      const [arriving, later] = [[], []];
      for (const packet of this.inFlight) {
        const peer = this.peers[packet.to - 1];
        if (!peer.isDead) (packet.due <= this.now && isAwake(peer) ? arriving : later).push(packet);
      }
      this.inFlight = later;
      for (const peer of this.peers.filter(isAwake)) peer.session.update(this.now * peer.clockRate);
      for (const { from, to, text } of arriving) this.peers[to - 1].session.receive(from, text);
    }
  }

  start(count) {
    for (let index = 0; index < count; index++) {
      this.join();
      this.run(50 + this.random() * 600);
    }
    this.run(count * 1500);
    this.expectOneGame(this.peers);
  }

  /** Dies slowly, so that each of the others has a different part of its log. */
  kill(victim) {
    for (const other of this.living()) {
      if (this.random() < 0.6) other.deafTo.add(victim.id);
      this.run(this.random() * 100);
    }
    victim.isDead = true;
  }

  /** These peers, and no others, play one game that is moving, and that was the same for all at every tick. */
  expectOneGame(peers) {
    const before = peers.map((peer) => peer.ticks);
    this.run(1500);
    const ids = String(peers.map((peer) => peer.id).toSorted());
    peers.forEach((peer, index) => {
      check(String(peer.members.toSorted()) === ids, `peer ${peer.id} plays with ${peer.members}, not ${ids}`);
      check(peer.ticks > before[index] + 20, `peer ${peer.id} is stuck at tick ${peer.ticks}`);
      for (const [tick, hash] of peer.history) {
        const agree = peers.every((other) => (other.history.get(tick) ?? hash) === hash);
        check(agree, `peer ${peer.id} differs at tick ${tick}`);
      }
    });
  }
}

const scenarios = {
  "any one peer vanishes, the oldest too"(network) {
    network.start(4);
    network.kill(network.pick(network.peers));
    network.run(3500);
    const stillWaits = network.living().every((peer) => peer.members.length === 4);
    check(stillWaits, "a peer was dropped before five seconds of silence");
    network.run(4000);
    network.expectOneGame(network.living());
  },

  "a second peer vanishes while the first is being dropped"(network) {
    network.start(5);
    network.kill(network.pick(network.peers));
    network.run(network.random() < 0.5 ? 0 : 4600 + network.random() * 1000);
    network.kill(network.pick(network.living()));
    network.run(8000);
    network.expectOneGame(network.living());
  },

  "members vanish while two peers join"(network) {
    network.start(3);
    const [first, second] = network.peers.toSorted(() => network.random() - 0.5);
    network.join();
    network.join();
    network.run(network.random() * 1500);
    network.kill(first);
    if (network.random() < 0.5) network.kill(second);
    network.run(14_000);
    network.expectOneGame(network.living());
  },

  "a peer vanishes while it joins"(network) {
    network.start(2);
    const newcomer = network.join();
    network.run(network.random() * 1200);
    network.kill(newcomer);
    network.join();
    network.run(11_000);
    network.expectOneGame(network.living());
  },

  "a closed connection drops its peer at once"(network) {
    network.start(3);
    const victim = network.pick(network.peers);
    network.kill(victim);
    network.pick(network.living()).session.shun(victim.id);
    network.run(2000);
    network.expectOneGame(network.living());
  },

  "a short stall of one peer, or a long one of all, drops nobody"(network) {
    network.start(3);
    network.pick(network.peers).pausedUntil = network.now + 4000;
    network.run(5000);
    for (const peer of network.peers) peer.pausedUntil = network.now + 20_000 + network.random() * 1000;
    network.run(22_000);
    network.expectOneGame(network.peers);
  },

  "a peer that wakes after it was dropped cannot disturb the others"(network) {
    network.start(3);
    const sleeper = network.pick(network.peers);
    sleeper.pausedUntil = network.now + 6000 + network.random() * 2000;
    network.run(15_000);
    network.expectOneGame(network.peers.filter((peer) => peer !== sleeper));
    network.expectOneGame([sleeper]);
  },

  "a peer that cannot reach every member is not admitted"(network) {
    network.start(3);
    const members = network.living();
    network.join().deafTo.add(network.pick(members).id);
    network.run(7000);
    network.expectOneGame(members);
  },

  "the only member vanishes while two peers wait"(network) {
    network.start(1);
    network.join();
    network.join();
    network.peers[0].isDead = true;
    network.run(19_000);
    network.expectOneGame(network.living());
  },

  "prediction hides the delay and leaves the confirmed world alone"(network) {
    network.delay = 150;
    network.start(3);
    const [peer] = network.peers;
    const shown = () => peer.session.predict()[0].ticks;
    const first = shown();
    let guessed = 0;
    for (let frame = 0; frame < 125; frame++) {
      network.run(STEP);
      guessed += shown() - peer.ticks;
    }
    check(guessed > 125, "nothing was predicted");
    check(shown() - first > 90, `only ${shown() - first} ticks were shown in two seconds`);
    network.expectOneGame(network.peers);
  },
};

const seeds = Number(process.argv[2]);
for (const [name, play] of Object.entries(scenarios)) {
  for (let seed = 1; seed <= seeds; seed++) {
    try {
      play(new Network(seed, seed % 3 ? {} : { loss: 0.05, delay: 5, jitter: 40 }));
    } catch (error) {
      throw new Error(`${name}, seed ${seed}: ${error.message}`, { cause: error });
    }
  }
  console.log(`ok: ${name}`);
}
