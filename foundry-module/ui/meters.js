/**
 * Balances in full, as the bar's pop-over, the panel and the dashboard show them.
 * @import { Meter } from "../protocol.js"
 * @import { PartOf } from "../types.js"
 * @import { Child } from "./elements.js"
 */
import { h, text } from "./elements.js";
import { icon, numeral } from "./icons.js";
import { fitsPips, pips } from "./pips.js";

const MAX_SEGMENTS = 20;

/**
 * @param {Meter[]} meters
 * @param {(meter: Meter, amount: Child) => Child} [around] Adds to what shows a meter's amount.
 */
export function drawMeters(meters, around = (_, amount) => amount) {
  const rows = meters.map((meter) =>
    h(
      "li.tw-meter.tw-pool",
      { key: meter.currency, "data-meter": meter.label, title: meter.label },
      h("span.tw-label", {}, icon(meter.icon), text("span", meter.label)),
      " ",
      meter.max != null && fitsPips(meter) && pips(meter),
      h("span.tw-stepper", {}, around(meter, amount(meter))),
      !fitsPips(meter) && gauge(meter),
      meter.details?.length > 0 && [" ", text("small.tw-details", meter.details.join(" · "))],
    ),
  );
  return rows.length > 0 && h("ul.tw-meters", {}, rows);
}

/**
 * A cap does not count temporary points, so beside them it would read as a mistake.
 * @param {Meter} meter
 */
function amount({ value, max, temporary }) {
  const isCapped = max != null && value <= max && !temporary;
  return h("span.tw-amount", {}, h("b", {}, numeral(value)), isCapped && ` / ${max}`);
}

/** @param {Meter} meter */
function gauge({ value, max }) {
  if (!max) return null;
  const percent = Math.max(0, Math.min(100, (100 * value) / max));
  return h(
    "span.tw-gauge",
    { "aria-hidden": "true", class: max <= MAX_SEGMENTS && "tw-segments", style: { "--tw-segments": max } },
    h("span", { style: { width: `${percent}%` } }),
  );
}

/**
 * What is armed for a character's next roll, and their penalties.
 * @param {PartOf<"character">} character
 */
export function drawTags({ conditions, waiting }) {
  const tags = [
    ...waiting.map((words) => h("li.tw-tag.tw-armed", {}, icon("hourglass-half"), text("span", words))),
    ...conditions.map(({ id, label, text: title }) =>
      h("li.tw-tag.tw-warn", { key: id, title: title || undefined, dir: "auto" }, label),
    ),
  ];
  return tags.length > 0 && h("ul.tw-row.tw-tags", {}, tags);
}
