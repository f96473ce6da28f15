/**
 * The open form of an offer: its inputs or its question, its price, and a button that says what it does.
 * @import { Input, Offer } from "../protocol.js"
 * @import { Json, Translate } from "../types.js"
 * @import { Child } from "./elements.js"
 * @import { Draft } from "./inputs.js"
 * @import { Quoted } from "./quote.js"
 * @typedef {{command: Json, inputs?: Input[], lines?: string[]}} FormContent
 * @typedef {object} Form
 * @property {FormContent | undefined} content Undefined while it is being fetched.
 * @property {string} title
 * @property {Child[]} others Further buttons.
 * @property {Draft} draft
 * @property {Quoted} quoted
 * @property {boolean} isBusy
 * @property {boolean} isOffline
 * @property {(event: Event) => void} onSubmit
 * @property {(keepsDraft: boolean) => void} leave
 */
import { button, h, submit, text } from "./elements.js";

/**
 * @param {Offer} offer
 * @param {Form} form
 * @param {Translate} t
 */
export function offerForm(offer, form, t) {
  const { content, title, others, draft, quoted, isBusy, isOffline, onSubmit, leave } = form;
  const [line, ...later] = content?.lines ?? [];
  const action = offer.asks ? t("offer.ask") : offer.button || offer.label;
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    leave(true);
  };
  const along = later.map((each) => text("li", each));
  return h(
    "form.tw-form",
    { key: offer.key, "aria-label": offer.label, onSubmit, onKeyDown },
    text("strong", title),
    text("p.tw-muted", offer.hint),
    draft.drawAll(content?.inputs ?? []),
    text("p.tw-question", offer.confirm),
    line && text("p", line),
    along.length > 0 && [text("p.tw-question", t("offer.along")), h("ul.tw-along", {}, along)],
    text("p.tw-reason", quoted.unavailable),
    h(
      "div.tw-row",
      {},
      submit(action, isBusy || isOffline || !content, { "aria-busy": isBusy ? "true" : null }),
      others,
      button(t("offer.cancel"), () => leave(false)),
      h("output.tw-quoted", {}, quoted.cost && t("offer.costs", { cost: quoted.cost })),
    ),
  );
}
