/**
 * @import { Checkpoint, Effect, FrameOf, Json } from "../protocol.js"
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

const CHECKPOINT_MS = 3_000;
const LONGEST_ERROR = 500;

/** The work of the one tab that holds the lease: catch up, report facts, carry out effects. */
export class Writer {
  /** @type {Reporter | null} Present while this tab holds the lease and has caught up. */
  reporter = null;

  /** @type {{reading: Reading} | null} Stands for one lease; a job of an older one is dropped. */
  #term = null;
  #queue = Promise.resolve();
  /** @type {Checkpoint | null} */
  #unsaved = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #rest;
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
  begin({ cursor, actors }, reading, caughtUp) {
    this.#term = Object.assign(this.#term ?? {}, { reading });
    const catchUp = () => {
      this.reporter = new Reporter(this.#world, this.#service.send, reading);
      this.reporter.catchUp(cursor, actors);
      caughtUp();
    };
    // A write from an earlier lease may still be on its way, and the catch-up must see it.
    if (this.reporter) catchUp();
    else this.#enqueue(catchUp);
  }

  end() {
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
    for (const effect of effects) this.#enqueue(() => this.#land(effect));
    this.#enqueue(() => {
      this.#unsaved = checkpoint;
      return this.#rest ? undefined : this.#save();
    });
  }

  /** @param {() => unknown} job */
  #enqueue(job) {
    const term = this.#term;
    this.#queue = this.#queue
      .then(async () => void (term && term === this.#term && (await job())))
      .catch((error) => console.error("Tablewarden |", error));
  }

  /** @param {Effect} effect */
  async #land(effect) {
    const term = this.#term;
    /** @type {Json} */
    const ack = { type: "ack", id: effect.id };
    if (effect.kind === "mirror") this.reporter?.watch(effect.document);
    try {
      ack.landed = await carryOut(this.#world, effect, this.#service.ask);
    } catch (error) {
      if (error instanceof Unanswered && term === this.#term) return this.#service.restart();
      ack.error = this.#explain(error).slice(0, LONGEST_ERROR);
    }
    if (!term || term !== this.#term) return;
    if (effect.kind === "change") ack.actor = this.#world.actor(effect.document, term.reading);
    this.#service.send(ack);
  }

  /** @param {unknown} error */
  #explain(error) {
    if (!(error instanceof CannotLand)) return String(error);
    return this.#world.t(`effect.${error.message}`, { path: error.path });
  }

  async #save() {
    const [term, checkpoint] = [this.#term, this.#unsaved];
    this.#unsaved = null;
    this.#rest = undefined;
    if (!checkpoint) return;
    this.#rest = setTimeout(() => this.#enqueue(() => this.#save()), CHECKPOINT_MS);
    await this.#world.saveCheckpoint(checkpoint);
    if (term === this.#term) this.#service.send({ type: "saved", checkpoint });
  }
}
