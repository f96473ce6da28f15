/**
 * @import { Meter } from "../protocol.js"
 * @import { Parts } from "../types.js"
 */
import { hasOwnMirror, ourFlags } from "./facts.js";

/**
 * The balances that the service last wrote on an actor.
 * @param {{flags: object}} actor
 * @returns {Meter[]}
 */
export function mirroredMeters(actor) {
  const meters = ourFlags(actor).mirror?.meters;
  return Array.isArray(meters) ? meters : [];
}

/**
 * A view made of this user's own actors, for a browser that has never heard from the service.
 * @returns {Parts}
 */
export function mirroredView() {
  const own = game.actors.filter((actor) => actor.isOwner && hasOwnMirror(actor));
  return Object.fromEntries(
    own.map((actor) => {
      const { uuid: id, name } = actor;
      const shown = { name, caption: "", meters: mirroredMeters(actor), conditions: [], waiting: [] };
      const state = { mine: !game.user.isGM, in_party: actor.hasPlayerOwner, absent: false, asking: false };
      return [`character:${id}`, { kind: "character", order: name, id, ...state, ...shown }];
    }),
  );
}
