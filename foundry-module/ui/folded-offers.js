/** @import { Offer } from "../protocol.js" */
import { signal } from "../vendor/signals.js";
import { drawRow } from "./buttons.js";
import { button, h } from "./elements.js";
import { OfferList } from "./offers.js";

/** @param {Offer} offer */
const isFolded = ({ prominent, group }) => !prominent && Boolean(group);

/** @param {Offer} offer */
const propsOf = ({ prominent }) => (prominent ? { class: "tw-offer tw-prominent" } : {});

/** The panel's offers: the prominent ones, and the others under their groups' headings. */
export class FoldedOffers extends OfferList {
  /** The key of the group that is unfolded. */
  #unfolded = signal("");

  /** @param {Offer[]} offers */
  draw(offers) {
    const failure = this.drawFailure();
    if (!offers.length && !failure) return null;
    const [shown, folded] = [offers.filter((offer) => !isFolded(offer)), offers.filter(isFolded)];
    const unfolded = folded.filter((offer) => offer.group_key === this.#unfolded.value);
    const groups = new Map(folded.map((offer) => [offer.group_key, offer.group]));
    const headings = [...groups].map(([key, heading]) =>
      button(heading, () => this.#toggle(key), {
        key,
        class: "tw-heading",
        "aria-expanded": String(key === this.#unfolded.value),
      }),
    );
    return this.frame(
      drawRow(this, shown, propsOf, headings),
      unfolded.length > 0 && h("div.tw-group", {}, drawRow(this, unfolded, propsOf)),
      failure,
    );
  }

  /**
   * A refusal's Force opens the form of an offer whose group may have been folded since.
   * @override
   * @param {Offer} offer
   */
  open(offer, force = false) {
    if (isFolded(offer)) this.#unfolded.value = offer.group_key;
    return super.open(offer, force);
  }

  /** @param {string} group */
  #toggle(group) {
    this.#unfolded.value = group === this.#unfolded.value ? "" : group;
    this.find(".tw-group")?.scrollIntoView({ block: "nearest" });
  }
}
