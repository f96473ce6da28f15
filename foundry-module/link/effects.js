/**
 * Carrying out one effect, in a way that is harmless to repeat.
 * @import { Watch } from "../protocol.js"
 * @import { Effect, EffectOf } from "../types.js"
 * @import { Term } from "./term.js"
 * @import { Seat, World } from "./world.js"
 */
import { addOnce, CannotLand, reached, unforged, withoutJunk, writeMarked } from "./markers.js";
import { LONGEST_MESSAGE } from "./reporter.js";

/**
 * @param {World} world
 * @param {Effect} effect
 * @param {Term} term
 * @param {Watch} watch
 * @returns {Promise<Record<string, number> | void>} What a change landed.
 */
export async function carryOut(world, effect, term, watch) {
  // A second card has the first one's id, and the service sends a mirror again if it is overwritten.
  if (effect.kind !== "card" && effect.kind !== "mirror") await term.confirmAlone();
  switch (effect.kind) {
    case "change": {
      const target = unforged(present(world.target(effect.document)), term.latest);
      return addOnce(target, effect.marker, effect.deltas, () => term.confirm());
    }
    case "mirror":
      return mirror(world, effect, term);
    case "card":
      return world.post(effect);
    case "amend": {
      const message = present(world.messageSource(effect.message), "no_message");
      if (JSON.stringify(message).length > LONGEST_MESSAGE) throw new CannotLand("too_large");
      const { update } = await term.ask({ kind: "amendment", effect: effect.id, message });
      await term.confirm();
      return world.amend(effect, update);
    }
    case "initiative":
      return move(world.seats(effect.document, watch), effect);
    case "grant":
      return world.grant(effect);
  }
}

/**
 * @template T
 * @param {T | null | undefined} found
 * @returns {T}
 */
export function present(found, reason = "gone") {
  if (!found) throw new CannotLand(reason);
  return found;
}

/**
 * @param {World} world
 * @param {EffectOf<"mirror">} effect
 * @param {Term} term
 */
async function mirror(world, { document, marker, flag, fields, effects }, term) {
  await term.confirm();
  const target = present(world.target(document));
  const standing = () => {
    const found = target.flags().mirror;
    const own = found?.epoch === marker.epoch && found.actor === document;
    return own && Number.isSafeInteger(found.entry) ? found.entry : -1;
  };
  if (standing() > marker.entry) return;

  const repairs = withoutJunk(target);
  const matches =
    !Object.keys(repairs).length &&
    JSON.stringify(target.flags().mirror) === JSON.stringify(flag) &&
    Object.entries(fields).every(([path, value]) => target.stored(path) === value);
  if (!matches) await target.update(fields, { ...repairs, mirror: flag });
  if (standing() !== flag.entry) throw new CannotLand("vetoed");
  await term.confirm();
  await world.matchEffects(document, effects);
}

/**
 * @param {Seat[]} seats
 * @param {EffectOf<"initiative">} effect
 */
async function move(seats, { marker, add, rolled }) {
  if (seats.some((seat) => reached(seat, marker))) return;
  if (add === null) {
    const seat = present(
      seats.find(({ started }) => started),
      "no_combat",
    );
    await writeMarked(seat, marker, { initiative: await seat.makeRoom() });
    await seat.takeTurn();
    return;
  }
  /** @param {Seat} seat A game system may add a fraction to break ties. */
  const hasTheRoll = (seat) => Math.trunc(Number(seat.stored("initiative"))) === Math.trunc(rolled ?? NaN);
  const seat = present(seats.find(hasTheRoll) ?? seats[0], "no_combat");
  await writeMarked(seat, marker, { initiative: Number(seat.stored("initiative")) + add });
}
