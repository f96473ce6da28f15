/**
 * @import { Offer } from "../protocol.js"
 * @import { Parts } from "../types.js"
 * @import { Child, Props } from "../ui/elements.js"
 * @import { Host } from "../ui/offers.js"
 * @import { Items, Opened } from "./items.js"
 * @import { MenuItem } from "./menu.js"
 * @import { Character } from "./tiles.js"
 */
import { button, h, text } from "../ui/elements.js";
import { drawTags } from "../ui/meters.js";
import { hasForm, isAccepted, OfferList } from "../ui/offers.js";
import { partsOf } from "../ui/parts.js";
import { PointButtons } from "../ui/points.js";
import { drawTask } from "../ui/task.js";
import { peekBalances } from "./peek.js";
import { OfferRows, rowContent } from "./rows.js";
import { characterSections, grouped, inPlay, quickOffers } from "./sections.js";

/**
 * @template T
 * @param {(key: string) => T} make
 * @returns {(key: string) => T} Makes each key's value once.
 */
function kept(make) {
  const values = new Map();
  return (key) => values.get(key) ?? values.set(key, make(key)).get(key);
}

/** What opens from the bar's items. A draft outlasts the pop-over that it was typed in. */
export class Popovers {
  #host;
  #items;
  #listOf;

  /**
   * @param {Host} host
   * @param {HTMLElement} root
   * @param {Items} items
   */
  constructor(host, root, items) {
    const roots = () => [root];
    this.#host = host;
    this.#items = items;
    this.#listOf = kept(() => new OfferList(host, roots));
    /** By character's id. The table's is empty. */
    this.pointsOf = kept((who) => new PointButtons(host, roots, who));
    /** By the item's key. What has opened from the item closes once one of these is accepted. */
    this.rowsOf = kept((key) => {
      /** @type {Host["send"]} */
      const send = async (command) => {
        const answer = await host.send(command);
        if (isAccepted(answer) && key === (items.opened.value?.key ?? items.peeked.value)) items.close();
        return answer;
      };
      return new OfferRows({ ...host, send }, roots);
    });
  }

  /**
   * Fetches what a pop-over that has just opened needs.
   * @param {Parts} parts
   * @param {Opened} opened
   */
  prepare(parts, { key, only }) {
    if (this.#host.obstacle()) return;
    if (only) this.rowsOf(key).list.open(only);
    else this.rowsOf(key).fetchPicks(inPlay(parts, key));
  }

  /**
   * Presses an item's offer while its pop-over is shut. That opens for a form, or to tell of a refusal.
   * @param {string} key
   * @param {Offer} offer
   */
  async press(key, offer) {
    if (hasForm(offer)) return this.#items.open(key, offer);
    const { list } = this.rowsOf(key);
    await list.press(offer);
    if (list.drawFailure()) this.#items.open(key);
  }

  /**
   * Null for an item that has nothing to show.
   * @param {Parts} parts
   * @param {string} key
   */
  peek(parts, key) {
    const [part, offers] = [parts[key], quickOffers(parts, key)];
    const balances =
      part &&
      "meters" in part &&
      peekBalances(part, this.pointsOf("id" in part ? part.id : ""), this.#host.t);
    if (!balances && !offers.length) return null;
    return [
      // First, so that no button moves under the pointer as it comes and goes.
      text("p.tw-muted", this.#host.obstacle()),
      balances,
      offers.length > 0 && this.rowsOf(key).drawBrief(offers, (offer) => this.press(key, offer)),
    ];
  }

  /**
   * @param {Parts} parts
   * @param {Character} character
   * @param {(offer: Offer) => Props} draggable
   */
  character(parts, character, draggable) {
    const { t } = this.#host;
    const { id, key, name, caption, meters } = character;
    const sections = characterSections(parts, character, t);
    return [
      head(name, caption, this.pointsOf(id).draw(meters), drawTags(character)),
      sections.length > 0 && [this.rowsOf(key).draw(sections, draggable), h("p.tw-tip", {}, t("bar.drag"))],
    ];
  }

  /** @param {Parts} parts */
  table(parts) {
    const [{ name, status, meters }] = partsOf(parts, "table");
    const offers = inPlay(parts, "table").filter(({ group }) => group);
    return [
      head(name, status, this.pointsOf("").draw(meters)),
      offers.length > 0 && this.rowsOf("table").draw(grouped(offers, "")),
    ];
  }

  /** @param {Parts} parts */
  tray(parts) {
    const { t } = this.#host;
    const tasks = partsOf(parts, "task").sort((a, b) => Number(b.yours) - Number(a.yours));
    const drawn = tasks.map((task) => drawTask(task, this.#listOf(task.key), this.#host));
    return [
      head(t("panel.queue"), ""),
      h("div.tw-tasks", {}, drawn.length ? drawn : text("p.tw-muted", t("bar.nothing"))),
    ];
  }

  /**
   * One offer's form, or its row if a refusal has closed that.
   * @param {string} key
   * @param {Offer} offer It stays the one that the user asked about, whatever has happened since.
   */
  only(key, offer) {
    const rows = this.rowsOf(key);
    const form = rows.list.drawForm(offer, { onLeave: () => this.#items.close() });
    if (form) return rows.list.frame(form, rows.list.drawFailure());
    return rows.draw([{ key: "", heading: "", offers: [offer] }]);
  }

  /**
   * @param {Parts} parts
   * @param {MenuItem[]} items
   */
  menu(parts, items) {
    const sections = grouped(inPlay(parts, "menu"), "");
    const buttons = items.map(({ icon, label, action }) =>
      button(rowContent(icon, label), action, { key: icon, class: "tw-choice" }),
    );
    return [sections.length > 0 && this.rowsOf("menu").draw(sections), h("div.tw-section", {}, buttons)];
  }
}

/**
 * @param {string} name
 * @param {string} caption
 * @param {Child[]} content
 */
function head(name, caption, ...content) {
  const title = h("div.tw-name", {}, text("h3", name), " ", text("small.tw-muted", caption));
  return h("div.tw-popover-head", {}, title, content);
}
