/**
 * dnd5e 6 hides a save or check that a card asked for, and draws it as a row of that card.
 * The system redraws the card when the roll's `system` data changes, but not when its dice do.
 * @import { Json } from "../types.js"
 * @typedef {{onDescendentRefresh?(roll: ChatMessage.Implementation): Promise<unknown>}} CardData
 * @typedef {{updateMessage(card: ChatMessage.Implementation): Promise<void>}} Log The typings leave it out.
 */
import { ID } from "./settings.js";

/**
 * The card that asked for a roll: an item's, or a request of the GM's.
 * @param {ChatMessage.Implementation} roll
 */
function originOf(roll) {
  /** @type {Json} */
  const { system, flags } = roll.toObject();
  return game.messages.get(system?.origin ?? flags.dnd5e?.requestResult?.requestId ?? "");
}

/** @param {(roll: ChatMessage.Implementation, row: HTMLElement) => void} decorate */
export function watchSummaries(decorate) {
  /**
   * @param {ChatMessage.Implementation} card
   * @param {HTMLElement} html
   */
  const decorateRows = (card, html) => {
    for (const row of html.querySelectorAll(".card-summary[data-message-id]")) {
      const roll = game.messages.get(row.getAttribute("data-message-id") ?? "");
      // Anyone can post such a row, to dress another roll's buttons up as something else.
      if (roll && originOf(roll) === card) decorate(roll, /** @type {HTMLElement} */ (row));
    }
  };
  // The system draws its rows after core's hook, which sees only those in a card's stored content.
  Hooks.on("renderChatMessageHTML", decorateRows);
  Hooks.on(/** @type {"renderChatMessageHTML"} */ ("dnd5e.renderChatMessage"), decorateRows);

  Hooks.on("updateChatMessage", async (roll, changed) => {
    if (!("rolls" in changed || foundry.utils.hasProperty(changed, `flags.${ID}`))) return;
    const card = originOf(roll);
    if (!card) return;
    // The card keeps each target's outcome, which sets the damage that the target takes.
    await /** @type {CardData} */ (card.system).onDescendentRefresh?.(roll);
    await /** @type {Log} */ (/** @type {unknown} */ (ui.chat)).updateMessage(card);
  });
}
