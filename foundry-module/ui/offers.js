/**
 * @import { Choice, Offer } from "../protocol.js"
 * @import { Answer, Json, Translate } from "../types.js"
 * @import { Node } from "./dom.js"
 * @typedef {{lines: string[], command: Json}} Preview
 * @typedef {object} Host What the page around the drawing code supplies.
 * @property {Translate} t Looks up a key under `TABLEWARDEN` in the language file.
 * @property {(command: Json) => Promise<Answer>} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {() => Choice[]} [characters] Those in this user's view, for a list too long to send.
 * @property {boolean} gm
 */
import { button, h, submit, text } from "./dom.js";
import { Draft } from "./inputs.js";

/** A pressed button rests this long, so that a double tap acts once however quick the answer. */
const REST_MS = 400;

/** @param {Answer} answer */
export const isAccepted = ({ result }) => result === "ok" || result === "pending";

let lists = 0;

/** One list of offers, with what the user has opened, typed and been told there. */
export class OfferList {
  #id = `tw-offers-${lists++}`;
  /** @type {{offer: Offer, force: boolean, preview?: Preview} | null} The offer whose form is open. */
  #form = null;
  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {Set<string>} */
  #busy = new Set();
  /** @type {{answer: Answer, offer: Offer} | null} Why the last press did nothing. */
  #setback = null;
  #group = "";
  #host;
  #roots;
  #redraw;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots Where the list is drawn.
   * @param {() => void} redraw
   */
  constructor(host, roots, redraw) {
    this.#host = host;
    this.#roots = roots;
    this.#redraw = redraw;
  }

