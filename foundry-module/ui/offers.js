/**
 * @import { Choice, Offer } from "../protocol.js"
 * @import { Answer, Json, Translate } from "../types.js"
 * @import { Child } from "./elements.js"
 * @typedef {{lines: string[], command: Json}} Preview
 * @typedef {{offer: Offer, force: boolean, preview?: Preview}} OpenForm
 * @typedef {{offer: Offer, answer: Answer}} Failure
 * @typedef {object} Host What the page around the drawing code supplies.
 * @property {Translate} t Looks up a key under `TABLEWARDEN` in the language file.
 * @property {(command: Json) => Promise<Answer>} send
 * @property {(question: Json) => Promise<Json>} ask
 * @property {() => Choice[]} [characters] Those in this user's view, for a list too long to send.
 * @property {boolean} gm
 */
import { batch, signal } from "../vendor/signals.js";
import { button, h, submit, text } from "./elements.js";
import { Draft } from "./inputs.js";

/** A pressed button stays disabled this long, so that a double tap acts once however quick the answer. */
const COOLDOWN_MS = 400;

/** @param {Answer} answer */
export const isAccepted = ({ result }) => result === "ok" || result === "pending";

let listCount = 0;

/** One list of offers, with what the user has opened, typed and been told there. */
export class OfferList {
  #id = `tw-offers-${listCount++}`;
  #form = signal(/** @type {OpenForm | null} */ (null));
  /** Why the last press did nothing. */
  #failure = signal(/** @type {Failure | null} */ (null));
  /** The keys of the offers that are being sent. */
  #busy = signal(/** @type {string[]} */ ([]));
  #openGroup = signal("");
  /** @type {Map<string, Draft>} By offer key. */
  #drafts = new Map();
  #host;
  #roots;

  /**
   * @param {Host} host
   * @param {() => Iterable<HTMLElement>} roots Where the list is drawn.
   */
  constructor(host, roots) {
    this.#host = host;
    this.#roots = roots;
  }

