/**
 * @import { FrameOf } from "../types.js"
 * @import { Link } from "../link/link.js"
 */
import { actorFact, allActors, ourFlags } from "../foundry/facts.js";
import { button, h, text } from "../ui/dom.js";

/** The choices of a conflict between the world and the ledger, each with what it would lose. */
export class ConflictChoices {
  /** @type {FrameOf<"conflict"> | null} The conflict that `#losses` describes. */
  #conflict = null;
  /** @type {Map<string, string[]>} By choice. */
  #losses = new Map();
  #link;
  #window;

  /**
   * @param {Link} link
   * @param {{redraw(): void, attempt(action: () => Promise<void>): unknown}} window
   */
  constructor(link, window) {
    this.#link = link;
    this.#window = window;
  }

  draw() {
    const { conflict } = this.#link;
    if (conflict !== this.#conflict) {
      this.#conflict = conflict;
      this.#losses = new Map();
      for (const { value } of conflict?.choices ?? []) this.#preview(value);
    }
    return conflict?.choices.map(({ value, label }) => {
      const losses = this.#losses.get(value);
      const resolve = () => this.#window.attempt(() => this.#link.resolve(value, this.#mirroredActors()));
      const region = { tabindex: 0, "aria-label": label };
      return h(
        "div.tw-conflict-choice",
        { key: value },
        button(label, resolve, { "aria-disabled": String(!losses) }),
        losses?.length ? h("ul", region, ...losses.map((line) => text("li", line))) : null,
      );
    });
  }

  /** @param {string} choice */
  async #preview(choice) {
    const losses = this.#losses;
    const question = { kind: "resolve", choice, actors: this.#mirroredActors(), preview: true };
    try {
      losses.set(choice, (await this.#link.ask(question)).lines);
    } catch (error) {
      losses.set(choice, [/** @type {Error} */ (error).message]);
    }
    this.#window.redraw();
  }

  #mirroredActors() {
    const { reading } = this.#link;
    const mirrored = allActors().filter((actor) => ourFlags(actor).mirror?.actor === actor.uuid);
    return reading ? mirrored.map((actor) => actorFact(actor, reading)) : [];
  }
}
