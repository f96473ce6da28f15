/**
 * @import { Link } from "../link/link.js"
 * @import { Host } from "../ui/offers.js"
 */
import { portraitOf } from "../foundry/portraits.js";
import { t } from "../foundry/settings.js";
import { signal } from "../vendor/signals.js";

/**
 * What the bar, the cards and the panel need of Foundry and the link.
 * @param {Link} link
 * @returns {Host}
 */
export function hostOf(link) {
  const status = signal(link.status);
  link.on("status", () => {
    status.value = link.status;
  });
  return {
    t,
    gm: game.user.isGM,
    send: link.commands.send.bind(link.commands),
    ask: link.ask.bind(link),
    obstacle: () => (status.value === "live" ? "" : t(`status.${status.value}`)),
    portrait: portraitOf,
  };
}
