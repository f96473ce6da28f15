/**
 * The Active Effects that show a character's conditions.
 * @import { Json, LastingEffect } from "../protocol.js"
 */
import { present } from "../link/effects.js";
import { ourEffects, ourFlags, resolve } from "./facts.js";
import { ID } from "./settings.js";
import { effectChanges } from "./versions.js";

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
