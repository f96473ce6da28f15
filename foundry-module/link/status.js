/**
 * @import { LeaseClaim } from "./claim.js"
 * @import { Connection } from "./connection.js"
 * @import { Link } from "./link.js"
 * @import { SocketFault } from "./socket-check.js"
 * @import { World } from "./world.js"
 * @typedef {"behind" | "conflict" | "connecting" | "unpaired" | "refused" | "no_service"} GmState
 *   How a GM's own connection to the service stands.
 * @typedef {GmState | SocketFault | "live" | "no_foundry" | "no_gm" | "gm_not_connected"
 *   | "not_set_up" | "left"} Status
 */

/** How long a tab that has just opened says "connecting" rather than what is wrong. */
const GRACE_MS = 2_000;
/** How often a tab without a connection asks again for a writer. Foundry's socket can lose packets. */
const FIND_WRITER_MS = 5_000;
/** @type {GmState[]} The states of a GM that also explain a player's status, the most telling first. */
const SHARED_STATES = ["conflict", "connecting", "no_service"];

/** Works out whether a tab can send commands, or why not, and does what a change of that calls for. */
export class StatusMonitor {
  /** The tab is closing. */
  closing = false;
  #starting = true;
  #wasLive = false;
  /** @type {GmState} What the other tabs were last told of this one's connection. */
  #announced = "connecting";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #findWriterTimer;
  #world;
  #link;
  #connection;
  #claim;

  /**
   * @param {World} world
   * @param {Link} link
   * @param {Connection} connection
   * @param {LeaseClaim} claim
   */
  constructor(world, link, connection, claim) {
    this.#world = world;
    this.#link = link;
    this.#connection = connection;
    this.#claim = claim;
  }

  /** @returns {Status} */
  get status() {
    const { direct, relay, view } = this.#link;
    if (!this.#world.online()) return "no_foundry";
    if (this.#claim.worldCopy === "behind") return "behind";
    if (this.#claim.conflict) return "conflict";
    if (view.fresh && (direct ? this.#claim.answered : relay.writer)) return "live";
    if (direct || relay.writer) return "connecting";
    if (this.#world.left() && !this.#link.pairing) return "left";
    if (relay.check.fault && !this.#link.pairing) return relay.check.fault;
    if (this.#world.user.gm) return this.gmState;
    if (!this.#world.checkpoint() && !view.parts.table) return "not_set_up";
    const gmStates = relay.gmStates();
    if (!gmStates.length) return "no_gm";
    return SHARED_STATES.find((state) => gmStates.includes(state)) ?? "gm_not_connected";
  }

  /** @returns {GmState} */
  get gmState() {
    const { open, firstTry, refusal } = this.#connection;
    if (this.#claim.worldCopy === "behind") return "behind";
    if (this.#claim.conflict) return "conflict";
    if (this.#starting || this.closing || open || firstTry) return "connecting";
    if (!this.#link.pairing) return "unpaired";
    return refusal ? "refused" : "no_service";
  }

  start() {
    setTimeout(() => {
      this.#starting = false;
      this.update();
    }, GRACE_MS);
  }

  /** Call this after anything that the status depends on has changed. */
  update() {
    const { status } = this;
    const link = this.#link;
    const becameLive = status === "live" && !this.#wasLive;
    this.#wasLive = status === "live";
    if (becameLive) {
      this.#starting = false;
      link.commands.resume();
    }
    if (this.#world.user.gm && this.#announced !== this.gmState) {
      this.#announced = this.gmState;
      if (!link.reporter) link.relay.announce();
    }
    if (status !== "live" && !link.direct) this.#findWriterTimer ??= this.#findWriterLater();
    link.emit("status", status);
  }

  #findWriterLater() {
    return setTimeout(() => {
      this.#findWriterTimer = undefined;
      if (this.status !== "live" && !this.#link.direct) this.#link.relay.findWriter();
      this.update();
    }, FIND_WRITER_MS);
  }
}
