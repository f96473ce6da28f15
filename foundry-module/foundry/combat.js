/**
 * Reading combats, and moving a character in one.
 * @import { CombatFact, Watch } from "../protocol.js"
 * @import { Seat } from "../link/world.js"
 */
import { originalOf } from "./originals.js";
import { target } from "./writes.js";

/**
 * @param {Combat.Stored} combat
 * @param {Watch} watch
 * @returns {CombatFact}
 */
export function combatFact(combat, watch) {
  /** @param {Combatant.Implementation[]} combatants */
  const actors = (combatants) => [...new Set(combatants.flatMap(({ actor }) => actor ?? []))];
  const members = actors(combat.combatants.contents);
  const originals = members.map((actor) => [actor.uuid, originalOf(actor, watch)]);
  return {
    id: combat.id,
    round: combat.round ?? 0,
    unstarted: !combat.started,
    turn: combat.combatant?.actor?.uuid ?? null,
    members: members.map(({ uuid }) => uuid),
    defeated: actors(combat.combatants.filter(({ isDefeated }) => isDefeated)).map(({ uuid }) => uuid),
    originals: Object.fromEntries(originals.filter(([, original]) => original)),
  };
}

/**
 * A character's places in every combat. The fight that is being played comes first.
 * @param {string} character
 * @param {Watch} watch
 * @returns {Seat[]}
 */
export function seats(character, watch) {
  /** @param {Combat.Stored} combat */
  const rank = ({ active, scene }) => 2 * Number(active) + Number(!scene || scene.active);
  /** @param {Combat.Stored} combat */
  const changed = (combat) => combat._stats.modifiedTime ?? 0;
  /** @param {Combatant.Implementation} combatant */
  const isTheirs = ({ actor }) => !!actor && [actor.uuid, originalOf(actor, watch)].includes(character);
  return game.combats.contents
    .toSorted((a, b) => rank(b) - rank(a) || changed(b) - changed(a))
    .flatMap((combat) => combat.combatants.filter(isTheirs).map((combatant) => seat(combat, combatant)));
}

/**
 * @param {Combat.Stored} combat
 * @param {Combatant.Implementation} combatant
 * @returns {Seat}
 */
function seat(combat, combatant) {
  return {
    ...target(combatant),
    started: combat.started,
    makeRoom: () => makeRoom(combat, combatant),
    async takeTurn() {
      await combat.update({ turn: combat.turns.findIndex(({ id }) => id === combatant.id) });
    },
  };
}

/**
 * Those who tie with the acting combatant and have had their turn are raised a little, in their
 * order, since no number lies between two equal ones.
 * @param {Combat.Stored} combat
 * @param {Combatant.Implementation} mover
 */
async function makeRoom(combat, mover) {
  const earlier = combat.turns.slice(0, combat.turn ?? 0).filter(({ id }) => id !== mover.id);
  const acting = combat.combatant?.initiative ?? null;
  const tied = earlier.filter(({ initiative }) => initiative === acting);
  const above = earlier.flatMap(({ initiative }) => (initiative === acting ? [] : (initiative ?? [])));
  const floor = acting ?? Math.min(1, ...above) - 1;
  const step = (Math.min(floor + 1, ...above) - floor) / (tied.length + 2);
  const raised = tied.map(({ id }, place) => ({
    _id: id,
    initiative: floor + step * (tied.length + 1 - place),
  }));
  if (raised.length) await combat.updateEmbeddedDocuments("Combatant", raised);
  return floor + step;
}
