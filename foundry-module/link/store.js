/** @import { Store } from "./world.js" */

/**
 * Keeps values as JSON in a browser's storage.
 * @param {Pick<Storage, "getItem" | "setItem" | "removeItem">} storage
 * @param {(key: string) => string} storageKey
 * @returns {Store}
 */
export function jsonStore(storage, storageKey) {
  return {
    get: (key) => JSON.parse(storage.getItem(storageKey(key)) ?? "null"),
    set(key, value) {
      try {
        if (value === null) storage.removeItem(storageKey(key));
        else storage.setItem(storageKey(key), JSON.stringify(value));
      } catch (error) {
        console.warn("Tablewarden | This browser's storage is full.", error);
      }
    },
  };
}
