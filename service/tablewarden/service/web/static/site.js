/** What every page does. */

for (const form of document.forms) {
  const question = form.dataset.confirm;
  if (question) form.addEventListener("submit", (event) => confirm(question) || event.preventDefault());
}
