/**
 * @import { Meter, Offer } from "../protocol.js"
 * @import { PartOf } from "../types.js"
 * @import { Host } from "./offers.js"
 * @typedef {PartOf<"card"> & {key: string}} Test
 */
import { batch, signal } from "../vendor/signals.js";
import { menuItem, offerButton } from "./buttons.js";
import { button, h, text } from "./elements.js";
import { drawMenu } from "./menu.js";
import { OfferList } from "./offers.js";
import { fitsPips, pips } from "./pips.js";

/**
 * The offers that a card shows as buttons. Why the others cannot be made is in the party bar.
 * @param {Test} test
 */
export const buttonsOf = ({ offers, more = [] }) =>
  offers.filter(({ key, unavailable }) => !unavailable && !more.includes(key));

/** The buttons and the menu of one chat message, which may be on screen in several places at once. */
export class CardButtons {
  #tests = signal(/** @type {Test[]} */ ([]));
  /** The balances that the buttons are paid from. */
  #meters = signal(/** @type {Meter[]} */ ([]));
  /** The offer to take back the latest entry that the message shows. */
  undo = signal(/** @type {Offer | null} */ (null));
  /** The key of the test whose buttons show, if the message has several. */
  #chosen = signal("");
  #list;
  #host;

  /**
   * @param {Host} host
   * @param {() => HTMLElement[]} roots
   */
  constructor(host, roots) {
    this.#host = host;
    this.#list = new OfferList(host, roots);
  }

  get tests() {
    return this.#tests.value;
  }

  /**
   * @param {Test[]} parts They are named, and then numbered, if their labels do not tell them apart.
   * @param {Meter[]} meters
   */
  show(parts, meters) {
    const shared = new Set(parts.map(({ roller }) => roller).filter(Boolean)).size > 1;
    const tests = shared ? parts.map((test) => ({ ...test, label: `${test.roller}: ${test.label}` })) : parts;
    const alike = new Set(tests.map(({ label }) => label)).size < tests.length;
    batch(() => {
      this.#meters.value = meters;
      this.#tests.value = alike
        ? tests.map((test, index) => ({ ...test, label: `${index + 1}. ${test.label}` }))
        : tests;
    });
  }

  /** @param {Offer} offer */
  press(offer) {
    this.#list.press(offer);
  }

  draw() {
    const list = this.#list;
    const tests = this.tests.filter((test) => buttonsOf(test).length || test.question || test.refusal);
    const asks = this.tests.length > 1 && tests.length > 0;
    const chosen = asks ? tests.find((test) => test.key === this.#chosen.value) : tests[0];
    const offers = chosen ? buttonsOf(chosen) : [];
    const forms = [...this.tests.flatMap((test) => test.offers), this.undo.value];
    const content = [
      asks && this.#drawChoice(tests, chosen),
      text("p.tw-question", chosen?.question),
      text("p.tw-reason", chosen?.refusal),
      offers.length > 0 &&
        h(
          "div.tw-row",
          {},
          offers.map((offer) => offerButton(list, offer, {}, { withIcon: true })),
          this.#drawLeft(offers),
        ),
      offers.length > 0 && text("p.tw-reason", this.#host.obstacle()),
      ...forms.map((offer) => offer && list.drawForm(offer)),
      list.drawFailure(),
    ];
    return content.some(Boolean) && list.frame(content);
  }

  /**
   * @param {Test[]} tests
   * @param {Test | undefined} chosen
   */
  #drawChoice(tests, chosen) {
    const question = this.#host.t("card.which");
    const choices = tests.map(({ key, label }) => {
      const choose = () => {
        this.#chosen.value = key;
      };
      return button(label, choose, { key, dir: "auto", "aria-pressed": String(key === chosen?.key) });
    });
    return h(
      "div.tw-row",
      { role: "group", "aria-label": question },
      h("span.tw-muted", {}, question),
      choices,
    );
  }

  /** @param {Offer[]} offers */
  #drawLeft(offers) {
    const paying = this.#meters.value.filter((meter) =>
      offers.some(({ price }) => price?.currency === meter.currency),
    );
    return paying.map((meter) =>
      h(
        "span.tw-left",
        { key: meter.currency, title: meter.label },
        fitsPips(meter) && pips(meter),
        this.#host.t("card.left", { count: meter.value - meter.held }),
      ),
    );
  }

  drawMenu() {
    const { t, gm } = this.#host;
    const list = this.#list;
    const items = this.tests.flatMap((test) => {
      const offers = test.offers.filter((offer) =>
        offer.unavailable ? gm && offer.forcible : test.more?.includes(offer.key),
      );
      const heading = this.tests.length > 1 && text("p.tw-muted", test.label);
      const group = { key: test.key, role: "group", "aria-label": test.label };
      return offers.length
        ? h(
            "div",
            group,
            heading,
            offers.map((offer) => menuItem(list, offer)),
          )
        : [];
    });
    const undo = this.undo.value;
    return drawMenu(t("card.more"), undo ? [...items, menuItem(list, undo)] : items, "ellipsis-vertical");
  }
}
