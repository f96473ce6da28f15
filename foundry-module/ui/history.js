/**
 * @import { PartOf } from "../types.js"
 * @import { Host } from "./offers.js"
 * @import { Child } from "./elements.js"
 * @typedef {PartOf<"entry">} Entry
 */
import { signal } from "../vendor/signals.js";
import { button, h, text } from "./elements.js";

const FIRST_ENTRIES = 3;

/** The panel's log: the latest entries, which are in the view, and for a GM pages of older ones. */
export class History {
  #expanded = signal(false);
  /** The open page of older entries. */
  #page = signal(/** @type {{entries: Entry[], more: boolean} | null} */ (null));
  #problem = signal("");
  /** @type {number[]} For each page that was opened, the entry that it comes before. */
  #cursors = [];
  #latest = 0;
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * @param {Entry[]} recent
   * @param {(entry: Entry) => Child} offersOf
   * @returns {Child[]}
   */
  draw(recent, offersOf) {
    const newestFirst = recent.toSorted((a, b) => b.number - a.number);
    const shown =
      this.#page.value?.entries ?? newestFirst.slice(0, this.#expanded.value ? undefined : FIRST_ENTRIES);
    const entries = shown.map((entry) =>
      h(
        "div.tw-entry",
        { key: `entry:${entry.number}`, role: "group", "aria-label": entry.lines[0] },
        h(
          "div.tw-lines",
          {},
          entry.lines.map((line) => text("p", line)),
        ),
        offersOf(entry),
      ),
    );
    const links = this.#links(shown, recent.length);
    return [
      ...entries,
      this.#page.value?.entries.length === 0 && h("p.tw-muted", {}, this.#host.t("panel.no_older")),
      this.#problem.value && h("p.tw-notice", { role: "alert" }, this.#problem.value),
      links.length > 0 && h("div.tw-row", {}, links),
    ];
  }

  /**
   * @param {Entry[]} shown
   * @param {number} inView
   */
  #links(shown, inView) {
    /**
     * @param {string} name
     * @param {() => unknown} action
     */
    const link = (name, action) =>
      button(this.#host.t(`panel.${name}`), action, { key: name, class: "tw-link" });
    const toggle = () => {
      this.#expanded.value = !this.#expanded.value;
    };
    const oldest = shown.at(-1)?.number ?? Number.MAX_SAFE_INTEGER;
    const hasOlder = this.#page.value ? this.#page.value.more : shown.length === inView && oldest > 1;
    return [
      this.#page.value && link("newer", () => this.#open(this.#cursors.slice(0, -1))),
      !this.#page.value && inView > FIRST_ENTRIES && link(this.#expanded.value ? "fewer" : "more", toggle),
      this.#host.gm && hasOlder && link("older", () => this.#open([...this.#cursors, oldest])),
    ].filter(Boolean);
  }

  /** @param {number} entry Opens the page that begins with it. */
  openAt(entry) {
    return this.#open([entry + 1]);
  }

  /**
   * Fetches the open page again after a new entry, which may have undone one on that page.
   * @param {Entry[]} recent
   */
  refresh(recent) {
    const latest = Math.max(0, ...recent.map(({ number }) => number));
    if (latest !== this.#latest && this.#page.value) this.#open(this.#cursors);
    this.#latest = latest;
  }

  /** @param {number[]} cursors */
  async #open(cursors) {
    const before = cursors.at(-1);
    try {
      const page = before && (await this.#host.ask({ kind: "history", before }));
      this.#cursors = cursors;
      this.#page.value = page ? { entries: page.entries, more: page.more } : null;
      this.#problem.value = "";
    } catch (error) {
      this.#problem.value = /** @type {Error} */ (error).message;
    }
  }

  /**
   * Whether the open page has the entry with this part key.
   * @param {string} key
   */
  shows(key) {
    return Boolean(this.#page.value?.entries.some(({ number }) => key === `entry:${number}`));
  }
}
