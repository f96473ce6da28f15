/**
 * The Active Effects that show a character's conditions.
 * @import { ActiveEffectData, Json } from "../types.js"
 */
import { orFail } from "../link/failure.js";
import { findDocument, ourEffects, ourFlags } from "./facts.js";
import { ID } from "./settings.js";
import { lastingEffect } from "./versions.js";

/** @type {Set<string>} The actors whose effects this tab is writing. */
const underWay = new Set();

/**
 * Whether the change to an actor's effects that a hook reports is this tab's link's own.
 * @param {{uuid: string}} actor
 * @param {unknown} userId
 */
export const isOwnEffectChange = ({ uuid }, userId) => userId === game.user.id && underWay.has(uuid);

/**
 * Gives an actor these effects of ours, enabled and unedited, and no others of ours.
 * @param {string} uuid
 * @param {ActiveEffectData[]} wanted
 */
export async function matchEffects(uuid, wanted) {
  const actor = orFail(findDocument(uuid));
  underWay.add(uuid);
  try {
    const kept = wanted.map(({ key }) => find(actor, key));
    const unwanted = ourEffects(actor).flatMap((effect) => (kept.includes(effect) ? [] : (effect.id ?? [])));
    if (unwanted.length) await actor.deleteEmbeddedDocuments("ActiveEffect", unwanted);
    for (const effect of wanted) await write(actor, effect);
    orFail(ourEffects(actor).length === wanted.length, "vetoed");
  } finally {
    underWay.delete(uuid);
  }
}

/**
 * @param {Actor.Implementation} actor
 * @param {string} key
 */
const find = (actor, key) => ourEffects(actor).find((effect) => ourFlags(effect).key === key);

/**
 * An effect that changes is updated in place, so that its old and new penalty never both apply.
 * @param {Actor.Implementation} actor
 * @param {ActiveEffectData} effect
 */
async function write(actor, { key, changes, ...shown }) {
  const data = { ...shown, ...lastingEffect(changes), disabled: false };
  const existing = find(actor, key);
  if (!existing) {
    await actor.createEmbeddedDocuments("ActiveEffect", [{ ...data, flags: firstFlags(key) }]);
  } else if (!holds(existing.toObject(), data)) await existing.update(data);
  const written = find(actor, key);
  orFail(written?.name === data.name && !written.disabled, "vetoed");
}

/**
 * @param {string} key
 * @returns {Json}
 */
function firstFlags(key) {
  // Before 0.8, dnd4e throws on creating an effect that lacks this.
  const system = game.system.id === "dnd4e" ? { dnd4e: { effectData: { durationType: "" } } } : {};
  return { ...system, [ID]: { key } };
}

/**
 * Whether stored data has all of the wanted data. Foundry adds fields, and may keep numbers as text.
 * @param {unknown} stored
 * @param {unknown} wanted
 * @returns {boolean}
 */
function holds(stored, wanted) {
  if (typeof wanted !== "object" || !wanted) return String(stored) === String(wanted);
  if (typeof stored !== "object" || !stored) return false;
  if (Array.isArray(wanted) && Object.keys(stored).length !== wanted.length) return false;
  return Object.entries(wanted).every(([key, value]) => holds(Reflect.get(stored, key), value));
}
