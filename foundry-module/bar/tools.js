/**
 * The tray, Undo and the menu, at the bar's end.
 * @import { Parts } from "../types.js"
 * @import { Host } from "../ui/offers.js"
 * @import { ItemButton } from "./items.js"
 */
import { h } from "../ui/elements.js";
import { icon } from "../ui/icons.js";
import { partsOf, waitingCount } from "../ui/parts.js";

/** @param {boolean} gm */
export const toolKeys = (gm) => (gm ? ["tray", "undo", "menu"] : ["tray", "menu"]);

/** @param {string} label */
const named = (label) => ({ "aria-label": label, title: label });

/**
 * @param {Parts} parts
 * @param {ItemButton} item
 * @param {number} arrivals How many times a task has come. Each pulses the tray once.
 * @param {Host} host
 */
export function drawTools(parts, item, arrivals, { t, gm }) {
  const count = waitingCount(parts);
  const pulse = arrivals > 0 && count > 0 && h("span.tw-pulse", { key: `${arrivals}` });
  const tray = { ...named(t("panel.waiting", { count })), class: `tw-tool tw-tray${count ? " tw-due" : ""}` };
  const last = partsOf(parts, "entry").findLast(({ offers }) => offers[0]?.command.do === "undo");
  const undo = {
    ...named(last ? t("bar.undo", { line: last.lines[0] }) : t("bar.no_undo")),
    class: "tw-tool",
    "aria-disabled": String(!last),
  };
  return [
    item("tray", [icon("inbox"), count > 0 && h("b", {}, count), pulse], tray),
    gm &&
      item(
        "undo",
        icon("rotate-left"),
        undo,
        last && { ...last.offers[0], key: last.key, icon: "rotate-left" },
      ),
    item("menu", icon("ellipsis"), { "aria-label": t("bar.menu"), class: "tw-tool" }),
  ];
}
