/**
 * @import { PartOf } from "../types.js"
 * @import { Host } from "./offers.js"
 * @import { Child } from "./dom.js"
 * @typedef {PartOf<"entry">} Entry
 */
import { button, h, text } from "./dom.js";

const FIRST_ENTRIES = 3;

/** The panel's log: the latest entries, which are in the view, and for a GM pages of older ones. */
export class History {
  #expanded = false;
  /** @type {number[]} For each page that was opened, the entry that it comes before. */
  #trail = [];
  /** @type {{entries: Entry[], more: boolean} | null} */
  #page = null;
  #problem = "";
  #latest = 0;
  #host;
  #redraw;

  /**
   * @param {Host} host
   * @param {() => void} redraw
   */
  constructor(host, redraw) {
    this.#host = host;
    this.#redraw = redraw;
  }

  /**
   * @param {Entry[]} recent
   * @param {(entry: Entry) => Child} offersOf
   * @returns {Child[]}
   */
  draw(recent, offersOf) {
    const newestFirst = recent.toSorted((a, b) => b.number - a.number);
    this.#followLatest(newestFirst[0]?.number ?? 0);
    const shown = this.#page?.entries ?? newestFirst.slice(0, this.#expanded ? undefined : FIRST_ENTRIES);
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
      this.#page?.entries.length === 0 && h("p.tw-muted", {}, this.#host.t("panel.no_older")),
      this.#problem && h("p.tw-notice", { role: "alert" }, this.#problem),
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
      this.#expanded = !this.#expanded;
      this.#redraw();
    };
    const oldest = shown.at(-1)?.number ?? Number.MAX_SAFE_INTEGER;
    const hasOlder = this.#page ? this.#page.more : shown.length === inView && oldest > 1;
    return [
      this.#page && link("newer", () => this.#open(this.#trail.slice(0, -1))),
      !this.#page && inView > FIRST_ENTRIES && link(this.#expanded ? "fewer" : "more", toggle),
      this.#host.gm && hasOlder && link("older", () => this.#open([...this.#trail, oldest])),
    ].filter(Boolean);
  }

  /** @param {number} entry Opens the page that begins with it. */
  openAt(entry) {
    return this.#open([entry + 1]);
  }

  /** @param {number} latest A new entry may have undone one on the open page. */
  #followLatest(latest) {
    if (latest !== this.#latest && this.#page) this.#open(this.#trail);
    this.#latest = latest;
  }

  /** @param {number[]} trail */
  async #open(trail) {
    const before = trail.at(-1);
    try {
      const page = before && (await this.#host.ask({ kind: "history", before }));
      this.#page = page ? { entries: page.entries, more: page.more } : null;
      this.#trail = trail;
      this.#problem = "";
    } catch (error) {
      this.#problem = /** @type {Error} */ (error).message;
    }
    this.#redraw();
  }

  /** @param {string} key Whether it names an entry on the open page. */
  shows(key) {
    return Boolean(this.#page?.entries.some(({ number }) => key === `entry:${number}`));
  }
}
