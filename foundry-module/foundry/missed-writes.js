/**
 * Foundry does not replay what a tab missed while its socket was down. A tab that then wrote would
 * add to old hit points, and wipe out whatever happened to them meanwhile.
 * @import { Json } from "../types.js"
 */
import { checkpoint, ID } from "./settings.js";

/** Compares this tab's copy of the party and the checkpoint with the server's. */
export async function behind() {
  const party = game.actors.filter((actor) => ID in actor.flags || actor.hasPlayerOwner);
  const [[setting], ...copies] = await Promise.all([
    fromServer(Setting, { key: `${ID}.checkpoint` }),
    ...party.map(({ id }) => fromServer(Actor, { _id: id })),
  ]);
  const saved = JSON.parse(setting?._source.value ?? "{}");
  if (saved.entry > (checkpoint()?.entry ?? -1)) return true;
  return copies.some(([copy], index) => !copy || lastWrite(copy) > lastWrite(party[index]));
}

/**
 * @param {typeof Actor | typeof Setting} kind
 * @param {Json} query
 * @returns {Promise<Json[]>}
 */
const fromServer = async (kind, query) => CONFIG.DatabaseBackend.get(kind.implementation, { query });

/** @param {Json} actor */
function lastWrite(actor) {
  const documents = [actor, ...actor.items, ...actor.effects];
  return Math.max(...documents.map((document) => document._stats.modifiedTime ?? 0));
}
