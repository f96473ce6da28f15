/** `game.settings`, and the clock that is one of them. */

import { Document } from "./document.js";
import { Hooks } from "./hooks.js";
import { setup, strict, violation } from "./strict.js";
import { deepClone } from "./utils.js";

export class Setting extends Document {
  static documentName = "Setting";

  prepareData() {
    this.value = JSON.parse(this._source.value);
  }

  _onWrite(_action, _changes, options, userId) {
    if (this.user && this.user !== game.userId) return;
    settings.settings.get(this.key)?.onChange?.(this.value, options, userId);
  }
}

function registered(namespace, key) {
  const id = `${namespace}.${key}`;
  if (settings.settings.has(id)) return settings.settings.get(id);
  if (namespace === "core") violation(`${id} is not a setting that it knows in v${setup.release.generation}`);
  throw new Error(`"${id}" is not a registered game setting`);
}

const ownerOf = ({ scope }) => (scope === "user" ? game.userId : null);

function stored(config) {
  return game._settings.find(({ key, user }) => key === config.id && user === ownerOf(config));
}

export const settings = strict("game.settings", {
  settings: new Map(),
  menus: new Map(),

  register(namespace, key, config) {
    const id = `${namespace}.${key}`;
    settings.settings.set(id, { scope: "client", ...config, namespace, key, id });
  },

  registerMenu(namespace, key, menu) {
    if (!(menu.type?.prototype instanceof foundry.applications.api.ApplicationV2)) {
      violation("a settings menu's type must be a subclass of ApplicationV2");
    }
    settings.menus.set(`${namespace}.${key}`, { ...menu, namespace, key });
  },

  get(namespace, key) {
    const config = registered(namespace, key);
    const json = config.scope === "client" ? localStorage.getItem(config.id) : stored(config)?._source.value;
    if (json == null) return deepClone(config.default);
    return [String, Number, Boolean].includes(config.type) ? config.type(JSON.parse(json)) : JSON.parse(json);
  },

  async set(namespace, key, value, options = {}) {
    const config = registered(namespace, key);
    const json = JSON.stringify(value);
    if (config.scope === "client") {
      localStorage.setItem(config.id, json);
      config.onChange?.(JSON.parse(json), options);
      Hooks.callAll("clientSettingChanged", config.id, JSON.parse(json), options);
    } else if (stored(config)) await stored(config).update({ value: json }, options);
    else await Setting.create({ key: config.id, value: json, user: ownerOf(config) }, options);
    return value;
  },
});

export function createClock() {
  const offset = setup.serverTime - Date.now();
  const read = () => settings.get("core", "time");
  const onChange = (now, options, userId) => {
    const delta = now - last;
    last = now;
    Hooks.callAll("updateWorldTime", now, delta, options, userId);
  };
  settings.register("core", "time", { scope: "world", type: Number, default: 0, onChange });
  let last = read();
  return strict("game.time", {
    get worldTime() {
      return read();
    },
    get serverTime() {
      return Date.now() + offset;
    },
    advance: (delta, options) => settings.set("core", "time", read() + delta, options),
    set: (time, options) => settings.set("core", "time", time, options),
  });
}
