/**
 * @import { Outcome } from "../protocol.js"
 * @import { PartOf } from "../types.js"
 * @import { Host } from "../ui/offers.js"
 * @import { Announcement, Announcements } from "./announcements.js"
 * @typedef {Pick<PartOf<"chat">, "opened_by" | "ended_by">} Announced
 * @typedef {(PartOf<"task"> | Outcome) & Announced} Shown
 */
import { menuItem } from "../ui/buttons.js";
import { text } from "../ui/elements.js";
import { drawHeader, emblem } from "../ui/header.js";
import { portrait } from "../ui/icons.js";
import { drawMenu } from "../ui/menu.js";
import { OfferList } from "../ui/offers.js";
import { renderLive } from "../ui/root.js";
import { change, drawStrip, drawSummary } from "../ui/strips.js";
import { drawOutcome, drawTask } from "../ui/task.js";
import { signal } from "../vendor/signals.js";
import { undoOffer } from "./notes.js";
import { elementsOf, menuSlotIn, slotIn } from "./slots.js";

/**
 * @param {Shown} shown
 * @returns {shown is PartOf<"task"> & Announced}
 */
export const isOpen = (shown) => "yours" in shown;

/** @param {Shown} shown */
export const isReply = (shown) => !isOpen(shown) && ["approved", "denied"].includes(shown.status);

/**
 * A prompt that nobody answered leaves the chat.
 * @param {Shown} shown
 */
const isGone = (shown) => !isOpen(shown) && shown.status === "lapsed" && shown.style === "prompt";

/**
 * Whether the GM's answer showed the player's words to everyone.
 * @param {Announcement | null} told
 */
const sharesWords = (told) =>
  Boolean(told && !told.isPrivate && told.summary.lines.some((line) => line.is_note));

/** The chat message of one task. It takes in the announcements of the actions that began and ended it. */
export class TaskCard {
  #shown = signal(/** @type {Shown | null} */ (null));
  #isInChat = signal(false);
  #list;
  #host;
  #announcements;

  /**
   * @param {string} id
   * @param {Host} host
   * @param {Announcements} announcements
   */
  constructor(id, host, announcements) {
    this.#host = host;
    this.#announcements = announcements;
    this.#list = new OfferList(host, () => elementsOf(id));
  }

  get shown() {
    return this.#shown.value;
  }

  /** @param {Shown | null} shown */
  show(shown) {
    this.#shown.value = shown;
    for (const id of [shown?.opened_by, shown?.ended_by]) {
      if (id) this.#announcements.offerTo(id, this);
    }
  }

  /** @param {HTMLElement} html */
  decorate(html) {
    this.#isInChat.value = true;
    html.classList.add("tablewarden-message", "tablewarden-task");
    renderLive(slotIn(html, "tw-own"), () => this.#draw());
    renderLive(menuSlotIn(html), () => this.#drawMenu());
  }

  leaveChat() {
    this.#isInChat.value = false;
  }

  /**
   * An action that is about someone else keeps its own card, though this task came of it.
   * @param {string} id An announcement's.
   */
  takes(id) {
    const { shown } = this;
    if (!shown || isGone(shown) || !this.#isInChat.value) return false;
    const isAboutOwner = Boolean(shown.who) && this.#announcements.get(id)?.who === shown.who;
    return id === shown.ended_by || (id === shown.opened_by && isAboutOwner);
  }

  /** The announcements of its opening and its ending, each if this card shows it. */
  get #merged() {
    const all = this.#announcements;
    const ids = [this.shown?.opened_by ?? "", this.shown?.ended_by ?? ""];
    return ids.map((id) => (all.cardOf(id) === this ? all.get(id) : null));
  }

  get #undo() {
    const [opening, ending] = this.#merged;
    return this.#host.gm ? undoOffer((ending ?? opening)?.entry, this.#host.t) : null;
  }

  /** The style sheet hides a message for which nothing is drawn. */
  #draw() {
    const { t, gm } = this.#host;
    const { shown } = this;
    if (!shown) return gm && text("p.tw-past.tw-muted", t("task.past"));
    if (isGone(shown)) return null;
    const [opening, ending] = this.#merged;
    const undo = this.#undo;
    const undoing = undo && [this.#list.drawForm(undo), !isOpen(shown) && this.#list.drawFailure()];
    return [
      this.#header(shown),
      opening && drawSummary(opening.summary),
      isOpen(shown)
        ? drawTask(shown, this.#list, this.#host, true)
        : [drawOutcome(shown, t), drawResult(shown, ending)],
      undoing?.some(Boolean) && this.#list.frame(undoing),
    ];
  }

  #drawMenu() {
    const undo = this.#undo;
    return undo && drawMenu(this.#host.t("card.more"), [menuItem(this.#list, undo)], "ellipsis-vertical");
  }

  /** @param {Shown} shown */
  #header(shown) {
    const { t, gm } = this.#host;
    const { style, who, name } = shown;
    const isShared = sharesWords(this.#announcements.get(shown.ended_by));
    const caption = who
      ? `task.${isShared ? "shared" : "readers"}_${gm ? "gm" : "player"}`
      : "task.readers_gms";
    const isFromGm = !gm && (style === "bargain" || isReply(shown));
    const face = who ? portrait(name, this.#host.portrait?.(who)) : emblem("dice-d20");
    return drawHeader(isFromGm ? emblem("crown") : face, this.#title(shown), t(caption), !isShared);
  }

  /** @param {Shown} shown */
  #title(shown) {
    const { t, gm } = this.#host;
    const { style, occasion, name } = shown;
    if (style === "prompt") return occasion || name || t("task.prompt");
    if (!gm && isReply(shown)) return t("task.reply");
    return t(`task.${isOpen(shown) ? "open" : "ended"}.${style}_${gm ? "gm" : "player"}`, { name });
  }
}

/**
 * What everyone was told of an answer, and the balance that it moved, which they may not know.
 * @param {Outcome} outcome
 * @param {Announcement | null} told
 */
function drawResult({ who, currency, icon, moved, balances }, told) {
  // The outcome has all that a whisper says, and the player's words that the GM may have shared.
  const lines = told && !told.isPrivate ? told.summary.lines.filter((line) => !line.is_note) : [];
  const own = moved ? lines.find((line) => line.currency === currency) : undefined;
  const withBalances = lines.map((line) => (line === own ? { ...line, balances } : line));
  return [
    told && drawSummary({ ...told.summary, lines: withBalances }, told.who === who ? "" : told.name),
    moved && !own && drawStrip(icon, text("b", moved), change(...balances)),
  ];
}
