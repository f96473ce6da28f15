/** @typedef {{html?: string, chapter?: number, chapters?: {number: number, title: string}[]}} Review */

import { t } from "../foundry/settings.js";
import { h } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";
import { Window } from "./window.js";

/** This user's edition of the review, for those who cannot reach the service's own pages. */
export class ReviewWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-review",
    window: { title: "TABLEWARDEN.review.title", resizable: true },
    position: { width: 820, height: 620 },
  };

  #review = signal(/** @type {Review} */ ({}));

  /** @override */
  async open() {
    await super.open();
    await this.#load(null);
  }

  /** @param {number | null} chapter */
  #load(chapter) {
    return this.attempt(async () => {
      this.#review.value = await this.link.ask({ kind: "review", chapter });
    });
  }

  /** @override */
  draw() {
    const { html, chapter, chapters = [] } = this.#review.value;
    const choice = h(
      "select",
      { value: String(chapter), onInput: (event) => this.#load(Number(event.target.value)) },
      chapters.map(({ number, title }) => h("option", { value: String(number) }, title)),
    );
    return [
      h("div.tw-top", {}, this.drawProblem()),
      html && h("iframe.tw-review", { sandbox: "", title: t("review.title"), srcdoc: html }),
      chapters.length > 1 && h("div.tw-foot", {}, h("label", {}, t("review.chapter"), choice)),
    ];
  }
}
