/** @import { Link } from "../link/link.js" */
import { allActors, ourEffects, ourFlags } from "./facts.js";
import { ID, t } from "./settings.js";
import { deleting } from "./versions.js";

/**
 * Writes out what the table keeps, then takes Tablewarden out of the world. The checkpoint stays,
 * so that pairing again finds the table.
 * @param {Link} link
 */
export async function leave(link) {
  const { html, private_html: privateHtml } = await link.ask({ kind: "farewell" });
  let content = html;
  if (privateHtml) {
    const file = `tablewarden-${game.world.id}.html`;
    download(file, privateHtml);
    content += `<p>${t("leave.private", { file })}</p>`;
  }
  const name = t("leave.journal");
  const journal = await JournalEntry.create({
    name,
    pages: [{ name, type: "text", text: { content } }],
  });
  if (!journal) throw new Error(t("leave.no_journal"));
  await link.leave();

  // Base actors come first, so that their unlinked tokens are left with only what is their own.
  for (const actor of allActors()) await cleanActor(actor);
  for (const item of game.items.filter(flagged)) await item.update(deleting("flags", ID));
  for (const combat of game.combats.contents) {
    for (const combatant of combat.combatants.filter(flagged)) await combatant.update(deleting("flags", ID));
  }
  const taskCards = game.messages.filter((message) => ourFlags(message).task).map(({ id }) => id);
  if (taskCards.length) await ChatMessage.deleteDocuments(taskCards);
  const updates = game.messages.filter(flagged).map(({ id }) => ({ _id: id, ...deleting("flags", ID) }));
  if (updates.length) await ChatMessage.updateDocuments(updates);
}

/**
 * @param {string} file
 * @param {string} html
 */
function download(file, html) {
  const href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  // The anchor stays out of the page, where Foundry would open it in a new tab instead.
  Object.assign(document.createElement("a"), { href, download: file }).click();
}

/** @param {{flags: object}} document */
const flagged = (document) => ID in document.flags;

/** @param {Actor.Implementation} actor */
async function cleanActor(actor) {
  const effects = ourEffects(actor).flatMap(({ id }) => id ?? []);
  if (effects.length) await actor.deleteEmbeddedDocuments("ActiveEffect", effects);
  for (const item of actor.items.filter(flagged)) await item.update(deleting("flags", ID));
  if (flagged(actor)) await actor.update(deleting("flags", ID));
}
