/** One user's browser tab: the module's real link, wired as `foundry/hooks.js` wires it. */
import { isDeepStrictEqual } from "node:util";
import { Link } from "../../../foundry-module/link/link.js";
import { jsonStore } from "../../../foundry-module/link/store.js";
import { MARKER } from "./foundry.js";
import { FaultySocket, PING_TIMEOUT_MS } from "./wire.js";
import { worldOf } from "./world.js";

function memoryStorage() {
  const items = new Map();
  return {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, text) => items.set(key, text),
    removeItem: (key) => items.delete(key),
  };
}

export class Tab {
  /** The browser's storage, which outlives a reload. */
  store = jsonStore(memoryStorage(), (key) => key);
  online = false;
  /** @type {Link | null} */
  link = null;
  #session;
  #socket;
  /** Foundry's socket keeps what is sent while it is down, and sends it on reconnecting. */
  #unsent = [];

  constructor(user, table) {
    Object.assign(this, { user, table, clock: table.clock, chance: table.clock.chance });
  }

  open() {
    this.page = { closed: false, wakes: 0 };
    this.#session = this.table.foundry.join(this);
  }

  get awake() {
    return this.link && this.page.wakes <= this.clock.now;
  }

  /** Does something as the page's own script. */
  run(action) {
    return new Promise((resolve) => this.clock.after(0, () => resolve(action(this.link)), this.page));
  }

  // What Foundry's server tells it

  welcome(documents, active) {
    // After a dropped socket, Foundry may or may not bring a tab what it missed.
    if (!this.link || this.chance.odds(0.7)) this.documents = documents;
    Object.assign(this, { active, online: true });
    for (const send of this.#unsent.splice(0)) send();
    if (this.link) return this.link.foundryChanged();
    const connect = (url) => {
      this.#socket = new FaultySocket(url, this, this.table);
      return this.#socket;
    };
    this.link = new Link(worldOf(this), new Proxy(FaultySocket, { construct: (_, [url]) => connect(url) }));
    this.link.on("status", (status) => status === "behind" && this.suffer("reload"));
    this.table.watch(this);
    this.link.start();
  }

  presence(active) {
    this.active = active;
    this.link.usersChanged();
  }

  changed(id, changes, editor) {
    this.documents[id] = { ...this.documents[id], ...changes };
    if (id === "settings") this.link.checkpointChanged();
    else if (id.startsWith("Actor.")) this.link.reporter?.touched(id, editor);
    else if (editor && changes.created) this.link.reporter?.message(id);
    else if (editor && changes.rolls) this.link.reporter?.edited(id, editor);
  }

  // What it tells Foundry's server

  emit(packet, recipients) {
    const { faults, foundry } = this.table;
    const copies = (to) => {
      const fault = faults.at(`packet ${packet.kind}`, to, JSON.stringify(packet));
      return { lose: 0, repeat: 2 }[fault] ?? 1;
    };
    this.#session.up.put(() => foundry.relay(this, packet, recipients, copies));
  }

  behind() {
    const { up, down } = this.#session;
    return new Promise((resolve) => {
      up.put(() => {
        const documents = structuredClone(this.table.foundry.documents);
        down.put(() => resolve(!isDeepStrictEqual(documents, this.documents)));
      });
    });
  }

  write(kind, id, changes, create = false) {
    const { faults, foundry } = this.table;
    const fault = faults.at(`write ${kind}`, this, JSON.stringify([id, changes]));
    const basedOn = { ...this.documents[id] };
    return new Promise((resolve, reject) => {
      const send = () => {
        const session = this.#session;
        if (fault === "lose") return this.suffer("lose Foundry");
        if (fault === "half close") this.#socket.halfClose();
        if (fault === "stall") this.#stall();
        session.up.put(() => {
          const standing = foundry.documents[id]?.[MARKER];
          if (standing?.recent && standing.entry > changes[MARKER]?.entry) {
            if (fault === "stall") foundry.overtaken.add(id);
            else this.table.problems.push(`${this.user.id} wrote over entry ${standing.entry}`);
          }
          if (fault === "stall" && kind === "change") foundry.noteOverwritten(id, changes, basedOn);
          const answer = fault === "hang" ? () => {} : resolve;
          const error = foundry.write({ id, changes, create, user: this.user.id, session, answer });
          if (error) session.down.put(() => reject(error));
          if (fault === "unanswered") this.#loseFoundry();
        });
      };
      if (this.online) send();
      else this.#unsent.push(send);
    });
  }

  // Faults

  suffer(kind) {
    const { page } = this;
    const strike = { reload: this.#reload, sleep: this.#sleep, "lose Foundry": this.#loseFoundry }[kind];
    this.clock.after(this.chance.pick([0, 0, 2, 30]), () => page.closed || strike.call(this));
  }

  #reload() {
    const session = this.#session;
    this.page.closed = true;
    this.#socket?.close();
    this.#unsent = [];
    Object.assign(this, { link: null, online: false });
    session.down.cut();
    session.up.stall(0);
    session.up.put(() => this.table.foundry.leave(session));
    this.clock.after(this.chance.between(500, 8_000), () => {
      this.table.foundry.leave(session);
      this.open();
    });
  }

  /** It wakes to whatever had reached it, in any order, and may have lost the lease meanwhile. */
  #sleep() {
    if (!this.awake) return;
    const ms = this.chance.pick([2_000, 12_000, 40_000, 40_000]);
    const socket = this.#socket;
    this.page.wakes = this.clock.now + ms;
    if (ms > PING_TIMEOUT_MS)
      this.clock.after(this.chance.pick([0, PING_TIMEOUT_MS]), () => socket?.halfClose());
    this.clock.after(ms, () => this.link?.wake(), this.page);
  }

  /** The network goes quiet with a write on its way, which lands long after the lease has moved. */
  #stall() {
    this.#session.up.stall(this.chance.between(2_000, 15_000));
    this.#socket.halfClose();
  }

  #loseFoundry() {
    const [session, { page }] = [this.#session, this];
    if (session.lost || !this.link) return;
    session.lost = true;
    this.table.foundry.leave(session);
    const notice = () => {
      this.online = false;
      this.link.foundryChanged();
      this.clock.after(this.chance.between(100, 6_000), rejoin, page);
    };
    const rejoin = () => {
      this.#session = this.table.foundry.join(this);
    };
    this.clock.after(this.chance.pick([1, 50, 4_000]), notice, page);
  }
}