  /** @param {Offer[]} offers */
  draw(offers) {
    const shown = offers.filter((offer) => offer.prominent || !offer.group);
    const tucked = offers.filter((offer) => !shown.includes(offer));
    const opened = tucked.filter((offer) => offer.group === this.#group);
    const headings = [...new Set(tucked.map((offer) => offer.group))].map((group) =>
      button(group, () => this.#toggle(group), {
        key: group,
        class: "tw-heading",
        "aria-expanded": String(group === this.#group),
      }),
    );
    if (!offers.length && !this.#setback) return null;
    return h(
      "div.tw-offers",
      { "data-list": this.#id },
      this.#row("shown", shown, headings),
      opened.length > 0 && h("div.tw-group", {}, this.#row("opened", opened)),
      this.#drawSetback(),
    );
  }

  /**
   * What a click on the offer does: send it, or open its form.
   * @param {Offer} offer
   */
  press(offer, force = false) {
    if (!offer.inputs.length && !offer.confirm) return this.#send(offer, force);
    if (this.#form?.offer.key === offer.key && this.#form.force === force) return this.#close();
    this.#form = { offer, force };
    this.#setback = null;
    if (!offer.prominent && offer.group) this.#group = offer.group;
    this.#redraw();
    this.#find("form :is(input, select, textarea, button)")?.focus();
    this.#find("form")?.scrollIntoView({ block: "nearest" });
    if (offer.preview) this.#loadPreview(offer, offer.preview);
  }

  /** A form is open, or the last press has something to say. */
  get engaged() {
    return Boolean(this.#form || this.#setback);
  }

  /**
   * @param {Offer} offer
   * @param {Json} question
   */
  async #loadPreview(offer, question) {
    const form = this.#form;
    try {
      const preview = /** @type {Preview} */ (await this.#host.ask(question));
      if (form) form.preview = preview;
    } catch (error) {
      if (form !== this.#form) return;
      this.#form = null;
      this.#setback = {
        answer: { result: "unavailable", message: /** @type {Error} */ (error).message },
        offer,
      };
    }
    this.#redraw();
    this.#find("form")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} group */
  #toggle(group) {
    this.#group = group === this.#group ? "" : group;
    this.#redraw();
    this.#find(".tw-group")?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Buttons, then each distinct reason why some are unavailable, then the open form.
   * @param {string} name
   * @param {Offer[]} offers
   * @param {Node[]} headings
   */
  #row(name, offers, headings = []) {
    const reasons = [...new Set(offers.map((offer) => offer.unavailable))].filter(Boolean);
    /** @param {string} reason */
    const idOf = (reason) => reason && `${this.#id}-${name}-${reasons.indexOf(reason)}`;
    const buttons = offers.map((offer) => this.#button(offer, idOf(offer.unavailable)));
    const open = offers.find((offer) => offer.key === this.#form?.offer.key);
    return [
      h("div.tw-row", { key: name }, buttons, headings),
      reasons.map((reason) => {
        const barred = offers.filter((offer) => offer.unavailable === reason);
        const named = reasons.length > 1 && `${barred.map((offer) => offer.label).join(", ")}: `;
        const forcible = barred.filter((offer) => offer.forcible);
        return h(
          "p.tw-reason",
          { key: reason },
          named,
          h("span", { id: idOf(reason), dir: "auto" }, reason),
          forcible.map((offer) => this.#forceButton(offer, () => this.press(offer, true))),
        );
      }),
      open && this.#drawForm(open),
    ];
  }

  /**
   * @param {Offer} offer
   * @param {string} reasonId
   */
  #button(offer, reasonId) {
    const { key, inputs, confirm } = offer;
    const node = button("", () => this.press(offer), {
      key,
      class: offer.prominent ? "tw-offer tw-prominent" : "tw-offer",
      title: offer.hint || null,
      "data-offer": key,
      "aria-disabled": String(Boolean(offer.unavailable) || this.#busy.has(key)),
      "aria-describedby": reasonId || null,
      "aria-expanded": inputs.length || confirm ? String(this.#form?.offer.key === key) : null,
    });
    const aside = [offer.cost, offer.asks && this.#host.t("offer.asks")].filter(Boolean).join(" · ");
    return h("button", node.props, text("span", offer.label), aside && [" ", text("small", aside)]);
  }

  /**
   * @param {Offer} offer
   * @param {() => unknown} action
   */
  #forceButton({ key, label }, action) {
    const props = { key, class: "tw-link", "aria-disabled": String(this.#busy.has(key)) };
    return this.#host.gm && button(this.#host.t("offer.force", { label }), action, props);
  }

  /** @param {Offer} offer */
  #drawForm(offer) {
    const { t } = this.#host;
    const verb = offer.asks ? "offer.ask" : offer.confirm ? "offer.confirm" : "offer.send";
    const [line, ...later] = this.#form?.preview?.lines ?? [];
    const inputs = offer.inputs.map((input) =>
      input.characters ? { ...input, choices: this.#host.characters?.() } : input,
    );
    return h(
      "form.tw-form",
      {
        key: offer.key,
        "aria-label": offer.label,
        onsubmit: (event) => {
          event.preventDefault();
          event.stopPropagation();
          this.#send(offer, this.#form?.force ?? false);
        },
        onkeydown: (event) => {
          if (event.key !== "Escape") return;
          event.stopPropagation();
          this.#close();
        },
      },
      text("strong", offer.label),
      text("p.tw-muted", offer.hint),
      this.#draft(offer).drawAll(inputs),
      text("p.tw-question", offer.confirm),
      line && text("p", line),
      later.length > 0 && [
        text("p.tw-question", t("offer.along")),
        h(
          "ul.tw-along",
          {},
          later.map((each) => text("li", each)),
        ),
      ],
      h(
        "div.tw-row",
        {},
        submit(t(verb), this.#busy.has(offer.key) || !this.#command(offer)),
        button(t("offer.cancel"), () => this.#discard(offer)),
      ),
    );
  }

  #drawSetback() {
    if (!this.#setback) return null;
    const { answer, offer } = this.#setback;
    const dismiss = () => {
      this.#setback = null;
      this.#redraw();
    };
    return h(
      "p.tw-notice",
      { role: "alert", "data-result": answer.result },
      text("span", answer.message),
      answer.forcible && this.#forceButton(offer, () => this.#send(offer, true)),
      button(this.#host.t("offer.dismiss"), dismiss, { class: "tw-link" }),
    );
  }

  /** @param {Offer} offer One with a preview has no command until the user has been shown that. */
  #command(offer) {
    return offer.preview ? this.#form?.preview?.command : offer.command;
  }

  /** @param {Offer} offer */
  #draft({ key }) {
    const draft = this.#drafts.get(key) ?? new Draft(this.#redraw);
    this.#drafts.set(key, draft);
    return draft;
  }

  /** @param {Offer} offer */
  #discard({ key }) {
    this.#drafts.delete(key);
    if (this.#form?.offer.key === key) this.#close();
  }

  #close() {
    const key = this.#form?.offer.key ?? "";
    if (this.#find("form:focus-within")) this.#find(`[data-offer="${CSS.escape(key)}"]`)?.focus();
    this.#form = null;
    this.#redraw();
  }

  /**
   * @param {Offer} offer
   * @param {boolean} force
   */
  async #send(offer, force) {
    const base = this.#command(offer);
    if (!base || this.#busy.has(offer.key)) return;
    const command = this.#draft(offer).over(offer.inputs, base);
    const rested = new Promise((resolve) => setTimeout(resolve, REST_MS));
    this.#busy.add(offer.key);
    this.#setback = null;
    this.#redraw();
    try {
      this.#answered(offer, await this.#host.send(force ? { ...command, force } : command));
    } finally {
      await rested;
      this.#busy.delete(offer.key);
      this.#redraw();
    }
  }

  /**
   * @param {Offer} offer
   * @param {Answer} answer
   */
  #answered(offer, answer) {
    const accepted = isAccepted(answer);
    this.#setback = accepted ? null : { answer, offer };
    // A refused preview is out of date, and the next press fetches a new one.
    if (accepted || offer.preview) this.#discard(offer);
    this.#redraw();
    answer.later?.then((real) => this.#answered(offer, real));
    answer.outdated?.then(() => {
      if (this.#setback?.answer === answer) this.#setback = null;
      this.#redraw();
    });
  }

  /** @param {string} selector */
  #find(selector) {
    const within = `[data-list="${this.#id}"] ${selector}`;
    const found = [...this.#roots()].map((root) => root.querySelector(within));
    return /** @type {HTMLElement | undefined} */ (found.find((element) => element?.isConnected));
  }
}
