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
import { EffectFailed } from "./failure.js";
import { numberFlag, REMEMBERED_WRITES } from "./flags.js";
import { newId } from "./ids.js";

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
  // A stalled update may have set the main marker back, after some of these had landed.
  const made = asked.filter(({ name }) => hasApplied(target, marker, numberFlag(name)));
  const deltas = asked.filter((delta) => !made.includes(delta));

  /** @type {Record<string, number>} */
  const values = {};
  /** @type {Landed} */
  const landed = Object.fromEntries(made.map(({ name, amount }) => [name, amount]));
  /** @type {Landed} */
  const shown = {};
  const excessBefore = new Map(deltas.map(({ path }) => [path, excess(target, path)]));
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
    real[name] -= Math.max(0, excess(target, path) - (excessBefore.get(path) ?? 0));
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
function excess(target, path) {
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
  return amount < 0 ? stored - excess(target, path) : stored;
}

/** @param {unknown} value Some game systems keep numbers as text, or a single point as a checkbox. */
function toNumber(value) {
  const isNumeric = typeof value === "boolean" || (typeof value === "string" && value.trim());
  const parsed = isNumeric ? Number(value) : value;
  return typeof parsed === "number" && Number.isFinite(parsed) ? parsed : null;
}
