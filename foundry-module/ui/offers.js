/**
 * @import { Offer } from "../protocol.js"
 * @import { Answer, Json, Translate } from "../types.js"
 * @import { Child } from "./elements.js"
 * @import { FormContent } from "./form.js"
 * @typedef {{offer: Offer, force: boolean, fetched?: FormContent}} OpenForm
 * @typedef {{offer: Offer, answer: Answer}} Failure
 * @typedef {object} Host What the page around the drawing code supplies.
 * @property {Translate} t Looks up a key under `TABLEWARDEN` in the language file.
 * @property {(command: Json) => Promise<Answer>} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {() => string} obstacle Why nothing can be sent, if so. It reads a signal.
 * @property {boolean} gm
 * @property {(id: string) => string | undefined} [portrait] A character's image.
 * @property {(page: "recap" | "discord") => unknown} [visit] Opens one of the service's pages.
 */
import { batch, signal } from "../vendor/signals.js";
import { button, h, text } from "./elements.js";
import { offerForm } from "./form.js";
import { Draft } from "./inputs.js";
import { Quote } from "./quote.js";

/** A pressed button stays disabled this long, so that a double tap acts once however quick the answer. */
const COOLDOWN_MS = 400;

/** @param {Answer} answer */
export const isAccepted = ({ result }) => result === "ok" || result === "pending";

/** @param {Offer} offer */
export const hasForm = ({ inputs, confirm, form }) => Boolean(inputs.length || confirm || form);

let listCount = 0;