  /** @param {Offer[]} offers */
  draw(offers) {
    const shown = offers.filter((offer) => offer.prominent || !offer.group);
    const folded = offers.filter((offer) => !shown.includes(offer));
    const opened = folded.filter((offer) => offer.group === this.#openGroup.value);
    const headings = [...new Set(folded.map((offer) => offer.group))].map((group) =>
      button(group, () => this.#toggleGroup(group), {
        key: group,
        class: "tw-heading",
        "aria-expanded": String(group === this.#openGroup.value),
      }),
    );
    if (!offers.length && !this.#failure.value) return null;
    return h(
      "div.tw-offers",
      { "data-list": this.#id },
      this.#row("shown", shown, headings),
      opened.length > 0 && h("div.tw-group", {}, this.#row("opened", opened)),
      this.#drawFailure(),
    );
  }

  /**
   * What a click on the offer does: send it, or open its form.
   * @param {Offer} offer
   */
  press(offer, force = false) {
    if (!offer.inputs.length && !offer.confirm) return this.#send(offer, force);
    if (this.#form.value?.offer.key === offer.key && this.#form.value.force === force) return this.#close();
    batch(() => {
      this.#form.value = { offer, force };
      this.#failure.value = null;
      if (!offer.prominent && offer.group) this.#openGroup.value = offer.group;
    });
    this.#find("form :is(input, select, textarea, button)")?.focus();
    this.#find("form")?.scrollIntoView({ block: "nearest" });
    if (offer.preview) this.#loadPreview(offer, offer.preview);
  }

  /** A form is open, or the last press has something to say. */
  get active() {
    return Boolean(this.#form.value || this.#failure.value);
  }

  /**
   * @param {Offer} offer
   * @param {Json} question
   */
  async #loadPreview(offer, question) {
    const form = this.#form.value;
    try {
      const preview = /** @type {Preview} */ (await this.#host.ask(question));
      if (form && form === this.#form.value) this.#form.value = { ...form, preview };
    } catch (error) {
      if (form !== this.#form.value) return;
      this.#form.value = null;
      this.#failure.value = {
        answer: { result: "unavailable", message: /** @type {Error} */ (error).message },
        offer,
      };
    }
    this.#find("form")?.scrollIntoView({ block: "nearest" });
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
    const reasons = [...new Set(offers.map((offer) => offer.unavailable))].filter(Boolean);
    /** @param {string} reason */
    const idOf = (reason) => reason && `${this.#id}-${name}-${reasons.indexOf(reason)}`;
    const buttons = offers.map((offer) => this.#button(offer, idOf(offer.unavailable)));
    const open = offers.find((offer) => offer.key === this.#form.value?.offer.key);
    return [
      h("div.tw-row", { key: name }, buttons, headings),
      reasons.map((reason) => {
        const unavailable = offers.filter((offer) => offer.unavailable === reason);
        const named = reasons.length > 1 && `${unavailable.map((offer) => offer.label).join(", ")}: `;
        const forcible = unavailable.filter((offer) => offer.forcible);
        return h(
          "p.tw-reason",
          {},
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
    const aside = [offer.cost, offer.asks && this.#host.t("offer.asks")].filter(Boolean).join(" · ");
    const label = [text("span", offer.label), aside && [" ", text("small", aside)]];
    return button(label, () => this.press(offer), {
      key,
      class: offer.prominent ? "tw-offer tw-prominent" : "tw-offer",
      title: offer.hint || undefined,
      "data-offer": key,
      "aria-disabled": String(Boolean(offer.unavailable) || this.#busy.value.includes(key)),
      "aria-describedby": reasonId || null,
      "aria-expanded": inputs.length || confirm ? String(this.#form.value?.offer.key === key) : null,
    });
  }

  /**
   * @param {Offer} offer
   * @param {() => unknown} action
   */
  #forceButton({ key, label }, action) {
    const props = { key, class: "tw-link", "aria-disabled": String(this.#busy.value.includes(key)) };
    return this.#host.gm && button(this.#host.t("offer.force", { label }), action, props);
  }

  /** @param {Offer} offer */
  #drawForm(offer) {
    const { t } = this.#host;
    const verb = offer.asks ? "offer.ask" : offer.confirm ? "offer.confirm" : "offer.send";
    const [line, ...later] = this.#form.value?.preview?.lines ?? [];
    const inputs = offer.inputs.map((input) =>
      input.characters ? { ...input, choices: this.#host.characters?.() } : input,
    );
    return h(
      "form.tw-form",
      {
        key: offer.key,
        "aria-label": offer.label,
        onSubmit: (event) => {
          event.preventDefault();
          event.stopPropagation();
          this.#send(offer, this.#form.value?.force ?? false);
        },
        onKeyDown: (event) => {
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
        submit(t(verb), this.#busy.value.includes(offer.key) || !this.#command(offer)),
        button(t("offer.cancel"), () => this.#discard(offer)),
      ),
    );
  }

  #drawFailure() {
    if (!this.#failure.value) return null;
    const { answer, offer } = this.#failure.value;
    const dismiss = () => {
      this.#failure.value = null;
    };
    return h(
      "p.tw-notice",
      { role: "alert", "data-result": answer.result },
      text("span", answer.message),
      answer.forcible && this.#forceButton(offer, () => this.#send(offer, true)),
      button(this.#host.t("offer.dismiss"), dismiss, { class: "tw-link" }),
    );
  }

  /** @param {Offer} offer An offer with a preview has no command until the preview has come. */
  #command(offer) {
    return offer.preview ? this.#form.value?.preview?.command : offer.command;
  }

  /** @param {Offer} offer */
  #draft({ key }) {
    const draft = this.#drafts.get(key) ?? new Draft();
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
    if (this.#find("form:focus-within")) this.#find(`[data-offer="${CSS.escape(key)}"]`)?.focus();
    this.#form.value = null;
  }

  /**
   * @param {Offer} offer
   * @param {boolean} force
   */
  async #send(offer, force) {
    const base = this.#command(offer);
    if (!base || this.#busy.value.includes(offer.key)) return;
    const command = this.#draft(offer).values(offer.inputs, base);
    const cooldown = new Promise((resolve) => setTimeout(resolve, COOLDOWN_MS));
    this.#busy.value = [...this.#busy.value, offer.key];
    this.#failure.value = null;
    try {
      this.#answered(offer, await this.#host.send(force ? { ...command, force } : command));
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
    // A refused preview is out of date, and the next press fetches a new one.
    if (accepted || offer.preview) this.#discard(offer);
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
