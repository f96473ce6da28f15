/** `foundry.applications.api.ApplicationV2`. */

import { callForClasses } from "../hooks.js";
import { i18n } from "../i18n.js";
import { isPlain } from "../operators.js";
import { Strict, violation } from "../strict.js";
import { deepClone } from "../utils.js";
import { makeDraggable, place, raise } from "./frame.js";
import { formValues, html, iconButton, onClick, shows } from "./html.js";

export const instances = new Map();
let lastId = 0;

/** Options merge down the class chain, and arrays among them are joined. */
function mergeOptions(target, source) {
  for (const [key, value] of Object.entries(source)) {
    if (Array.isArray(value) && Array.isArray(target[key])) target[key].push(...value);
    else if (isPlain(value) && isPlain(target[key])) mergeOptions(target[key], value);
    else target[key] = deepClone(value);
  }
  return target;
}

export class ApplicationV2 extends Strict {
  static DEFAULT_OPTIONS = {
    id: "app-{id}",
    classes: [],
    tag: "div",
    window: { frame: true, positioned: true, title: "", icon: "", controls: [], contentClasses: [] },
    actions: {},
    form: { handler: undefined, submitOnChange: false, closeOnSubmit: false },
    position: { width: "auto", height: "auto" },
  };

  #element = null;
  #queue = Promise.resolve();
  #events = new EventTarget();
  #id;

  constructor(options = {}) {
    super();
    const layers = [options];
    for (let cls = this.constructor; cls !== Strict; cls = Object.getPrototypeOf(cls)) {
      if (Object.hasOwn(cls, "DEFAULT_OPTIONS")) layers.unshift(cls.DEFAULT_OPTIONS);
    }
    this.options = Object.freeze(layers.reduce(mergeOptions, {}));
    this.position = { ...this.options.position };
    this.#id = this.options.id.replace("{id}", ++lastId);
  }

  get id() {
    return this.#id;
  }

  get element() {
    return this.#element;
  }

  get rendered() {
    return this.#element !== null;
  }

  get minimized() {
    return false;
  }

  get title() {
    return i18n.localize(this.options.window.title);
  }

  get window() {
    const part = (name) => this.#element?.querySelector(`.window-${name}`);
    return { header: part("header"), title: part("title"), content: part("content") };
  }

  addEventListener(...args) {
    this.#events.addEventListener(...args);
  }

  /** Renders and closes take turns. */
  #enqueue(job) {
    const done = this.#queue.then(job).then(() => this);
    this.#queue = done.catch(() => {});
    return done;
  }

  render(options = {}) {
    return this.#enqueue(() =>
      this.#render(typeof options === "boolean" ? { force: options } : { ...options }),
    );
  }

  async #render(options) {
    options.isFirstRender = !this.rendered;
    if (options.isFirstRender && !options.force) return;
    const context = await this._prepareContext(options);
    await this._preRender(context, options);
    const result = await this._renderHTML(context, options);
    const element = this.#element ?? this.#buildFrame();
    this.#element = element;
    this._replaceHTML(result, this.window.content ?? element, options);
    if (options.isFirstRender) {
      document.getElementById(this.id)?.remove();
      document.body.append(element);
      instances.set(this.id, this);
    }
    if (this.window.title && (options.isFirstRender || options.window?.title)) {
      this.window.title.textContent = options.window?.title ?? this.title;
    }
    if (options.isFirstRender) await this._onFirstRender(context, options);
    await this._onRender(context, options);
    if (options.isFirstRender || options.position) this.setPosition(options.position);
    if (options.force) this.bringToFront();
    callForClasses("render{}", this, element, context, options);
    this.#events.dispatchEvent(new Event("render"));
  }

  #buildFrame() {
    const { tag, classes, window, form } = this.options;
    const element = Object.assign(document.createElement(tag), { id: this.id });
    element.classList.add(...(window.frame ? ["application"] : []), ...classes);
    element.addEventListener("click", (event) => this.#onClick(event));
    if (tag === "form") {
      element.addEventListener("submit", (event) => this.#onSubmit(event));
      if (form.submitOnChange) element.addEventListener("change", (event) => this.#onSubmit(event));
    }
    if (!window.frame) return element;

    const header = html`<header class="window-header"><i class="window-icon ${window.icon}" inert></i>
      <h1 class="window-title"></h1></header>`;
    const menu = this.#buildControls();
    const toggle = () => menu.toggleAttribute("hidden");
    if (menu.children.length) header.append(iconButton("Toggle Controls", "fa-ellipsis-vertical", toggle));
    header.append(iconButton("Close Window", "header-control fa-xmark", () => this.close()));
    header.lastElementChild.dataset.action = "close";
    element.append(header, menu, html`<section class="window-content ${window.contentClasses.join(" ")}">`);
    makeDraggable(this, element);
    return element;
  }

  #buildControls() {
    const controls = [...this.options.window.controls];
    callForClasses("getHeaderControls{}", this, controls);
    const menu = html`<menu class="controls-dropdown" hidden></menu>`;
    for (const control of controls.filter(({ visible }) => shows(visible))) {
      const item = html`<li class="header-control" data-action="${control.action}"><button type="button"
        class="control"><i class="${control.icon}" inert></i>${i18n.localize(control.label)}</button></li>`;
      menu.append(onClick(item, (event) => control.onClick?.(event)));
    }
    return onClick(menu, () => menu.toggleAttribute("hidden"));
  }

  #onClick(event) {
    const target = event.target.closest("[data-action]");
    if (!target) return;
    const action = this.options.actions[target.dataset.action];
    if (action) (action.handler ?? action).call(this, event, target);
    else this._onClickAction(event, target);
  }

  async #onSubmit(event) {
    event.preventDefault();
    const { handler, closeOnSubmit } = this.options.form;
    await handler?.call(this, event, this.#element, { object: formValues(this.#element) });
    if (closeOnSubmit) await this.close();
  }

  close(options = {}) {
    return this.#enqueue(async () => {
      if (!this.rendered) return;
      await this._preClose(options);
      this.#element.remove();
      this.#element = null;
      instances.delete(this.id);
      this._onClose(options);
      callForClasses("close{}", this);
      this.#events.dispatchEvent(new Event("close"));
    });
  }

  setPosition(position = {}) {
    Object.assign(this.position, position);
    if (this.rendered && this.options.window.positioned) place(this.#element, this.position);
    this._onPosition(this.position);
    this.#events.dispatchEvent(new Event("position"));
    return this.position;
  }

  bringToFront() {
    raise(this.#element);
  }

  async _prepareContext(_options) {
    return {};
  }

  async _renderHTML(_context, _options) {
    violation(`${this.constructor.name} must implement _renderHTML`);
  }

  _replaceHTML(_result, _content, _options) {
    violation(`${this.constructor.name} must implement _replaceHTML`);
  }

  async _preRender(_context, _options) {}
  async _onFirstRender(_context, _options) {}
  async _onRender(_context, _options) {}
  async _preClose(_options) {}
  _onClose(_options) {}
  _onPosition(_position) {}
  _onClickAction(_event, _target) {}
}
