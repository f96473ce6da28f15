/** The chat log: cards, their context menu and the box to type in. */

import { Hooks } from "../hooks.js";
import { i18n } from "../i18n.js";
import { modeKey, modeName } from "../modes.js";
import { checkSpelling, isV14, strict } from "../strict.js";
import { drawSummaries } from "../summaries.js";
import { escapeHTML } from "../utils.js";
import { html, onClick, shows } from "./html.js";

const COMMANDS = { r: null, roll: null, pr: "public", gmr: "gm", br: "blind", sr: "self" };
const log = () => document.querySelector("#chat .chat-log");
const cardOf = (id) => log().querySelector(`:scope > [data-message-id="${id}"]`);

export function renderRoll(roll, isPrivate) {
  const card = html`<div class="dice-roll"><div class="dice-result">
    <div class="dice-formula">${isPrivate ? "???" : roll._formula}</div>
    <div class="dice-tooltip"><ol class="dice-rolls"></ol></div>
    <h4 class="dice-total">${isPrivate ? "?" : roll.total}</h4></div></div>`;
  for (const die of isPrivate ? [] : roll.dice) {
    for (const result of die.results) {
      const classes = `${die.constructor.name.toLowerCase()} d${die.faces} ${result.active ? "" : "discarded"}`;
      const face = html`<li class="roll ${classes}">${die.getResultLabel(result)}</li>`;
      card.querySelector(".dice-rolls").append(face);
    }
  }
  return card.outerHTML;
}

export function renderMessage(message) {
  const hidden = !message.isContentVisible;
  const kinds = `${message.whisper.length ? "whisper" : ""} ${message.blind ? "blind" : ""}`;
  const time = new Date(message.timestamp).toLocaleTimeString("en", { timeStyle: "short" });
  const card = html`<li class="chat-message message flexcol ${kinds}" data-message-id="${message.id}">
    <header class="message-header flexrow">
      <h4 class="message-sender">${hidden ? message.author?.name : message.alias}</h4>
      <span class="message-metadata"><time class="message-timestamp">${time}</time></span>
      <span class="whisper-to"></span><span class="flavor-text"></span>
    </header><div class="message-content"></div></li>`;
  if (message.whisper.length && !hidden) {
    const names = message.whisper.map((id) => game.users.get(id)?.name);
    card.querySelector(".whisper-to").textContent = `To: ${names.join(", ")}`;
  }
  card.querySelector(".flavor-text").innerHTML = hidden ? "Privately rolled some dice" : message.flavor;
  const content = card.querySelector(".message-content");
  content.innerHTML = hidden ? "" : message.content;
  // Content with markup of its own stands in place of the rolls.
  if (message.isRoll && !content.childElementCount) {
    content.innerHTML = message.rolls.map((roll) => renderRoll(roll, hidden)).join("");
  }
  Hooks.callAll("renderChatMessageHTML", message, card, { message: message.toObject() });
  if (game.system.id === "dnd5e") drawSummaries(message, card);
  return card;
}

function openMenu(event, entries) {
  const card = event.target.closest(".chat-message");
  if (!card) return;
  event.preventDefault();
  closeMenu();
  const menu = html`<nav id="context-menu"><menu class="context-items"></menu></nav>`;
  for (const entry of entries.filter((each) => shows(isV14() ? each.visible : each.condition, card))) {
    const item = html`<li class="context-item"><span>${i18n.localize(entry.label ?? entry.name)}</span></li>`;
    const choose = (click) => (isV14() ? entry.onClick(click, card) : entry.callback(card));
    menu.firstElementChild.append(onClick(item, choose));
  }
  document.body.append(menu);
  menu.style.top = `${Math.min(event.y, innerHeight - menu.offsetHeight)}px`;
}

const closeMenu = () => document.getElementById("context-menu")?.remove();

function menuEntries() {
  const visible = () => game.user.isGM;
  const remove = (card) => game.messages.get(card.dataset.messageId).delete();
  const entries = [
    isV14()
      ? { label: "Delete", visible, onClick: (_event, card) => remove(card) }
      : { name: "Delete", condition: visible, callback: remove },
  ];
  Hooks.callAll("getChatMessageContextOptions", chat, entries);
  for (const entry of entries) {
    checkSpelling("a menu entry", entry, ["name", "condition", "callback"], ["label", "visible", "onClick"]);
  }
  return entries;
}

/** The first render, which is the only time that the menu's entries are asked for. */
export function startChat() {
  const entries = menuEntries();
  log().addEventListener("contextmenu", (event) => openMenu(event, entries));
  log().addEventListener("click", ({ target }) => target.closest(".dice-roll")?.classList.toggle("expanded"));
  addEventListener("click", closeMenu);
  document.getElementById("chat-message").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.value.trim()) return;
    event.preventDefault();
    chat.processMessage(event.target.value.trim()).catch(({ message }) => {
      ui.notifications.error(escapeHTML(message));
    });
    event.target.value = "";
  });
  chat.render();
  Hooks.callAll("renderChatLog", chat, chat.element, {}, { isFirstRender: true });
}

export const chat = strict("ui.chat", {
  get element() {
    return document.getElementById("chat");
  },

  render() {
    log().replaceChildren(...game.messages.filter((message) => message.visible).map(renderMessage));
    chat.scrollBottom();
  },

  async postOne(message) {
    if (!message.visible) return;
    cardOf(message.id)?.remove();
    log().append(renderMessage(message));
    chat.scrollBottom();
  },

  async updateMessage(message) {
    if (!message.visible) chat.deleteMessage(message.id);
    else if (cardOf(message.id)) cardOf(message.id).replaceWith(renderMessage(message));
    else await chat.postOne(message);
  },

  deleteMessage: (id) => cardOf(id)?.remove(),

  get isAtBottom() {
    return log().parentElement.scrollTop > -1;
  },

  scrollBottom() {
    log().parentElement.scrollTop = 0; // The scroller is reversed, so it stays at the newest card.
  },

  async processMessage(text) {
    const speaker = ChatMessage.getSpeaker();
    if (!Hooks.call("chatMessage", chat, text, { speaker })) return;
    const [, command, formula, flavor = ""] = text.match(/^\/(\w+)\s*([^#]*)(?:#\s*(.*))?$/s) ?? [];
    if (!command) return ChatMessage.create({ speaker, content: escapeHTML(text) });
    if (!Object.hasOwn(COMMANDS, command)) throw new Error(`/${command} is not a valid chat command`);
    const mode = COMMANDS[command];
    return new Roll(formula).toMessage({ speaker, flavor }, mode ? { [modeKey()]: modeName(mode) } : {});
  },
});
