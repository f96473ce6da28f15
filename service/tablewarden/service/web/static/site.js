/**
 * What every page's buttons do. This is a classic script in the head, so it has run before there is
 * a button to press. A module would run only after the page is shown.
 */

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = form.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else form.querySelector("[data-once]")?.setAttribute("disabled", "");
});

// The Back button can bring a page back as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const button of document.querySelectorAll("[data-once]")) button.removeAttribute("disabled");
});

document.addEventListener("click", ({ target }) => {
  const button = /** @type {HTMLElement} */ (target);
  const source = document.getElementById(button.dataset.copyFrom ?? "");
  if (!source) return;
  getSelection()?.selectAllChildren(source);
  // `navigator.clipboard` is missing at a plain network address, which is where phones are added.
  if (document.execCommand("copy")) button.textContent = "Copied";
});
