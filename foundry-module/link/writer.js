/**
 * @import { Checkpoint } from "../protocol.js"
 * @import { Effect, FrameOf, Json } from "../types.js"
 * @import { WatchList, World } from "./world.js"
 * @typedef {object} Service
 * @property {(frame: Json) => void} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {() => void} restart Reconnects, so that unacknowledged effects come again.
 */
import { applyEffect } from "./effects.js";
import { EffectFailed } from "./failure.js";
import { Lease } from "./lease.js";
import { Unanswered } from "./questions.js";
import { Reporter } from "./reporter.js";

const CHECKPOINT_MS = 3_000;
/** How long Foundry may leave a write unanswered before it is tried anew. */
const TIMEOUT_MS = 30_000;
const MAX_ERROR_LENGTH = 500;

/** The work of the one tab that holds the lease: catch up, report facts, carry out effects. */
export class Writer {
  /** @type {Reporter | null} Present while this tab holds the lease and has caught up. */
  reporter = null;

  /** @type {Lease | null} The current lease. Jobs that were queued under an older one are dropped. */
  #lease = null;
  /** @type {WatchList | null} */
  #watchList = null;
  #queue = Promise.resolve();
  /** @type {Checkpoint | null} */
  #unsaved = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #saveTimer;
  /** @type {Map<string, string | undefined>} Who last edited each message. It outlasts a reporter, as queued effects do. */
  #editors = new Map();
  #world;
  #service;

  /**
   * @param {World} world
   * @param {Service} service
   */
  constructor(world, service) {
    this.#world = world;
    this.#service = service;
  }

  /**
   * @param {FrameOf<"lease">} frame
   * @param {WatchList} watchList
   * @param {() => void} caughtUp
   */
  begin(frame, watchList, caughtUp) {
    this.#lease ??= new Lease(this.#service.ask);
    this.#watchList = watchList;
    const catchUp = () => {
      this.reporter = new Reporter(this.#world, this.#service.send, watchList, this.#editors);
      this.reporter.catchUp(frame);
      caughtUp();
    };
    // A write from an earlier lease may still be on its way, and the catch-up must see it.
    if (this.reporter) catchUp();
    else {
      this.#enqueue(catchUp);
      this.#enqueue(() => this.#world.removeOldMirrors(frame.actors));
    }
  }

  /** This tab holds the lease, though it may not have caught up yet. */
  get leased() {
    return Boolean(this.#lease);
  }

  end() {
    if (this.#lease) this.#lease.ended = true;
    this.#lease = this.reporter = this.#unsaved = null;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    // A write that Foundry's socket took down with it is never answered.
    if (!this.#world.online()) this.#queue = Promise.resolve();
  }

  /** Resolves once the write that is under way has landed. */
  idle() {
    return this.#queue;
  }

  /** @param {FrameOf<"effects">} frame */
  onEffects({ effects, checkpoint }) {
    if (this.#lease) this.#lease.latestEntry = Math.max(this.#lease.latestEntry, checkpoint.entry);
    for (const effect of effects) this.#enqueue((lease) => this.#applyAndAck(effect, lease));
    this.save(checkpoint);
  }

  /**
   * Stores a checkpoint after the work that is queued, at most every few seconds.
   * @param {Checkpoint} checkpoint
   */
  save(checkpoint) {
    this.#enqueue(async (lease) => {
      if (checkpoint.entry >= (this.#unsaved?.entry ?? 0)) this.#unsaved = checkpoint;
      if (!this.#saveTimer) await this.#save(lease);
    });
  }

  /** @param {(lease: Lease) => unknown} job */
  #enqueue(job) {
    const lease = this.#lease;
    if (lease) this.#queue = this.#queue.then(() => (lease.ended ? undefined : this.#run(job, lease)));
  }

  /**
   * If the service or Foundry leaves a job waiting, a new lease brings all that is undone again.
   * @param {(lease: Lease) => unknown} job
   * @param {Lease} lease
   */
  async #run(job, lease) {
    let deadline;
    const overdue = new Promise((_, reject) => {
      deadline = setTimeout(() => reject(new Unanswered()), TIMEOUT_MS);
    });
    try {
      await Promise.race([overdue, job(lease)]);
    } catch (error) {
      if (!(error instanceof Unanswered)) console.error("Tablewarden |", error);
      else if (!lease.ended) this.#service.restart();
    } finally {
      clearTimeout(deadline);
    }
  }

  /**
   * @param {Effect} effect
   * @param {Lease} lease
   */
  async #applyAndAck(effect, lease) {
    /** @type {Json} */
    const ack = { type: "ack", id: effect.id };
    if (effect.kind === "mirror") this.reporter?.watch(effect.document);
    try {
      ack.landed = await this.#tryTwice(effect, lease);
    } catch (error) {
      if (error instanceof Unanswered) throw error;
      ack.error = this.#explain(error).slice(0, MAX_ERROR_LENGTH);
    }
    if (lease.ended || !this.#watchList) return;
    if (effect.kind === "change") ack.actor = this.#world.actor(effect.document, this.#watchList);
    this.#service.send(ack);
    if (effect.kind === "amend") this.reporter?.amended(effect.message, !ack.error);
  }

  /**
   * A failure may only mean that this tab's copy of the world lags: it lacks a message, or a card
   * that a former writer has just posted. An answer from Foundry's server ends the lag.
   * @param {Effect} effect
   * @param {Lease} lease
   */
  async #tryTwice(effect, lease) {
    const { watch } = /** @type {WatchList} */ (this.#watchList);
    try {
      return await applyEffect(this.#world, effect, lease, watch);
    } catch (error) {
      if (error instanceof Unanswered || (error instanceof EffectFailed && error.reason === "vetoed"))
        throw error;
      await this.#world.behind();
      await lease.confirm();
      return applyEffect(this.#world, effect, lease, watch);
    }
  }

  /** @param {unknown} error */
  #explain(error) {
    if (!(error instanceof EffectFailed)) return String(error);
    return this.#world.t(`effect.${error.reason}`, { path: error.path });
  }

  /** @param {Lease} lease */
  async #save(lease) {
    const checkpoint = this.#unsaved;
    this.#unsaved = null;
    this.#saveTimer = undefined;
    if (!checkpoint) return;
    this.#saveTimer = setTimeout(() => this.#enqueue(() => this.#save(lease)), CHECKPOINT_MS);
    await lease.confirm();
    await this.#world.saveCheckpoint(checkpoint);
    if (!lease.ended) this.#service.send({ type: "saved", checkpoint });
  }
}
