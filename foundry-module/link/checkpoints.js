/**
 * @import { Checkpoint } from "../protocol.js"
 * @import { World } from "./world.js"
 */

/**
 * The world's checkpoint, as this page has seen it move. Restoring a world reloads every page, so
 * a checkpoint that goes back under an open one is a former writer's late write.
 */
export class Checkpoints {
  /** @type {Checkpoint | null} */
  #latest = null;
  #world;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
  }

  latest() {
    const stored = this.#world.checkpoint();
    const seen = this.#latest ?? this.#beforeReload(stored);
    const wentBack = seen && seen.epoch === stored?.epoch && seen.entry > stored.entry;
    this.#latest = wentBack ? seen : stored;
    this.#world.store.set("overwritten", wentBack ? { seen, stored } : null);
    return this.#latest;
  }

  /**
   * The page may be reloaded before a writer has put the checkpoint right.
   * @param {Checkpoint | null} stored
   * @returns {Checkpoint | null}
   */
  #beforeReload(stored) {
    const note = this.#world.store.get("overwritten");
    return note && note.stored.entry === stored?.entry ? note.seen : null;
  }

  /** The latest checkpoint, if the world no longer has it. */
  overwritten() {
    const latest = this.latest();
    return latest?.entry === this.#world.checkpoint()?.entry ? null : latest;
  }
}
