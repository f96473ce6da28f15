/**
 * A character's unlinked tokens. Each has a sheet of its own, which linking it discards.
 * @import { Json } from "../types.js"
 */
import { hasOwnMirror, ourFlags } from "./facts.js";
import { ID, t } from "./settings.js";

const MAX_VALUE_LENGTH = 40;

/**
 * @param {Actor.Implementation} actor
 * @returns {TokenDocument.Implementation[]} Without those that were added to the table by themselves.
 */
export function unlinkedTokens(actor) {
  return game.scenes.contents
    .flatMap((scene) => scene.tokens.filter((token) => token.actorId === actor.id && !token.actorLink))
    .filter((token) => token.actor && !hasOwnMirror(token.actor));
}

/** @param {Actor.Implementation} actor */
export const needsLinking = (actor) => !actor.prototypeToken.actorLink || unlinkedTokens(actor).length > 0;

/**
 * Links an actor's placed tokens, and those that will be placed.
 * @param {Actor.Implementation} actor
 * @param {Actor.Implementation} kept The actor itself, or a token's actor, whose sheet then replaces its own.
 */
export async function linkTokens(actor, kept) {
  const blocked = new Error(t("tokens.blocked", { name: actor.name }));
  if (kept !== actor) {
    const sheet = sheetOf(kept);
    if (ID in actor.flags) sheet.flags[ID] = ourFlags(actor);
    if (!(await actor.update(sheet, { diff: false, recursive: false }))) throw blocked;
  }
  await actor.update({ prototypeToken: { actorLink: true } });
  for (const token of unlinkedTokens(actor)) await token.update({ actorLink: true });
  if (needsLinking(actor)) throw blocked;
}

/**
 * What one sheet holds in place of another's, in words.
 * @param {Actor.Implementation} lost
 * @param {Actor.Implementation} kept
 * @returns {string[]}
 */
export function differences(lost, kept) {
  const [from, to] = [lost, kept].map((actor) => {
    const { items, effects, ...fields } = sheetOf(actor);
    return { documents: [...items, ...effects], fields: foundry.utils.flattenObject(fields) };
  });
  return [...changedFields(from.fields, to.fields), ...changedDocuments(from.documents, to.documents)];
}

/**
 * All that a token can hold differently from its actor, but for our own flags.
 * @param {Actor.Implementation} actor
 * @returns {Json}
 */
function sheetOf(actor) {
  const { name, img, system, items, effects, ownership, flags } = /** @type {Json} */ (actor.toObject());
  delete flags[ID];
  return { name, img, system, items, effects, ownership, flags };
}

/**
 * @param {Json} from
 * @param {Json} to
 */
function changedFields(from, to) {
  /** @param {unknown} value */
  const shown = (value) => JSON.stringify(value)?.slice(0, MAX_VALUE_LENGTH) ?? "—";
  return Object.keys({ ...from, ...to })
    .filter((path) => JSON.stringify(from[path]) !== JSON.stringify(to[path]))
    .map((path) =>
      t("tokens.field", {
        path: path.replace(/^system\./, ""),
        from: shown(from[path]),
        to: shown(to[path]),
      }),
    );
}

/**
 * @param {Json[]} from Items and Active Effects.
 * @param {Json[]} to
 */
function changedDocuments(from, to) {
  const [before, after] = [from, to].map(
    (all) => new Map(all.map(({ _stats, ...data }) => [data._id, data])),
  );
  return [...new Map([...after, ...before])].flatMap(([id, { name }]) => {
    if (!after.has(id)) return t("tokens.removed", { name });
    if (!before.has(id)) return t("tokens.added", { name });
    return JSON.stringify(before.get(id)) === JSON.stringify(after.get(id))
      ? []
      : t("tokens.changed", { name });
  });
}
