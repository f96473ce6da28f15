/**
 * @import { View } from "../protocol.js"
 * @import { Part, Parts } from "../types.js"
 * @import { Store } from "./world.js"
 */

/**
 * @param {Part} old
 * @param {View["patches"][string]} patch
 */
function patched(old, patch) {
  const part = { ...old, ...patch[""] };
  if ("meters" in part) part.meters = part.meters.map((meter) => ({ ...meter, ...patch[meter.currency] }));
  if ("offers" in part) part.offers = part.offers.map((offer) => ({ ...offer, ...patch[offer.key] }));
  return part;
}

/** This user's view of the table. The last one is kept, to be read while offline. */
export class ViewCache {
  /** @type {Parts} */
  parts;
  /** A whole view has come since the last gap. */
  fresh = false;
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.parts = store.get("view") ?? {};
  }

  /**
   * @param {Pick<View, "whole" | "parts"> & Partial<View>} view
   * @returns {Part[]} The parts that really changed, as they were and as they are.
   */
  apply({ whole, parts: sent, patches = {} }) {
    const before = this.parts;
    const parts = { ...sent };
    for (const [key, patch] of Object.entries(patches)) {
      const part = before[key];
      // A missing part means that a view was lost, and a whole one is on its way.
      if (part) parts[key] = patched(part, patch);
    }
    const keys = Object.keys(whole ? { ...before, ...parts } : parts);
    const changed = keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(parts[key]));
    this.parts = { ...before };
    for (const key of changed) {
      const part = parts[key];
      if (part) this.parts[key] = part;
      else delete this.parts[key];
    }
    this.fresh ||= whole;
    if (changed.length) this.#store.set("view", this.parts);
    return changed.flatMap((key) => [before[key], parts[key]]).filter((part) => !!part);
  }
}
