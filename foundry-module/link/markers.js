/**
 * Adding to a number exactly once: the new value and a marker land in one update.
 * @import { Delta, Marker } from "../protocol.js"
 * @import { Json } from "../types.js"
 * @import { Target } from "./world.js"
 * @typedef {Record<string, number>} Landed What a change really added, by each delta's name.
 * @typedef {object} Write One change, as its marker remembers it.
 * @property {number} entry
 * @property {Landed} landed
 * @property {Landed} [before] The numbers that it was based on. By these and its `id`, the service
 * sees when it has overwritten another update.
 * @property {string} [id]
 */
import { newId } from "./ids.js";

const REMEMBERED_WRITES = 8;
const MAX_ID_LENGTH = 200;
/** Its epoch, entry and uuid. */
const NUMBER_MARKER_KEYS = 3;

/** An effect could not be applied. */
export class EffectFailed extends Error {
  /** @param {string} reason A key under `effect` in the language file. */
  constructor(reason, path = "") {
    super(reason);
    this.reason = reason;
    this.path = path;
  }
}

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
const numberFlag = (name) => `marker:${name.replaceAll(".", ":")}`;

/** @param {string} flag */
export const isNumberFlag = (flag) => flag.startsWith("marker:");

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
  const { mirror: _mirror, rests: _rests, marker, ...others } = target.flags();
  const strays = Object.keys(others).filter(
    (flag) => !(isNumberFlag(flag) && isNumberMarker(others[flag], Infinity)),
  );
  const removals = Object.fromEntries(strays.map((flag) => [flag, undefined]));
  // A marker may be ahead of what this tab has heard of, and still be a writer's.
  const clean = validMarker(marker, Infinity);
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

/**
 * The target's marker, unless it was inherited from another document or another epoch.
 * @param {Target} target
 * @param {Marker} marker
 * @returns {{entry: number, recent?: Write[]} | null}
 */
function ownMarker(target, { epoch }, flag = "marker") {
  const found = target.flags()[flag];
  return found?.epoch === epoch && found.uuid === target.uuid ? found : null;
}

/**
 * @param {Target} target
 * @param {Marker} marker
 */
export const hasApplied = (target, marker, flag = "marker") =>
  (ownMarker(target, marker, flag)?.entry ?? -1) >= marker.entry;

/**
 * @param {Target} target
 * @param {Marker} marker
 * @param {Json} values
 * @param {Omit<Write, "entry">} write
 * @param {string[]} numbers The names of the deltas that `values` carry out.
 */
export async function writeMarked(target, marker, values, write = { landed: {} }, numbers = []) {
  const { entry } = marker;
  const earlier = (ownMarker(target, marker)?.recent ?? []).filter((past) => past.entry !== entry);
  const recent = [...earlier, { entry, ...write }].slice(-REMEMBERED_WRITES);
  const own = { ...marker, uuid: target.uuid };
  const numberMarkers = Object.fromEntries(numbers.map((name) => [numberFlag(name), own]));
  await target.update(values, { ...numberMarkers, marker: { ...own, recent } });
  if (!hasApplied(target, marker)) throw new EffectFailed("vetoed");
}

/**
 * @param {Target} target
 * @param {Marker} marker
 * @param {Delta[]} asked
 * @param {() => Promise<void>} confirm Throws if the tab may not write a second time.
 * @returns {Promise<Landed>} What landed, now or the first time.
 */
