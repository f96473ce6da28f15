/** Actors, with their items and Active Effects. */

import { CONFIG, CONST } from "./config.js";
import { Document } from "./document.js";
import { checkSpelling, isV14, setup, violation } from "./strict.js";
import { SYSTEMS } from "./systems.js";
import { sheetFor } from "./ui/sheets.js";
import { getProperty, setProperty } from "./utils.js";

const system = () => SYSTEMS[setup.system.id] ?? {};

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

  get isTemporary() {
    if (isV14()) return this.duration.value !== null;
    const { seconds, rounds, turns } = this.duration;
    return Boolean(seconds || rounds || turns || this.statuses.size);
  }

  get _hasIcon() {
    if (!isV14()) return this.isTemporary || Boolean(system().isTemporary?.(this));
    const { CONDITIONAL, ALWAYS } = CONST.ACTIVE_EFFECT_SHOW_ICON;
    return this.showIcon === ALWAYS || (this.showIcon === CONDITIONAL && this.isTemporary);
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

  _preCreate(data) {
    if (!this.name) violation("an ActiveEffect needs a name");
    return system().preCreateEffect?.(this, data);
  }
}

export class Item extends Document {
  static documentName = "Item";

  get actor() {
    return this.parent;
  }

  prepareData() {
    system().prepareItem?.(this);
  }
}

export class Actor extends Document {
  static documentName = "Actor";

  prepareData() {
    this.statuses = new Set();
    for (const effect of this.appliedEffects) effect._applyTo(this);
    system().derive?.(this);
  }

  _preCreate(data) {
    const isPc = this.type === setup.system.pc_type;
    if (isPc && setup.system.links_pcs && data.prototypeToken?.actorLink === undefined) {
      this.updateSource({ "prototypeToken.actorLink": true });
    }
  }

  _preUpdate(changes, options) {
    system().preUpdate?.(this, changes, options);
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
    if (isV14()) effect.showIcon = CONST.ACTIVE_EFFECT_SHOW_ICON.ALWAYS;
    system().completeStatus?.(effect);
    return ActiveEffect.create(effect, { parent: this });
  }
}
