/**
 * @import { Translate } from "../types.js"
 * @import { Items } from "./items.js"
 * @import { Position } from "./position.js"
 * @typedef {{icon: string, label: string, action: () => unknown}} MenuItem
 */

/**
 * What the bar's menu has under the table's offers.
 * @param {Position} position
 * @param {Items} items
 * @param {Record<"openPanel" | "openRules", () => unknown>} windows
 * @param {Translate} t
 */
export function menuItems(position, items, { openPanel, openRules }, t) {
  /** @type {(icon: string, name: string, action: () => unknown) => MenuItem} */
  const item = (icon, name, action) => ({
    icon,
    label: t(`bar.${name}`),
    action: () => {
      items.close();
      action();
    },
  });
  const toggle = () => position.toggleCollapsed();
  const move = () => {
    items.element("menu")?.focus();
    position.moving.value = true;
  };
  return [
    item("table-list", "panel", openPanel),
    item("scroll", "rules", openRules),
    position.collapsed ? item("expand", "expand", toggle) : item("compress", "collapse", toggle),
    item("up-down-left-right", "move", move),
    ...(position.collapsed || position.place ? [item("arrows-to-dot", "reset", () => position.reset())] : []),
  ];
}
