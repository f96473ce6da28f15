/**
 * Requests, bargains and prompts in the chat.
 *
 * Every browser gets every message, whispers included. So these messages are all alike, and each
 * user draws their words from their own view. A player whose view lacks one does not see it at all.
 * @import { Part, PartOf } from "../types.js"
 * @import { Link } from "../link/link.js"
 * @import { Host } from "../ui/offers.js"
 * @import { Announcements } from "./announcements.js"
 * @import { Shown } from "./task-card.js"
 */
import { partsOf } from "../ui/parts.js";
import { ID, store } from "./settings.js";
import { elementsOf, keepChatAtBottom } from "./slots.js";
import { isOpen, isReply, TaskCard } from "./task-card.js";

/** How many outcomes this browser keeps after they have left the view. */
const MAX_KEPT = 100;

export class TaskCards {
  /** @type {Map<string, TaskCard>} By message. */
  #cards = new Map();
  /** @type {Map<string, Shown>} By message, oldest first. */
  #kept = new Map(store.get("outcomes") ?? []);
  /** @type {Set<string>} The messages that are being posted. */
  #posting = new Set();
  #link;
  #host;
  #announcements;

  /**
   * @param {Link} link
   * @param {Host} host
   * @param {Announcements} announcements
   */
  constructor(link, host, announcements) {
    this.#announcements = announcements;
    this.#link = link;
    this.#host = host;
    for (const { message } of partsOf(link.view.parts, "chat")) this.#card(message);
    link.on("view", (changed) => this.#update(changed));
    Hooks.on("deleteChatMessage", ({ id }) => this.#cards.get(id ?? "")?.leaveChat());
    /** @type {unknown} A new one means that this tab has become the writer, and must post what is missing. */
    let reporter;
    link.on("status", () => {
      if (!link.view.fresh || link.reporter === reporter) return;
      reporter = link.reporter;
      for (const { message, outcome } of partsOf(link.view.parts, "chat")) if (!outcome) this.#post(message);
    });
  }

  /**
   * @param {string} id
   * @param {HTMLElement} html
   */
  decorate(id, html) {
    this.#card(id).decorate(html);
  }

  /** @param {string} id */
  #card(id) {
    const known = this.#cards.get(id);
    if (known) return known;
    const card = new TaskCard(id, this.#host, this.#announcements);
    this.#cards.set(id, card);
    card.show(this.#lookUp(id));
    return card;
  }

  /** @param {string} id */
  #lookUp(id) {
    const { parts } = this.#link.view;
    const part = parts[`chat:${id}`];
    return part?.kind === "chat" ? shownBy(part, parts[part.task]) : (this.#kept.get(id) ?? null);
  }

  /** @param {Part[]} changed Each as it was and as it is. */
  #update(changed) {
    if (!changed.some(({ kind }) => kind === "task" || kind === "chat")) return;
    const { parts } = this.#link.view;
    const cards = changed.filter((part) => part.kind === "chat");
    this.#keep(cards);
    const open = partsOf(parts, "chat").filter(({ task }) => changed.includes(parts[task]));
    const ids = new Set([...cards, ...open].map(({ message }) => message));
    const news = [...ids].map((id) => this.#follow(id));
    if (news.includes(true) && game.settings.get(ID, "sound")) {
      foundry.audio.AudioHelper.play({ src: CONFIG.sounds.notification, channel: "interface" }, false);
    }
    keepChatAtBottom();
  }

  /**
   * Brings a card up to date, and returns whether the change is news to this user.
   * @param {string} id
   */
  #follow(id) {
    const was = this.#cards.get(id)?.shown;
    const wasOpen = was && isOpen(was);
    const now = this.#lookUp(id);
    this.#card(id).show(now);
    if (!now) return false;
    if (isOpen(now)) {
      this.#post(id);
      return now.yours && !wasOpen;
    }
    if (!wasOpen || !isReply(now)) return false;
    this.#post(id); // The chat may have been cleared while the request waited.
    if (this.#host.gm) return false;
    if (!elementsOf(id).some(isInSight)) {
      const words = this.#host.t(`task.${now.status}_news`, { heading: now.heading });
      ui.notifications.info(foundry.utils.escapeHTML(words));
    }
    return true;
  }

  /** @param {PartOf<"chat">[]} cards */
  #keep(cards) {
    if (!cards.length) return;
    for (const card of cards) {
      const ended = shownBy(card);
      this.#kept.delete(card.message);
      if (ended) this.#kept.set(card.message, ended);
    }
    this.#kept = new Map([...this.#kept].slice(-MAX_KEPT));
    store.set("outcomes", [...this.#kept]);
  }

  /**
   * Only the writer posts. The id is the service's, so a second try makes no second card.
   * @param {string} _id
   */
  async #post(_id) {
    if (!this.#link.reporter || game.messages.has(_id) || this.#posting.has(_id)) return;
    const content = `<p>${this.#host.t("task.placeholder")}</p>`;
    const flags = { [ID]: { card: true, task: true } };
    this.#posting.add(_id);
    try {
      await ChatMessage.create({ _id, content, flags, speaker: { alias: "Tablewarden" } }, { keepId: true });
    } catch (error) {
      console.warn("Tablewarden | A card could not be posted. Its task is still in the tray.", error);
    } finally {
      this.#posting.delete(_id);
    }
  }
}

/**
 * @param {PartOf<"chat">} card
 * @param {Part} [task]
 * @returns {Shown | null}
 */
function shownBy({ outcome, opened_by, ended_by }, task) {
  const words = outcome ?? (task?.kind === "task" ? task : null);
  return words && { ...words, opened_by, ended_by };
}

/** @param {HTMLElement} html */
function isInSight(html) {
  const { left, top, width, height } = html.getBoundingClientRect();
  return html.contains(html.ownerDocument.elementFromPoint(left + width / 2, top + height / 2));
}
