/**
 * The bands on a card that say what was spent or gained.
 * @import { Summary } from "../protocol.js"
 * @import { Child } from "./elements.js"
 */
import { h, text } from "./elements.js";
import { icon, numeral } from "./icons.js";

/** @param {number[]} values A number as it was, and as it is. */
export const change = (...values) => values.map(numeral).join(" → ");

/**
 * @param {string | undefined} glyph
 * @param {Child} words
 * @param {string} figures
 */
export const drawStrip = (glyph, words, figures = "") =>
  h(
    "div.tw-strip",
    {},
    glyph && h("span.tw-pool", {}, icon(glyph)),
    h("div.tw-said", {}, words),
    text("span.tw-figures", figures),
  );

/**
 * A line about a currency is a strip, and any other is plain.
 * @param {Pick<Summary, "lines" | "by_hand">} summary
 * @param {string} [whose] The speaker's name, on a card that is headed by someone else.
 */
export const drawSummary = ({ lines, by_hand }, whose) => [
  lines.map((line) => {
    const lead = whose && line === lines.find((each) => each.omits_speaker) && `${whose}: `;
    const words = h("p", { dir: "auto" }, lead, line.start, text("b", line.strong), line.end);
    return line.icon ? drawStrip(line.icon, words, change(...line.balances)) : h("div.tw-plain", {}, words);
  }),
  by_hand.map((line) => text("div.tw-plain", line)),
];
