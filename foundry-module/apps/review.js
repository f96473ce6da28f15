/**
 * @import { AskReview } from "../protocol.js"
 * @typedef {{value: string, label: string}} Choice
 * @typedef {object} Review
 * @property {string} [html]
 * @property {number} [chapter]
 * @property {{number: number, title: string}[]} [chapters]
 * @property {Record<string, Choice[]>} [choices]
 * @typedef {Partial<AskReview>} Query
 */

import { t } from "../foundry/settings.js";
import { h, submit } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";
import { Window } from "./window.js";

const CAMPAIGN = "campaign";

/** This user's edition of the review, for those who cannot reach the service's own pages. */
export class ReviewWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-review",
    window: { title: "TABLEWARDEN.review.title", resizable: true },
    position: { width: 820, height: 620 },
  };

  #review = signal(/** @type {Review} */ ({}));
  #query = signal(/** @type {Query} */ ({}));
  /** What the search field holds, which may not have been sent yet. */
  #typed = signal("");
  /** The id of the element to bring into view when the next page has loaded. */
  #anchor = "";
  /** Counts the pages, so that one that reads like the last is still loaded anew. */
  #loads = 0;

  /** @override */
  async open() {
    await super.open();
    await this.#show({});
  }

  /**
   * The service takes one question at a time, so a choice made meanwhile is asked next.
   * @param {Query} query
   */
  #show(query, anchor = "") {
    this.#query.value = query;
    this.#typed.value = query.text ?? "";
    this.#anchor = anchor;
    return this.attempt(async () => {
      let asked;
      let review;
      do {
        asked = this.#query.value;
        review = await this.link.ask({ kind: "review", ...asked });
      } while (asked !== this.#query.value);
      this.#loads++;
      this.#review.value = review;
    });
  }

  /** @param {Query} changes */
  #change(changes) {
    const { entry, page, ...kept } = this.#query.value;
    const chapter = kept.chapter ?? this.#review.value.chapter; // A link to an entry names none.
    const query = { ...kept, chapter, text: this.#typed.value, ...changes };
    const isFiltered = query.character || query.ruleset || query.show || query.text;
    return this.#show(query, isFiltered ? "timeline" : "");
  }

  /**
   * The page runs no script and cannot reach the service, so its links are followed here.
   * @param {HTMLIFrameElement} frame
   */
  #loaded({ contentDocument: page, contentWindow: inner }) {
    if (this.#anchor) inner?.location.replace(`about:srcdoc#${this.#anchor}`);
    page?.addEventListener("click", (event) => {
      const address = /** @type {Element} */ (event.target).closest("a")?.getAttribute("href");
      if (!address || address.startsWith("#")) return;
      event.preventDefault();
      const { pathname, searchParams, hash } = new URL(address, location.origin);
      const field = (/** @type {string} */ name) => searchParams.get(name) ?? "";
      const query = {
        campaign: pathname === `/${CAMPAIGN}`,
        chapter: Number(field("chapter")) || null,
        page: Number(field("page")) || null,
        entry: field("entry"),
        character: field("character"),
        ruleset: field("ruleset"),
        show: field("kind"),
        text: field("text"),
      };
      this.#show(query, hash.slice(1));
    });
  }

  /** @override */
  draw() {
    const { html } = this.#review.value;
    const frame = {
      key: `page-${this.#loads}`,
      sandbox: "allow-same-origin",
      title: t("review.title"),
      srcdoc: html,
      "aria-busy": String(this.busy.value),
      onLoad: (/** @type {Event} */ { target }) => this.#loaded(/** @type {HTMLIFrameElement} */ (target)),
    };
    return [
      h("div.tw-top", {}, this.drawProblem()),
      html && h("iframe.tw-review", frame),
      this.#drawFilters(),
    ];
  }

  #drawFilters() {
    const { chapter, chapters = [], choices } = this.#review.value;
    if (!choices?.kind) return null;
    const query = this.#query.value;
    const parts = [
      { value: CAMPAIGN, label: t("review.campaign") },
      ...chapters.map(({ number, title }) => ({ value: String(number), label: title })),
    ];
    const choosePart = (/** @type {string} */ value) =>
      this.#change(value === CAMPAIGN ? { campaign: true } : { campaign: false, chapter: Number(value) });
    const onSubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      this.#change({});
    };
    const search = h("input", {
      type: "search",
      maxlength: 200,
      value: this.#typed.value,
      onInput: ({ target }) => {
        this.#typed.value = target.value;
      },
    });
    return h(
      "form.tw-foot.tw-filters",
      { role: "search", onSubmit },
      select("chapter", parts, query.campaign ? CAMPAIGN : String(query.chapter ?? chapter), choosePart),
      select("character", choices.character, query.character, (character) => this.#change({ character })),
      select("ruleset", choices.ruleset, query.ruleset, (ruleset) => this.#change({ ruleset })),
      select("kind", choices.kind, query.show, (show) => this.#change({ show })),
      h("label", { key: "text" }, t("review.search"), search),
      submit(t("review.filter"), false),
    );
  }
}

/**
 * @param {string} name
 * @param {Choice[]} choices
 * @param {string | undefined} chosen
 * @param {(value: string) => unknown} choose
 */
function select(name, choices, chosen, choose) {
  const options = choices.map(({ value, label }) => h("option", { key: value, value }, label));
  const menu = h(
    "select",
    { name, value: chosen ?? "", onInput: ({ target }) => choose(target.value) },
    options,
  );
  return h("label", { key: name }, t(`review.${name}`), menu);
}
