/**
 * Release 0.1.0 kept private balances in its mirrors. The service replaces those of the actors that
 * it watches, and this removes the rest: from copies, and from actors whose sheets have moved.
 */
import { allActors, ourFlags } from "./facts.js";
import { ID } from "./settings.js";
import { deleting } from "./versions.js";
import { ownUpdate } from "./writes.js";

/** @param {string[]} watched */
export async function removeOldMirrors(watched) {
  for (const actor of allActors()) {
    const { mirror } = ourFlags(actor);
    const inherited = actor.isToken && mirror?.actor === actor.token?.baseActor?.uuid;
    // Only later releases say what is waiting.
    if (mirror?.wrote && !mirror.waiting && !inherited && !watched.includes(actor.uuid)) {
      await ownUpdate(actor, deleting(`flags.${ID}`, "mirror"));
    }
  }
}
