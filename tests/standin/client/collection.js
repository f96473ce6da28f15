/** Foundry's `Collection`: a Map that iterates over its values. */

import { Strict } from "./strict.js";

export class Collection extends Strict {
  #map;

  constructor(entries) {
    super();
    this.#map = new Map(entries);
  }

  get contents() {
    return [...this.#map.values()];
  }

  getName(name) {
    return this.find((each) => each.name === name);
  }

  get size() {
    return this.#map.size;
  }

  [Symbol.iterator]() {
    return this.#map.values();
  }

  static {
    for (const name of ["get", "set", "has", "delete", "clear", "keys", "values", "entries"]) {
      Collection.prototype[name] = function (...args) {
        return this.#map[name](...args);
      };
    }
    for (const name of ["find", "filter", "map", "some", "every", "reduce", "forEach"]) {
      Collection.prototype[name] = function (...args) {
        return this.contents[name](...args);
      };
    }
  }
}
