/**
 * @import { FrameOf, Json } from "../types.js"
 * @import { WatchList, World } from "./world.js"
 * @import { Writer } from "./writer.js"
 * @typedef {object} ClaimHandlers
 * @property {(frame: Json) => void} send Sends over this tab's own connection.
 * @property {() => void} roleChanged This tab has become the writer, or has stopped being it.
 * @property {() => void} changed
 */
import { Checkpoints } from "./checkpoints.js";

/** How long a conflict must last before the GM is shown it. */
const CONFLICT_DELAY_MS = 1_000;

/** A GM's tab's claim to the lease. It starts and stops the tab's `Writer` as the service answers. */
export class LeaseClaim {
  /** @type {FrameOf<"conflict"> | null} The world and the ledger disagree, so nobody may write. */
  conflict = null;
  /** @type {WatchList | null} Known from the service's welcome until the connection closes. */
  watchList = null;
  /** The service has answered the claim, and this tab has caught up if it got the lease. */
  answered = false;
  /** @type {"current" | "unknown" | "behind"} This tab's copy of the world. Only a current one writes. */
  worldCopy = "current";

  /** @type {FrameOf<"conflict"> | null} A conflict that may still clear up by itself. */
  #possibleConflict = null;
  #world;
  #writer;
  #handlers;
  #checkpoints;

  /**
   * @param {World} world
   * @param {Writer} writer
   * @param {ClaimHandlers} handlers
   */
  constructor(world, writer, handlers) {
    this.#world = world;
    this.#writer = writer;
    this.#handlers = handlers;
    this.#checkpoints = new Checkpoints(world);
  }

  /** @param {FrameOf<"welcome">} frame */
  onWelcome({ watch, pc_types }) {
    this.watchList = { watch, pcTypes: pc_types };
    this.#claim();
  }

  /** @param {FrameOf<"lease">} lease */
  onLease(lease) {
    this.conflict = this.#possibleConflict = null;
    if (!this.watchList || this.worldCopy !== "current") return;
    if (!lease.held) {
      this.#stopWriting();
      this.answered = true;
      return;
    }
    this.watchList = { ...this.watchList, watch: lease.watch };
    if (!this.#writer.reporter) this.answered = false;
    this.#writer.begin(lease, this.watchList, () => {
      this.answered = true;
      this.#handlers.roleChanged();
      if (this.#world.left()) this.#world.setLeft(false);
      this.#handlers.changed();
    });
  }

  /**
   * The writer's latest checkpoint may not have reached this tab, which claims again when it does.
   * So a conflict is shown only once it has lasted, and Foundry's server has been heard from.
   * @param {FrameOf<"conflict">} conflict
   */
  async onConflict(conflict) {
    this.#stopWriting();
    this.#possibleConflict = conflict;
    await this.#world.behind().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, CONFLICT_DELAY_MS));
    if (this.#possibleConflict !== conflict) return;
    this.conflict = conflict;
    this.#handlers.changed();
  }

  onConnectionClosed() {
    this.#stopWriting();
    this.conflict = this.watchList = null;
  }

  onCheckpointChanged() {
    const overwritten = this.#checkpoints.overwritten();
    if (overwritten) this.#writer.save(overwritten);
    if (!this.#writer.leased) this.#claim();
  }

  /** @param {boolean} paired Only a paired tab could write, so only its copy of the world matters. */
  onFoundryLost(paired) {
    if (paired && this.worldCopy === "current") this.worldCopy = "unknown";
    this.#handlers.send({ type: "release" });
    this.conflict = null;
    this.#stopWriting();
  }

  /** Claims again, unless this tab missed writes while Foundry's socket was down. */
  async onFoundryBack() {
    if (this.worldCopy === "unknown") {
      const behind = await this.#world.behind().catch(() => true);
      if (!this.#world.online()) return;
      this.worldCopy = behind ? "behind" : "current";
    }
    this.#claim();
    this.#handlers.changed();
  }

  #claim() {
    if (!this.#world.online() || this.worldCopy !== "current") return;
    this.#handlers.send({ type: "claim", checkpoint: this.#checkpoints.latest() });
  }

  #stopWriting() {
    const wasWriting = Boolean(this.#writer.reporter);
    this.#writer.end();
    this.#possibleConflict = null;
    this.answered = false;
    if (wasWriting) this.#handlers.roleChanged();
  }
}
