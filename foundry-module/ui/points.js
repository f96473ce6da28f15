/**
 * @import { Meter } from "../protocol.js"
 * @import { Child } from "./elements.js"
 * @import { Host } from "./offers.js"
 */
import { button } from "./elements.js";
import { icon } from "./icons.js";
import { drawMeters } from "./meters.js";
import { OfferList } from "./offers.js";
import { plainOffer } from "./parts.js";

/** The GM's minus and plus for the balances of one character, or of the table. */
export class PointButtons {
  #list;
  #host;
  #who;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots
   * @param {string} [who]
   */
  constructor(host, roots, who) {
    this.#list = new OfferList(host, roots);
    this.#host = host;
    this.#who = who;
  }

  /**
   * @param {Meter} meter
   * @param {"add" | "take"} way
   */
  press(meter, way) {
    return this.#list.press(this.#offer(meter, way));
  }

  /**
   * Puts the two buttons around what shows a balance.
   * @param {Meter} meter
   * @param {Child} balance
   * @param {Record<string, unknown>} [props]
   */
  around(meter, balance, props = {}) {
    if (!this.#host.gm || !meter.adjustable) return balance;
    const obstacle = this.#host.obstacle();
    /** @param {"add" | "take"} way */
    const draw = (way) => {
      const offer = this.#offer(meter, way);
      const busy = this.#list.isBusy(offer);
      return button(icon(way === "add" ? "plus" : "minus"), () => this.#list.press(offer), {
        ...props,
        key: way,
        class: `tw-point tw-${way}`,
        title: obstacle || offer.label,
        "aria-label": offer.label,
        "aria-busy": String(busy),
        "aria-disabled": String(busy || Boolean(obstacle) || (way === "take" && meter.value <= 0)),
      });
    };
    return [draw("take"), balance, draw("add")];
  }

  /** @param {Meter[]} meters */
  draw(meters) {
    return [drawMeters(meters, (meter, amount) => this.around(meter, amount)), this.drawFailure()];
  }

  drawFailure() {
    return this.#list.drawFailure();
  }

  /**
   * @param {Meter} meter
   * @param {"add" | "take"} way
   */
  #offer({ currency, label }, way) {
    const command = { do: `point.${way}`, currency, ...(this.#who && { who: this.#who }) };
    return plainOffer(`${way} ${currency}`, this.#host.t(`meter.${way}`, { label }), command);
  }
}
