/**
 * @import { Offer } from "../protocol.js"
 * @import { Answer, Json, Translate } from "../types.js"
 * @import { Child, Props } from "./elements.js"
 * @import { FormContent } from "./form.js"
 * @typedef {{offer: Offer, force: boolean, fetched?: FormContent}} OpenForm
 * @typedef {{offer: Offer, answer: Answer}} Failure
 * @typedef {object} Host What the page around the drawing code supplies.
 * @property {Translate} t Looks up a key under `TABLEWARDEN` in the language file.
 * @property {(command: Json) => Promise<Answer>} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {boolean} gm
 * @property {(id: string) => string | undefined} [portrait] A character's image.
 * @property {(page: "recap" | "discord") => unknown} [visit] Opens one of the service's pages.
 */
import { batch, signal } from "../vendor/signals.js";
import { button, h, submit, text } from "./elements.js";
import { offerForm } from "./form.js";
import { icon, price } from "./icons.js";
import { Draft } from "./inputs.js";
import { Quote } from "./quote.js";

/** A pressed button stays disabled this long, so that a double tap acts once however quick the answer. */
const COOLDOWN_MS = 400;

/** @param {Answer} answer */
export const isAccepted = ({ result }) => result === "ok" || result === "pending";

/** @param {Offer} offer */
export const hasForm = ({ inputs, confirm, form }) => Boolean(inputs.length || confirm || form);

let listCount = 0;

/** One list of offers, with what the user has opened, typed and been told there. */
export class OfferList {
  #id = `tw-offers-${listCount++}`;
  #form = signal(/** @type {OpenForm | null} */ (null));
  /** Why the last press did nothing. */
  #failure = signal(/** @type {Failure | null} */ (null));
  /** The keys of the offers that are being sent. */
  #busy = signal(/** @type {string[]} */ ([]));
  /** The key of the group that is unfolded. */
  #openGroup = signal("");
  /** @type {Map<string, Draft>} By offer key. */
  #drafts = new Map();
  #quote;
  #host;
  #roots;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots Where the list is drawn.
   */
  constructor(host, roots) {
    this.#host = host;
    this.#roots = roots;
    this.#quote = new Quote((question) => host.ask(question));
  }

