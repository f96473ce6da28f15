/**
 * Something that waits for someone, and how it ended: in the chat, the bar's tray and the panel.
 * @import { Outcome } from "../protocol.js"
 * @import { PartOf, Translate } from "../types.js"
 * @import { Child } from "./elements.js"
 * @import { Host, OfferList } from "./offers.js"
 */
import { drawReasons, menuItem, moreButton, offerButton, submitButton } from "./buttons.js";
import { button, h, text } from "./elements.js";
import { icon } from "./icons.js";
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
 * @param {boolean} isOnCard A chat card's header says whose it is.
 */
export function drawTask(task, list, host, isOnCard = false) {
  const { key, title, heading, details, held, style, yours } = task;
  const { t } = host;
  const isHeld = isOnCard && held;
  const chip = isHeld && h("span.tw-chip", {}, icon("lock"), text("span", t("task.held", { cost: held })));
  return h(
    "div.tw-task",
    { key, class: yours && "tw-yours", "data-style": style, role: "group", "aria-label": title },
    isOnCard && heading ? drawHeading(heading, details, chip) : drawHeading(title, "", chip),
    text(heading ? "p.tw-words" : "p", task.text),
    drawAnswers(task, list, host),
    isOnCard && text("p.tw-reason", host.obstacle()),
  );
}

/**
 * @param {string} name
 * @param {string | undefined} details
 * @param {Child} chip
 */
function drawHeading(name, details, chip) {
  const words = h("p", {}, text("strong", name), details && [" ", text("span.tw-muted", details)]);
  return h("div.tw-subject", {}, words, chip);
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
      if (offer === prefilled) return submitButton(list, offer, props);
      return offerButton(list, offer, props, {
        withIcon: offer === main,
        signed: true,
        priced: style !== "request",
      });
    }),
    terms && moreButton(list, terms, t("task.terms")),
    !terms &&
      drawMenu(
        t("task.more"),
        rare.map((offer) => menuItem(list, offer)),
      ),
  );
  return list.frame(
    prefilled ? list.drawPrefilled(prefilled, row) : row,
    drawReasons(list, shown),
    offers.map((offer) => list.drawForm(offer, offer === terms ? { title: t("task.answer"), others } : {})),
    list.drawFailure(),
  );
}

/**
 * @param {Outcome} outcome
 * @param {Translate} t
 */
export function drawOutcome(outcome, t) {
  const { title, heading, details, status, choice, reply, lines } = outcome;
  const verdict = text("span", choice || t(`task.${status}`));
  const chip = h("span.tw-chip", { "data-status": status }, icon(STATUS_ICONS[status]), verdict);
  return h(
    "div.tw-task",
    { role: "group", "aria-label": title },
    drawHeading(heading || title, details, chip),
    heading && outcome.text && text("p.tw-muted", t("task.quoted", { text: outcome.text })),
    text("p.tw-words", reply),
    lines.map((line) => text("p", line)),
  );
}
