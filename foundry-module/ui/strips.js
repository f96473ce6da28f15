/**
 * The bands on a card that say what was spent or gained.
 * @import { SummaryLine } from "../protocol.js"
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
 * @param {SummaryLine[]} lines
 * @param {string} [whose] Leads the first line, on a card that is headed by someone else.
 */
export const drawLines = (lines, whose) =>
  lines.map((line, at) => {
    const start = line.text.indexOf(line.strong);
    const [before, after] = [line.text.slice(0, start), line.text.slice(start + line.strong.length)];
    const words = h(
      "p",
      { dir: "auto" },
      !at && whose && `${whose}: `,
      before,
      text("b", line.strong),
      after,
    );
    return line.icon ? drawStrip(line.icon, words, change(...line.balances)) : h("div.tw-plain", {}, words);
  });
