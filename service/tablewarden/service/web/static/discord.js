/** The Discord page: keeps its webhooks and posts up to date. */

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

setTimeout(refresh, REFRESH_MS);
