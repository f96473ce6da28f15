/**
 * The export page's form, which keeps what is typed in it. This is a classic script in the head, so
 * it is listening before there is a field to type in.
 */

const recapForm = () => /** @type {HTMLFormElement} */ (document.getElementById("recap"));
const draftKey = () => `tablewarden.draft:${location.pathname}:${new FormData(recapForm()).get("chapter")}`;

/** @returns {Record<string, string | boolean>} By control. Both editions share it. */
const savedDraft = () => JSON.parse(localStorage.getItem(draftKey()) ?? "{}");

/** @param {HTMLInputElement} control */
const keyOf = ({ type, name, value }) => (type === "checkbox" ? `${name}:${value}` : name);

/** @param {HTMLInputElement} control */
function saveToDraft(control) {
  const value = control.type === "checkbox" ? control.checked : control.value;
  localStorage.setItem(draftKey(), JSON.stringify({ ...savedDraft(), [keyOf(control)]: value }));
}

function restoreDraft() {
  const draft = savedDraft();
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (
    recapForm().querySelectorAll("input:not([type=hidden]), textarea")
  );
  for (const control of controls) {
    const saved = draft[keyOf(control)];
    if (typeof saved === "boolean") control.checked = saved;
    else if (saved !== undefined) control.value = saved;
  }
}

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

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLSelectElement) openChosen(target);
  else saveToDraft(/** @type {HTMLInputElement} */ (target));
});

// Enter in the title would press the first download button.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
});

function start() {
  restoreDraft();
  // Chrome would drop a module's script tag if a download began before it had loaded.
  import("./composer-preview.js");
}

// The state first changes when the page has been parsed.
document.addEventListener("readystatechange", start, { once: true });
