/**
 * @import { Choice, Offer } from "../protocol.js"
 * @import { Child, Props } from "../ui/elements.js"
 * @import { Host } from "../ui/offers.js"
 * @import { Section } from "./sections.js"
 */
import { drawRow, offerButton } from "../ui/buttons.js";
import { button, h, text } from "../ui/elements.js";
import { icon, price } from "../ui/icons.js";
import { OfferList } from "../ui/offers.js";
import { plainOffer } from "../ui/parts.js";
import { signal } from "../vendor/signals.js";

/**
 * The inside of a row: an icon, a label, and a line under it.
 * @param {string} named
 * @param {string} label
 * @param {Child} [line]
 */
export const rowContent = (named, label, line) => [
  h("span.tw-choice-icon", {}, icon(named, "wand-magic-sparkles")),
  h("span.tw-choice-text", {}, text("span.tw-choice-label", label), line),
];

/** A pop-over's offers, one to a row. */
export class OfferRows {
  /** By offer key: an offer for each choice of the input that it says to `pick` from. */
  #picks = signal(/** @type {Record<string, Offer[]>} */ ({}));
  #host;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots
   */
  constructor(host, roots) {
    this.#host = host;
    this.list = new OfferList(host, roots);
  }

  /**
   * Choices are left out of a view, to keep it small. Without them the row still opens its form.
   * @param {Offer[]} offers
   */
  async fetchPicks(offers) {
    for (const { key, pick, form } of offers) {
      if (!pick || !form) continue;
      const full = /** @type {Offer | null} */ (await this.#host.ask(form).catch(() => null));
      if (!full) return;
      const choices = full.inputs.find(({ name }) => name === pick)?.choices ?? [];
      const chosen = (/** @type {Choice} */ { value, label }) =>
        plainOffer(`${key} ${value}`, label, { ...full.command, [pick]: value });
      this.#picks.value = { ...this.#picks.value, [key]: choices.map(chosen) };
    }
  }

  /**
   * @param {Section[]} sections
   * @param {(offer: Offer) => Props} [propsOf]
   */
  draw(sections, propsOf = () => ({})) {
    const drawn = sections.map(({ key, heading, offers, isMinor }) =>
      h(
        "div.tw-section",
        { key, class: isMinor && "tw-minor" },
        text("h4.tw-rubric", heading),
        isMinor
          ? drawRow(this.list, offers, propsOf)
          : offers.map((offer) => this.#item(offer, propsOf(offer))),
      ),
    );
    return this.list.frame(drawn, this.list.drawFailure());
  }

  /**
   * Rows with no more than a label and a price, for a peek.
   * @param {Offer[]} offers
   * @param {(offer: Offer) => unknown} press
   */
  drawBrief(offers, press) {
    const rows = offers.map((offer) => this.#row(offer, null, () => press(offer), { tabindex: -1 }));
    return this.list.frame(rows, this.list.drawFailure());
  }

  /**
   * A row, and under it its form or its picks.
   * @param {Offer} offer
   * @param {Props} props
   */
  #item(offer, props) {
    const { key, label, unavailable, hint, asks } = offer;
    const { list } = this;
    const line = unavailable
      ? h("small.tw-why", {}, icon("ban"), text("span", unavailable))
      : text("small.tw-hint", asks ? this.#host.t("bar.asks") : hint);
    const picks = (this.#picks.value[key] ?? []).map((pick) => offerButton(list, { ...pick, unavailable }));
    return h(
      "div.tw-item",
      { key },
      this.#row(offer, line, () => list.press(offer), props),
      offer.forcible && list.forceButton(offer),
      list.drawForm(offer) ||
        (picks.length > 0 && h("div.tw-row.tw-picks", { role: "group", "aria-label": label }, picks)),
    );
  }

  /**
   * @param {Offer} offer
   * @param {Child} line
   * @param {() => unknown} press
   * @param {Props} props
   */
  #row(offer, line, press, props) {
    const content = [rowContent(offer.icon, offer.label, line), price(offer)];
    return button(content, press, { ...this.list.openerProps(offer), ...props, class: "tw-choice" });
  }
}
