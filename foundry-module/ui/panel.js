/**
 * @import { Meter, Offer } from "../protocol.js"
 * @import { PartOf, Parts } from "../types.js"
 * @import { Child } from "./elements.js"
 * @import { Host } from "./offers.js"
 */
import { signal } from "../vendor/signals.js";
import { button, h, text } from "./elements.js";
import { FoldedOffers } from "./folded-offers.js";
import { History } from "./history.js";
import { icon, portrait } from "./icons.js";
import { drawMeters, drawTags } from "./meters.js";
import { MANAGE, offersOf, partsOf, waitingCount } from "./parts.js";
import { PointButtons } from "./points.js";
import { prepareRoot, renderLive } from "./root.js";
import { drawTask } from "./task.js";

/** One user's view of a table. Foundry's window and the dashboard both draw with this. */
export class Panel {
  #view = signal({ parts: /** @type {Parts} */ ({}), stale: false });
  #history;
  /** @type {Map<string, FoldedOffers>} */
  #lists = new Map();
  /** @type {Map<string, PointButtons>} By character's id. */
  #points = new Map();
  /** The keys of the characters whose actions show, where there is no room for everyone's. */
  #unfolded = signal(/** @type {string[]} */ ([]));
  #root;
  #host;

  /**
   * @param {HTMLElement} root
   * @param {Omit<Host, "obstacle">} host
   */
  constructor(root, host) {
    this.#root = prepareRoot(root);
    this.#host = { ...host, obstacle: () => (this.#view.value.stale ? host.t("panel.offline") : "") };
    this.#history = new History(this.#host);
    root.classList.add("tw-panel");
    renderLive(root, () => this.#draw());
  }

  get #parts() {
    return this.#view.value.parts;
  }

  /**
   * @param {Parts} parts
   * @param {boolean} stale The service cannot be reached, so these may be out of date.
   */
  show(parts, stale = false) {
    for (const key of this.#lists.keys()) {
      if (!stale && !parts[key] && !this.#history.shows(key)) this.#lists.delete(key);
    }
    // A GM's forms show sheets, which any entry may change.
    if (this.#host.gm && !stale && parts !== this.#parts)
      for (const list of this.#lists.values()) list.refresh();
    this.#root.classList.toggle("tw-stale", stale);
    this.#view.value = { parts, stale };
    this.#history.refresh(partsOf(parts, "entry"));
  }

  /** @param {number} entry Brings the log into view, from this entry back. */
  async showEntry(entry) {
    await this.#history.openAt(entry);
    const log = /** @type {HTMLElement | null} */ (this.#root.querySelector("[data-section=recent]"));
    log?.focus({ preventScroll: true });
    log?.scrollIntoView();
  }

  #draw() {
    const { t, gm } = this.#host;
    const characters = partsOf(this.#parts, "character");
    const mine = characters.filter((part) => part.mine).map((part) => this.#character(part));
    const others = characters.filter((part) => !part.mine).map((part) => this.#character(part));
    const table = this.#section("table", [this.#offersOf("table")]);
    const [queue, party] = [this.#queue(), this.#section("party", others)];
    const waiting = waitingCount(this.#parts);
    return [
      this.#head(),
      h("p.tw-unseen", { role: "status" }, waiting > 0 && t("panel.waiting", { count: waiting })),
      gm ? [queue, party, table] : [mine, queue, table, party],
      this.#entries(),
    ];
  }

  #head() {
    const [table] = partsOf(this.#parts, "table");
    const { t } = this.#host;
    return h(
      "div.tw-head",
      {},
      text("h2", table?.name),
      h(
        "p.tw-muted",
        {},
        text("span", table?.status),
        table?.paused && h("span.tw-tag.tw-warn", {}, t("panel.paused")),
        table && this.#view.value.stale && h("span.tw-tag.tw-warn", {}, t("panel.stale")),
      ),
      table && this.#meters("", table.meters),
    );
  }

  #queue() {
    const tasks = partsOf(this.#parts, "task").map((task) =>
      drawTask(task, this.#list(task.key), this.#host),
    );
    const count = waitingCount(this.#parts);
    return this.#section("queue", tasks, count > 0 && h("span.tw-badge", {}, count));
  }

  /** @param {PartOf<"character"> & {key: string}} character */
  #character(character) {
    const { key, id, name, caption, mine, meters } = character;
    const { t, gm } = this.#host;
    const folds = gm && !this.#isRoomy;
    const isFolded = folds && !this.#unfolded.value.includes(key);
    const toggle = () => {
      const others = this.#unfolded.value.filter((each) => each !== key);
      this.#unfolded.value = isFolded ? [...others, key] : others;
    };
    const opener = {
      class: "tw-unfold",
      "aria-label": t("panel.actions", { name }),
      "aria-expanded": String(!isFolded),
    };
    const isBrief = gm ? isFolded : !mine;
    return h(
      "div.tw-character",
      { key, class: isBrief ? "tw-line" : "tw-whole", role: "group", "aria-label": name, tabindex: -1 },
      h(
        "div.tw-name",
        {},
        portrait(name, this.#host.portrait?.(id)),
        text(mine ? "h3" : "h4", name),
        " ",
        text("small.tw-muted", caption),
      ),
      folds && button(icon("chevron-down"), toggle, opener),
      isBrief ? drawMeters(meters) : this.#meters(id, meters),
      drawTags(character),
      !isBrief && this.#offersOf(key, !mine),
    );
  }

  get #isRoomy() {
    return this.#root.classList.contains("tw-roomy");
  }

  /**
   * @param {string} who
   * @param {Meter[]} meters
   */
  #meters(who, meters) {
    const points = this.#points.get(who) ?? new PointButtons(this.#host, () => [this.#root], who);
    this.#points.set(who, points);
    return points.draw(meters);
  }

  #entries() {
    const recent = partsOf(this.#parts, "entry");
    if (!this.#parts.table) return null;
    const entries = this.#history.draw(recent, ({ number, offers }) =>
      this.#offers(`entry:${number}`, offers),
    );
    return this.#section("recent", entries);
  }

  /**
   * @param {string} name
   * @param {Child[]} content
   * @param {Child} [badge]
   */
  #section(name, content, badge) {
    if (!content.some(Boolean)) return null;
    const title = h("h3.tw-title", {}, this.#host.t(`panel.${name}`), badge && [" ", badge]);
    return h("section", { key: name, "data-section": name, tabindex: -1 }, title, content);
  }

  /**
   * @param {string} owner
   * @param {boolean} compact Spends wait under their headings, since the bar has them.
   */
  #offersOf(owner, compact = false) {
    const offers = offersOf(this.#parts, owner);
    const fold = (/** @type {Offer} */ offer) => ({
      ...offer,
      prominent: offer.prominent && ["", MANAGE].includes(offer.group_key),
    });
    return this.#offers(owner, compact ? offers.map(fold) : offers);
  }

  /**
   * @param {string} key
   * @param {Offer[]} offers
   */
  #offers(key, offers) {
    return this.#list(key).draw(offers);
  }

  /** @param {string} key */
  #list(key) {
    const list = this.#lists.get(key) ?? new FoldedOffers(this.#host, () => [this.#root]);
    this.#lists.set(key, list);
    return list;
  }
}
