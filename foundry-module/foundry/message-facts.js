/**
 * Foundry's chat messages, read into the protocol's facts.
 * @import { MessageFact } from "../protocol.js"
 * @import { Reading } from "../link/world.js"
 */
import { actorFact, ourFlags } from "./facts.js";

/**
 * @param {ChatMessage.Implementation} message
 * @param {Reading} reading
 * @returns {MessageFact | null}
 */
export function messageFact(message, reading) {
  const { scene, token: tokenId, actor: actorId } = message.speaker;
  const token = game.scenes.get(scene ?? "")?.tokens.get(tokenId ?? "");
  // The base actor must not answer for an unlinked token that has been deleted since.
  const linked = !tokenId || game.actors.get(actorId ?? "")?.prototypeToken.actorLink;
  const actor = token || linked ? message.speakerActor : null;
  if (!actor || ourFlags(message).card) return null;
  const targets = [...(message.author?.targets ?? [])].map((target) => target.actor?.uuid);
  return {
    message: message.toObject(),
    actor: actorFact(actor, reading),
    hidden: token?.hidden ?? false,
    targets: targets.filter((uuid) => uuid !== undefined),
  };
}

/** @param {ChatMessage.Implementation} message By the server's clock, which no player can set. */
export const createdTime = (message) => message._stats.createdTime ?? 0;
