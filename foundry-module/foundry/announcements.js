/**
 * The cards that Tablewarden posts for everyone. Their plain content stays, for a world without the module.
 * @import { Summary } from "../protocol.js"
 * @import { Host } from "../ui/offers.js"
 * @import { TaskCard } from "./task-card.js"
 * @typedef {{summary: Summary, who: string, name: string, isPrivate: boolean, entry: unknown}} Announcement
 */
import { drawHeader, emblem } from "../ui/header.js";
import { portrait } from "../ui/icons.js";
import { renderLive } from "../ui/root.js";
import { drawSummary } from "../ui/strips.js";
import { signal } from "../vendor/signals.js";
import { ourFlags } from "./facts.js";
import { slotIn } from "./slots.js";

/**
 * @param {ChatMessage.Implementation | undefined} message
 * @returns {Announcement | null}
 */
function read(message) {
  if (!message?.author?.isGM || !message.isContentVisible) return null;
  const { summary, entry } = ourFlags(message);
  const [who, isPrivate] = [message.speakerActor?.uuid ?? "", message.whisper.length > 0];
  return summary ? { summary, entry, who, name: message.alias, isPrivate } : null;
}

export class Announcements {
  /** @type {Map<string, {content: {value: Announcement | null}, cards: {value: TaskCard[]}}>} */
  #signals = new Map();
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    Hooks.on("deleteChatMessage", ({ id }) => {
      const signals = this.#signals.get(id ?? "");
      if (signals) signals.content.value = null;
    });
  }

  /**
   * Null until the message is posted, and once it is deleted.
   * @param {string} id
   */
  get(id) {
    return id ? this.#signalsOf(id).content.value : null;
  }

  /**
   * Notes a task's card that may take the announcement in.
   * @param {string} id
   * @param {TaskCard} card
   */
  offerTo(id, card) {
    const { cards } = this.#signalsOf(id);
    if (!cards.value.includes(card)) cards.value = [...cards.value, card];
  }

  /**
   * The one card that shows it, if any, though its action may have begun or ended several tasks.
   * @param {string} id
   */
  cardOf(id) {
    return this.get(id) && this.#signalsOf(id).cards.value.find((card) => card.takes(id));
  }

  /**
   * The style sheet hides a message for which nothing is drawn.
   * @param {ChatMessage.Implementation} message
   * @param {HTMLElement} html
   */
  decorate(message, html) {
    const announcement = read(message);
    if (!announcement) return;
    const id = message.id ?? "";
    this.#signalsOf(id).content.value = announcement;
    html.classList.add("tablewarden-message");
    renderLive(slotIn(html, "tw-own"), () => !this.cardOf(id) && this.#draw(announcement));
  }

  /** @param {Announcement} announcement */
  #draw({ summary, who, name, isPrivate }) {
    const face = who ? portrait(name, this.#host.portrait?.(who)) : emblem("dice-d20");
    const caption = isPrivate
      ? this.#host.t("card.whispered")
      : summary.caption || (who ? "" : game.world.title);
    return [drawHeader(face, summary.title || name, caption, isPrivate), drawSummary(summary)];
  }

  /** @param {string} id */
  #signalsOf(id) {
    const signals = this.#signals.get(id) ?? {
      content: signal(read(game.messages.get(id))),
      cards: signal([]),
    };
    this.#signals.set(id, signals);
    return signals;
  }
}