export async function addOnce(target, marker, asked, confirm = async () => {}) {
  if (hasApplied(target, marker)) return landedBefore(target, marker, asked);
  const made = asked.filter(({ name }) => hasApplied(target, marker, numberFlag(name)));
  const deltas = asked.filter((delta) => !made.includes(delta));

  /** @type {Record<string, number>} */
  const values = {};
  /** @type {Landed} */
  const landed = Object.fromEntries(made.map(({ name, amount }) => [name, amount]));
  /** @type {Landed} */
  const shown = {};
  const hiddenBefore = new Map(deltas.map(({ path }) => [path, hidden(target, path)]));
  for (const delta of deltas) {
    const before = values[delta.path] ?? startingValue(target, delta);
    if (before === null) throw new EffectFailed("no_number", delta.path);
    values[delta.path] = bounded(target, delta, before);
    landed[delta.name] = values[delta.path] - before;
    shown[delta.name] = toNumber(target.prepared(delta.path)) ?? before;
  }
  const write = { landed, before: shown, id: newId() };
  const typed = Object.entries(values).map(([path, n]) => [path, isCheckbox(target, path) ? n > 0 : n]);
  await writeMarked(target, marker, Object.fromEntries(typed), write, Object.keys(shown));

  // A game system may keep a value within bounds of its own, and an undo must know.
  const real = { ...landed };
  for (const [path, name] of new Map(deltas.map((delta) => [delta.path, delta.name]))) {
    real[name] += (current(target, path) ?? values[path]) - values[path];
    real[name] -= Math.max(0, hidden(target, path) - (hiddenBefore.get(path) ?? 0));
  }
  if (deltas.some(({ name }) => real[name] !== landed[name])) {
    await confirm();
    await writeMarked(target, marker, {}, { ...write, landed: real });
  }
  return real;
}

/**
 * A change that later ones have passed without its landing was vetoed or cancelled. One that is
 * too old to be remembered is taken to have landed in full.
 * @param {Target} target
 * @param {Marker} marker
 * @param {Delta[]} deltas
 * @returns {Landed}
 */
function landedBefore(target, marker, deltas) {
  const recent = ownMarker(target, marker)?.recent ?? [];
  const past = recent.find(({ entry }) => entry === marker.entry);
  const forgotten = recent.length >= REMEMBERED_WRITES && marker.entry < recent[0].entry;
  return past?.landed ?? Object.fromEntries(deltas.map(({ name, amount }) => [name, forgotten ? amount : 0]));
}

/**
 * A bound stops a change; it never turns a loss into a gain or a gain into a loss.
 * @param {Target} target
 * @param {Delta} delta
 * @param {number} before
 */
function bounded(target, { path, amount, floor, ceiling_path }, before) {
  const most = isCheckbox(target, path) ? 1 : Infinity;
  const ceiling = (ceiling_path ? toNumber(target.prepared(ceiling_path)) : null) ?? most;
  const highest = amount > 0 ? Math.max(ceiling, before) : ceiling;
  return Math.max(Math.min(before + amount, highest), Math.min(floor ?? -Infinity, before));
}

/**
 * The stored number comes first, because the prepared one includes Active Effects.
 * @param {Target} target
 * @param {string} path
 */
const current = (target, path) => toNumber(target.stored(path)) ?? toNumber(target.prepared(path));

/**
 * @param {Target} target
 * @param {string} path
 */
const isCheckbox = (target, path) => typeof target.prepared(path) === "boolean";

/**
 * How much of a stored number the sheet does not show. A game system may go on storing one above
 * its maximum, and show the maximum.
 * @param {Target} target
 * @param {string} path
 */
function hidden(target, path) {
  const [stored, shown] = [current(target, path), toNumber(target.prepared(path))];
  if (stored === null || shown === null || shown >= stored) return 0;
  const beside = Object.entries(target.prepared(path.replace(/\.[^.]*$/, "")) ?? {});
  return beside.some(([key, value]) => /max$/i.test(key) && value === shown) ? stored - shown : 0;
}

/**
 * A blank field holds 0, and a loss comes off what the sheet shows.
 * @param {Target} target
 * @param {Delta} delta
 */
function startingValue(target, { path, amount }) {
  const [stored, shown] = [current(target, path), target.prepared(path)];
  if (stored === null) return shown === null || shown === "" ? 0 : null;
  return amount < 0 ? stored - hidden(target, path) : stored;
}

/** @param {unknown} value Some game systems keep numbers as text, or a single point as a checkbox. */
function toNumber(value) {
  const isNumeric = typeof value === "boolean" || (typeof value === "string" && value.trim());
  const parsed = isNumeric ? Number(value) : value;
  return typeof parsed === "number" && Number.isFinite(parsed) ? parsed : null;
}
