/**
 * Foundry's actors, read into the protocol's facts.
 * @import { ActorFact, Json } from "../types.js"
 * @import { WatchList } from "../link/world.js"
 */
import { ACTOR_FLAGS, isNumberFlag } from "../link/flags.js";
import { ID } from "./settings.js";
import { additions } from "./versions.js";

const MAX_TITLE_LENGTH = 200;
// An owner can store anything on an actor, and a frame has limits of depth and size.
const MAX_DEPTH = 6;
const MAX_VALUE_LENGTH = 100_000;
const MAX_KEYS = 50;

/** @param {string | null} text */
export const clipTitle = (text) => [...(text ?? "")].slice(0, MAX_TITLE_LENGTH).join("");

/**
 * @param {{flags: object}} document
 * @returns {Json}
 */
export function ourFlags(document) {
  const flags = /** @type {Json} */ (document.flags)[ID];
  return flags?.constructor === Object ? flags : {};
}

/**
 * A duplicated actor, or an unlinked token, inherits the mirror of another.
 * @param {Actor.Implementation} actor
 */
export const hasOwnMirror = (actor) => ourFlags(actor).mirror?.actor === actor.uuid;

/** @param {Actor.Implementation} actor */
export const ourEffects = (actor) => actor.effects.filter((effect) => Boolean(ourFlags(effect).key));

/** The world's actors, and after them those of its unlinked tokens, which inherit from them. */
export function allActors() {
  const tokens = game.scenes.contents.flatMap((scene) => scene.tokens.contents);
  const unlinked = tokens.flatMap((token) => (token.actorLink ? [] : (token.actor ?? [])));
  return [...game.actors.contents, ...unlinked];
}

/**
 * An actor or item, or null. Foundry throws for the actor of a token that has since been linked.
 * @param {string} uuid
 */
export function findDocument(uuid) {
  try {
    const found = /** @type {Actor.Implementation | null} */ (fromUuidSync(uuid));
    return found?.uuid === uuid && "update" in found ? found : null;
  } catch {
    return null;
  }
}

/**
 * @param {Actor.Implementation} actor
 * @param {WatchList} watchList
 * @returns {ActorFact}
 */
export function actorFact(actor, { watch, pcTypes }, withItems = false) {
  const flags = boundedFlags(actor);
  const owners = game.users.filter((user) => !user.isGM && actor.testUserPermission(user, "OWNER"));
  const detailed = withItems || flags.mirror || owners.length || pcTypes.includes(actor.type);
  const items = detailed ? actor.items.filter((item) => watch.item_types.includes(item.type)) : [];
  const effects = ourEffects(actor)
    .filter(({ disabled }) => !disabled)
    .slice(0, MAX_KEYS);
  return {
    ...describe(actor, watch.paths),
    // Unlinked tokens of one actor share its name, and the table knows them by their own.
    name: clipTitle(actor.token?.name || actor.name),
    owners: owners.map((user) => user.id),
    flags,
    items: items.map((item) => describe(item, watch.item_paths)),
    applied: totals(effects),
    effects: effects.map((effect) => clipTitle(String(ourFlags(effect).key))),
  };
}

/**
 * @param {Actor.Implementation} actor
 * @returns {Json}
 */
function boundedFlags(actor) {
  const flags = ourFlags(actor);
  const named = ACTOR_FLAGS.filter((key) => flags[key] !== undefined);
  const others = Object.keys(flags).filter((key) => !ACTOR_FLAGS.includes(key));
  return Object.fromEntries([
    ...named.map((key) => [key, bounded(flags[key])]),
    // Of a stray flag, the service needs only the name.
    ...others
      .slice(0, MAX_KEYS)
      .map((key) => [clipTitle(key), isNumberFlag(key) ? bounded(flags[key]) : null]),
  ]);
}

/**
 * What Active Effects add, by change key.
 * @param {ActiveEffect.Implementation[]} effects
 */
function totals(effects) {
  /** @type {Record<string, number>} */
  const sums = {};
  for (const { key, value } of effects.flatMap((effect) => additions(effect.toObject()).slice(0, MAX_KEYS))) {
    const sum = (sums[clipTitle(key)] ?? 0) + Number(value);
    if (Number.isFinite(sum)) sums[clipTitle(key)] = sum;
  }
  return sums;
}

/**
 * @param {Actor.Implementation | Item.Implementation} document
 * @param {string[]} paths
 */
function describe(document, paths) {
  const found = paths.map((path) => [path, valueAt(document, path)]);
  const values = Object.fromEntries(found.filter(([, value]) => value !== undefined));
  return { uuid: document.uuid, name: clipTitle(document.name), type: document.type, values };
}

/**
 * The prepared value at a path, as plain data.
 * @param {object} document
 * @param {string} path
 */
export const valueAt = (document, path) => bounded(foundry.utils.getProperty(document, path));

/** @param {unknown} value */
function bounded(value) {
  const data = plain(value);
  return (JSON.stringify(data) ?? "").length > MAX_VALUE_LENGTH ? null : data;
}

/**
 * A data model's own `toJSON` would give its stored values, without the derived ones.
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(value, depth = MAX_DEPTH) {
  if (typeof value === "function") return undefined;
  if (typeof value !== "object" || !value) return value;
  if (!depth || "documentName" in value) return null;
  if (Array.isArray(value) || value instanceof Set) return [...value].map((item) => plain(item, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, depth - 1)]));
}
