/** The export page: shows the recap as it is written, in parts that Discord accepts. */
import { h } from "../foundry-module/ui/elements.js";
import { renderLive } from "../foundry-module/ui/root.js";
import { signal } from "../foundry-module/vendor/signals.js";

const TYPING_MS = 200;

const form = /** @type {HTMLFormElement} */ (document.getElementById("recap"));
const output = /** @type {HTMLElement} */ (document.getElementById("parts"));
const fields = () => new URLSearchParams([...new FormData(form)].map(([key, value]) => [key, `${value}`]));
const draftKey = `tablewarden.draft:${location.pathname}:${fields().get("chapter")}`;
const controls = /** @type {NodeListOf<HTMLInputElement>} */ (
  form.querySelectorAll("input:not([type=hidden]), textarea")
);

/** The recap's parts, or null if the service gave none, and the place of the one last copied. */
const recap = signal(/** @type {{parts: string[] | null, copied?: number}} */ ({ parts: [] }));
let latestRequest = 0;
let timer = 0;

async function preview() {
  const request = ++latestRequest;
  const response = await fetch("preview", { method: "POST", body: fields() }).catch(() => null);
  const parts = response?.ok ? await response.json() : null;
  if (request === latestRequest) recap.value = { parts };
}

function draw() {
  const { parts, copied } = recap.value;
  const cards = parts?.map((part, place) => {
    const title = `Part ${place + 1} of ${parts.length}`;
    const onClick = async () => {
      await copy(output.querySelectorAll("pre")[place]);
      recap.value = { parts, copied: place };
    };
    return h(
      "div.card.part",
      { role: "group", "aria-label": title },
      h(
        "p.split",
        {},
        h("span.muted", {}, `${title} · ${part.length} characters`),
        h("button", { onClick, "aria-live": "polite" }, place === copied ? "Copied" : "Copy"),
      ),
      h("pre", {}, part),
    );
  });
  const problem = "The preview could not be made. Reload the page: what you wrote is kept.";
  return cards ?? h("p.warning", { role: "alert" }, problem);
}

/**
 * A phone on plain HTTP has no `navigator.clipboard`.
 * @param {HTMLElement} element
 */
async function copy(element) {
  if (navigator.clipboard) return navigator.clipboard.writeText(element.textContent ?? "");
  getSelection()?.selectAllChildren(element);
  document.execCommand("copy");
}

/** @returns {Record<string, string | boolean>} By control. Both editions share it. */
const savedDraft = () => JSON.parse(localStorage.getItem(draftKey) ?? "{}");

/** @param {HTMLInputElement} control */
const keyOf = ({ type, name, value }) => (type === "checkbox" ? `${name}:${value}` : name);

function restoreDraft() {
  const draft = savedDraft();
  for (const control of controls) {
    const saved = draft[keyOf(control)];
    if (typeof saved === "boolean") control.checked = saved;
    else if (saved !== undefined) control.value = saved;
  }
}

form.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLSelectElement) return openChosen(target);
  const control = /** @type {HTMLInputElement} */ (target);
  const value = control.type === "checkbox" ? control.checked : control.value;
  localStorage.setItem(draftKey, JSON.stringify({ ...savedDraft(), [keyOf(control)]: value }));
  clearTimeout(timer);
  timer = window.setTimeout(preview, TYPING_MS);
});

/**
 * Each game session has its own page, with its own highlights and draft.
 * @param {HTMLSelectElement} scope
 */
function openChosen(scope) {
  const address = scope.selectedOptions[0].dataset.href;
  if (!address) return;
  scope.value = "chapter"; // The Back button must find this page's own.
  location.assign(address);
}

// Enter in the title would press the first download button.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
});
renderLive(output, draw);
restoreDraft();
preview();
