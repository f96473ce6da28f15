/**
 * Picking parts out of a view.
 * @import { Part, PartOf, Parts } from "../types.js"
 */

/**
 * The parts of one kind with their keys, in the order in which they are drawn.
 * @template {Part["kind"]} Kind
 * @param {Parts} parts
 * @param {Kind} kind
 */
export function partsOf(parts, kind) {
  const found = Object.entries(parts)
    .filter(([, part]) => part.kind === kind)
    .map(([key, part]) => ({ order: "", ...part, key }))
    .sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order));
  return /** @type {(PartOf<Kind> & {key: string})[]} */ (/** @type {unknown} */ (found));
}

/**
 * How many tasks wait for the viewer.
 * @param {Parts} parts
 */
export const waitingCount = (parts) => partsOf(parts, "task").filter((task) => task.yours).length;

/**
 * The characters in a view, to choose from.
 * @param {Parts} parts
 */
export const characterChoices = (parts) =>
  partsOf(parts, "character").map(({ id, name }) => ({ value: id, label: name }));
