/** `foundry.utils`. */

import { isPlain } from "./operators.js";

export function deepClone(value) {
  if (Array.isArray(value)) return value.map(deepClone);
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, deepClone(each)]));
}

export const duplicate = (value) => JSON.parse(JSON.stringify(value));

export function getProperty(object, path) {
  if (!path || !object) return undefined;
  if (path in object) return object[path];
  const step = (node, key) => (node && typeof node === "object" && key in node ? node[key] : undefined);
  return path.split(".").reduce(step, object);
}

export const hasProperty = (object, path) => getProperty(object, path) !== undefined;

export function setProperty(object, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  let node = object;
  for (const key of keys) {
    node[key] ??= {};
    node = node[key];
  }
  const changed = node[last] !== value;
  node[last] = value;
  return changed;
}

export function expandObject(value) {
  if (Array.isArray(value)) return value.map(expandObject);
  if (!isPlain(value)) return value;
  const expanded = {};
  for (const [path, each] of Object.entries(value)) setProperty(expanded, path, expandObject(each));
  return expanded;
}

export function flattenObject(object) {
  const flatten = ([key, value]) =>
    isPlain(value) && !isEmpty(value)
      ? Object.entries(flattenObject(value)).map(([path, leaf]) => [`${key}.${path}`, leaf])
      : [[key, value]];
  return Object.fromEntries(Object.entries(object).flatMap(flatten));
}

export function mergeObject(original, other = {}, options = {}) {
  const { insertKeys = true, insertValues = true, overwrite = true, recursive = true } = options;
  const target = options.inplace === false ? deepClone(original) : original;
  for (const [key, value] of Object.entries(expandObject(other))) {
    if (options.performDeletions && key.startsWith("-=")) delete target[key.slice(2)];
    else if (recursive && isPlain(value) && isPlain(target[key])) {
      mergeObject(target[key], value, { ...options, inplace: true, insertKeys: insertValues });
    } else if (key in target ? overwrite : insertKeys) target[key] = value;
  }
  return target;
}

export function objectsEqual(a, b) {
  const comparable = (isPlain(a) && isPlain(b)) || (Array.isArray(a) && Array.isArray(b));
  if (!comparable) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => objectsEqual(a[key], b[key]));
}

export function diffObject(original, other) {
  const diff = {};
  for (const [key, value] of Object.entries(other)) {
    if (key.startsWith("-=")) {
      if (key.slice(2) in original) diff[key] = value;
    } else if (isPlain(value) && isPlain(original[key])) {
      const inner = diffObject(original[key], value);
      if (!isEmpty(inner)) diff[key] = inner;
    } else if (!objectsEqual(original[key], value)) diff[key] = value;
  }
  return diff;
}

export function isEmpty(value) {
  if (value instanceof Map || value instanceof Set) return value.size === 0;
  return value == null || (typeof value === "object" && Object.keys(value).length === 0);
}

export function randomID(length = 16) {
  const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  return Array.from({ length }, () => letters[Math.floor(Math.random() * letters.length)]).join("");
}

export const isNewerVersion = (a, b) => String(a).localeCompare(String(b), "en", { numeric: true }) > 0;

export function debounce(callback, delay) {
  let timer;
  return (...args) => {
    clearTimeout(timer);
    timer = setTimeout(() => callback(...args), delay);
  };
}

export function escapeHTML(text) {
  const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };
  return String(text).replace(/[&<>"']/g, (character) => entities[character]);
}

export function getType(value) {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  if (isPlain(value)) return "Object";
  return (
    [Array, Set, Map, Promise, Error, HTMLElement].find((cls) => value instanceof cls)?.name ?? "Unknown"
  );
}
