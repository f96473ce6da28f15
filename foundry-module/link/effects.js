/**
 * Carrying out one effect, in a way that is harmless to repeat.
 * @import { Watch } from "../protocol.js"
 * @import { Effect, EffectOf } from "../types.js"
 * @import { Lease } from "./lease.js"
 * @import { CombatantTarget, World } from "./world.js"
 */
import { EffectFailed, orFail } from "./failure.js";
import { flagRepairs, withValidMarker } from "./flags.js";
import { addOnce, hasApplied, writeMarked } from "./markers.js";
import { MAX_MESSAGE_LENGTH } from "./reporter.js";

/**
 * @param {World} world
 * @param {Effect} effect
 * @param {Lease} lease
 * @param {Watch} watch
 * @returns {Promise<Record<string, number> | void>} What a change landed.
 */
export async function applyEffect(world, effect, lease, watch) {
  // Cards and mirrors need not wait for a former writer: a repeated card has the first one's id,
  // and the service sends a mirror again if it is overwritten.
  if (effect.kind !== "card" && effect.kind !== "mirror") await lease.confirmAfterHandover();
  switch (effect.kind) {
    case "change": {
      const target = withValidMarker(orFail(world.target(effect.document)), lease.latestEntry);
      return addOnce(target, effect.marker, effect.deltas, () => lease.confirm());
    }
    case "mirror":
      return mirror(world, effect, lease);
    case "card":
      return world.post(effect);
    case "amend": {
      const message = orFail(world.messageSource(effect.message), "no_message");
      if (JSON.stringify(message).length > MAX_MESSAGE_LENGTH) throw new EffectFailed("too_large");
      const { update } = await lease.ask({ kind: "amendment", effect: effect.id, message });
      await lease.confirm();
      return world.amend(effect, update);
    }
    case "initiative":
      return changeInitiative(world.combatants(effect.document, watch), effect);
    case "grant":
      return world.grant(effect);
  }
}

/**
 * @param {World} world
 * @param {EffectOf<"mirror">} effect
 * @param {Lease} lease
 */
async function mirror(world, { document, marker, flag, fields, effects }, lease) {
  await lease.confirm();
  const target = orFail(world.target(document));
  const storedEntry = () => {
    const found = target.flags().mirror;
    const own = found?.epoch === marker.epoch && found.actor === document;
    return own && Number.isSafeInteger(found.entry) ? found.entry : -1;
  };
  if (storedEntry() > marker.entry) return;

  const repairs = flagRepairs(target);
  const matches =
    !Object.keys(repairs).length &&
    JSON.stringify(target.flags().mirror) === JSON.stringify(flag) &&
    Object.entries(fields).every(([path, value]) => target.stored(path) === value);
  if (!matches) await target.update(fields, { ...repairs, mirror: flag });
  if (storedEntry() !== flag.entry) throw new EffectFailed("vetoed");
  await lease.confirm();
  await world.matchEffects(document, effects);
}

/**
 * @param {CombatantTarget[]} combatants
 * @param {EffectOf<"initiative">} effect
 */
async function changeInitiative(combatants, { marker, add, rolled }) {
  if (combatants.some((combatant) => hasApplied(combatant, marker))) return;
  if (add === null) {
    const combatant = orFail(
      combatants.find(({ started }) => started),
      "no_combat",
    );
    await writeMarked(combatant, marker, { initiative: await combatant.initiativeBeforeTurn() });
    await combatant.takeTurn();
    return;
  }
  /** @param {CombatantTarget} combatant A game system may add a fraction to break ties. */
  const hasTheRoll = (combatant) =>
    Math.trunc(Number(combatant.stored("initiative"))) === Math.trunc(rolled ?? NaN);
  const combatant = orFail(combatants.find(hasTheRoll) ?? combatants[0], "no_combat");
  await writeMarked(combatant, marker, { initiative: Number(combatant.stored("initiative")) + add });
}