/** Sends the offers of one list, and keeps what the user has opened, typed and been told there. */
export class OfferList {
  #id = `tw-offers-${listCount++}`;
  #form = signal(/** @type {OpenForm | null} */ (null));
  /** Why the last press did nothing. */
  #failure = signal(/** @type {Failure | null} */ (null));
  /** The keys of the offers that are being sent. */
  #busy = signal(/** @type {string[]} */ ([]));
  /** @type {Map<string, Draft>} By offer key. */
  #drafts = new Map();
  #quote;
  #roots;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots Where the list is drawn.
   */
  constructor(host, roots) {
    this.host = host;
    this.#roots = roots;
    this.#quote = new Quote((question) => host.ask(question));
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
    if (!hasForm(offer)) await this.#send(offer, force);
    else if (this.#isOpen(offer) && this.#form.value?.force === force) this.#close();
    else await this.open(offer, force);
  }

  /**
   * Opens an offer's form, and gives it the focus.
   * @param {Offer} offer
   */
  async open(offer, force = false) {
    batch(() => {
      this.#form.value = { offer, force };
      this.#failure.value = null;
      this.#quote.clear();
    });
    if (offer.form) {
      this.find(".tw-form button")?.focus();
      await this.#fetch(offer);
    }
    if (this.#form.value?.offer !== offer) return;
    this.#askPrice();
    this.find(".tw-form :is(input, select, textarea, button)")?.focus();
    this.find(".tw-form")?.scrollIntoView({ block: "nearest" });
  }

  /** Fetches the open form's inputs again. What the user has entered stays. */
  refresh() {
    const form = this.#form.value;
    if (form?.fetched?.inputs) this.#fetch(form.offer);
  }

  /** @param {Offer} offer */
  async #fetch(offer) {
    try {
      const fetched = /** @type {FormContent} */ (await this.host.ask(offer.form ?? {}));
      if (this.#form.value?.offer === offer) this.#form.value = { ...this.#form.value, fetched };
    } catch (error) {
      if (this.#form.value?.offer !== offer || this.#form.value.fetched) return;
      this.#close();
      const { message } = /** @type {Error} */ (error);
      this.#failure.value = { answer: { result: "unavailable", message }, offer };
    }
  }

  /** @param {Offer} offer */
  #isOpen({ key }) {
    return this.#form.value?.offer.key === key;
  }

  /**
   * The props of any button that sends an offer.
   * @param {Offer} offer
   * @param {string} refusal Empty for a button that can get past the offer's own.
   */
  props(offer, refusal = offer.unavailable) {
    const reason = this.host.obstacle() || refusal;
    return {
      key: offer.key,
      class: "tw-offer",
      title: offer.hint || undefined,
      "data-offer": offer.key,
      "aria-busy": this.isBusy(offer) ? "true" : null,
      "aria-disabled": String(Boolean(reason) || this.isBusy(offer)),
      "aria-description": reason || null,
    };
  }

  /**
   * The props of a button that opens the offer's form, if it has one.
   * @param {Offer} offer
   */
  openerProps(offer) {
    return { ...this.props(offer), "aria-expanded": hasForm(offer) ? String(this.#isOpen(offer)) : null };
  }

  /**
   * @param {Offer} offer
   * @param {() => unknown} action
   */
  forceButton(offer, action = () => this.press(offer, true)) {
    const { t, gm, obstacle } = this.host;
    const props = { key: offer.key, class: "tw-link", "aria-disabled": String(this.isBusy(offer)) };
    return gm && !obstacle() && button(t("offer.force", { label: offer.label }), action, props);
  }

  /**
   * An offer's inputs, which are always open, above some buttons.
   * @param {Offer} offer
   * @param {Child} buttons
   */
  drawPrefilled(offer, buttons) {
    const props = { "aria-label": offer.label, onSubmit: this.#sender(offer) };
    const inputs = this.#draft(offer).drawAll(offer.inputs);
    return h("form.tw-prefilled", props, inputs, text("small.tw-muted", offer.hint), buttons);
  }

  /** @param {Offer} offer */
  #sender(offer) {
    return (/** @type {Event} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      this.#send(offer, this.#isOpen(offer) && Boolean(this.#form.value?.force));
    };
  }

  /**
   * Null unless the offer's form is open.
   * @param {Offer} offer
   * @param {{title?: string, others?: Offer[], onLeave?: () => void}} options `others` take some of the same
   *   inputs. `onLeave` hears that the user has closed it unsent.
   */
  drawForm(offer, { title = offer.label, others = [], onLeave } = {}) {
    if (!this.#isOpen(offer)) return null;
    const { cost, unavailable } = this.#quote.value ?? { cost: offer.cost, unavailable: "" };
    const form = {
      content: this.#content(offer),
      draft: this.#draft(offer),
      // A refusal that is on show says the same.
      quoted: { cost, unavailable: this.#failure.value ? "" : this.host.obstacle() || unavailable },
      isBusy: this.isBusy(offer),
      isOffline: Boolean(this.host.obstacle()),
      title,
      others: others.map((other) =>
        button(other.button || other.label, () => this.#send(other, false, offer), this.props(other)),
      ),
      onSubmit: this.#sender(offer),
      leave: (/** @type {boolean} */ keepsDraft) => {
        onLeave?.();
        if (keepsDraft) this.#close();
        else this.#discard(offer);
      },
    };
    return offerForm(offer, form, this.host.t);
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
      answer.forcible && this.forceButton(offer, force),
      button(this.host.t("offer.dismiss"), dismiss, { class: "tw-link" }),
    );
  }

  /**
   * Fetched inputs go with the command that came with them, so that what is shown is what is sent.
   * @param {Offer} offer
   * @returns {FormContent | undefined}
   */
  #content(offer) {
    if (!offer.form) return offer;
    return this.#isOpen(offer) ? this.#form.value?.fetched : undefined;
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
  #discard(offer) {
    if (this.#isOpen(offer)) this.#close();
    this.#drafts.get(offer.key)?.clear();
  }

  #close() {
    const key = this.#form.value?.offer.key ?? "";
    const opener = `[data-offer="${CSS.escape(key)}"]`;
    const hadFocus = this.find(".tw-form:focus-within");
    this.#form.value = null;
    this.#quote.clear();
    if (hadFocus) (this.find(`.tw-opener:has(+ * ${opener})`) ?? this.find(opener))?.focus();
  }

  /**
   * @param {Offer} offer
   * @param {boolean} force
   * @param {Offer} filledIn The offer whose form holds what was entered.
   */
  async #send(offer, force, filledIn = offer) {
    const content = this.#content(offer);
    if (!content || this.isBusy(offer)) return;
    const command = this.#draft(filledIn).values(content.inputs ?? [], content.command);
    const cooldown = new Promise((resolve) => setTimeout(resolve, COOLDOWN_MS));
    this.#busy.value = [...this.#busy.value, offer.key];
    this.#failure.value = null;
    try {
      const answer = await this.host.send(force ? { ...command, force } : command);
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
    else if (this.#form.value) this.find("[role=alert]")?.scrollIntoView({ block: "nearest" });
    answer.later?.then((real) => this.#answered(offer, real));
    answer.outdated?.then(() => {
      if (this.#failure.value?.answer === answer) this.#failure.value = null;
    });
  }

  /**
   * An element of this list, wherever it is on screen.
   * @param {string} selector
   */
  find(selector) {
    const within = `[data-list="${this.#id}"] ${selector}`;
    const found = [...this.#roots()].map((root) => root.querySelector(within));
    return /** @type {HTMLElement | undefined} */ (found.find((element) => element?.isConnected));
  }
}
