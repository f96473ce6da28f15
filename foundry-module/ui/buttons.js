/**
 * The ways to draw an offer as a button.
 * @import { Offer } from "../protocol.js"
 * @import { Child, Props } from "./elements.js"
 * @import { OfferList } from "./offers.js"
 */
import { button, h, submit, text } from "./elements.js";
import { icon, price } from "./icons.js";

/** A reason that more offers share is given without their names. */
const MOST_NAMED = 3;

/**
 * @param {OfferList} list
 * @param {Offer} offer
 * @param {Props} props
 * @param {{withIcon?: boolean, priced?: boolean, signed?: boolean}} look
 */
export function offerButton(
  list,
  offer,
  props = {},
  { withIcon = false, priced = true, signed = false } = {},
) {
  const label = [
    withIcon && offer.icon && icon(offer.icon),
    text("span", offer.label),
    priced && offer.cost && [" ", price(offer, { signed })],
    offer.asks && [" ", text("small", list.host.t("offer.asks"))],
  ];
  return button(label, () => list.press(offer), { ...list.openerProps(offer), ...props });
}

/**
 * A "…" that opens an offer's form. What is entered there may make the offer available.
 * @param {OfferList} list
 * @param {Offer} offer
 * @param {string} title
 */
export function moreButton(list, offer, title) {
  const props = { ...list.props(offer, ""), class: "tw-opener", title };
  return button([icon("ellipsis"), text("span.tw-unseen", offer.label)], () => list.press(offer), props);
}

/**
 * The button of a form that is always open.
 * @param {OfferList} list
 * @param {Offer} offer
 * @param {Props} props
 */
export function submitButton(list, offer, props) {
  const label = [offer.icon && icon(offer.icon), text("span", offer.label)];
  return submit(label, list.isBusy(offer), { ...list.props(offer, ""), ...props });
}

/**
 * An unavailable offer is forced, so give only those that may be.
 * @param {OfferList} list
 * @param {Offer} offer
 */
export function menuItem(list, offer) {
  const { t, obstacle } = list.host;
  const force = Boolean(offer.unavailable);
  const label = force ? t("offer.force", { label: offer.label }) : offer.label;
  const title = obstacle() || offer.unavailable || offer.hint || undefined;
  const content = [offer.icon && icon(offer.icon), text("span", label), price(offer)];
  return button(content, () => list.press(offer, force), {
    ...list.props(offer, ""),
    role: "menuitem",
    title,
  });
}

/**
 * Each distinct reason why some of these offers are unavailable.
 * @param {OfferList} list
 * @param {Offer[]} offers
 */
export function drawReasons(list, offers) {
  const reasons = [...new Set(offers.map((offer) => offer.unavailable))].filter(Boolean);
  return reasons.map((reason) => {
    const unavailable = offers.filter((offer) => offer.unavailable === reason);
    const isNamed = reasons.length > 1 && unavailable.length <= MOST_NAMED;
    const named = isNamed && `${unavailable.map((offer) => offer.label).join(", ")}: `;
    const forcible = unavailable.filter((offer) => offer.forcible);
    return h(
      "p.tw-reason",
      {},
      named,
      text("span", reason),
      forcible.map((offer) => list.forceButton(offer)),
    );
  });
}

/**
 * Buttons, then why some are unavailable, then the open form.
 * @param {OfferList} list
 * @param {Offer[]} offers
 * @param {(offer: Offer) => Props} propsOf
 * @param {Child} [after] Ends the row of buttons.
 */
export const drawRow = (list, offers, propsOf, after) => [
  h(
    "div.tw-row",
    {},
    offers.map((offer) => offerButton(list, offer, propsOf(offer))),
    after,
  ),
  drawReasons(list, offers),
  offers.map((offer) => list.drawForm(offer)),
];
