/**
 * Tells the link what happens in Foundry and in the browser.
 * @import { Json } from "../types.js"
 * @import { Link } from "../link/link.js"
 */
import { isOwnEffectChange } from "./active-effects.js";
import { createdTime } from "./message-facts.js";
import { noteRests } from "./rests.js";
import { storageKey } from "./settings.js";
import { CHANNEL, world } from "./world.js";
import { isOwnUpdate } from "./writes.js";

/** Rolls added to a message older than this are history, not play. */
const PLAY_MS = 10 * 60_000;

/**
 * @param {string[]} types
 * @param {(document: Json, ...more: unknown[]) => void} listener The last argument is the user's id.
 */
function onAnyChange(types, listener) {
  for (const type of types) {
    for (const action of ["create", "update", "delete"]) {
      Hooks.on(/** @type {"createActor"} */ (action + type), listener);
    }
  }
}

/** @param {Link} link */
export function listen(link) {
  listenToSockets(link);
  noteRests(link);

  Hooks.on("createChatMessage", (message) => link.reporter?.message(message.id ?? ""));
  Hooks.on("updateChatMessage", (message, changed, _options, userId) => {
    if (isOwnUpdate(message, userId)) return;
    const rolled = "rolls" in changed || foundry.utils.hasProperty(changed, "system.rolls");
    const late = (message._stats.modifiedTime ?? 0) - createdTime(message) > PLAY_MS;
    link.reporter?.edited(message.id ?? "", userId, { late, history: late && !rolled });
  });
  Hooks.on("deleteChatMessage", (message) => link.reporter?.deleted(message.id ?? ""));

  Hooks.on("updateActor", (actor, _changed, _options, userId) => {
    link.reporter?.touched(actor.uuid, isOwnUpdate(actor, userId) ? undefined : userId);
  });
  onAnyChange(["Actor", "Token", "Scene"], (document) => link.reporter?.touched(document.uuid));
  onAnyChange(["Item", "ActiveEffect"], ({ parent }, ...more) => {
    const actor = parent instanceof Item ? parent.parent : parent;
    const userId = String(more.at(-1));
    if (actor) link.reporter?.touched(actor.uuid, isOwnEffectChange(actor, userId) ? undefined : userId);
  });

  // A status effect can mark a combatant as defeated, and a token can take another actor.
  onAnyChange(["Combat", "Combatant", "ActiveEffect", "Token"], () => link.reporter?.combats());
  onAnyChange(["Scene"], () => link.reporter?.scene());
  Hooks.on("updateWorldTime", () => link.reporter?.clock());
  Hooks.on("pauseGame", () => link.reporter?.clock());
  Hooks.on("userConnected", () => link.usersChanged());
  onAnyChange(["User"], () => link.usersChanged());
}

/** @param {Link} link */
function listenToSockets(link) {
  game.socket.on(CHANNEL, (/** @type {Json} */ packet, /** @type {string} */ sender) => {
    link.relay.receive(packet, sender);
    // The far end of the self-check's test of this socket.
    if (packet?.kind === "probe" && game.users.get(sender)?.isGM) {
      world.emit({ kind: "echo", probe: packet.probe, user: game.user.id }, [sender]);
    }
  });
  game.socket.on("disconnect", () => link.foundryChanged());
  game.socket.on("connect", () => link.foundryChanged());

  window.addEventListener("online", () => link.wake());
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) link.wake();
  });
  window.addEventListener("pagehide", () => link.close());
  window.addEventListener("storage", ({ key }) => {
    if (key === storageKey("pairing")) link.connect();
  });
}
