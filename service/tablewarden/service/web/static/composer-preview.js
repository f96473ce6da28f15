/** The export page: shows the recap as it is written, in parts that Discord accepts. */
import { h } from "../foundry-module/ui/elements.js";
import { renderLive } from "../foundry-module/ui/root.js";
import { signal } from "../foundry-module/vendor/signals.js";

const TYPING_MS = 200;

const form = /** @type {HTMLFormElement} */ (document.getElementById("recap"));
const output = /** @type {HTMLElement} */ (document.getElementById("parts"));
const fields = () => new URLSearchParams([...new FormData(form)].map(([key, value]) => [key, `${value}`]));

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

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = window.setTimeout(preview, TYPING_MS);
});
renderLive(output, draw);
preview();
