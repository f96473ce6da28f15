/**
 * @import { Part } from "../types.js"
 * @import { Link } from "../link/link.js"
 * @import { Test } from "../ui/card.js"
 * @import { Host } from "../ui/offers.js"
 */
import { buttonsOf, CardButtons } from "../ui/card.js";
import { partsOf } from "../ui/parts.js";
import { renderLive } from "../ui/root.js";
import { Announcements } from "./announcements.js";
import { ourFlags } from "./facts.js";
import { drawNotes, entryOf, undoOffer } from "./notes.js";
import { ICON } from "./settings.js";
import { elementsOf, forgetRendered, keepChatAtBottom, menuSlotIn, noteRendered, slotIn } from "./slots.js";
import { watchSummaries } from "./summaries.js";
import { TaskCards } from "./task-cards.js";
import { menuEntry } from "./versions.js";

/** Foundry builds the menu once, so it gets this many entries, to be labelled as it opens. */
const MENU_SLOTS = 12;

/** Notes and buttons on chat messages. A change costs its own card, however long the log. */
export class Chat {
  /** @type {Map<string, CardButtons>} */
  #cards = new Map();
  #announcements;
  #tasks;
  #link;
  #host;

  /**
   * @param {Link} link
   * @param {Host} host
   */
  constructor(link, host) {
    this.#link = link;
    this.#host = host;
    this.#announcements = new Announcements(host);
    this.#tasks = new TaskCards(link, host, this.#announcements);
    this.#update(Object.values(link.view.parts));
    link.on("view", (changed) => this.#update(changed));
    Hooks.on("renderChatMessageHTML", (message, html) => this.#decorate(message, html));
    watchSummaries((message, row) => this.#decorate(message, row));
    Hooks.on("deleteChatMessage", (message) => {
      forgetRendered(message.id ?? "");
      this.#cards.delete(message.id ?? "");
    });
    Hooks.on("getChatMessageContextOptions", (_log, entries) => {
      for (let slot = 0; slot < MENU_SLOTS; slot++) entries.push(this.#menuEntry(slot));
    });
  }

  /**
   * @param {ChatMessage.Implementation} message
   * @param {HTMLElement} html
   */
  #decorate(message, html) {
    const id = message.id ?? "";
    const { t, gm } = this.#host;
    noteRendered(id, html);
    if (ourFlags(message).task) return this.#tasks.decorate(id, html);
    this.#announcements.decorate(message, html);
    if (message.isContentVisible) drawNotes(message, html, t);
    const undo = gm && message.isContentVisible ? undoOffer(entryOf(message), t) : null;
    const card = this.#cards.get(id) ?? (undo && this.#newCard(id));
    if (!card) return;
    card.undo.value = undo;
    drawButtons(card, html);
  }

  /** @param {Part[]} changed */
  #update(changed) {
    const { parts } = this.#link.view;
    const tests = partsOf(parts, "card");
    const ids = new Set(changed.flatMap((part) => (part.kind === "card" ? part.message : [])));
    if (changed.some((part) => "meters" in part)) {
      for (const test of tests) if (buttonsOf(test).length) ids.add(test.message);
    }
    for (const id of ids) {
      const own = tests.filter((test) => test.message === id);
      const card = this.#cards.get(id) ?? this.#newCard(id);
      card.show(own, this.#metersFor(own));
      if (!own.length && !card.undo.value) this.#cards.delete(id);
    }
    if (ids.size) keepChatAtBottom();
  }

  /** @param {Test[]} tests */
  #metersFor(tests) {
    const { parts } = this.#link.view;
    const rollers = new Set(tests.filter((test) => buttonsOf(test).length).map(({ who }) => who));
    const holders = rollers.size === 1 ? [parts[`character:${[...rollers][0]}`], parts.table] : [];
    return holders.flatMap((part) => (part && "meters" in part ? part.meters : []));
  }

  /** @param {string} id */
  #newCard(id) {
    const card = new CardButtons(this.#host, () => elementsOf(id));
    this.#cards.set(id, card);
    for (const html of elementsOf(id)) drawButtons(card, html);
    return card;
  }

  /** @param {number} slot */
  #menuEntry(slot) {
    /** @type {(() => void) | undefined} Fixed as the menu opens, so that it is what the label says. */
    let press;
    /** @param {HTMLElement} target */
    const labelFor = (target) => {
      const card = this.#cards.get(target.dataset.messageId ?? "");
      if (!card) return undefined;
      const choices = card.tests.flatMap((test) =>
        test.offers
          .filter((offer) => !offer.unavailable)
          .map((offer) => ({ offer, roll: card.tests.length > 1 && test.label })),
      );
      if (card.undo.value) choices.unshift({ offer: card.undo.value, roll: false });
      if (!choices[slot]) return undefined;
      const { offer, roll } = choices[slot];
      press = () => card.press(offer);
      return [roll, offer.label, offer.cost].filter(Boolean).join(" · ");
    };
    return menuEntry(ICON, labelFor, () => press?.());
  }
}

/**
 * @param {CardButtons} card
 * @param {HTMLElement} html
 */
function drawButtons(card, html) {
  renderLive(slotIn(html, "tw-buttons"), () => card.draw());
  renderLive(menuSlotIn(html), () => card.drawMenu());
}
