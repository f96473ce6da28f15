/**
 * The elements that Preact draws into.
 *
 * Interface state lives in signals, not in components. Foundry replaces a chat message's element at
 * every update and may show one message in several places, and a draft must survive both.
 * @import { Child } from "./elements.js"
 */
import { render } from "../vendor/preact.js";
import { effect } from "../vendor/signals.js";
import { flatten } from "./elements.js";

/** @type {WeakMap<HTMLElement, () => void>} For each root, what stops its redrawing. */
const disposers = new WeakMap();

/**
 * Draws into a root now, and again whenever a signal that `draw` has read changes. It replaces any
 * earlier `draw` of that root.
 * @param {HTMLElement} root
 * @param {() => Child} draw
 */
export function renderLive(root, draw) {
  stopRendering(root);
  const dispose = effect(() => renderKeepingFocus(root, draw()));
  disposers.set(root, dispose);
}

/** @param {HTMLElement} root */
export function stopRendering(root) {
  disposers.get(root)?.();
}

/**
 * If the focused element is removed, the focus moves to its nearest ancestor with a `tabindex`.
 * @param {HTMLElement} root
 * @param {Child} children
 */
function renderKeepingFocus(root, children) {
  const page = root.ownerDocument;
  const focusPath = [];
  for (let at = page.activeElement; at && root.contains(at); at = at.parentElement) focusPath.push(at);
  render(flatten(children), root);
  if (root.contains(page.activeElement)) return;
  const next = focusPath.find((at, depth) => at.isConnected && (depth === 0 || at.matches("[tabindex]")));
  /** @type {HTMLElement | undefined} */ (next)?.focus({ preventScroll: true });
}

/**
 * Gives a root our styles and keyboard handling. The keys that work its controls stay inside it,
 * since Foundry gives Tab and Space meanings of its own, and a held key presses a button once.
 * @param {HTMLElement} root
 */
export function prepareRoot(root) {
  root.classList.add("tablewarden-ui");
  root.tabIndex = -1;
  root.addEventListener("keydown", (event) => {
    if (["Tab", " ", "Enter"].includes(event.key)) event.stopPropagation();
    const writing = /** @type {HTMLElement} */ (event.target).tagName === "TEXTAREA";
    if (event.repeat && event.key === "Enter" && !writing) event.preventDefault();
  });
  // A browser cannot point at an invalid value that is folded away.
  const unfold = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (target).closest("details")?.setAttribute("open", "");
  root.addEventListener("invalid", unfold, true);
  return root;
}
