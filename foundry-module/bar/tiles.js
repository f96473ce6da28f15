/**
 * The bar's tiles: one for each character, and one for what the party or the GM holds.
 * @import { Meter } from "../protocol.js"
 * @import { PartOf, Translate } from "../types.js"
 * @import { Host } from "../ui/offers.js"
 * @typedef {PartOf<"character"> & {key: string}} Character
 * @typedef {"compact" | "usual" | "wide"} Size Only a wide tile shows more than the first pool.
 */
import { h, text } from "../ui/elements.js";
import { icon, portrait } from "../ui/icons.js";
import { count, pips, spoken } from "../ui/pips.js";

const MAX_OWN_METERS = 4;
const MAX_TABLE_METERS = 2;

/**
 * A debt stands in the place of the pool that it is owed to, unless that has points to spend.
 * @param {Meter[]} meters
 */
export function glanced(meters) {
  const debtOf = (/** @type {Meter} */ pool) =>
    meters.find(({ debt_of }) => debt_of && debt_of === pool.currency);
  return meters.filter(({ debt_of }) => !debt_of).map((pool) => (!pool.value && debtOf(pool)) || pool);
}

/**
 * @param {Character} character
 * @param {Size} size
 * @param {Host} host
 */
export function characterTile(character, size, host) {
  const { id, name, meters, conditions, waiting, asking } = character;
  const [first, ...rest] = glanced(meters);
  const compact = size === "compact";
  const others = size === "wide" ? rest.slice(0, MAX_OWN_METERS - 1) : [];
  const hasPenalties = conditions.length > 0;
  const isWorded = hasPenalties && others.length > 0;
  const balances =
    first && h("span.tw-balances", {}, compact ? count(first) : pips(first), others.map(count));
  return [
    text("span.tw-unseen", characterLabel(character, host.t)),
    portrait(name, host.portrait?.(id)),
    asking && h("span.tw-mark.tw-asking", {}, icon("hand")),
    !asking && waiting.length > 0 && h("span.tw-mark.tw-waiting", {}, icon("hourglass-half")),
    hasPenalties && !isWorded && h("span.tw-mark.tw-penalty", {}, icon("exclamation")),
    h(
      "span.tw-tile-text",
      { "aria-hidden": "true", class: others.length > 0 && "tw-wide" },
      !compact && text("span.tw-tile-name", name),
      isWorded && h("span.tw-tag.tw-warn", {}, icon("triangle-exclamation"), penalties(conditions, host.t)),
      balances,
    ),
  ];
}

/**
 * @param {unknown[]} conditions
 * @param {Translate} t
 */
const penalties = ({ length }, t) => t(length === 1 ? "bar.penalty" : "bar.penalties", { count: length });

/**
 * All that a tile shows, for those who do not see it.
 * @param {Character} character
 * @param {Translate} t
 */
function characterLabel({ name, meters, conditions, waiting, asking, absent }, t) {
  return [
    name,
    ...meters.map((meter) => spoken(meter, t)),
    ...waiting,
    conditions.length > 0 && penalties(conditions, t),
    asking && t("bar.asking"),
    absent && t("bar.absent"),
  ]
    .filter(Boolean)
    .join(". ");
}

/**
 * Pools come before a count that only marks progress.
 * @param {Meter[]} meters
 * @param {Translate} t
 */
export function tableTile(meters, t) {
  const pools = meters.filter(({ adjustable }) => adjustable);
  const shown = (pools.length ? pools : meters).slice(0, MAX_TABLE_METERS);
  const [only] = shown.length === 1 ? shown : [];
  return [
    text("span.tw-unseen", meters.map((meter) => spoken(meter, t)).join(". ")),
    h(
      "span.tw-tile-text",
      { "aria-hidden": "true" },
      text("span.tw-tile-name", only?.label ?? t("panel.table")),
      h("span.tw-balances", {}, only ? pips(only) : shown.map(count)),
    ),
  ];
}
