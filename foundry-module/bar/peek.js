/**
 * What shows over a tile that has the pointer or the focus.
 * @import { Meter } from "../protocol.js"
 * @import { Translate } from "../types.js"
 * @import { PointButtons } from "../ui/points.js"
 */
import { h, text } from "../ui/elements.js";
import { icon, numeral } from "../ui/icons.js";
import { pip } from "../ui/pips.js";

/**
 * The keyboard has keys for the GM's buttons here.
 * @param {{name: string, meters: Meter[]}} holder
 * @param {PointButtons} points
 * @param {Translate} t
 */
export function peekBalances({ name, meters }, points, t) {
  const rows = meters.map((meter) => {
    const { currency, label, words, value } = meter;
    const balance = h("span.tw-pool", {}, icon(meter.icon), text("b", words || `${label} ${numeral(value)}`));
    return [
      h("div.tw-stepper", { key: currency }, points.around(meter, balance, { tabindex: -1 })),
      legend(meter, t),
    ];
  });
  return [text("p.tw-rubric", name), rows, points.drawFailure()];
}

/**
 * @param {Meter} meter
 * @param {Translate} t
 */
function legend({ currency, icon: named, value, temporary, held }, t) {
  if (!temporary && !held) return null;
  const kinds = Object.entries({ lasting: temporary && value - temporary, temporary, held });
  return h(
    "p.tw-legend",
    { key: `${currency} legend` },
    kinds.map(
      ([kind, count]) =>
        count > 0 && h("span", { key: kind }, pip(kind, named), t(`meter.${kind}`, { count })),
    ),
  );
}
