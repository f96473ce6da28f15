/** An actor sheet in each application framework. It lists the actor's numbers, which an owner can edit. */

import { callForClasses, Hooks } from "../hooks.js";
import { i18n } from "../i18n.js";
import { Strict } from "../strict.js";
import { flattenObject } from "../utils.js";
import { ApplicationV2 } from "./application.js";
import { makeDraggable, place, raise } from "./frame.js";
import { html, onClick } from "./html.js";

const SIZE = { width: 460, height: 420 };

function fields(actor) {
  const list = html`<div class="standard-form"></div>`;
  for (const [path, value] of Object.entries(flattenObject(actor.system))) {
    if (typeof value !== "number") continue;
    const row = html`<label class="form-group"><span>${path}</span>
      <input type="number" name="system.${path}" value="${value}" ${actor.isOwner ? "" : "disabled"}></label>`;
    row.addEventListener("change", ({ target }) => actor.update({ [target.name]: target.valueAsNumber }));
    list.append(row);
  }
  return list;
}

const sheetId = (version, actor) => `sheet${version}-${actor.uuid.replaceAll(".", "-")}`;

class ActorSheetV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = { classes: ["sheet", "actor"], position: SIZE };

  constructor(actor) {
    super({ id: sheetId(2, actor) });
    this.document = actor;
    this.actor = actor;
  }

  get title() {
    return this.actor.name;
  }

  async _renderHTML() {
    return fields(this.actor);
  }

  _replaceHTML(result, content) {
    content.replaceChildren(result);
  }
}

class ActorSheet extends Strict {
  #element = null;
  position = { ...SIZE };

  constructor(actor) {
    super();
    Object.assign(this, { id: sheetId(1, actor), actor, document: actor, object: actor });
  }

  get rendered() {
    return this.#element !== null;
  }

  render(force = false) {
    if (!this.rendered && force) this.#open();
    this.#element?.querySelector(".window-content").replaceChildren(fields(this.actor));
    return this;
  }

  #open() {
    const buttons = [{ label: "Close", class: "close", icon: "fa-xmark", onclick: () => this.close() }];
    callForClasses("get{}HeaderButtons", this, buttons);
    this.#element = html`<div id="${this.id}" class="app window-app sheet actor themed theme-light">
      <header class="window-header"><h4 class="window-title">${this.actor.name}</h4></header>
      <section class="window-content"></section></div>`;
    for (const button of buttons) {
      const link = html`<a class="header-button control ${button.class}"><i class="${button.icon}"></i>
        ${i18n.localize(button.label)}</a>`;
      this.#element.firstElementChild.append(onClick(link, button.onclick));
    }
    document.body.append(this.#element);
    makeDraggable(this, this.#element);
    raise(this.#element);
    this.setPosition();
  }

  setPosition(position) {
    place(this.#element, Object.assign(this.position, position));
  }

  async close() {
    this.#element?.remove();
    this.#element = null;
  }
}

const sheets = new Map();

export function sheetFor(actor, version) {
  const id = sheetId(version, actor);
  if (!sheets.has(id)) {
    sheets.set(id, version === 1 ? new ActorSheet(actor) : new ActorSheetV2(actor));
    Hooks.on("updateActor", (updated) => updated === actor && sheets.get(id).render());
  }
  return sheets.get(id);
}
