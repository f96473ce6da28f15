/**
 * @import { View } from "../protocol.js"
 * @import { Frame, FrameOf, Json } from "../types.js"
 * @import { GmState, Status } from "./status.js"
 * @import { Reading, World } from "./world.js"
 * @typedef {{address: string, token: string}} Pairing
 */
import { socketUrl } from "./address.js";
import { Checkpoints } from "./checkpoints.js";
import { Commands } from "./commands.js";
import { Connection } from "./connection.js";
import { deliverOutcome } from "./outcomes.js";
import { Questions } from "./questions.js";
import { Relay } from "./relay.js";
import { playerStatus } from "./status.js";
import { ViewCache } from "./view.js";
import { Writer } from "./writer.js";

/** How long a tab that has just opened says "connecting" rather than what is wrong. */
const GRACE_MS = 2_000;
/** How often a tab without a connection asks again for a writer. Foundry's socket can lose packets. */
const SEEK_MS = 5_000;
const DISPUTE_MS = 1_000;

/**
 * One tab's way to the service: its own connection if it has one, and the writer's if not.
 *
 * Events: `status`; `view`, with the changed parts; `answer`, with `{answer, command, late}`.
 */
export class Link extends EventTarget {
  /** @type {FrameOf<"conflict"> | null} */
  conflict = null;
  /** @type {Reading | null} */
  #reading = null;
  /** The service has answered this connection's claim. */
  #settled = false;
  #starting = true;
  #closing = false;
  /** @type {"current" | "unknown" | "behind"} This tab's copy of the world. Only a current one writes. */
  #copy = "current";
  /** @type {Status} */
  #announced = "connecting";
  /** @type {GmState} What the other tabs were last told of this one's connection. */
  #toldState = "connecting";
  #world;
  #connection;
  #questions;
  #writer;
  #checkpoints;
  /** @type {FrameOf<"conflict"> | null} A conflict that may still clear up by itself. */
  #dispute = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #seeking;