  /** @param {Offer[]} offers */
  draw(offers) {
    const shown = offers.filter((offer) => offer.prominent || !offer.group);
    const folded = offers.filter((offer) => !shown.includes(offer));
    const opened = folded.filter((offer) => offer.group_key === this.#openGroup.value);
    const groups = new Map(folded.map((offer) => [offer.group_key, offer.group]));
    const headings = [...groups].map(([key, heading]) =>
      button(heading, () => this.#toggleGroup(key), {
        key,
        class: "tw-heading",
        "aria-expanded": String(key === this.#openGroup.value),
      }),
    );
    if (!offers.length && !this.#failure.value) return null;
    return this.frame(
      this.#row("shown", shown, headings),
      opened.length > 0 && h("div.tw-group", {}, this.#row("opened", opened)),
      this.drawFailure(),
    );
  }

  /**
   * What must hold this list's buttons and forms, wherever they are drawn.
   * @param {Child[]} children
   */
  frame(...children) {
    return h("div.tw-offers", { "data-list": this.#id }, children);
  }

  /** @param {Offer} offer */
  isBusy({ key }) {
    return this.#busy.value.includes(key);
  }

  /**
   * What a click on the offer does: send it, or open its form.
   * @param {Offer} offer
   */
  async press(offer, force = false) {
    if (!hasForm(offer)) return this.#send(offer, force);
    if (this.#form.value?.offer.key === offer.key && this.#form.value.force === force) return this.#close();
    batch(() => {
      this.#form.value = { offer, force };
      this.#failure.value = null;
      this.#quote.clear();
      if (!offer.prominent && offer.group) this.#openGroup.value = offer.group_key;
    });
    if (offer.form) {
      this.#find(".tw-form button")?.focus();
      await this.#fetch(offer);
    }
    if (this.#form.value?.offer !== offer) return;
    this.#askPrice();
    this.#find(".tw-form :is(input, select, textarea, button)")?.focus();
    this.#find(".tw-form")?.scrollIntoView({ block: "nearest" });
  }

  /** A form is open, or the last press has something to say. */
  get active() {
    return Boolean(this.#form.value || this.#failure.value);
  }

  /** Fetches the open form's inputs again. What the user has entered stays. */
  refresh() {
    const form = this.#form.value;
    if (form?.fetched?.inputs) this.#fetch(form.offer);
  }

  /** @param {Offer} offer */
  async #fetch(offer) {
    try {
      const fetched = /** @type {FormContent} */ (await this.#host.ask(offer.form ?? {}));
      if (this.#form.value?.offer === offer) this.#form.value = { ...this.#form.value, fetched };
    } catch (error) {
      if (this.#form.value?.offer !== offer || this.#form.value.fetched) return;
      this.#close();
      const { message } = /** @type {Error} */ (error);
      this.#failure.value = { answer: { result: "unavailable", message }, offer };
    }
  }

  /** @param {string} group */
  #toggleGroup(group) {
    this.#openGroup.value = group === this.#openGroup.value ? "" : group;
    this.#find(".tw-group")?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Buttons, then each distinct reason why some are unavailable, then the open form.
   * @param {string} name
   * @param {Offer[]} offers
   * @param {Child[]} headings
   */
  #row(name, offers, headings = []) {
    const buttons = offers.map((offer) =>
      this.button(offer, offer.prominent ? { class: "tw-offer tw-prominent" } : {}),
    );
    return [
      h("div.tw-row", { key: name }, buttons, headings),
      this.drawReasons(offers),
      offers.map((offer) => this.drawForm(offer)),
    ];
  }

  /**
   * Each distinct reason why some of these offers are unavailable.
   * @param {Offer[]} offers
   */
  drawReasons(offers) {
    const reasons = [...new Set(offers.map((offer) => offer.unavailable))].filter(Boolean);
    return reasons.map((reason) => {
      const unavailable = offers.filter((offer) => offer.unavailable === reason);
      const named = reasons.length > 1 && `${unavailable.map((offer) => offer.label).join(", ")}: `;
      const forcible = unavailable.filter((offer) => offer.forcible);
      return h(
        "p.tw-reason",
        {},
        named,
        text("span", reason),
        forcible.map((offer) => this.#forceButton(offer, () => this.press(offer, true))),
      );
    });
  }

  /**
   * @param {Offer} offer
   * @param {Props} props
   * @param {{withIcon?: boolean, priced?: boolean, signed?: boolean}} look
   */
  button(offer, props = {}, { withIcon = false, priced = true, signed = false } = {}) {
    const label = [
      withIcon && offer.icon && icon(offer.icon),
      text("span", offer.label),
      priced && offer.cost && [" ", price(offer, { signed })],
      offer.asks && [" ", text("small", this.#host.t("offer.asks"))],
    ];
    return button(label, () => this.press(offer), {
      ...this.#state(offer),
      "aria-expanded": hasForm(offer) ? String(this.#form.value?.offer.key === offer.key) : null,
      ...props,
    });
  }

  /**
   * A "…" that opens an offer's form.
   * @param {Offer} offer
   * @param {string} title
   */
  moreButton(offer, title) {
    const props = { ...this.#state({ ...offer, unavailable: "" }), class: "tw-opener", title };
    return button([icon("ellipsis"), text("span.tw-unseen", offer.label)], () => this.press(offer), props);
  }

  /**
   * The button of `drawPrefilled`.
   * @param {Offer} offer
   * @param {Props} props
   */
  submitButton(offer, props) {
    const label = [offer.icon && icon(offer.icon), text("span", offer.label)];
    return submit(label, this.isBusy(offer), { ...this.#state({ ...offer, unavailable: "" }), ...props });
  }

  /**
   * An unavailable offer is forced, so give only those that may be.
   * @param {Offer} offer
   */
  menuItem(offer) {
    const force = Boolean(offer.unavailable);
    const label = force ? this.#host.t("offer.force", { label: offer.label }) : offer.label;
    return button(
      [offer.icon && icon(offer.icon), text("span", label), price(offer)],
      () => this.press(offer, force),
      {
        ...this.#state({ ...offer, unavailable: "" }),
        role: "menuitem",
        title: offer.unavailable || offer.hint || undefined,
      },
    );
  }

  /** @param {Offer} offer */
  #state(offer) {
    return {
      key: offer.key,
      class: "tw-offer",
      title: offer.hint || undefined,
      "data-offer": offer.key,
      "aria-busy": this.isBusy(offer) ? "true" : null,
      "aria-disabled": String(Boolean(offer.unavailable) || this.isBusy(offer)),
      "aria-description": offer.unavailable || null,
    };
  }

  /**
   * @param {Offer} offer
   * @param {() => unknown} action
   */
  #forceButton({ key, label }, action) {
    const props = { key, class: "tw-link", "aria-disabled": String(this.#busy.value.includes(key)) };
    return this.#host.gm && button(this.#host.t("offer.force", { label }), action, props);
  }

  /**
   * An offer's inputs, which are always open, above some buttons.
   * @param {Offer} offer
   * @param {Child} buttons
   */
  drawPrefilled(offer, buttons) {
    const props = { "aria-label": offer.label, onSubmit: this.#sender(offer) };
    return h("form.tw-prefilled", props, this.#draft(offer).drawAll(offer.inputs), buttons);
  }

  /** @param {Offer} offer */
  #sender(offer) {
    return (/** @type {Event} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      this.#send(offer, this.#form.value?.offer.key === offer.key && this.#form.value.force);
    };
  }

  /**
   * Null unless the offer's form is open.
   * @param {Offer} offer
   * @param {{title?: string, others?: Offer[]}} shared Other offers that take some of the same inputs.
   */
  drawForm(offer, { title = offer.label, others = [] } = {}) {
    if (this.#form.value?.offer.key !== offer.key) return null;
    const { cost, unavailable } = this.#quote.value ?? { cost: offer.cost, unavailable: "" };
    const form = {
      content: this.#content(offer),
      draft: this.#draft(offer),
      // A refusal that is on show says the same.
      quoted: { cost, unavailable: this.#failure.value ? "" : unavailable },
      isBusy: this.isBusy(offer),
      title,
      others: others.map((other) =>
        button(other.button || other.label, () => this.#send(other, false, offer), this.#state(other)),
      ),
      onSubmit: this.#sender(offer),
      close: () => this.#close(),
      discard: () => this.#discard(offer),
    };
    return offerForm(offer, form, this.#host.t);
  }

  #askPrice() {
    const form = this.#form.value;
    const content = form && this.#content(form.offer);
    if (!form || !content?.inputs?.length) return;
    const command = this.#draft(form.offer).values(content.inputs, content.command);
    this.#quote.update(form.force ? { ...command, force: true } : command);
  }

  drawFailure() {
    if (!this.#failure.value) return null;
    const { answer, offer } = this.#failure.value;
    const force = () => (this.#content(offer) ? this.#send(offer, true) : this.press(offer, true));
    const dismiss = () => {
      this.#failure.value = null;
    };
    return h(
      "p.tw-notice",
      { role: "alert", "data-result": answer.result },
      text("span", answer.message),
      answer.forcible && this.#forceButton(offer, force),
      button(this.#host.t("offer.dismiss"), dismiss, { class: "tw-link" }),
    );
  }

  /**
   * Fetched inputs go with the command that came with them, so that what is shown is what is sent.
   * @param {Offer} offer
   * @returns {FormContent | undefined}
   */
  #content(offer) {
    if (!offer.form) return offer;
    return this.#form.value?.offer.key === offer.key ? this.#form.value.fetched : undefined;
  }

  /** @param {Offer} offer */
  #draft({ key }) {
    const draft =
      this.#drafts.get(key) ??
      new Draft(({ type }) => {
        if (type !== "paragraph") this.#askPrice(); // A note changes no price.
      });
    this.#drafts.set(key, draft);
    return draft;
  }

  /** @param {Offer} offer */
  #discard({ key }) {
    if (this.#form.value?.offer.key === key) this.#close();
    this.#drafts.get(key)?.clear();
  }

  #close() {
    const key = this.#form.value?.offer.key ?? "";
    const opener = `[data-offer="${CSS.escape(key)}"]`;
    const hadFocus = this.#find(".tw-form:focus-within");
    this.#form.value = null;
    this.#quote.clear();
    if (hadFocus) (this.#find(`.tw-opener:has(+ * ${opener})`) ?? this.#find(opener))?.focus();
  }

  /**
   * @param {Offer} offer
   * @param {boolean} force
   * @param {Offer} filledIn The offer whose form holds what was entered.
   */
  async #send(offer, force, filledIn = offer) {
    const content = this.#content(offer);
    if (!content || this.#busy.value.includes(offer.key)) return;
    const command = this.#draft(filledIn).values(content.inputs ?? [], content.command);
    const cooldown = new Promise((resolve) => setTimeout(resolve, COOLDOWN_MS));
    this.#busy.value = [...this.#busy.value, offer.key];
    this.#failure.value = null;
    try {
      const answer = await this.#host.send(force ? { ...command, force } : command);
      this.#answered(offer, answer);
      if (isAccepted(answer)) this.#discard(filledIn);
    } finally {
      await cooldown;
      this.#busy.value = this.#busy.value.filter((key) => key !== offer.key);
    }
  }

  /**
   * @param {Offer} offer
   * @param {Answer} answer
   */
  #answered(offer, answer) {
    const accepted = isAccepted(answer);
    this.#failure.value = accepted ? null : { answer, offer };
    // The lines of a refused undo are out of date, and the next press fetches new ones.
    if (accepted || this.#content(offer)?.lines) this.#discard(offer);
    else if (this.#form.value) this.#find("[role=alert]")?.scrollIntoView({ block: "nearest" });
    answer.later?.then((real) => this.#answered(offer, real));
    answer.outdated?.then(() => {
      if (this.#failure.value?.answer === answer) this.#failure.value = null;
    });
  }

  /** @param {string} selector */
  #find(selector) {
    const within = `[data-list="${this.#id}"] ${selector}`;
    const found = [...this.#roots()].map((root) => root.querySelector(within));
    return /** @type {HTMLElement | undefined} */ (found.find((element) => element?.isConnected));
  }
}
