/**
 * @import { Status } from "../link/status.js"
 * @import { Parts } from "../types.js"
 * @import { Host } from "../ui/offers.js"
 * @import { Popovers } from "./popovers.js"
 */
import { button, h } from "../ui/elements.js";
import { icon } from "../ui/icons.js";
import { offersOf, partsOf } from "../ui/parts.js";

/** @type {Status[]} These mend themselves. */
const PASSING = ["connecting", "no_service", "no_foundry"];

/**
 * The line above the tray: the game session, or what stands in the way of one.
 * @param {Parts} parts
 * @param {Status} status
 * @param {Host} host
 * @param {Popovers} popovers
 * @param {() => unknown} openPanel
 */
export function statusLine(parts, status, { t, gm }, popovers, openPanel) {
  const [table] = partsOf(parts, "table");
  const inviting = { tabindex: -1, class: "tw-state tw-start" };
  if (gm && (status === "unpaired" || table?.ready === false))
    return button(t("panel.setup"), openPanel, inviting);
  if (status !== "live") {
    const words = t(PASSING.includes(status) ? "bar.reconnecting" : "panel.offline");
    const props = { tabindex: -1, class: "tw-state tw-broken", title: t(`status.${status}`) };
    return button([icon("link-slash"), words], openPanel, props);
  }
  const offer = offersOf(parts, "table").find(({ command }) => command.do === "session.start");
  if (offer && !table.session) {
    const props = { ...inviting, "aria-busy": String(popovers.rowsOf("menu").list.isBusy(offer)) };
    return button([icon("play"), t("bar.start")], () => popovers.press("menu", offer), props);
  }
  if (table?.paused) return h("span.tw-state", {}, icon("pause"), t("panel.paused"));
  if (!table?.session) return h("span.tw-state", {}, h("span.tw-dot"), t("bar.no_session"));
  return h("span.tw-state.tw-running", {}, h("span.tw-dot"), t("bar.session", { number: table.session }));
}
