/** What all documents share: stored and prepared data, flags, ownership, and asking for a write. */

import { Collection } from "./collection.js";
import { CONST } from "./config.js";
import { request } from "./connection.js";
import { Hooks } from "./hooks.js";
import { DELETE, toWire } from "./operators.js";
import { checkSpelling, isV14, Strict, setup, violation } from "./strict.js";
import {
  deepClone,
  diffObject,
  duplicate,
  expandObject,
  getProperty,
  isEmpty,
  mergeObject,
} from "./utils.js";

/** Each document class, by its document name. */
export const classes = {};

/** Make a collection hold exactly these sources, keeping the instances that it has. */
export function syncCollection(collection, kind, sources, parent = null) {
  const kept = new Set(sources.map((source) => source._id));
  for (const id of [...collection.keys()]) if (!kept.has(id)) collection.delete(id);
  for (const source of sources) syncInto(collection, kind, source, parent);
}

export function syncInto(collection, kind, source, parent = null) {
  if (collection.has(source._id)) collection.get(source._id)._load(source);
  else collection.set(source._id, new classes[kind](source, { parent }));
}

export function collectionOf(kind, parent) {
  return kind === "Setting" ? game._settings : (parent ?? game)[setup.collections[kind]];
}

export class Document extends Strict {
  constructor(data = {}, { parent = null } = {}) {
    super();
    this.parent = parent;
    this.pack = null;
    for (const kind of this.#embedded) this[setup.collections[kind]] = new Collection();
    this._load(mergeObject(deepClone(setup.fields[this.documentName]), data));
  }

  get #embedded() {
    return setup.embedded[this.documentName] ?? [];
  }

  _load(source) {
    this._source = source;
    const children = this.#embedded.map((kind) => setup.collections[kind]);
    for (const key of Object.keys(setup.fields[this.documentName])) {
      const computed = key in this.constructor.prototype;
      if (!children.includes(key) && !computed) this[key] = deepClone(source[key]);
    }
    for (const kind of this.#embedded) {
      syncCollection(collectionOf(kind, this), kind, source[setup.collections[kind]], this);
    }
    this.prepareData();
  }

  prepareData() {}

  static get implementation() {
    return this;
  }

  get documentName() {
    return this.constructor.documentName;
  }

  get id() {
    return this._id;
  }

  get uuid() {
    return [this.parent?.uuid, this.documentName, this.id].filter(Boolean).join(".");
  }

  toObject() {
    return deepClone(this._source);
  }

  toJSON() {
    return this.toObject();
  }

  updateSource(changes) {
    this._load(mergeObject(this._source, toWire(expandObject(changes)), { performDeletions: true }));
  }

  getUserLevel(user = game.user) {
    const { ownership } = this._source;
    if (this.parent) return this.parent.getUserLevel(user);
    return ownership?.[user.id] ?? ownership?.default ?? 0;
  }

  testUserPermission(user, permission, { exact = false } = {}) {
    const wanted = typeof permission === "string" ? CONST.DOCUMENT_OWNERSHIP_LEVELS[permission] : permission;
    const level = user.isGM ? CONST.DOCUMENT_OWNERSHIP_LEVELS.OWNER : this.getUserLevel(user);
    return exact ? level === wanted : level >= wanted;
  }

