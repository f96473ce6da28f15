/** What every page does. */

document.addEventListener("submit", (event) => {
  const question = /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const button of document.querySelectorAll("[data-copy-from]")) {
  button.addEventListener("click", () => {
    const source = document.getElementById(button.getAttribute("data-copy-from") ?? "");
    if (source) getSelection()?.selectAllChildren(source);
    // `navigator.clipboard` is missing at a plain network address, which is where phones are added.
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
