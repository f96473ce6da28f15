/**
 * What Tablewarden has written on a chat message, and which entries that came from.
 * A message's author can put anything in its flags, so all of it is drawn as text.
 * @import { Offer } from "../protocol.js"
 * @import { Json, Translate } from "../types.js"
 */

import { h, text } from "../ui/elements.js";
import { numeral } from "../ui/icons.js";
import { plainOffer } from "../ui/parts.js";
import { renderLive } from "../ui/root.js";
import { change, drawStrip } from "../ui/strips.js";
import { ourFlags } from "./facts.js";
import { slotIn } from "./slots.js";

/** @param {ChatMessage.Implementation} message */
function notesOf(message) {
  const { notes, undone, sources } = ourFlags(message);
  return Object.entries(notes ?? {})
    .filter(([, note]) => note && typeof note === "string")
    .map(([entry, note]) => ({
      entry: Number(entry),
      lines: /** @type {string[]} */ (note.split("\n")),
      undone: undone?.[entry],
      source: /** @type {Json | undefined} */ (sources?.[entry]),
    }));
}

/**
 * A strip for each spend on a roll, and the total that the roll had before them.
 * @param {ChatMessage.Implementation} message
 * @param {HTMLElement} html
 * @param {Translate} t
 */
export function drawNotes(message, html, t) {
  const notes = notesOf(message);
  if (!notes.length) return;
  const standing = notes.flatMap(({ source, undone }) => (source && !undone ? [source] : []));
  const showsTotals = showOldTotal(html, standing[0]?.was, standing.at(-1)?.now);
  const strips = notes.map(({ entry, lines, undone, source }) => {
    const [first, ...rest] = lines.map((line) => text(undone ? "s" : "p", line));
    if (undone) return h("div.tw-undone", { key: `${entry}` }, first, rest, " ", t("card.undone"));
    if (!source) return h("div", { key: `${entry}` }, drawStrip("", [first, rest]));
    const by = source.by && [" ", text("span", t("card.by", { name: source.by }))];
    const words = [
      h("p", { "aria-hidden": "true" }, text("b", source.name), by),
      h("div.tw-unseen", {}, first),
      rest,
    ];
    const figures = [source.detail, !showsTotals && change(source.was, source.now)].filter(Boolean);
    return h("div", { key: `${entry}`, title: lines[0] }, drawStrip(source.icon, words, figures.join(" · ")));
  });
  renderLive(slotIn(html, "tw-notes"), () => strips);
}

/**
 * The style sheet draws it, so that what reads the card still finds one total there.
 * @param {HTMLElement} html
 * @param {number | undefined} was
 * @param {number | undefined} now
 */
function showOldTotal(html, was, now) {
  const [total, ...others] = html.querySelectorAll(".dice-total");
  const fits = Boolean(total) && !others.length && was !== now && total.textContent?.trim() === String(now);
  if (fits) total.setAttribute("data-tablewarden-was", numeral(Number(was)));
  return fits;
}

/**
 * The latest entry that a message shows and that stands.
 * @param {ChatMessage.Implementation} message
 * @returns {unknown}
 */
export const entryOf = (message) =>
  notesOf(message).findLast(({ undone }) => !undone)?.entry ?? ourFlags(message).entry;

/**
 * @param {unknown} entry From a message's flags.
 * @param {Translate} t
 * @returns {Offer | null}
 */
export function undoOffer(entry, t) {
  if (!Number.isInteger(entry)) return null;
  return {
    ...plainOffer("undo", t("card.undo"), { do: "undo", entry }),
    ...{ icon: "rotate-left", confirm: t("card.undo_question"), form: { kind: "undo", entry } },
  };
}
