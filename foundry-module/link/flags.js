/**
 * The flags that a writer leaves on an actor, and telling them from what its owner may put there.
 * @import { Json } from "../types.js"
 * @import { Target } from "./world.js"
 */

/** Beside these, an actor has only its numbers' markers. */
export const ACTOR_FLAGS = ["mirror", "marker", "rests"];
export const REMEMBERED_WRITES = 8;
const NUMBER_PREFIX = "marker:";
const MAX_ID_LENGTH = 200;
/** A number's marker has only an epoch, an entry and a uuid. */
const NUMBER_MARKER_KEYS = 3;

/** @param {Json | undefined} amounts */
const isAmounts = (amounts) =>
  amounts?.constructor === Object &&
  Object.entries(amounts).every(([name, amount]) => isShort(name) && Number.isFinite(amount));

/** @param {unknown} text */
const isShort = (text) => typeof text === "string" && text.length <= MAX_ID_LENGTH;

/**
 * An owner can edit flags, and a marker that named a distant entry would make every change until
 * then be skipped.
 * @param {Json} marker
 * @param {number} latest The ledger's latest entry.
 */
const namesAnEntry = ({ epoch, entry, uuid }, latest) =>
  isShort(epoch) && isShort(uuid) && Number.isInteger(entry) && entry <= latest;

/**
 * A marker with nothing in it but what a writer leaves, if it is one at all.
 * @param {Json | null | undefined} marker
 * @param {number} latest The ledger's latest entry.
 */
function validMarker(marker, latest) {
  if (!(marker && namesAnEntry(marker, latest) && Array.isArray(marker.recent))) return undefined;
  const { epoch, entry, uuid, recent } = marker;
  const writes = recent
    .filter((write) => Number.isInteger(write?.entry) && isAmounts(write.landed))
    .map(({ entry, landed, before, id }) =>
      isAmounts(before) && isShort(id) ? { entry, landed, before, id } : { entry, landed },
    );
  return { epoch, entry, uuid, recent: writes.slice(-REMEMBERED_WRITES) };
}

/**
 * Each number also has a marker of its own. A former writer's stalled update sets the main marker
 * back, and a later change to a number that it did not touch must still not be made again.
 * @param {string} name A delta's.
 */
export const numberFlag = (name) => NUMBER_PREFIX + name.replaceAll(".", ":");

/** @param {string} flag */
export const isNumberFlag = (flag) => flag.startsWith(NUMBER_PREFIX);

/**
 * @param {Json | null | undefined} marker
 * @param {number} latest The ledger's latest entry.
 */
const isNumberMarker = (marker, latest) =>
  Boolean(marker && namesAnEntry(marker, latest) && Object.keys(marker).length === NUMBER_MARKER_KEYS);

/**
 * The flags to write so that only a mirror, markers and rests are left. Undefined deletes one.
 * @param {Target} target
 * @returns {Json}
 */
export function flagRepairs(target) {
  const flags = target.flags();
  const { marker } = flags;
  const strays = Object.keys(flags).filter(
    (flag) => !ACTOR_FLAGS.includes(flag) && !(isNumberFlag(flag) && isNumberMarker(flags[flag], Infinity)),
  );
  const removals = Object.fromEntries(strays.map((flag) => [flag, undefined]));
  // A marker may be ahead of what this tab has heard of, and still be a writer's.
  const clean = validMarker(marker, Infinity);
  // Cleaning only takes away, so the lengths tell, whatever order the keys are in.
  const wasClean = JSON.stringify(clean)?.length === JSON.stringify(marker)?.length;
  return wasClean ? removals : { ...removals, marker: clean };
}

/**
 * The same target, without any part of its marker that a writer cannot have written.
 * @param {Target} target
 * @param {number} latest The ledger's latest entry.
 * @returns {Target}
 */
export function withValidMarker(target, latest) {
  const flags = () => {
    const all = Object.entries(target.flags());
    const valid = all.filter(([flag, value]) => !isNumberFlag(flag) || isNumberMarker(value, latest));
    return { ...Object.fromEntries(valid), marker: validMarker(target.flags().marker, latest) };
  };
  return { ...target, flags };
}
