/**
 * @import { Offer } from "../protocol.js"
 * @import { Child, Props } from "../ui/elements.js"
 * @typedef {{key: string, byKeyboard: boolean, only?: Offer}} Opened
 *   With `only`, the pop-over holds that offer's form and nothing else.
 */
import { button } from "../ui/elements.js";
import { batch, signal } from "../vendor/signals.js";
import { consume } from "./keyboard.js";

/** The bar's buttons, by key: which is the tab stop, which shows its peek, and which has its pop-over open. */
export class Items {
  /** The item that has the pointer or the keyboard's focus. */
  peeked = signal("");
  opened = signal(/** @type {Opened | null} */ (null));
  #lastFocused = signal("");
  #root;
  #onOpen;

  /**
   * @param {HTMLElement} root
   * @param {(opened: Opened) => void} onOpen
   */
  constructor(root, onOpen) {
    this.#root = root;
    this.#onOpen = onOpen;
    root.addEventListener("pointerleave", () => this.peek(""));
    root.addEventListener("keydown", (event) => event.key === "Escape" && this.#escape(event));
  }

  /** @param {string} key */
  element(key) {
    return this.#find(`[data-item="${CSS.escape(key)}"]`);
  }

  focus() {
    this.#find("[data-item][tabindex='0']")?.focus();
  }

  /** @param {string} key */
  peek(key) {
    this.peeked.value = key;
  }

  /**
   * @param {string} key
   * @param {Offer} [only]
   */
  open(key, only) {
    const opened = { key, only, byKeyboard: Boolean(this.#find(":focus-visible")) };
    this.opened.value = opened;
    const first = opened.byKeyboard && this.#find(".tw-popover-body button:not(.tw-point)");
    (first || this.#find(".tw-popover-body"))?.focus();
    this.#onOpen(opened);
  }

  /** Closes the pop-over, or else the peek. Someone who came by pointer gets Foundry's own keys back. */
  close(returnsFocus = this.opened.value?.byKeyboard ?? Boolean(this.#find(":focus-visible"))) {
    const opener = this.element(this.opened.value?.key ?? this.peeked.value);
    const focused = this.#find(":focus");
    if (focused && returnsFocus) opener?.focus();
    else focused?.blur();
    this.dismiss();
  }

  dismiss() {
    batch(() => {
      this.opened.value = null;
      this.peek("");
    });
  }

  /**
   * What draws each item's button.
   * @param {string[]} keys Of the items that are on show.
   * @returns {(key: string, content: Child, props: Props, only?: Offer) => Child}
   */
  buttons(keys) {
    const tabStop = keys.includes(this.#lastFocused.value) ? this.#lastFocused.value : keys[0];
    return (key, content, props, only) => {
      const isOpen = this.opened.value?.key === key;
      return button(content, () => (isOpen ? this.close() : this.open(key, only)), {
        ...props,
        key,
        "data-item": key,
        tabindex: key === tabStop ? 0 : -1,
        "aria-haspopup": "dialog",
        "aria-expanded": String(isOpen),
        onPointerEnter: () => this.peek(key),
        onFocus: () => {
          this.#lastFocused.value = key;
          if (this.#find(":focus-visible")) this.peek(key);
        },
      });
    };
  }

  /**
   * Up and Down go from an item to the offers in its peek.
   * @param {KeyboardEvent} event
   */
  enterPeek(event) {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return false;
    this.peek(this.#lastFocused.value);
    const offers = /** @type {HTMLElement[]} */ ([...this.#root.querySelectorAll(".tw-peek [data-offer]")]);
    if (!offers.length) return false;
    consume(event);
    offers.at(event.key === "ArrowUp" ? -1 : 0)?.focus();
    return true;
  }

  /** @param {KeyboardEvent} event */
  #escape(event) {
    consume(event);
    this.close(Boolean(this.opened.value || this.#find(".tw-peek :focus")));
  }

  /** @param {string} selector */
  #find(selector) {
    return /** @type {HTMLElement | null} */ (this.#root.querySelector(selector));
  }
}

/** @typedef {ReturnType<Items["buttons"]>} ItemButton */
