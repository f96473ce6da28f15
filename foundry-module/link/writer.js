/**
 * @import { Checkpoint } from "../protocol.js"
 * @import { Effect, FrameOf, Json } from "../types.js"
 * @import { Reading, World } from "./world.js"
 * @typedef {object} Service
 * @property {(frame: Json) => void} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {() => void} restart Reconnects, so that unacknowledged effects come again.
 */
import { carryOut } from "./effects.js";
import { CannotLand } from "./markers.js";
import { Unanswered } from "./questions.js";
import { Reporter } from "./reporter.js";
import { Term } from "./term.js";

const CHECKPOINT_MS = 3_000;
/** How long Foundry may leave a write unanswered before it is tried anew. */
const PATIENCE_MS = 30_000;
const LONGEST_ERROR = 500;

/** The work of the one tab that holds the lease: catch up, report facts, carry out effects. */
export class Writer {
  /** @type {Reporter | null} Present while this tab holds the lease and has caught up. */
  reporter = null;

  /** @type {Term | null} A job of an older one is dropped. */
  #term = null;
  /** @type {Reading | null} */
  #reading = null;
  #queue = Promise.resolve();
  /** @type {Checkpoint | null} */
  #unsaved = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #rest;
  /** @type {Map<string, string | undefined>} Outlasts a reporter, as the effects in the queue do. */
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
   * @param {FrameOf<"lease">} lease
   * @param {Reading} reading
   * @param {() => void} caughtUp
   */
  begin(lease, reading, caughtUp) {
    this.#term ??= new Term(this.#service.ask);
    this.#reading = reading;
    const catchUp = () => {
      this.reporter = new Reporter(this.#world, this.#service.send, reading, this.#editors);
      this.reporter.catchUp(lease);
      caughtUp();
    };
    // A write from an earlier lease may still be on its way, and the catch-up must see it.
    if (this.reporter) catchUp();
    else {
      this.#enqueue(catchUp);
      this.#enqueue(() => this.#world.removeOldMirrors(lease.actors));
    }
  }

  /** It holds the lease, though it may not have caught up yet. */
  get leased() {
    return Boolean(this.#term);
  }

  end() {
    if (this.#term) this.#term.over = true;
    this.#term = this.reporter = this.#unsaved = null;
    clearTimeout(this.#rest);
    this.#rest = undefined;
    // A write that Foundry's socket took down with it is never answered.
    if (!this.#world.online()) this.#queue = Promise.resolve();
  }

  /** Resolves once the write that is under way has landed. */
  idle() {
    return this.#queue;
  }

  /** @param {FrameOf<"effects">} frame */
  take({ effects, checkpoint }) {
    if (this.#term) this.#term.latest = Math.max(this.#term.latest, checkpoint.entry);
    for (const effect of effects) this.#enqueue((term) => this.#land(effect, term));
    this.save(checkpoint);
  }

  /**
   * Stores a checkpoint after the work that is queued, at most every few seconds.
   * @param {Checkpoint} checkpoint
   */
  save(checkpoint) {
    this.#enqueue((term) => {
      if (checkpoint.entry >= (this.#unsaved?.entry ?? 0)) this.#unsaved = checkpoint;
      return this.#rest ? undefined : this.#save(term);
    });
  }

  /** @param {(term: Term) => unknown} job */
  #enqueue(job) {
    const term = this.#term;
    if (term) this.#queue = this.#queue.then(() => (term.over ? undefined : this.#run(job, term)));
  }

  /**
   * If the service or Foundry leaves a job waiting, a new lease brings all that is undone again.
   * @param {(term: Term) => unknown} job
   * @param {Term} term
   */
  async #run(job, term) {
    let deadline;
    const overdue = new Promise((_, reject) => {
      deadline = setTimeout(() => reject(new Unanswered()), PATIENCE_MS);
    });
    try {
      await Promise.race([overdue, job(term)]);
    } catch (error) {
      if (!(error instanceof Unanswered)) console.error("Tablewarden |", error);
      else if (!term.over) this.#service.restart();
    } finally {
      clearTimeout(deadline);
    }
  }

  /**
   * @param {Effect} effect
   * @param {Term} term
   */
  async #land(effect, term) {
    /** @type {Json} */
    const ack = { type: "ack", id: effect.id };
    if (effect.kind === "mirror") this.reporter?.watch(effect.document);
    try {
      ack.landed = await this.#tryTwice(effect, term);
    } catch (error) {
      if (error instanceof Unanswered) throw error;
      ack.error = this.#explain(error).slice(0, LONGEST_ERROR);
    }
    if (term.over || !this.#reading) return;
    if (effect.kind === "change") ack.actor = this.#world.actor(effect.document, this.#reading);
    this.#service.send(ack);
    if (effect.kind === "amend") this.reporter?.amended(effect.message, !ack.error);
  }

  /**
   * A failure may only mean that this tab's copy of the world lags: it lacks a message, or a card
   * that a former writer has just posted. An answer from Foundry's server ends the lag.
   * @param {Effect} effect
   * @param {Term} term
   */
  async #tryTwice(effect, term) {
    const { watch } = /** @type {Reading} */ (this.#reading);
    try {
      return await carryOut(this.#world, effect, term, watch);
    } catch (error) {
      if (error instanceof Unanswered || (error instanceof CannotLand && error.message === "vetoed"))
        throw error;
      await this.#world.behind();
      await term.confirm();
      return carryOut(this.#world, effect, term, watch);
    }
  }

  /** @param {unknown} error */
  #explain(error) {
    if (!(error instanceof CannotLand)) return String(error);
    return this.#world.t(`effect.${error.message}`, { path: error.path });
  }

  /** @param {Term} term */
  async #save(term) {
    const checkpoint = this.#unsaved;
    this.#unsaved = null;
    this.#rest = undefined;
    if (!checkpoint) return;
    this.#rest = setTimeout(() => this.#enqueue(() => this.#save(term)), CHECKPOINT_MS);
    await term.confirm();
    await this.#world.saveCheckpoint(checkpoint);
    if (!term.over) this.#service.send({ type: "saved", checkpoint });
  }
}
