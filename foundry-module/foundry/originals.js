/** @import { Watch } from "../protocol.js" */

/**
 * The UUID of the actor that another stands for: the one that was transformed into it, or the base
 * of its unlinked token.
 * @param {Actor.Implementation} actor
 * @param {Watch} watch
 */
export function originalOf(actor, watch) {
  const named = watch.original && foundry.utils.getProperty(actor, watch.original);
  const id = typeof named === "string" && game.actors.has(named) ? named : actor.id;
  return actor.uuid === `Actor.${id}` ? null : `Actor.${id}`;
}
