/** Deleting and replacing in an update: `-=key` and `==key` in v13, `_del` and `_replace` in v14. */

import { isV14, violation } from "./strict.js";

export const isPlain = (value) => value != null && Object.getPrototypeOf(value) === Object.prototype;

export class ForcedDeletion {}

export class ForcedReplacement {
  constructor(value) {
    this.value = value;
  }

  static create(value) {
    return new ForcedReplacement(value);
  }
}

export const DELETE = new ForcedDeletion();

const mapEntries = (value, change) =>
  isPlain(value) ? Object.fromEntries(Object.entries(value).map(change)) : value;

/** From this generation's spelling to the server's. */
export function toWire(changes) {
  return mapEntries(changes, ([key, value]) => {
    if (isV14() && /^[-=]=/.test(key)) violation(`"${key}" is v13's spelling; v14 has _del and _replace`);
    if (value instanceof ForcedDeletion) return [`-=${key}`, null];
    if (value instanceof ForcedReplacement) return [`==${key}`, value.value];
    return [key, toWire(value)];
  });
}

export function fromWire(changes) {
  if (!isV14()) return changes;
  return mapEntries(changes, ([key, value]) => {
    if (key.startsWith("-=")) return [key.slice(2), DELETE];
    if (key.startsWith("==")) return [key.slice(2), new ForcedReplacement(value)];
    return [key, fromWire(value)];
  });
}
