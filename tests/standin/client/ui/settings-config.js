/** The window that lists a module's settings and menus. */

import { i18n } from "../i18n.js";
import { ApplicationV2 } from "./application.js";
import { button, html } from "./html.js";

function group({ name, hint = "" }, control) {
  const row = html`<div class="form-group"><label for="${control.id}">${i18n.localize(name)}</label>
    <div class="form-fields"></div><p class="hint">${i18n.localize(hint)}</p></div>`;
  row.querySelector(".form-fields").append(control);
  return row;
}

function field({ id, namespace, key, type, choices }) {
  const value = game.settings.get(namespace, key);
  const kind = { Boolean: "checkbox", Number: "number" }[type?.name] ?? "text";
  const control = choices ? html`<select></select>` : html`<input type="${kind}">`;
  for (const [choice, label] of Object.entries(choices ?? {}))
    control.add(new Option(i18n.localize(label), choice));
  return Object.assign(control, { id: `setting-${id}`, name: id, value, checked: value === true });
}

async function save(_event, _form, { object }) {
  for (const [id, value] of Object.entries(object)) {
    const { namespace, key } = game.settings.settings.get(id);
    if (value !== game.settings.get(namespace, key)) await game.settings.set(namespace, key, value);
  }
}

export class SettingsConfig extends ApplicationV2 {
  static DEFAULT_OPTIONS = {
    id: "settings-config",
    tag: "form",
    window: { title: "Game Settings", contentClasses: ["standard-form"] },
    position: { width: 600 },
    form: { handler: save, closeOnSubmit: true },
  };

  async _renderHTML() {
    const { isGM } = game.user;
    const menus = [...game.settings.menus.values()].filter((menu) => isGM || !menu.restricted);
    const settings = [...game.settings.settings.values()].filter(
      ({ config, scope }) => config && (isGM || scope !== "world"),
    );
    const opener = (menu) => button(i18n.localize(menu.label), () => new menu.type().render(true));
    return [
      ...menus.map((menu) => group(menu, opener(menu))),
      ...settings.map((setting) => group(setting, field(setting))),
      html`<footer class="form-footer"><button type="submit">Save Changes</button></footer>`,
    ];
  }

  _replaceHTML(rows, content) {
    content.replaceChildren(...rows);
  }
}
