/**
 * @import { View } from "../protocol.js"
 * @import { Frame, Json } from "../types.js"
 * @import { World } from "./world.js"
 * @typedef {{address: string, token: string}} Pairing
 * @typedef {"status" | "view" | "answer" | "welcome"} LinkEvent
 */
import { socketUrl } from "./address.js";
import { LeaseClaim } from "./claim.js";
import { Connection } from "./connection.js";
import { Relay } from "./relay.js";
import { Requests } from "./requests.js";
import { StatusMonitor } from "./status.js";
import { ViewCache } from "./view-cache.js";
import { Writer } from "./writer.js";

/**
 * Routes frames between one tab and the service: over the tab's own connection if it has one, and
 * through the writer's tab if not.
 *
 * Events: `status`; `view`, with the changed parts; `answer`, with `{answer, command, late}`;
 * `welcome`, with that frame.
 */
export class Link extends EventTarget {
  #world;
  #connection;
  #requests;
  #writer;
  #claim;
  /** @type {StatusMonitor} */
  #monitor;

  /**
   * @param {World} world
   * @param {typeof WebSocket} Socket
   */
  constructor(world, Socket) {
    super();
    this.#world = world;
    this.view = new ViewCache(world.store);
    this.#connection = new Connection(Socket, {
      frame: (frame) => this.#fromService(frame),
      closed: () => this.#closed(),
    });
    const sendDirect = this.#connection.send.bind(this.#connection);
    this.#requests = new Requests(world, {
      obstacle: () => (this.status === "live" ? "" : world.t(`status.${this.status}`)),
      send: (frame) => (this.direct ? sendDirect(frame) : this.relay.up(frame)),
      overdue: () => this.#checkRoute(),
      answered: (answer, command, late) => this.emit("answer", { answer, command, late }),
    });
    this.commands = this.#requests.commands;
    this.#writer = new Writer(world, {
      send: sendDirect,
      ask: (question) => this.#requests.questions.ask(question),
      restart: () => this.connect(),
    });
    this.#claim = new LeaseClaim(world, this.#writer, {
      send: sendDirect,
      roleChanged: () => this.relay.announce(),
      changed: () => this.#changed(),
    });
    this.#monitor = new StatusMonitor(world, this, this.#connection, this.#claim);
    this.relay = new Relay(world, {
      writing: () => (this.reporter ? this.#claim.watchList : null),
      state: () => this.#monitor.gmState,
      forward: (frame) => {
        this.reporter?.users(); // The service must know of a user before it hears from them.
        sendDirect(frame);
      },
      receive: (frame, current) => this.#deliver(frame, current && !this.direct),
      writerChanged: () => this.#writerChanged(),
      changed: () => this.#changed(),
      dismissed: () => this.#unpair(),
    });
  }

  get status() {
    return this.#monitor.status;
  }

  get conflict() {
    return this.#claim.conflict;
  }

  /** @returns {Pairing | null} */
  get pairing() {
    return this.#world.user.gm ? this.#world.store.get("pairing") : null;
  }

  /** @returns {Pairing | null} The pairing, even after leaving. Its token lets this browser pair again. */
  get lastPairing() {
    return this.pairing ?? this.#world.store.get("former_pairing");
  }

  /** Whether this tab has a live connection of its own. */
  get direct() {
    return this.#connection.open;
  }

  get mustPair() {
    return !this.pairing || this.#connection.mustPair;
  }

  get refusal() {
    return this.#connection.refusal;
  }

  /** Sends the world's facts to the service. Only the writer's tab has one. */
  get reporter() {
    return this.#writer.reporter;
  }

  get watchList() {
    return this.direct ? this.#claim.watchList : (this.relay.writer?.watchList ?? null);
  }

  start() {
    this.#monitor.start();
    this.relay.findWriter();
    if (this.#world.left()) this.#unpair();
    else this.connect();
  }

  /** Stores a pairing, if one is given, and connects anew with the stored one. */
  connect(pairing = this.pairing) {
    this.#world.store.set("pairing", pairing);
    if (pairing) {
      this.#world.store.set("former_pairing", null);
      const { user } = this.#world;
      const abilities = { patches: true, fetches_forms: true };
      const hello = { token: pairing.token, user: user.id, world: this.#world.describe(), ...abilities };
      this.#connection.start(socketUrl(pairing.address), hello);
    } else this.#connection.stop();
    this.#changed();
  }

  /** Resolves once the attempt to connect that is under way has succeeded or failed. */
  async attemptFinished() {
    while (this.#connection.trying || (this.direct && this.status === "connecting")) {
      await new Promise((resolve) => this.addEventListener("status", resolve, { once: true }));
    }
  }

  /** The tab is closing. The others learn at once that they must find another writer. */
  close() {
    this.#monitor.closing = true;
    this.#connection.stop();
  }

  /** The network or the tab is back. */
  wake() {
    this.#connection.check();
    this.#changed();
  }

  /** Foundry's own socket has dropped or come back. */
  foundryChanged() {
    if (this.#world.online()) {
      this.#claim.onFoundryBack();
      this.#connection.check();
    } else this.#claim.onFoundryLost(Boolean(this.pairing));
    if (!this.direct) this.view.fresh = false;
    this.relay.findWriter();
    this.#changed();
  }

  usersChanged() {
    this.reporter?.users();
    this.relay.usersChanged();
    this.#changed();
  }

  checkpointChanged() {
    this.#claim.onCheckpointChanged();
    this.#changed();
  }

  /** @param {Json} question */
  async ask(question) {
    if (!this.direct && !this.relay.writer) throw new Error(this.#world.t(`status.${this.status}`));
    return this.#requests.questions.ask(question);
  }

  /**
   * Settles the conflict by one of its choices.
   * @param {string} choice
   * @param {Json[]} actors
   */
  async resolve(choice, actors) {
    const { token } = await this.ask({ kind: "resolve", choice, actors });
    if (token) await this.#world.saveCheckpoint(null);
    const { pairing } = this;
    this.connect(pairing && token ? { ...pairing, token } : pairing);
  }

  /** Makes every open tab forget the service, and resolves once this one has stopped writing. */
  async leave() {
    this.relay.dismiss();
    this.#unpair();
    await this.#writer.idle();
    await this.#world.setLeft(true);
  }

  /** An answer is overdue, so the connection or the writer must show that it is still there. */
  #checkRoute() {
    if (!this.direct) this.relay.findWriter();
    this.wake();
  }

  #unpair() {
    this.#world.store.set("former_pairing", this.lastPairing);
    this.connect(null);
    this.#world.store.set("commands", null);
    this.emit("view", this.view.apply({ whole: true, parts: {} }));
    this.view.fresh = false;
    this.#changed();
  }

  /** @param {Frame} frame */
  #fromService(frame) {
    if (frame.type === "welcome") this.#claim.onWelcome(frame);
    else if (frame.type === "lease") this.#claim.onLease(frame);
    else if (frame.type === "conflict") this.#claim.onConflict(frame);
    else if (frame.type === "effects") this.#writer.onEffects(frame);
    else {
      if (this.#writer.leased) this.#relayDown(frame);
      this.#deliver(frame, true);
    }
    if (frame.type === "welcome") this.emit("welcome", frame);
    if (frame.type !== "effects") this.#changed();
  }

  #closed() {
    const wasOpen = Boolean(this.#claim.watchList);
    this.#claim.onConnectionClosed();
    if (wasOpen) {
      this.view.fresh = false;
      this.#requests.questions.abandon();
      this.relay.findWriter();
    }
    this.#changed();
  }

  #writerChanged() {
    if (this.direct) return;
    this.view.fresh = false;
    if (this.relay.writer) this.relay.up({ type: "refresh" });
    else this.#requests.questions.abandon();
    this.#changed();
  }

  /** @param {Frame} frame */
  #relayDown(frame) {
    if (frame.type === "views") {
      for (const view of frame.views) this.relay.down({ type: "views", views: [view] }, view.to);
    } else if ("user" in frame && frame.user) this.relay.down(frame, [frame.user]);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} withViews Views must come by one route only, or an older one could come last.
   */
  #deliver(frame, withViews) {
    const me = this.#world.user.id;
    if (frame.type === "views" && withViews) {
      for (const view of frame.views) if (view.to.includes(me)) this.#applyView(view);
    }
    if ("id" in frame && (frame.user ?? me) === me) this.#requests.receive(frame);
  }

  /** @param {View} view */
  #applyView(view) {
    const changed = this.view.apply(view);
    if (changed.length) this.emit("view", changed);
    this.#changed();
  }

  #changed() {
    this.#monitor.update();
  }

  /**
   * @param {LinkEvent} type
   * @param {unknown} detail
   */
  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * @param {LinkEvent} type
   * @param {(detail: Json[string]) => void} listener
   */
  on(type, listener) {
    this.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }
}
