/** The scene controls at the left edge. */

import { Hooks } from "../hooks.js";
import { i18n } from "../i18n.js";
import { strict } from "../strict.js";
import { iconButton, shows } from "./html.js";

let selected = "tokens";

function coreControls() {
  const tool = (name, title, icon, order) => ({ [name]: { name, title, icon, order } });
  const layer = (name, title, icon, order, tools) => ({ [name]: { name, title, icon, order, tools } });
  const select = () => tool("select", "Select", "fa-expand", 1);
  return {
    ...layer("tokens", "Token Controls", "fa-user", 1, {
      ...select(),
      ...tool("target", "Select Targets", "fa-bullseye", 2),
    }),
    ...layer("drawings", "Drawing Tools", "fa-pencil", 2, select()),
    ...layer("notes", "Journal Notes", "fa-bookmark", 3, select()),
  };
}

function draw(menuId, entries, kind, choose) {
  const visible = Object.values(entries).filter((entry) => shows(entry.visible));
  const buttons = visible
    .sort((a, b) => a.order - b.order)
    .map((entry) => {
      const title = i18n.localize(entry.title);
      const button = iconButton(title, `control ui-control ${entry.icon}`, (event) => choose(entry, event));
      button.dataset[kind] = entry.name;
      button.title = title;
      button.ariaPressed = entry.name === selected || Boolean(entry.active);
      return button;
    });
  document.getElementById(menuId).replaceChildren(...buttons);
}

export const controls = strict("ui.controls", {
  controls: null,

  /** The hook fires at the first render, and again only on `reset`. */
  render({ reset = false } = {}) {
    if (reset || !controls.controls) {
      controls.controls = coreControls();
      Hooks.callAll("getSceneControlButtons", controls.controls);
    }
    draw("scene-controls-layers", controls.controls, "control", (control, event) => {
      selected = control.name;
      control.onChange?.(event, true);
      controls.render();
    });
    draw("scene-controls-tools", controls.controls[selected].tools, "tool", (tool, event) => {
      if (tool.toggle) tool.active = !tool.active;
      event.target.ariaPressed = Boolean(tool.active);
      tool.onChange?.(event, !tool.toggle || tool.active);
    });
  },
});
