/**
 * @import { Offer } from "../protocol.js"
 * @import { PartOf } from "../types.js"
 * @import { Host } from "./offers.js"
 * @typedef {PartOf<"card"> & {key: string}} Test
 */
import { signal } from "../vendor/signals.js";
import { button, h, text } from "./elements.js";
import { OfferList } from "./offers.js";

/** The buttons of one chat message, which may be on screen in several places at once. */
export class CardButtons {
  #tests = signal(/** @type {Test[]} */ ([]));
  /** The key of the test whose buttons show, if the message has several. */
  #chosen = signal("");
  /** @type {Map<string, OfferList>} */
  #lists = new Map();
  #host;
  #roots;

  /**
   * @param {Host} host
   * @param {() => HTMLElement[]} roots
   */
  constructor(host, roots) {
    this.#host = host;
    this.#roots = roots;
  }

  get tests() {
    return this.#tests.value;
  }

  /** @param {Test[]} parts They are named, and then numbered, if their labels do not tell them apart. */
  show(parts) {
    const shared = new Set(parts.map(({ roller }) => roller).filter(Boolean)).size > 1;
    const tests = shared ? parts.map((test) => ({ ...test, label: `${test.roller}: ${test.label}` })) : parts;
    const alike = new Set(tests.map(({ label }) => label)).size < tests.length;
    this.#tests.value = alike
      ? tests.map((test, index) => ({ ...test, label: `${index + 1}. ${test.label}` }))
      : tests;
  }

  /**
   * @param {Test} test
   * @param {Offer} offer
   */
  press(test, offer) {
    this.#chosen.value = test.key;
    this.#list(test).press(offer);
  }

  draw() {
    const tests = this.tests.filter((test) => test.offers.length);
    const asks = this.tests.length > 1 && tests.length > 0;
    const chosen = asks ? tests.find((test) => test.key === this.#chosen.value) : tests[0];
    const question = this.#host.t("card.which");
    const choices = tests.map(({ key, label }) => {
      const choose = () => {
        this.#chosen.value = key;
      };
      return button(label, choose, { key, dir: "auto", "aria-pressed": String(key === chosen?.key) });
    });
    const group = { role: "group", "aria-label": question };
    return [
      asks && h("div.tw-row", group, h("span.tw-muted", {}, question), choices),
      text("p.tw-question", chosen?.question),
      chosen && this.#list(chosen).draw(chosen.offers),
    ];
  }

  /** @param {Test} test */
  #list({ key }) {
    const list = this.#lists.get(key) ?? new OfferList(this.#host, this.#roots);
    this.#lists.set(key, list);
    return list;
  }
}
