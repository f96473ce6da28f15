/** Small helpers for building the page. */

import { escapeHTML } from "../utils.js";

/** A template tag that gives one element. Every value is escaped. */
export function html(strings, ...values) {
  const template = document.createElement("template");
  template.innerHTML = String.raw({ raw: strings }, ...values.map(escapeHTML)).trim();
  return document.adoptNode(template.content.firstElementChild);
}

export function onClick(element, listener) {
  element.addEventListener("click", listener);
  return element;
}

export const button = (label, listener) => onClick(html`<button type="button">${label}</button>`, listener);

export function iconButton(label, classes, listener) {
  return onClick(
    html`<button type="button" class="icon ${classes}" aria-label="${label}"></button>`,
    listener,
  );
}

/** Resolve an entry's `visible` or `condition`: absent, a value or a function. */
export const shows = (test, ...args) => (typeof test === "function" ? test(...args) : (test ?? true));

/** A form's values by name, typed as Foundry types them. */
export function formValues(form) {
  const read = (field) => {
    if (field.type === "checkbox") return field.checked;
    if (field.type === "number") return field.value === "" ? null : field.valueAsNumber;
    return field.value;
  };
  const counts = (field) => field.name && !field.disabled && (field.type !== "radio" || field.checked);
  return Object.fromEntries([...form.elements].filter(counts).map((field) => [field.name, read(field)]));
}
