/**
 * The module's settings, browser storage and translations.
 * @import { Checkpoint } from "../protocol.js"
 * @import { Json, Translate } from "../types.js"
 */
import { jsonStore } from "../link/store.js";

export const ID = "tablewarden";
export const ICON = "fa-solid fa-scale-balanced";

/** @type {Translate} */
export function t(key, data = {}) {
  return game.i18n.format(`TABLEWARDEN.${key}`, /** @type {Record<string, string>} */ (data));
}

/**
 * Foundry's client storage is shared by every world and user of a browser, so each key names both.
 * @param {string} key
 */
export const storageKey = (key) => `${ID}.${game.world.id}.${game.user.id}.${key}`;

export const store = jsonStore(localStorage, storageKey);

/**
 * Where the service listens, if it wrote that into the manifest as it installed the module.
 * @returns {string | undefined}
 */
export const installedAddress = () => /** @type {Json} */ (game.modules.get(ID).flags)[ID]?.address;

/** @param {() => void} onChange */
export function registerSettings(onChange) {
  game.settings.register(ID, "checkpoint", { scope: "world", config: false, default: {}, onChange });
  game.settings.register(ID, "left", { scope: "world", config: false, default: false, onChange });
  game.settings.register(ID, "sound", {
    name: "TABLEWARDEN.task.sound",
    hint: "TABLEWARDEN.task.sound_hint",
    scope: "client",
    config: true,
    type: Boolean,
    default: true,
  });
}

/** @returns {Checkpoint | null} */
export function checkpoint() {
  const { table, epoch = "", entry = 0 } = game.settings.get(ID, "checkpoint");
  return table ? { table, epoch, entry } : null;
}

/** @param {Checkpoint | null} value */
export async function saveCheckpoint(value) {
  if (JSON.stringify(value) === JSON.stringify(checkpoint())) return;
  await game.settings.set(ID, "checkpoint", value ?? {});
}
