/**
 * Reading combats, and moving a character in one.
 * @import { CombatFact } from "../protocol.js"
 * @import { Seat } from "../link/world.js"
 */
import { target } from "./writes.js";

/**
 * @param {Combat.Stored} combat
 * @returns {CombatFact}
 */
export function combatFact(combat) {
  /** @param {Combatant.Implementation[]} combatants */
  const actors = (combatants) => [...new Set(combatants.flatMap(({ actor }) => actor?.uuid ?? []))];
  return {
    id: combat.id,
    round: combat.round ?? 0,
    turn: combat.combatant?.actor?.uuid ?? null,
    members: actors(combat.combatants.contents),
    defeated: actors(combat.combatants.filter((combatant) => combatant.isDefeated)),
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
