/** @import { Window } from "./window.js" */
import { t } from "../foundry/settings.js";

/**
 * Opens one of the service's pages from a card or the tray, where no window could show a failure.
 * @param {Window} opener
 * @param {Parameters<Window["visit"]>[0]} page
 */
export async function visit(opener, page) {
  if (!opener.link.pairing) return void ui.notifications.warn(t("visit.unpaired"));
  await opener.visit(page);
  if (opener.problem.value) ui.notifications.warn(foundry.utils.escapeHTML(opener.problem.value));
}
