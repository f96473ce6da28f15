/**
 * The link's writes to actors, items and combats.
 * @import { EffectOf, Json, LastingEffect } from "../protocol.js"
 * @import { Seat, Target } from "../link/world.js"
 */
import { present } from "../link/effects.js";
import { ourEffects, ourFlags, resolve } from "./facts.js";
import { ID } from "./settings.js";
import { effectChanges, replacing } from "./versions.js";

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
      const replaced = Object.entries(flags).map(([key, value]) => replacing(`flags.${ID}`, key, value));
      await ownUpdate(document, Object.assign({}, values, ...replaced));
    },
  };
}

/**
 * @param {string} actor
 * @returns {Seat | null}
 */
export function seat(actor) {
  /** @param {Combat.Stored} combat */
  const rank = (combat) => 2 * Number(combat.started) + Number(combat.active);
  for (const combat of game.combats.contents.toSorted((a, b) => rank(b) - rank(a))) {
    const combatant = combat.combatants.find((other) => other.actor?.uuid === actor);
    if (!combatant) continue;
    return {
      ...target(combatant),
      ahead() {
        const acting = combat.combatant?.initiative ?? 0;
        const higher = combat.turns.flatMap(({ id, initiative }) =>
          id !== combatant.id && initiative != null && initiative > acting ? initiative : [],
        );
        return (acting + Math.min(acting + 1, ...higher)) / 2;
      },
      async takeTurn() {
        await combat.update({ turn: combat.turns.findIndex(({ id }) => id === combatant.id) });
      },
    };
  }
  return null;
}

/**
 * An effect that changes is updated in place, so that its old and new penalty never both apply.
 * @param {string} uuid
 * @param {LastingEffect[]} wanted
 */
export async function matchEffects(uuid, wanted) {
  const actor = present(resolve(uuid));
  /** @param {LastingEffect} effect */
  const standing = ({ key }) => ourEffects(actor).find((effect) => ourFlags(effect).key === key);
  const kept = wanted.map(standing);
  const unwanted = ourEffects(actor).filter((effect) => !kept.includes(effect));
  if (unwanted.length)
    await actor.deleteEmbeddedDocuments(
      "ActiveEffect",
      unwanted.flatMap(({ id }) => id ?? []),
    );

  for (const effect of wanted) {
    const { key, changes, ...shown } = effect;
    const signature = JSON.stringify(effect);
    /** @type {Json & {name: string}} */
    const data = { ...shown, ...effectChanges(changes), flags: { [ID]: { key, signature } } };
    const existing = standing(effect);
    if (!existing) await actor.createEmbeddedDocuments("ActiveEffect", [data]);
    else if (ourFlags(existing).signature !== signature) await existing.update(data);
    present(ourFlags(present(standing(effect), "vetoed")).signature === signature, "vetoed");
  }
  present(ourEffects(actor).length === wanted.length, "vetoed");
}

/** @param {EffectOf<"grant">} effect */
export async function grant({ document, source, item, present: wanted }) {
  const actor = present(resolve(document));
  if (actor.items.has(item) === wanted) return;
  if (wanted) {
    const original = await fromUuid(source);
    const data = present(original instanceof Item ? original : null, "no_item").toObject();
    await actor.createEmbeddedDocuments("Item", [{ ...data, _id: item }], { keepId: true });
  } else await actor.deleteEmbeddedDocuments("Item", [item]);
  present(actor.items.has(item) === wanted, "vetoed");
}
