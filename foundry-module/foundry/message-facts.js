/**
 * Foundry's chat messages, read into the protocol's facts.
 * @import { MessageFact } from "../types.js"
 * @import { WatchList } from "../link/world.js"
 */
import { actorFact, ourFlags } from "./facts.js";
import { originalOf } from "./originals.js";

/**
 * @param {ChatMessage.Implementation} message
 * @param {WatchList} watchList
 * @returns {MessageFact | null}
 */
export function messageFact(message, watchList) {
  const { scene, token: tokenId, actor: actorId } = message.speaker;
  const token = game.scenes.get(scene ?? "")?.tokens.get(tokenId ?? "");
  // The base actor must not answer for an unlinked token that has been deleted since.
  const linked = !tokenId || game.actors.get(actorId ?? "")?.prototypeToken.actorLink;
  const actor = token || linked ? message.speakerActor : null;
  if (ourFlags(message).card || !(actor || mayHoldRolls(message))) return null;
  const targets = [...(message.author?.targets ?? [])].map((target) => target.actor?.uuid);
  return {
    message: message.toObject(),
    actor: actor && { ...actorFact(actor, watchList), original: originalOf(actor, watchList.watch) },
    hidden: token?.hidden ?? false,
    targets: targets.filter((uuid) => uuid !== undefined),
  };
}

/**
 * A card that asks several players for a roll has no speaker, and may keep their rolls in a flag.
 * @param {ChatMessage.Implementation} message
 */
const mayHoldRolls = ({ rolls, flags }) =>
  rolls.length > 0 || Object.keys(flags).some((scope) => scope !== "core");

/** @param {ChatMessage.Implementation} message By the server's clock, which no player can set. */
export const createdTime = (message) => message._stats.createdTime ?? 0;