  canUserModify(user, _action) {
    return this.testUserPermission(user, "OWNER");
  }

  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }

  get visible() {
    return this.testUserPermission(game.user, "LIMITED");
  }

  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  getFlag(scope, key) {
    return getProperty(this.flags[checkScope(scope)], key);
  }

  async setFlag(scope, key, value) {
    return this.update({ flags: { [checkScope(scope)]: { [key]: value } } });
  }

  async unsetFlag(scope, key) {
    const path = `flags.${checkScope(scope)}.${key}`;
    return this.update(isV14() ? { [path]: DELETE } : { [path.replace(/[^.]+$/, "-=$&")]: null });
  }

  async update(changes = {}, options = {}) {
    return (await this.constructor._update([[this, changes]], { ...options, parent: this.parent }))[0];
  }

  async delete(options = {}) {
    return (await this.constructor.deleteDocuments([this.id], { ...options, parent: this.parent }))[0];
  }

  createEmbeddedDocuments(kind, data, options = {}) {
    return classes[kind].createDocuments(data, { ...options, parent: this });
  }

  updateEmbeddedDocuments(kind, updates, options = {}) {
    return classes[kind].updateDocuments(updates, { ...options, parent: this });
  }

  deleteEmbeddedDocuments(kind, ids, options = {}) {
    return classes[kind].deleteDocuments(ids, { ...options, parent: this });
  }

  getEmbeddedDocument(kind, id) {
    return collectionOf(kind, this).get(id);
  }

  static async create(data, options) {
    return Array.isArray(data)
      ? this.createDocuments(data, options)
      : (await this.createDocuments([data], options))[0];
  }

  static async createDocuments(list, { parent = null, ...options } = {}) {
    const entries = list.flatMap((given) => {
      const data = this._clean(duplicate(expandObject(given)));
      const draft = new this(data, { parent });
      if (draft._preCreate(data, options) === false) return [];
      return draft.#permitted("Create", options, data) ? [draft.toObject()] : [];
    });
    return this._request("create", parent, entries, { render: true, ...options });
  }

  static async updateDocuments(updates, options = {}) {
    const pairs = updates.map((changes) => [this._existing(changes._id, options.parent), changes]);
    return this._update(pairs, options);
  }

  static async _update(pairs, { parent = null, ...given }) {
    const options = { diff: true, recursive: true, render: true, ...given };
    const entries = pairs.flatMap(([document, update]) => {
      const changes = { ...expandObject(update), _id: document.id };
      document._preUpdate(changes, options);
      if (!document.#permitted("Update", options, changes)) return [];
      const whole = this._clean(duplicate(toWire(changes)));
      const diff = options.diff && options.recursive ? diffObject(document._source, whole) : whole;
      return isEmpty(diff) && setup.switches.empty_diff_silent ? [] : [{ ...diff, _id: document.id }];
    });
    return this._request("update", parent, entries, options);
  }

  static async deleteDocuments(ids, { parent = null, ...options } = {}) {
    const doomed = ids.filter((id) => this._existing(id, parent).#permitted("Delete", options));
    const entries = doomed.map((_id) => ({ _id }));
    return this._request("delete", parent, entries, { render: true, ...options });
  }

  static _existing(id, parent) {
    const document = collectionOf(this.documentName, parent).get(id);
    if (!document) throw new Error(`${this.documentName} "${id}" does not exist!`);
    return document;
  }

  /** Check data on its way to the server. Foundry drops a field that it does not know, silently. */
  static _clean(data) {
    const known = setup.fields[this.documentName];
    const unknown = Object.keys(data).find((key) => !(key.replace(/^[-=]=/, "") in known));
    if (unknown) violation(`${this.documentName} has no field "${unknown}" in v${setup.release.generation}`);
    return data;
  }

  static async _request(action, parent, entries, options) {
    checkSpelling("a message's mode", options, ["rollMode"], ["messageMode"]);
    if (!entries.length) return [];
    const modify = { action, kind: this.documentName, parent: parent?.uuid ?? null, entries, options };
    return request({ type: "modify", request: modify });
  }

  #permitted(action, options, ...data) {
    const hook = `pre${action}${this.documentName}`;
    return options.noHook || Hooks.call(hook, this, ...data, options, game.user.id);
  }

  /** Gets the data as it was given, without defaults. Returns false to refuse the document. */
  _preCreate(_data, _options) {}

  _preUpdate(_changes, _options) {}

  /** Runs on every client, after the write and before its hook. */
  _onWrite(_action, _changes, _options, _userId) {}
}

function checkScope(scope) {
  if (["core", "world", game.system.id].includes(scope) || game.modules.has(scope)) return scope;
  throw new Error(`Flag scope "${scope}" is not valid or not currently active`);
}
