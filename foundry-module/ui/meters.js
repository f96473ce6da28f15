/** @import { Meter } from "../protocol.js" */
import { h, text } from "./elements.js";

const MAX_PIPS = 12;

/** @param {Meter[]} meters */
export function drawMeters(meters) {
  return meters.length > 0 && h("ul.tw-meters", {}, meters.map(drawMeter));
}

/** @param {Meter} meter */
function drawMeter({ label, value, max, details }) {
  const amount = String(value).replace("-", "−");
  return h(
    "li.tw-meter",
    { "data-meter": label, class: value < 0 && "tw-negative" },
    text("span.tw-label", label),
    " ",
    h("span.tw-amount", {}, h("b", {}, amount), max != null && ` / ${max}`),
    max ? gauge(value, max) : null,
    details?.length > 0 && [" ", text("small.tw-details", details.join(" · "))],
  );
}

/**
 * Pips for a small pool, a bar for a large one. The numbers beside it say the same.
 * @param {number} value
 * @param {number} max
 */
function gauge(value, max) {
  const percent = Math.max(0, Math.min(100, (100 * value) / max));
  const pips = (/** @type {number} */ length) =>
    Array.from({ length }, (_, index) => h("span", { class: index < value && "tw-full" }));
  return max <= MAX_PIPS
    ? h("span.tw-pips", { "aria-hidden": "true" }, pips(max))
    : h("span.tw-bar", { "aria-hidden": "true" }, h("span", { style: { width: `${percent}%` } }));
}
