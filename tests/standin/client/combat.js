/** Combats and combatants. */

import { Collection } from "./collection.js";
import { CONFIG } from "./config.js";
import { Document } from "./document.js";
import { Hooks } from "./hooks.js";
import { DialogV2 } from "./ui/dialog.js";

function inTurnOrder(combatants) {
  const rank = (combatant) => combatant.initiative ?? -Infinity;
  return combatants.toSorted((a, b) => rank(b) - rank(a) || String(a._id).localeCompare(b._id));
}

export class Combatant extends Document {
  static documentName = "Combatant";

  get combat() {
    return this.parent;
  }

  get token() {
    return game.scenes.get(this.sceneId)?.tokens.get(this.tokenId) ?? null;
  }

  get actor() {
    return this.token?.actor ?? game.actors.get(this.actorId) ?? null;
  }

  get name() {
    return this._source.name ?? this.token?.name ?? this.actor?.name ?? "";
  }

  get isDefeated() {
    return this.defeated || Boolean(this.actor?.statuses.has("dead"));
  }

  getUserLevel(user) {
    return this.actor?.getUserLevel(user) ?? 0;
  }

  /** The turn stays with whoever is acting when the order changes, and no `updateCombat` says so. */
  static async _request(action, combat, entries, options) {
    if (!combat.combatant) return super._request(action, combat, entries, options);
    const written = (combatant) => entries.find(({ _id }) => _id === combatant.id);
    const after = {
      create: () => [...combat.turns, ...entries],
      update: () => combat.turns.map((each) => ({ ...each._source, ...written(each) })),
      delete: () => combat.turns.filter((each) => !written(each)),
    }[action]();
    const index = inTurnOrder(after).findIndex(({ _id }) => _id === combat.combatant.id);
    const combatTurn = index < 0 ? Math.max(Math.min(combat.turn, after.length - 1), 0) : index;
    return super._request(action, combat, entries, { combatTurn, ...options });
  }
}

export class Combat extends Document {
  static documentName = "Combat";

  prepareData() {
    this.turns = inTurnOrder(this.combatants.contents);
    const { round, turn, combatant } = this;
    const current = { round, turn, combatantId: combatant?.id ?? null, tokenId: combatant?.tokenId ?? null };
    this.previous = "current" in this ? this.current : current;
    this.current = current;
  }

  get scene() {
    return game.scenes.get(this._source.scene) ?? null;
  }

  get started() {
    return this.round > 0;
  }

  get isActive() {
    return this.active && (!this.scene || this.scene === game.scenes.current);
  }

  get combatant() {
    return this.turns[this.turn];
  }

  getCombatantsByActor(actor) {
    return this.combatants.filter((each) => each.actor === actor || each.actorId === actor);
  }

  async setInitiative(id, initiative) {
    await this.updateEmbeddedDocuments("Combatant", [{ _id: id, initiative }]);
  }

  activate() {
    const others = game.combats.filter(
      (other) => other !== this && other.active && other.scene === this.scene,
    );
    const updates = others.map(({ id }) => ({ _id: id, active: false }));
    return Combat.updateDocuments([...updates, { _id: this.id, active: true }]);
  }

  async startCombat() {
    const changes = { round: 1, turn: 0 };
    Hooks.callAll("combatStart", this, changes);
    await this.update(changes);
    return this;
  }

  nextTurn() {
    if (this.turn + 1 >= this.turns.length) return this.nextRound();
    return this.#step("combatTurn", this.round, this.turn + 1, 1);
  }

  previousTurn() {
    return this.turn ? this.#step("combatTurn", this.round, this.turn - 1, -1) : this.previousRound();
  }

  nextRound() {
    return this.#step("combatRound", this.round + 1, 0, 1);
  }

  async previousRound() {
    if (!this.started) return this;
    const turn = this.round > 1 ? Math.max(this.turns.length - 1, 0) : null;
    return this.#step("combatRound", this.round - 1, turn, -1);
  }

  async endCombat() {
    const content = "<p>End this encounter and empty the tracker?</p>";
    if (await DialogV2.confirm({ window: { title: "End Encounter" }, content })) await this.delete();
    return this;
  }

  async #step(hook, round, turn, direction) {
    const rounds = round - this.round;
    const turns = rounds * this.turns.length + turn - this.turn;
    const delta = rounds * CONFIG.time.roundTime + turns * CONFIG.time.turnTime;
    const [changes, options] = [
      { round, turn },
      { direction, worldTime: { delta } },
    ];
    Hooks.callAll(hook, this, changes, options);
    await this.update(changes, options);
    return this;
  }

  _onWrite(action, changes) {
    if (action === "update" && ("round" in changes || "turn" in changes)) {
      Hooks.callAll("combatTurnChange", this, this.previous, this.current);
    }
  }
}

export class Combats extends Collection {
  get active() {
    return this.contents.findLast((combat) => combat.isActive);
  }

  get viewed() {
    return this.active ?? null;
  }
}
