/**
 * The link's writes to actors and items.
 * @import { EffectOf, Json } from "../types.js"
 * @import { Target } from "../link/world.js"
 */
import { orFail } from "../link/failure.js";
import { findDocument, ourFlags } from "./facts.js";
import { ID } from "./settings.js";
import { deleting, replacing } from "./versions.js";

/** @type {Set<string>} */
const underWay = new Set();

/**
 * Whether the update that a hook reports is this tab's link's own.
 * @param {{uuid: string}} document
 * @param {string} userId
 */
export const isOwnUpdate = ({ uuid }, userId) => userId === game.user.id && underWay.has(uuid);

/**
 * @param {{uuid: string, update(changes: Json): Promise<unknown>}} document
 * @param {Json} changes
 */
export async function ownUpdate(document, changes) {
  underWay.add(document.uuid);
  try {
    return await document.update(changes);
  } finally {
    underWay.delete(document.uuid);
  }
}

/**
 * @param {Actor.Implementation | Combatant.Implementation} document
 * @returns {Target}
 */
export function target(document) {
  return {
    uuid: document.uuid,
    flags: () => ourFlags(document),
    stored: (path) => foundry.utils.getProperty(document._source, path),
    prepared: (path) => foundry.utils.getProperty(document, path),
    async update(values, flags) {
      const replaced = Object.entries(flags).map(([key, value]) =>
        value === undefined ? deleting(`flags.${ID}`, key) : replacing(`flags.${ID}`, key, value),
      );
      await ownUpdate(document, Object.assign({}, values, ...replaced));
    },
  };
}

/** @param {EffectOf<"grant">} effect */
export async function grant({ document, source, item, present: wanted }) {
  const actor = orFail(findDocument(document));
  if (actor.items.has(item) === wanted) return;
  if (wanted) {
    const original = await fromUuid(source);
    const data = orFail(original instanceof Item ? original : null, "no_item").toObject();
    await actor.createEmbeddedDocuments("Item", [{ ...data, _id: item }], { keepId: true });
  } else await actor.deleteEmbeddedDocuments("Item", [item]);
  orFail(actor.items.has(item) === wanted, "vetoed");
}
