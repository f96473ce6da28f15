/** `ui.notifications`. */

import { i18n } from "../i18n.js";
import { strict } from "../strict.js";
import { html, onClick } from "./html.js";

const LIFETIME_MS = 5000;

/** Every notification so far, as its type and text. */
export const shown = [];

function notify(message, type = "info", { localize, format, permanent } = {}) {
  const item = html`<li class="notification ${type}"></li>`;
  // Foundry treats the message as markup.
  item.innerHTML = format || localize ? i18n.format(message, format) : message;
  shown.push([type, item.textContent]);
  const remove = () => item.remove();
  document.getElementById("notifications").append(onClick(item, remove));
  if (!permanent) setTimeout(remove, LIFETIME_MS);
  return strict("Notification", { id: shown.length, type, message, remove });
}

export const notifications = strict("ui.notifications", {
  notify,
  info: (message, options) => notify(message, "info", options),
  success: (message, options) => notify(message, "success", options),
  warn: (message, options) => notify(message, "warning", options),
  error: (message, options) => notify(message, "error", options),
  remove: (notification) => notification.remove(),
});
