/** The Discord page: keeps its webhooks and posts up to date, and sends each test once. */

const REFRESH_MS = 2000;

async function refresh() {
  const response = document.hidden ? null : await fetch("discord").catch(() => null);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  for (const shown of document.querySelectorAll("[data-refreshed]")) {
    const fresh = page.getElementById(shown.id);
    if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
  }
  setTimeout(refresh, REFRESH_MS);
}

// A test can take some seconds, and each press would put another message in the channel.
for (const form of document.querySelectorAll(".address")) {
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
  form.addEventListener("submit", () => {
    button.disabled = true;
  });
  addEventListener("pageshow", () => {
    button.disabled = false;
  });
}
setTimeout(refresh, REFRESH_MS);
