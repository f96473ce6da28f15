/**
 * Something that waits for someone, and how it ended: in the chat, the bar's tray and the panel.
 * @import { Outcome } from "../protocol.js"
 * @import { PartOf, Translate } from "../types.js"
 * @import { Child } from "./elements.js"
 * @import { Host, OfferList } from "./offers.js"
 */
import { button, h, text } from "./elements.js";
import { icon, numeral } from "./icons.js";
import { drawMenu } from "./menu.js";

/** @type {Record<Outcome["status"], string>} */
const STATUS_ICONS = {
  approved: "check",
  accepted: "check",
  answered: "check",
  denied: "xmark",
  declined: "xmark",
  withdrawn: "rotate-left",
  lapsed: "hourglass-end",
};

/**
 * @param {PartOf<"task"> & {key?: string}} task
 * @param {OfferList} list
 * @param {Host} host
 * @param {boolean} introduced Its card's header says whose it is.
 */
export function drawTask(task, list, host, introduced = false) {
  const { key, title, heading, held, style, yours } = task;
  const { t } = host;
  const isHeld = introduced && held;
  const chip = isHeld && h("span.tw-chip", {}, icon("lock"), text("span", t("task.held", { cost: held })));
  return h(
    "div.tw-task",
    { key, class: yours && "tw-yours", "data-style": style, role: "group", "aria-label": title },
    drawHeading((introduced && heading) || title, chip),
    text(heading ? "p.tw-words" : "p", task.text),
    drawAnswers(task, list, host),
  );
}

/**
 * @param {string} heading
 * @param {Child} chip
 */
function drawHeading(heading, chip) {
  const [, name = heading, details] = heading.match(/^([^(]+) (\(.+\))$/) ?? [];
  return h(
    "div.tw-subject",
    {},
    h("p", {}, text("strong", name), details && [" ", text("span.tw-muted", details)]),
    chip,
  );
}

/**
 * @param {PartOf<"task">} task
 * @param {OfferList} list
 * @param {Host} host
 */
function drawAnswers({ offers, more = [], style, yours, name, page }, list, { t, gm, visit }) {
  const shown = offers.filter(({ key }) => !more.includes(key));
  const rare = offers.filter(({ key }) => more.includes(key));
  const main = yours && shown[0]?.prominent ? shown[0] : null;
  // A prompt's answer is prefilled, so that it takes one click, and can still be corrected.
  const prefilled = main?.inputs.length && !main.confirm && !main.form ? main : null;
  // Approving on other terms and denying with a reason share one form, so that each takes two clicks.
  const [terms, ...others] = style === "request" ? rare : [];
  const waiting = !yours && style !== "notice" && (gm ? "task.waits_for" : "task.waits_for_gm");
  const row = h(
    "div.tw-row.tw-answers",
    {},
    waiting && h("span.tw-waits", {}, icon("hourglass-half"), text("span", t(waiting, { name }))),
    page && visit && button(t(`visit.${page}`), () => visit(page), { class: "tw-offer tw-primary" }),
    shown.map((offer) => {
      const props = { class: offer === main ? "tw-offer tw-primary" : "tw-offer" };
      if (offer === prefilled) return list.submitButton(offer, props);
      return list.button(offer, props, {
        withIcon: offer === main,
        signed: true,
        priced: style !== "request",
      });
    }),
    terms && list.moreButton(terms, t("task.terms")),
    !terms &&
      drawMenu(
        t("task.more"),
        rare.map((offer) => list.menuItem(offer)),
      ),
  );
  return list.frame(
    prefilled ? list.drawPrefilled(prefilled, row) : row,
    list.drawReasons(shown),
    offers.map((offer) => list.drawForm(offer, offer === terms ? { title: t("task.answer"), others } : {})),
    list.drawFailure(),
  );
}

/**
 * @param {Outcome} outcome
 * @param {Translate} t
 */
export function drawOutcome(outcome, t) {
  const { title, heading, status, choice, reply, lines, moved, balances } = outcome;
  const chip = h("span.tw-chip", { "data-status": status }, icon(STATUS_ICONS[status]), t(`task.${status}`));
  return [
    h(
      "div.tw-task",
      { role: "group", "aria-label": title },
      drawHeading(heading || title, chip),
      heading && outcome.text && text("p.tw-muted", t("task.quoted", { text: outcome.text })),
      text("p.tw-words", reply),
      choice && text("p.tw-muted", t("task.chosen", { choice })),
      lines.map((line) => text("p", line)),
    ),
    moved && drawStrip(outcome.icon, text("b", moved), change(...balances)),
  ];
}

/** @param {number[]} values A number as it was, and as it is. */
export const change = (...values) => values.map(numeral).join(" → ");

/**
 * The band at the foot of a card, which says what was spent or gained.
 * @param {string | undefined} glyph
 * @param {Child} words
 * @param {string} figures
 */
export const drawStrip = (glyph, words, figures = "") =>
  h(
    "div.tw-strip",
    {},
    h("span.tw-pool", {}, icon(glyph || "scale-balanced")),
    h("div.tw-said", {}, words),
    text("span.tw-figures", figures),
  );
