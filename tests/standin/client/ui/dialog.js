/** `foundry.applications.api.DialogV2`. */

import { i18n } from "../i18n.js";
import { ApplicationV2 } from "./application.js";
import { formValues, html } from "./html.js";

export class DialogV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "dialog-{id}", classes: ["dialog"], tag: "dialog", buttons: [] };

  async _renderHTML() {
    const { content = "", buttons } = this.options;
    const form = html`<form class="dialog-form standard-form"><div class="dialog-content standard-form"></div>
      <footer class="form-footer"></footer></form>`;
    // Foundry takes only the markup of an element, so its listeners are lost.
    form.firstElementChild.innerHTML = typeof content === "string" ? content : content.innerHTML;
    for (const { action, label, icon = "", type = "submit" } of buttons) {
      form.lastElementChild.append(html`<button type="${type}" data-action="${action}">
        <i class="${icon}" inert></i><span>${i18n.localize(label)}</span></button>`);
    }
    form.addEventListener("submit", (event) => this.#submit(event, event.submitter));
    return form;
  }

  _replaceHTML(form, content) {
    content.replaceChildren(form);
  }

  async _onFirstRender() {
    this.element[this.options.modal ? "showModal" : "show"]();
    const chosen = this.options.buttons.findIndex((button) => button.default);
    const fallback = this.element.querySelector(".form-footer").children[Math.max(chosen, 0)];
    (this.element.querySelector("[autofocus]") ?? fallback)?.focus();
    this.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  _onClickAction(event, target) {
    if (target.matches(".form-footer [type=button]")) this.#submit(event, target);
  }

  async #submit(event, target) {
    event.preventDefault();
    const button = this.options.buttons.find(({ action }) => action === target.dataset.action);
    const result = (await button.callback?.(event, target, this)) ?? button.action;
    await this.options.submit?.(result, this);
    await this.close();
  }

  static wait({ rejectClose = false, render, close, ...options }) {
    return new Promise((resolve, reject) => {
      const dialog = new this({ ...options, submit: resolve });
      dialog.addEventListener("render", (event) => render?.(event, dialog));
      dialog.addEventListener("close", (event) => {
        if (rejectClose) reject(new Error("The dialog was dismissed without pressing a button."));
        else resolve(close?.(event, dialog) ?? null);
      });
      dialog.render({ force: true }).catch(reject);
    });
  }

  static confirm({ yes, no, buttons = [], ...options } = {}) {
    const answers = [
      { action: "yes", label: "Yes", icon: "fa-solid fa-check", callback: () => true, ...yes },
      { action: "no", label: "No", icon: "fa-solid fa-xmark", default: true, callback: () => false, ...no },
    ];
    return this.wait({ position: { width: 400 }, ...options, buttons: [...answers, ...buttons] });
  }

  static prompt({ ok, buttons = [], ...options } = {}) {
    const confirm = { action: "ok", label: "Confirm", icon: "fa-solid fa-check", default: true, ...ok };
    return this.wait({ position: { width: 400 }, ...options, buttons: [confirm, ...buttons] });
  }

  static input({ ok, ...options } = {}) {
    return this.prompt({ ...options, ok: { callback: (_event, button) => formValues(button.form), ...ok } });
  }
}
