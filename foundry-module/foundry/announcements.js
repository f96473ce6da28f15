/**
 * The cards that Tablewarden posts for everyone. Their plain content stays, for a world without the module.
 * @import { Summary } from "../protocol.js"
 * @import { Host } from "../ui/offers.js"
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
  /** @type {Map<string, {content: {value: Announcement | null}, isMerged: {value: () => boolean}}>} */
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
   * @param {string} id
   * @param {() => boolean} isMerged Whether a task's card shows it. It is asked again as its signals change.
   */
  hideWhile(id, isMerged) {
    this.#signalsOf(id).isMerged.value = isMerged;
  }

  /**
   * The style sheet hides a message for which nothing is drawn.
   * @param {ChatMessage.Implementation} message
   * @param {HTMLElement} html
   */
  decorate(message, html) {
    const announcement = read(message);
    if (!announcement) return;
    const { content, isMerged } = this.#signalsOf(message.id ?? "");
    content.value = announcement;
    html.classList.add("tablewarden-message");
    renderLive(slotIn(html, "tw-own"), () => !isMerged.value() && this.#draw(announcement));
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
      isMerged: signal(() => false),
    };
    this.#signals.set(id, signals);
    return signals;
  }
}
