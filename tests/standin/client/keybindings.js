/** `game.keybindings`. */

import { strict } from "./strict.js";

let open = true;

export const keybindings = strict("game.keybindings", {
  actions: new Map(),
  register(namespace, action, config) {
    if (!open) throw new Error("You cannot register a Keybinding after the init hook");
    keybindings.actions.set(`${namespace}.${action}`, config);
  },
  get(namespace, action) {
    const { editable = [], uneditable = [] } = keybindings.actions.get(`${namespace}.${action}`);
    return [...uneditable, ...editable];
  },
});

function press(event, callback) {
  if (event.target.matches("input, textarea, select, [contenteditable]")) return;
  const held = { Alt: event.altKey, Control: event.ctrlKey || event.metaKey, Shift: event.shiftKey };
  const matches = ({ key, modifiers = [] }) =>
    key === event.code && Object.entries(held).every(([name, down]) => down === modifiers.includes(name));
  for (const [id, action] of keybindings.actions) {
    if (action.restricted && !game.user.isGM) continue;
    if (!keybindings.get(...id.split(/\.(.*)/)).some(matches)) continue;
    if (action[callback]?.({ event, key: event.code, action: id })) return event.preventDefault();
  }
}

export function activateKeybindings() {
  open = false;
  addEventListener("keydown", (event) => press(event, "onDown"));
  addEventListener("keyup", (event) => press(event, "onUp"));
}
