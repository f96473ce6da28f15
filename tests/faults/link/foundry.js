/** A small Foundry server: the last write wins, and every tab keeps a copy of the documents. */
import { Line } from "./time.js";

export const USERS = [
  { id: "gm", name: "Morgan", gm: true },
  { id: "cogm", name: "Robin", gm: true },
  { id: "alice", name: "Alice", gm: false },
  { id: "bob", name: "Bob", gm: false },
];
export const HEROES = { alice: "Actor.ana", bob: "Actor.bo" };
export const HP = "system.hp.value";
export const GRIT = "system.grit";
export const MARKER = "flags.marker";

/** The numbers that players edit. An actor's `total` is the sum of those edits. */
const HAND_EDITED = [
  { name: "hp", path: HP, total: "byHand" },
  { name: "grit.grit", path: GRIT, total: "gritByHand" },
];

/** So much of everything that no bound ever stops a change. */
const OPENING = {
  "system.level": 20,
  [HP]: 5_000,
  "system.hp.max": 9_000,
  "system.mana.value": 5_000,
  "system.xp": 5_000,
  [GRIT]: 5_000,
};

/** Documents are flat, by path, so that an update is an `Object.assign`. */
export class Foundry {
  documents = {
    "Actor.ana": { name: "Ana", owner: "alice", byHand: 0, gritByHand: 0, ...OPENING },
    "Actor.bo": { name: "Bo", owner: "bob", byHand: 0, gritByHand: 0, ...OPENING },
    settings: { checkpoint: null },
  };
  /** Actors on which a stalled change landed on top of a later one. */
  overtaken = new Set();
  /** The hand edits on top of which a stalled change landed, as `{id, name, amount}`. */
  overwritten = [];
  #sessions = new Set();

  constructor(clock) {
    this.clock = clock;
  }

  join(tab) {
    const session = { tab, up: new Line(this.clock), down: new Line(this.clock, tab.page) };
    this.#sessions.add(session);
    const documents = structuredClone(this.documents);
    const active = this.#active();
    session.down.put(() => tab.welcome(documents, active));
    this.#announcePresence();
    return session;
  }

  leave(session) {
    session.up.cut();
    session.down.cut();
    if (this.#sessions.delete(session)) this.#announcePresence();
  }

  /** Returns the error, if there is one. `answer` runs in the writer's tab, once it has the change. */
  write({ id, changes, create, user, session, answer }) {
    if (create && this.documents[id]) return new Error(`The id ${id} is taken.`);
    const stamped = create ? { ...changes, created: this.clock.now } : changes;
    this.documents[id] = { ...this.documents[id], ...stamped };
    for (const each of this.#sessions) {
      each.down.put(() => {
        each.tab.changed(id, structuredClone(stamped), each === session ? undefined : user);
        if (each === session) answer();
      });
    }
  }

  /** Notes the hand edits that a stalled change is about to overwrite: those that `basedOn` lacks. */
  noteOverwritten(id, changes, basedOn) {
    for (const { name, path, total } of HAND_EDITED) {
      const amount = this.documents[id][total] - basedOn[total];
      if (amount && path in changes) this.overwritten.push({ id, name, amount });
    }
  }

  relay(from, packet, recipients, copies) {
    for (const { tab, down } of this.#sessions) {
      if (tab === from || !recipients.includes(tab.user.id)) continue;
      for (let left = copies(tab); left > 0; left--) {
        down.put(() => tab.link.relay.receive(structuredClone(packet), from.user.id));
      }
    }
  }

  #active() {
    return [...this.#sessions].map(({ tab }) => tab.user.id);
  }

  #announcePresence() {
    const active = this.#active();
    for (const { tab, down } of this.#sessions) down.put(() => tab.presence(active));
  }
}
