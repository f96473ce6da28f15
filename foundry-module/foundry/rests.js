/**
 * A game system announces a rest only in the browser that took it. That browser notes it on the
 * actor, where the writer finds it, now or whenever it next connects.
 * @import { Json } from "../types.js"
 * @import { Link } from "../link/link.js"
 * @typedef {[actor: Actor.Implementation | null, kind: string | undefined]} Rest
 */
import { newId } from "../link/ids.js";
import { findDocument, hasOwnMirror, ourFlags } from "./facts.js";
import { originalOf } from "./originals.js";
import { ID } from "./settings.js";

const KINDS = ["short", "long"];

/** @type {Record<string, {hook: string, read: (first: Json[string], second: Json) => Rest}>} By game system. */
const ANNOUNCEMENTS = {
  dnd5e: { hook: "dnd5e.restCompleted", read: (actor, result) => [actor, result.type] },
  pf2e: { hook: "pf2e.restForTheNight", read: (actor) => [actor, "long"] },
  pf1: {
    hook: "pf1ActorRest",
    read: (actor, options) => [actor, options.restoreDailyUses ? "long" : "short"],
  },
  // It has no hook of its own. Its chat message is marked only by a flavor in the sender's language.
  dnd4e: {
    hook: "preCreateChatMessage",
    read({ speakerActor, flavor }) {
      if (flavor === game.i18n.localize("DND4E.ShortRest")) return [speakerActor, "short"];
      if (flavor === game.i18n.localize("DND4E.LongRest")) return [speakerActor, "long"];
      return [null, undefined];
    },
  },
};

/** @param {Link} link */
export function noteRests(link) {
  const announcement = ANNOUNCEMENTS[game.system.id];
  if (!announcement) return;
  Hooks.on(/** @type {"updateActor"} */ (announcement.hook), (first, second) => {
    const [actor, kind] = announcement.read(first, second);
    if (actor && kind && KINDS.includes(kind)) void note(link, actor, kind);
  });
}

/**
 * A rest in another shape, or on an unlinked token, is noted on the PC's own actor.
 * @param {Link} link
 * @param {Actor.Implementation} rested
 * @param {string} kind
 */
async function note({ watchList }, rested, kind) {
  const original = watchList && originalOf(rested, watchList.watch);
  const actor = [rested, original ? findDocument(original) : null].find(
    (each) => each?.isOwner && hasOwnMirror(each),
  );
  if (!actor) return;
  const { epoch } = ourFlags(actor).mirror;
  await actor.update({ [`flags.${ID}.rests.${kind}`]: { id: newId(), uuid: actor.uuid, epoch } });
}
