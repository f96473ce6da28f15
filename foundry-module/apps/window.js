/** @import { Child } from "../ui/dom.js" */
import { ICON } from "../foundry/settings.js";
import { h, mount, render, submit } from "../ui/dom.js";

/** A Foundry window whose content is drawn by `ui/dom.js`. */
export class Window extends foundry.applications.api.ApplicationV2 {
  /**
   * @override
   * @type {foundry.applications.api.ApplicationV2.DefaultOptions}
   */
  static DEFAULT_OPTIONS = { tag: "section", classes: ["tw-window"], window: { icon: ICON } };

  /** What went wrong in the last `attempt`. */
  problem = "";
  busy = false;
  /** @type {HTMLElement | null} */
  #content = null;

  /** @returns {Child} */
  draw() {
    return null;
  }

  async open() {
    await this.render({ force: true });
  }

  /** Opens the window for a user who asked for it, and so wants the keyboard there. */
  async focus() {
    await this.open();
    this.#content?.focus();
  }

  redraw() {
    if (this.#content) render(this.#content, this.draw());
  }

  /**
   * Runs one action at a time, and shows why it failed.
   * @template T
   * @param {() => Promise<T>} action
   * @returns {Promise<T | undefined>} What the action gave, if it ran and succeeded.
   */
  async attempt(action) {
    if (this.busy) return;
    this.busy = true;
    this.problem = "";
    this.redraw();
    let result;
    try {
      result = await action();
    } catch (error) {
      this.problem = this.explain(/** @type {Error} */ (error));
    }
    this.busy = false;
    this.redraw();
    this.#content?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
    return result;
  }

  /** @param {Error} error */
  explain(error) {
    return error.message;
  }

  drawProblem() {
    return this.problem && h("p.tw-notice", { role: "alert", dir: "auto" }, this.problem);
  }

  /**
   * A form whose submit button is in the window's foot.
   * @param {string} name
   * @param {Child} fields
   * @param {() => Promise<unknown>} action
   * @param {string} verb
   * @param {Child} [others] More buttons for the foot.
   */
  drawForm(name, fields, action, verb, others) {
    const id = `${this.id}-form`;
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      this.attempt(action);
    };
    return [
      h("form.tw-body", { key: name, id, onsubmit, tabindex: 0 }, fields, this.drawProblem()),
      h("div.tw-foot", {}, others, submit(verb, this.busy, { form: id, class: "tw-end" })),
    ];
  }

  /** @override */
  async _renderHTML() {}

  /**
   * @override
   * @param {unknown} _result
   * @param {HTMLElement} content
   */
  _replaceHTML(_result, content) {
    if (content !== this.#content) this.#content = mount(content);
    this.redraw();
  }
}