  /**
   * @param {World} world
   * @param {typeof WebSocket} Socket
   */
  constructor(world, Socket) {
    super();
    this.#world = world;
    this.#checkpoints = new Checkpoints(world);
    this.view = new ViewCache(world.store);
    this.#connection = new Connection(Socket, {
      frame: (frame) => this.#fromService(frame),
      closed: () => this.#closed(),
    });
    this.#questions = new Questions(
      (frame) => this.#send(frame),
      () => world.t("status.no_service"),
    );
    this.#writer = new Writer(world, {
      send: (frame) => this.#connection.send(frame),
      ask: (question) => this.#questions.ask(question),
      restart: () => this.connect(),
    });
    this.commands = new Commands(world, {
      obstacle: () => (this.status === "live" ? "" : world.t(`status.${this.status}`)),
      send: (frame) => this.#send(frame),
      doubted: () => this.#doubt(),
      answered: (answer, command, late) => this.#emit("answer", { answer, command, late }),
    });
    this.relay = new Relay(world, {
      writing: () => (this.reporter ? this.#reading : null),
      state: () => this.#ownState(),
      forward: (frame) => {
        this.reporter?.users(); // The service must know of a user before it hears from them.
        this.#connection.send(frame);
      },
      receive: (frame, current) => this.#deliver(frame, current && !this.direct),
      moved: () => this.#writerMoved(),
      learnt: () => this.#changed(),
      dismissed: () => this.#forget(),
    });
  }

  /** @returns {Status} */
  get status() {
    if (!this.#world.online()) return "no_foundry";
    if (this.#copy === "behind") return "behind";
    if (this.conflict) return "conflict";
    if (this.view.fresh && (this.direct ? this.#settled : this.relay.writer)) return "live";
    if (this.direct || this.relay.writer) return "connecting";
    if (this.#world.left() && !this.pairing) return "left";
    if (this.relay.check.fault && !this.pairing) return this.relay.check.fault;
    if (this.#world.user.gm) return this.#ownState();
    return playerStatus(this.relay.gmStates(), Boolean(this.#world.checkpoint() ?? this.view.parts.table));
  }

  /** @returns {GmState} */
  #ownState() {
    if (this.#copy === "behind") return "behind";
    if (this.conflict) return "conflict";
    if (this.#starting || this.#closing || this.direct || this.#connection.firstTry) return "connecting";
    if (!this.pairing) return "unpaired";
    return this.refusal ? "refused" : "no_service";
  }

  /** @returns {Pairing | null} */
  get pairing() {
    return this.#world.user.gm ? this.#world.store.get("pairing") : null;
  }

  /** @returns {Pairing | null} Also after leaving: its token shows that this browser may come back. */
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

  /** Where facts go. Only the writer has one. */
  get reporter() {
    return this.#writer.reporter;
  }

  get reading() {
    return this.direct ? this.#reading : (this.relay.writer?.reading ?? null);
  }

  start() {
    setTimeout(() => {
      this.#starting = false;
      this.#changed();
    }, GRACE_MS);
    this.relay.seek();
    if (this.#world.left()) this.#forget();
    else this.connect();
  }

  /** Stores a pairing, if one is given, and connects anew with the stored one. */
  connect(pairing = this.pairing) {
    this.#world.store.set("pairing", pairing);
    if (pairing) {
      this.#world.store.set("former_pairing", null);
      const { user } = this.#world;
      const hello = { token: pairing.token, user: user.id, world: this.#world.describe() };
      this.#connection.start(socketUrl(pairing.address), hello);
    } else this.#connection.stop();
    this.#changed();
  }

  /** Resolves once the attempt to connect that is under way has come to something. */
  async outcome() {
    while (this.#connection.trying || (this.direct && this.status === "connecting")) {
      await new Promise((resolve) => this.addEventListener("status", resolve, { once: true }));
    }
  }

  /** The tab is closing. The others learn at once that they must find another writer. */
  close() {
    this.#closing = true;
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
      this.#compareCopy();
      this.#connection.check();
    } else {
      if (this.pairing && this.#copy === "current") this.#copy = "unknown";
      this.#connection.send({ type: "release" });
      this.conflict = null;
      this.#resign();
    }
    if (!this.direct) this.view.fresh = false;
    this.relay.seek();
    this.#changed();
  }

  usersChanged() {
    this.reporter?.users();
    this.relay.usersChanged();
    this.#changed();
  }

  checkpointChanged() {
    const overwritten = this.#checkpoints.overwritten();
    if (overwritten) this.#writer.save(overwritten);
    if (!this.#writer.leased) this.#claim();
    this.#changed();
  }

  /** @param {Json} question */
  async ask(question) {
    if (!this.direct && !this.relay.writer) throw new Error(this.#world.t(`status.${this.status}`));
    return this.#questions.ask(question);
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
    this.#forget();
    await this.#writer.idle();
    await this.#world.setLeft(true);
  }

  /** An answer is overdue, so the connection or the writer must show that it is still there. */
  #doubt() {
    if (!this.direct) this.relay.seek();
    this.wake();
  }

  #forget() {
    this.#world.store.set("former_pairing", this.lastPairing);
    this.connect(null);
    this.#world.store.set("commands", null);
    this.#emit("view", this.view.apply({ whole: true, parts: {} }));
    this.view.fresh = false;
    this.#changed();
  }

  /** @param {Json} frame */
  #send(frame) {
    if (this.direct) this.#connection.send(frame);
    else this.relay.up(frame);
  }

  async #compareCopy() {
    if (this.#copy === "unknown") {
      const behind = await this.#world.behind().catch(() => true);
      if (!this.#world.online()) return;
      this.#copy = behind ? "behind" : "current";
    }
    this.#claim();
    this.#changed();
  }

  #claim() {
    if (!this.#world.online() || this.#copy !== "current") return;
    this.#connection.send({ type: "claim", checkpoint: this.#checkpoints.latest() });
  }

  /** @param {Frame} frame */
  #fromService(frame) {
    if (frame.type === "welcome") {
      this.#reading = { watch: frame.watch, pcTypes: frame.pc_types };
      this.#claim();
    } else if (frame.type === "lease") this.#leased(frame);
    else if (frame.type === "conflict") this.#disputed(frame);
    else if (frame.type === "effects") this.#writer.take(frame);
    else {
      if (this.#writer.leased) this.#passOn(frame);
      this.#deliver(frame, true);
    }
    if (frame.type !== "effects") this.#changed();
  }

  /**
   * The writer's latest checkpoint may not have reached this tab, which claims again when it does.
   * So a conflict is shown only once it has lasted, and Foundry's server has been heard from.
   * @param {FrameOf<"conflict">} conflict
   */
  async #disputed(conflict) {
    this.#resign();
    this.#dispute = conflict;
    await this.#world.behind().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, DISPUTE_MS));
    if (this.#dispute !== conflict) return;
    this.conflict = conflict;
    this.#changed();
  }

  /** @param {FrameOf<"lease">} lease */
  #leased(lease) {
    this.conflict = this.#dispute = null;
    if (!this.#reading || this.#copy !== "current") return;
    if (!lease.held) {
      this.#resign();
      this.#settled = true;
      return;
    }
    this.#reading = { ...this.#reading, watch: lease.watch };
    if (!this.reporter) this.#settled = false;
    this.#writer.begin(lease, this.#reading, () => {
      this.#settled = true;
      this.relay.announce();
      if (this.#world.left()) this.#world.setLeft(false);
      this.#changed();
    });
  }

  #resign() {
    const wrote = this.reporter;
    this.#writer.end();
    this.#dispute = null;
    this.#settled = false;
    if (wrote) this.relay.announce();
  }

  #closed() {
    const wasOpen = this.#reading;
    this.#resign();
    this.conflict = this.#reading = null;
    if (wasOpen) {
      this.view.fresh = false;
      this.#questions.abandon();
      this.relay.seek();
    }
    this.#changed();
  }

  #writerMoved() {
    if (this.direct) return;
    this.view.fresh = false;
    if (this.relay.writer) this.relay.up({ type: "refresh" });
    else this.#questions.abandon();
    this.#changed();
  }

  /** @param {Frame} frame */
  #passOn(frame) {
    if (frame.type === "views") {
      for (const view of frame.views) this.relay.down({ type: "views", views: [view] }, view.to);
    } else if ("user" in frame && frame.user) this.relay.down(frame, [frame.user]);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} withViews Views come by one way only, or an older one could come last.
   */
  #deliver(frame, withViews) {
    const me = this.#world.user.id;
    if (frame.type === "views" && withViews) {
      for (const view of frame.views) if (view.to.includes(me)) this.#show(view);
    }
    if ("id" in frame && (frame.user ?? me) === me) deliverOutcome(frame, this.commands, this.#questions);
  }

  /** @param {View} view */
  #show(view) {
    const changed = this.view.apply(view);
    if (changed.length) this.#emit("view", changed);
    this.#changed();
  }

  #changed() {
    const [before, status] = [this.#announced, this.status];
    this.#announced = status;
    if (status === "live" && before !== "live") {
      this.#starting = false;
      this.commands.resume();
    }
    if (this.#world.user.gm && this.#toldState !== this.#ownState()) {
      this.#toldState = this.#ownState();
      if (!this.reporter) this.relay.announce();
    }
    this.#seeking ??= status === "live" || this.direct ? undefined : this.#seekLater();
    this.#emit("status", status);
  }

  #seekLater() {
    return setTimeout(() => {
      this.#seeking = undefined;
      if (this.status !== "live" && !this.direct) this.relay.seek();
      this.#changed();
    }, SEEK_MS);
  }

  /**
   * @param {string} type
   * @param {unknown} detail
   */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * @param {"status" | "view" | "answer"} type
   * @param {(detail: Json[string]) => void} listener
   */
  on(type, listener) {
    this.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }
}
