/**
 * The requests to pair. Only the site and the number are the service's word: the rest is the asker's.
 * @import { Signal } from "../../foundry-module/vendor/signals.js"
 * @import { Act, Page, PairingRequest, TableState } from "./types.js"
 */
import { h, text } from "../../foundry-module/ui/elements.js";
import { signal } from "../../foundry-module/vendor/signals.js";

/** How long Allow waits after its row appears or moves, so that a click meant for another misses it. */
const STEADY_MS = 1000;
const TITLE = document.title;

/** @type {Map<string, Signal<boolean>>} By place, which is a request's id with the ids above it. */
let steady = new Map();
const code = signal("");

function trueSoon() {
  const flag = signal(false);
  setTimeout(() => {
    flag.value = true;
  }, STEADY_MS);
  return flag;
}

/** @param {Page} page */
export function Requests({ state, act }) {
  const { waiting, turned_away: turnedAway } = state.pairing;
  const ids = waiting.map(({ id }) => id);
  const places = ids.map((_, row) => ids.slice(0, row + 1).join());
  steady = new Map(places.map((place) => [place, steady.get(place) ?? trueSoon()]));
  document.title = waiting.length ? `(${waiting.length}) ${TITLE}` : TITLE;
  const rows = waiting.map((request, at) => {
    const table = state.tables.find(({ id }) => id === request.table);
    return row(request, table, Boolean(steady.get(places[at])?.value), act);
  });
  return h(
    "section.pairing",
    { "aria-label": "Requests to pair", "aria-live": "polite" },
    rows.length > 0 && h("ul", {}, rows),
    turnedAway && byCode(act),
  );
}

/**
 * @param {PairingRequest} request
 * @param {TableState | undefined} table The one that Allow would hand over.
 * @param {boolean} isSteady
 * @param {Act} act
 */
function row(request, table, isSteady, act) {
  const { id, number, site, familiar, world, browser, table_sites: sites } = request;
  const isNewSite = table ? !sites.includes(site) : !familiar;
  const isSure = () => !(table && isNewSite) || confirm(`Hand your table “${table.name}” to ${site}?`);
  const allow = () => isSteady && isSure() && act("allow", { id });
  const named = h("span.unseen", {}, ` ${number}`);
  return h(
    "li.card",
    { key: id },
    h("p.number", {}, String(number)),
    h(
      "div.asker",
      {},
      h("h2", {}, table ? "Hand over an existing table?" : "Pair a new world?"),
      h("dl", {}, fact("Site", site), fact("World", world), fact("From", browser)),
    ),
    h(
      "div.outcome",
      {},
      outcome(request, table),
      isNewSite && h("p.warning", {}, table ? otherSite(sites) : "This site has not been paired before."),
      h("p.muted", {}, `Allow only if your own Foundry shows ${number} now.`),
    ),
    h(
      "p.answers",
      {},
      h(
        "button",
        {
          key: "allow",
          class: !(table && isNewSite) && "primary",
          "aria-disabled": String(!isSteady),
          onClick: allow,
        },
        "Allow",
        named,
      ),
      h("button", { key: "deny", onClick: () => act("deny", { id }) }, "Deny", named),
    ),
  );
}

/**
 * @param {string} name
 * @param {string} value
 */
const fact = (name, value) => h("div", { key: name }, h("dt", {}, name), h("dd", {}, text("bdi", value)));

/**
 * @param {PairingRequest} request
 * @param {TableState | undefined} table
 */
function outcome(request, table) {
  if (table) {
    return h(
      "p",
      {},
      "That browser becomes a GM of your table ",
      h("b", {}, text("bdi", table.name)),
      ", and can read its private notes.",
      table.connected && " Another browser has this table open right now.",
    );
  }
  const elsewhere =
    "This world has played with a table that is not on this computer. Allow starts an empty one. " +
    "To keep the old one, deny this, and connect to its server or restore its backup.";
  return request.table
    ? h("p.warning", { key: "elsewhere" }, elsewhere)
    : h("p", {}, "Allow starts a new table for it.");
}

/** @param {string[]} sites */
const otherSite = (sites) =>
  sites.length
    ? `This table is paired from ${sites.join(", ")}, and not from this site.`
    : "This table is not paired from this site.";

/** @param {Act} act */
function byCode(act) {
  const make = async () => {
    const made = /** @type {{code: string} | undefined} */ (await act("code"));
    if (made) code.value = made.code;
  };
  return h(
    "details",
    {},
    h("summary", {}, "Some requests were turned away. Is yours missing?"),
    h(
      "div.fields",
      {},
      h(
        "p",
        {},
        "Close any tab that keeps asking, or type a code into Foundry’s set-up window. " +
          "For a table that exists, make the code under its Dashboard, then Access.",
      ),
      code.value && h("output.secret.code", {}, code.value),
      h("p", { key: "make" }, h("button", { onClick: make }, "Make a code for a new table")),
    ),
  );
}
