/**
 * @import { FrameOf } from "../types.js"
 * @import { Window } from "./window.js"
 */

import { actorFact, allActors, hasOwnMirror } from "../foundry/facts.js";
import { button, h, text } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";

/** The choices of a conflict between the world and the ledger, each with what it would lose. */
export class ConflictChoices {
  #conflict = signal(/** @type {FrameOf<"conflict"> | null} */ (null));
  /** What each choice would lose, once the service has said. */
  #losses = signal(/** @type {Record<string, string[]>} */ ({}));
  #window;

  /** @param {Window} window */
  constructor(window) {
    this.#window = window;
  }

  /** @param {FrameOf<"conflict"> | null} conflict */
  show(conflict) {
    if (conflict === this.#conflict.value) return;
    this.#losses.value = {};
    this.#conflict.value = conflict;
    for (const { value } of conflict?.choices ?? []) this.#loadLosses(value);
  }

  draw() {
    const { link } = this.#window;
    return this.#conflict.value?.choices.map(({ value, label }) => {
      const losses = this.#losses.value[value];
      const resolve = () => this.#window.attempt(() => link.resolve(value, this.#mirroredActors()));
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
  async #loadLosses(choice) {
    const conflict = this.#conflict.value;
    const question = { kind: "resolve", choice, actors: this.#mirroredActors(), preview: true };
    const { lines } = await this.#window.link.ask(question).catch((error) => ({ lines: [error.message] }));
    if (conflict === this.#conflict.value) this.#losses.value = { ...this.#losses.value, [choice]: lines };
  }

  #mirroredActors() {
    const { watchList } = this.#window.link;
    const mirrored = allActors().filter(hasOwnMirror);
    return watchList ? mirrored.map((actor) => actorFact(actor, watchList)) : [];
  }
}
