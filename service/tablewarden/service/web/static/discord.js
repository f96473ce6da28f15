/** The Discord page: keeps its list of posts up to date, and sends each form once. */

const REFRESH_MS = 2000;

const posts = /** @type {HTMLElement} */ (document.getElementById("posts"));

async function refresh() {
  const response = document.hidden ? null : await fetch("discord").catch(() => null);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
  const fresh = page.getElementById("posts");
  if (fresh && !fresh.isEqualNode(posts)) posts.replaceChildren(...fresh.childNodes);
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
