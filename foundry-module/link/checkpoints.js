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
    const [seen, stored] = [this.#latest, this.#world.checkpoint()];
    if (!seen || seen.epoch !== stored?.epoch || seen.entry <= stored.entry) this.#latest = stored;
    return this.#latest;
  }

  /** The latest one, if the world no longer has it. */
  overwritten() {
    const latest = this.latest();
    return latest?.entry === this.#world.checkpoint()?.entry ? null : latest;
  }
}
