/**
 * Everything that Foundry 13 and 14 spell differently.
 * @import { EffectChange } from "../protocol.js"
 * @import { Json } from "../types.js"
 */

export const TESTED_GENERATIONS = [13, 14];

const V13_MODES = { multiply: 1, add: 2, override: 5 };

const isV13 = () => game.release.generation < 14;

/**
 * The part of an update that replaces a value whole, rather than merging into it.
 * @param {string} parent
 * @param {string} key
 * @param {unknown} value
 */
export function replacing(parent, key, value) {
  return isV13() ? { [`${parent}.==${key}`]: value } : { [`${parent}.${key}`]: _replace(value) };
}

/**
 * The part of an update that deletes a key.
 * @param {string} parent
 * @param {string} key
 */
export function deleting(parent, key) {
  return isV13() ? { [`${parent}.-=${key}`]: null } : { [`${parent}.${key}`]: _del };
}

/**
 * The part of an Active Effect's data that holds its changes, and shows it without a duration.
 * @param {EffectChange[]} changes
 * @returns {Json}
 */
export function lastingEffect(changes) {
  if (isV13()) {
    return {
      changes: changes.map(({ key, type, value }) => ({ key, mode: V13_MODES[type], value: String(value) })),
    };
  }
  return {
    system: { changes: changes.map((change) => ({ ...change, phase: "initial" })) },
    showIcon: /** @type {Json} */ (CONST).ACTIVE_EFFECT_SHOW_ICON.ALWAYS,
  };
}

/**
 * The changes of an Active Effect that add to a number.
 * @param {Json} source
 * @returns {{key: string, value: string | number}[]}
 */
export function additions(source) {
  /** @type {{key: string, value: string | number, mode?: number, type?: string}[]} */
  const changes = (isV13() ? source.changes : source.system?.changes) ?? [];
  return changes.filter(({ mode, type }) => (isV13() ? mode === V13_MODES.add : type === "add"));
}

/**
 * A context menu entry that takes its label from the element that the menu opens on.
 * @param {string} icon
 * @param {(target: HTMLElement) => string | undefined} labelFor Without one, the entry is hidden.
 * @param {(target: HTMLElement) => void} choose
 */
export function menuEntry(icon, labelFor, choose) {
  const [label, visible] = isV13() ? ["name", "condition"] : ["label", "visible"];
  /** @type {Json} */
  const entry = { icon: `<i class="${icon}"></i>`, [label]: "Tablewarden" };
  entry[visible] = (/** @type {HTMLElement} */ target) => {
    // A menu may take its labels as HTML, and these can hold a character's name.
    entry[label] = labelFor(target)?.replaceAll("<", "‹").replaceAll(">", "›") ?? "";
    return Boolean(entry[label]);
  };
  if (isV13()) entry.callback = choose;
  else entry.onClick = (/** @type {Event} */ _event, /** @type {HTMLElement} */ target) => choose(target);
  return entry;
}
