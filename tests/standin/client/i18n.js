/** `game.i18n`. Foundry shows a missing key as it is; here it fails the test. */

import { strict, violation } from "./strict.js";
import { getProperty, mergeObject } from "./utils.js";

const LOOKS_LIKE_A_KEY = /^[A-Za-z][\w-]*(\.[\w-]+)+$/;

export const i18n = strict("game.i18n", {
  lang: "en",
  translations: {},
  has: (key) => typeof getProperty(i18n.translations, key) === "string",
  localize(key) {
    if (i18n.has(key)) return getProperty(i18n.translations, key);
    return LOOKS_LIKE_A_KEY.test(key) ? violation(`no translation for ${key}`) : key;
  },
  format(key, data = {}) {
    const fill = (_, name) => (name in data ? data[name] : violation(`${key} needs a value for {${name}}`));
    return i18n.localize(key).replace(/\{([^}]+)\}/g, fill);
  },
  getListFormatter: (options) => new Intl.ListFormat(i18n.lang, options),
});

export async function loadTranslations(url) {
  mergeObject(i18n.translations, await (await fetch(url)).json());
}
