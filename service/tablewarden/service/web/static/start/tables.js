/**
 * The list of tables. Its links open this page in a new tab, which signs in to the table and goes on.
 * @import { Child } from "../../foundry-module/ui/elements.js"
 * @import { TableState } from "./types.js"
 */
import { h, text } from "../../foundry-module/ui/elements.js";

/** @param {TableState[]} tables */
export const Tables = (tables) =>
  tables.length > 0 &&
  h("section.tables", {}, h("h2.rubric", {}, "Your tables"), h("ul.card.rows", {}, tables.map(row)));

/** @param {TableState} table */
function row({ id, name, connected, rules, problem }) {
  const link = (/** @type {string} */ page, /** @type {string} */ label) =>
    h(
      "a.button",
      { key: page, href: `start#${new URLSearchParams({ table: id, page })}`, target: "_blank" },
      label,
      h("span.unseen", {}, ` of ${name}`),
    );
  return h(
    "li.split",
    { key: id },
    h(
      "div",
      {},
      h("h3", {}, text("bdi", name), " ", connected && h("span.tag.approved", {}, "Connected")),
      problem ? h("p.warning", {}, problem) : text("p.muted", rules.join(" · ") || "No rules yet"),
    ),
    !problem && h("p.links", {}, link("console", "Dashboard"), link("review", "Review")),
  );
}
