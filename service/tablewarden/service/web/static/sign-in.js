/**
 * Trades a link's tickets for cookies, and lists the tables that this browser has opened.
 * Tickets travel after the `#`, so no proxy logs them and no link preview uses them up.
 */
import { h } from "../foundry-module/ui/elements.js";
import { render } from "../foundry-module/vendor/preact.js";

const KEY = `tablewarden.tables:${location.pathname}`;
const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @returns {Record<string, string>} Names, by table. */
const knownTables = () => JSON.parse(localStorage.getItem(KEY) ?? "{}");

/**
 * @param {string} table
 * @param {string} ticket
 */
async function signIn(table, ticket) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const body = new URLSearchParams({ ticket, zone });
  const response = await fetch(`t/${encodeURIComponent(table)}/enter`, { method: "POST", body });
  const { name, problem } = await response.json();
  if (problem) throw new Error(problem);
  localStorage.setItem(KEY, JSON.stringify({ ...knownTables(), [table]: name }));
}

async function followLink() {
  const { page, start, ...tickets } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", location.pathname);
  try {
    for (const [table, ticket] of Object.entries(tickets)) await signIn(table, ticket);
    const [first] = Object.keys(tickets);
    const path = `t/${encodeURIComponent(first)}/${["review", "rules", "recap", "discord"].includes(page) ? page : "console"}`;
    if (first && page) location.replace(start ? `${path}#${new URLSearchParams({ start })}` : path);
  } catch (error) {
    element("problem").textContent = /** @type {Error} */ (error).message;
  }
  const tables = Object.entries(knownTables()).map(([table, name]) =>
    h("li", { key: table }, h("a", { href: `t/${table}/console` }, h("b", { dir: "auto" }, name))),
  );
  render(tables, element("tables"));
}

addEventListener("hashchange", followLink);
followLink();
