/**
 * dnd5e 6 with `chatCardSummary` on: a save that an item's card asked for is hidden, and drawn as a
 * row of that card. The card keeps the outcomes, and its damage is halved for those who saved.
 */

import { Hooks } from "./hooks.js";
import { html } from "./ui/html.js";

const outcomesByCard = new Map();
const originOf = (message) => game.messages.get(message._source.system.origin);
const rollsOf = (card, type) => game.messages.filter((each) => each.type === type && originOf(each) === card);
const succeeded = ({ rolls: [roll] }) => roll.total >= roll.options.target;

function outcomesOf(card) {
  if (!outcomesByCard.has(card.id)) {
    const outcomes = rollsOf(card, "save").map((save) => [save.alias, succeeded(save)]);
    outcomesByCard.set(card.id, outcomes);
  }
  return outcomesByCard.get(card.id);
}

export function prepareItemCard(card) {
  if (card.type !== "usage") return;
  card.system.onDescendentRefresh = async (message) => {
    if (message.type !== "save") return;
    outcomesByCard.delete(card.id);
    await Promise.all(rollsOf(card, "damage").map((damage) => ui.chat.updateMessage(damage)));
  };
}

/** The system's own refresh. It leaves out an update that changes only `rolls` or flags. */
export async function refreshOrigin(message) {
  const card = originOf(message);
  if (card?.type !== "usage") return;
  await card.system.onDescendentRefresh(message);
  await ui.chat.updateMessage(card);
}

/** What the system adds to a message once core has drawn it and called its own hook. */
export function drawSummaries(message, element) {
  const content = element.querySelector(".message-content");
  const card = originOf(message);
  if (card && message.type === "save") element.style.display = "none";
  if (card && message.type === "damage") {
    const { total } = message.rolls[0];
    for (const [name, saved] of outcomesOf(card)) {
      content.append(html`<p class="target">${name} takes ${saved ? Math.floor(total / 2) : total}</p>`);
    }
  }
  for (const save of message.type === "usage" ? rollsOf(message, "save") : []) {
    content.append(html`<div class="card-summary" data-message-id="${save.id}">
      ${save.alias} <span class="dice-total">${save.isContentVisible ? save.rolls[0].total : "?"}</span></div>`);
  }
  Hooks.callAll("dnd5e.renderChatMessage", message, element);
}
