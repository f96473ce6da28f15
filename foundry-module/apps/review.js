/** @import { Link } from "../link/link.js" */
import { t } from "../foundry/settings.js";
import { h } from "../ui/dom.js";
import { Window } from "./window.js";

/** This user's edition of the review, for those who cannot reach the service's own pages. */
export class ReviewWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-review",
    window: { title: "TABLEWARDEN.review.title", resizable: true },
    position: { width: 820, height: 620 },
  };

  /** @type {{html?: string, chapter?: number, chapters?: {number: number, title: string}[]}} */
  #review = {};
  #link;

  /** @param {Link} link */
  constructor(link) {
    super();
    this.#link = link;
  }

  /** @override */
  async open() {
    await super.open();
    await this.#load(null);
  }

  /** @param {number | null} chapter */
  #load(chapter) {
    return this.attempt(async () => {
      this.#review = await this.#link.ask({ kind: "review", chapter });
    });
  }

  /** @override */
  draw() {
    const { html, chapter, chapters = [] } = this.#review;
    const choice = h(
      "select",
      { value: String(chapter), oninput: (event) => this.#load(Number(event.target.value)) },
      chapters.map(({ number, title }) => h("option", { value: String(number) }, title)),
    );
    return [
      h("div.tw-top", {}, this.drawProblem()),
      html && h("iframe.tw-review", { sandbox: true, title: t("review.title"), srcdoc: html }),
      chapters.length > 1 && h("div.tw-foot", {}, h("label", {}, t("review.chapter"), choice)),
    ];
  }
}
