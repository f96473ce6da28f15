/** Actors, with their items and Active Effects. */

import { CONFIG } from "./config.js";
import { Document } from "./document.js";
import { checkSpelling, isV14, setup, violation } from "./strict.js";
import { SYSTEMS } from "./systems.js";
import { sheetFor } from "./ui/sheets.js";
import { getProperty, setProperty } from "./utils.js";

/** By v14's name, in the order of v13's mode numbers. */
const CHANGES = {
  custom: (current) => current,
  multiply: (current, value) => current * value,
  add: (current, value) => (current ?? 0) + value,
  downgrade: Math.min,
  upgrade: Math.max,
  override: (_current, value) => value,
};

export class ActiveEffect extends Document {
  static documentName = "ActiveEffect";

  prepareData() {
    this.statuses = new Set(this.statuses);
  }

  get active() {
    return !this.disabled;
  }

  _applyTo(actor) {
    for (const status of this.statuses) actor.statuses.add(status);
    for (const { key, mode = 2, type, value } of isV14() ? this.system.changes : this.changes) {
      const change = isV14() ? CHANGES[type ?? "add"] : Object.values(CHANGES)[mode];
      setProperty(actor, key, change(getProperty(actor, key), Number.isNaN(+value) ? value : +value));
    }
  }

  static _clean(data) {
    checkSpelling("an effect's changes", data.system ?? {}, [], ["changes"]);
    const v14Duration = ["value", "units", "expiry", "expired"];
    checkSpelling("a duration", data.duration ?? {}, ["rounds", "turns", "seconds"], v14Duration);
    for (const change of data.changes ?? data.system?.changes ?? []) {
      checkSpelling("an effect's change", change, ["mode"], ["type", "phase"]);
      if (!isV14()) change.value = String(change.value);
      else if (change.type && !(change.type in CHANGES)) violation(`"${change.type}" is no type of change`);
    }
    return super._clean(data);
  }

  _preCreate() {
    if (!this.name) violation("an ActiveEffect needs a name");
  }
}

export class Item extends Document {
  static documentName = "Item";

  get actor() {
    return this.parent;
  }

  prepareData() {
    SYSTEMS[setup.system.id]?.prepareItem?.(this);
  }
}

export class Actor extends Document {
  static documentName = "Actor";

  prepareData() {
    this.statuses = new Set();
    for (const effect of this.appliedEffects) effect._applyTo(this);
    SYSTEMS[setup.system.id]?.derive(this);
  }

  _preUpdate(changes) {
    SYSTEMS[setup.system.id]?.preUpdate?.(this, changes);
  }

  get appliedEffects() {
    const transferred = this.items.contents.flatMap((item) => item.effects.filter((each) => each.transfer));
    return [...this.effects, ...transferred].filter((effect) => effect.active);
  }

  get isToken() {
    return Boolean(this.parent);
  }

  get token() {
    return this.parent;
  }

  get sheet() {
    return sheetFor(this, setup.system.sheet);
  }

  getRollData() {
    return this.system;
  }

  getActiveTokens(linked = false, asDocuments = false) {
    const tokens = game.scenes.viewed?.tokens.filter((token) => token.actorId === this.id) ?? [];
    const own = this.isToken ? [this.token] : tokens.filter((token) => !linked || token.actorLink);
    return asDocuments ? own : own.map((token) => token.object);
  }

  async toggleStatusEffect(statusId, { active, overlay = false } = {}) {
    const status = Object.values(CONFIG.statusEffects).find(({ id }) => id === statusId);
    if (!status) throw new Error(`Invalid status ID "${statusId}" provided to Actor#toggleStatusEffect`);
    const existing = this.effects.filter(({ statuses }) => statuses.size === 1 && statuses.has(statusId));
    if (existing.length) {
      if (active) return true;
      await this.deleteEmbeddedDocuments(
        "ActiveEffect",
        existing.map(({ id }) => id),
      );
      return false;
    }
    if (active === false) return undefined;
    const flags = overlay ? { core: { overlay } } : {};
    const effect = { name: status.name, img: status.img, statuses: [statusId], flags };
    return ActiveEffect.create(effect, { parent: this });
  }
}
