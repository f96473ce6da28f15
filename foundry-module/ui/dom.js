/**
 * Describing DOM and redrawing it in place. Nothing here parses HTML, so text stays text.
 * @typedef {{tag: string, props: Props, children: Item[]}} Node
 * @typedef {Node | string} Item
 * @typedef {Item | number | false | null | undefined | Children} Child
 * @typedef {{[index: number]: Child, length: number}} Children
 * @typedef {Record<string, unknown> & {key?: string, onclick?: (event: MouseEvent) => void,
 *   onkeydown?: (event: KeyboardEvent) => void, onsubmit?: (event: Event) => void,
 *   oninput?: (event: Event & {target: HTMLInputElement}) => void}} Props
 */

/** @type {WeakMap<globalThis.Node, Node>} */
const drawn = new WeakMap();

/**
 * @param {string} selector A tag with its classes: `button.tw-offer`.
 * @param {Props} props Attributes, `on…` handlers, and a `key` that is unique among siblings.
 *   With `foreign`, the element's children are left to other code.
 * @param {Child[]} children
 * @returns {Node}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  const key = props.key ?? selector;
  return { tag, props: { ...props, key, class: names || null }, children: flatten(children) };
}

/**
 * An element for text that a user may have written, in any direction.
 * @param {string} selector
 * @param {string | undefined} content
 */
export const text = (selector, content) => content && h(selector, { dir: "auto" }, content);

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Props} props
 */
export function button(label, action, props = {}) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    // A double click's second half may land on whatever the first half brought under the pointer.
    if (event.detail < 2 && props["aria-disabled"] !== "true") action();
  };
  return h("button.tw-button", { type: "button", ...props, onclick }, label);
}

/**
 * A form's main button.
 * @param {string} label
 * @param {boolean} busy
 * @param {Props} props
 */
export function submit(label, busy, props = {}) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.detail > 1) event.preventDefault();
  };
  const state = { type: "submit", "aria-disabled": String(busy), onclick };
  return h("button.tw-button.tw-primary", { ...state, ...props }, label);
}

/**
 * Makes an element show the children. Elements whose key survives are kept, and so is their focus.
 * @param {HTMLElement} root
 * @param {Child[]} children
 */
export function render(root, ...children) {
  const page = root.ownerDocument;
  const trail = [];
  for (let at = page.activeElement; at && root.contains(at); at = at.parentElement) trail.push(at);
  patchChildren(root, flatten(children));
  if (root.contains(page.activeElement)) return;
  const heir = trail.find((at, depth) => at.isConnected && (!depth || at.matches("[tabindex]")));
  /** @type {HTMLElement | undefined} */ (heir)?.focus({ preventScroll: true });
}

/**
 * Prepares an element to be drawn in. The keys that work its controls stay inside it, since
 * Foundry gives Tab and Space meanings of its own, and a held key presses a button once.
 * @param {HTMLElement} root
 */
export function mount(root) {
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

/** @param {Child[]} children */
function flatten(children) {
  const items = /** @type {(Item | number)[]} */ (/** @type {unknown[]} */ (children).flat(9));
  const shown = items.filter((item) => item || item === 0);
  return shown.map((item) => (typeof item === "number" ? String(item) : item));
}

/**
 * @param {Element} parent
 * @param {Item[]} items
 */
function patchChildren(parent, items) {
  /** @param {Item | undefined} item */
  const identity = (item) => (typeof item === "object" ? `${item.tag} ${item.props.key}` : "");
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const child of parent.childNodes) {
    const id = identity(drawn.get(child));
    if (!spare.get(id)?.push(child)) spare.set(id, [child]);
  }
  const nodes = items.map((item) => patch(parent, spare.get(identity(item))?.shift(), item));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/**
 * @param {Element} parent
 * @param {ChildNode | undefined} old
 * @param {Item} item
 */
function patch(parent, old, item) {
  if (typeof item === "string") {
    if (old && old.nodeValue !== item) old.nodeValue = item;
    return old ?? parent.ownerDocument.createTextNode(item);
  }
  const element = /** @type {Element} */ (old ?? parent.ownerDocument.createElement(item.tag));
  const before = drawn.get(element)?.props ?? {};
  drawn.set(element, item);
  if (!item.props.foreign) patchChildren(element, item.children);
  for (const name of Object.keys({ ...before, ...item.props })) {
    const value = item.props[name];
    if (name === "key" || name === "foreign" || value === before[name]) continue;
    // A strict content security policy refuses a style as an attribute, but not as a property.
    if (name.startsWith("on") || name === "style") Reflect.set(element, name, value ?? null);
    else if (name === "value" || name === "checked") {
      // Setting a control to what it holds would wipe a half-typed number, such as "-".
      if (name === "checked" || !old || Reflect.get(element, name) !== value) {
        Reflect.set(element, name, value);
      }
    } else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}
