/**
 * What has changed between two views.
 * @import { Parts, Translate } from "../types.js"
 */
import { partsOf, waitingCount } from "../ui/parts.js";
import { spoken } from "../ui/pips.js";

/**
 * @param {Parts} before
 * @param {Parts} now
 */
export const hasNewTask = (before, now) =>
  partsOf(now, "task").some(({ key, yours }) => yours && !before[key]);

/**
 * The balances that have moved and the tasks that have come, to be read out.
 * @param {Parts} before
 * @param {Parts} now
 * @param {Translate} t
 */
export function changes(before, now, t) {
  const holders = [...partsOf(now, "character").filter(({ in_party }) => in_party), ...partsOf(now, "table")];
  const moved = holders.flatMap(({ key, name, meters }) => {
    const old = before[key];
    if (!old || !("meters" in old)) return [];
    return meters
      .filter(({ currency, value }) => old.meters.find((each) => each.currency === currency)?.value !== value)
      .map((meter) => t("bar.changed", { name, balance: spoken(meter, t) }));
  });
  const tasks = hasNewTask(before, now) ? [t("panel.waiting", { count: waitingCount(now) })] : [];
  return [...moved, ...tasks].join(" ");
}
