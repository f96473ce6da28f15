/** The terms of a roll, and their JSON. A class that a game system adds keeps its name. */

import { Strict, setup, violation } from "./strict.js";

/** Faces that the next dice will show, before chance takes over. */
export const scriptedFaces = [];

const sum = (results) =>
  results.reduce((total, { active, count, result }) => total + (active ? (count ?? result) : 0), 0);

/** Apply `kh`, `kl`, `dh` or `dl`. Returns whether the modifier was one of them. */
function keep(results, modifier) {
  const [, kind, count] = modifier.match(/^(kh|kl|dh|dl|k)(\d*)$/) ?? [];
  if (!kind) return false;
  const ranked = results.filter(({ active }) => active).sort((a, b) => a.result - b.result);
  if (["k", "kh", "dh"].includes(kind)) ranked.reverse();
  const dropped = kind[0] === "k" ? ranked.slice(+count || 1) : ranked.slice(0, +count || 1);
  for (const result of dropped) Object.assign(result, { active: false, discarded: true });
  return true;
}

export class RollTerm extends Strict {
  static FIELDS = {};
  #class;

  constructor(data = {}) {
    super();
    this.#class = data.class ?? this.constructor.name;
    this.options = data.options ?? {};
    this._evaluated = data.evaluated ?? false;
    for (const [key, initial] of Object.entries(this.constructor.FIELDS)) {
      this[key] = data[key] ?? structuredClone(initial);
    }
  }

  static fromData(data) {
    const revive = (value) => (value?.terms ? Roll.fromData(value) : value);
    const cls = TERMS[data.class] ?? ("faces" in data ? Die : undefined);
    if (!cls) throw new Error(`Unknown roll term ${data.class}`);
    const nested = { roll: revive(data.roll), number: revive(data.number), rolls: data.rolls?.map(revive) };
    return new cls({ evaluated: true, ...data, ...nested });
  }

  get flavor() {
    return this.options.flavor ?? "";
  }

  get formula() {
    return this.expression + (this.flavor && `[${this.flavor}]`);
  }

  get dice() {
    return [];
  }

  evaluate() {
    if (!this._evaluated) this._evaluate();
    this._evaluated = true;
    return this;
  }

  _evaluate() {}

  toJSON() {
    const fields = Object.keys(this.constructor.FIELDS).map((key) => [key, this[key]]);
    const common = { class: this.#class, options: this.options, evaluated: this._evaluated };
    return JSON.parse(JSON.stringify({ ...common, ...Object.fromEntries(fields) }));
  }
}

export class NumericTerm extends RollTerm {
  static FIELDS = { number: 0 };

  get expression() {
    return String(this.number);
  }

  get total() {
    return this.number;
  }
}

export class OperatorTerm extends RollTerm {
  static FIELDS = { operator: "+" };

  constructor(data) {
    super({ ...data, evaluated: true });
  }

  get expression() {
    return ` ${this.operator} `;
  }

  get total() {
    return this.operator;
  }
}

export class StringTerm extends RollTerm {
  static FIELDS = { term: "" };

  get expression() {
    return this.term;
  }

  get total() {
    return this.term;
  }
}

export class Die extends RollTerm {
  static FIELDS = { number: 1, faces: 6, modifiers: [], results: [] };

  constructor(data = {}) {
    super({ ...data, evaluated: data.evaluated ?? data.results?.length > 0 });
  }

  get expression() {
    const number = typeof this.number === "number" ? this.number : `(${this.number.formula})`;
    return `${number}d${this.denomination}${this.modifiers.join("")}`;
  }

  get denomination() {
    return String(this.faces);
  }

  get total() {
    return this._evaluated ? sum(this.results) : undefined;
  }

  get values() {
    return this.results.filter(({ active }) => active).map(({ result }) => result);
  }

  get dice() {
    return [this];
  }

  mapRandomFace(uniform) {
    return 1 + Math.floor(uniform * this.faces);
  }

  getResultLabel({ result }) {
    return String(result);
  }

  #roll() {
    const result = scriptedFaces.shift() ?? this.mapRandomFace(Math.random());
    this.results.push({ result, active: true });
  }

  _evaluate() {
    const number = typeof this.number === "number" ? this.number : this.number._evaluate().total;
    for (let i = 0; i < number; i++) this.#roll();
    for (const modifier of this.modifiers) if (!keep(this.results, modifier)) this.#modify(modifier);
  }

  #modify(modifier) {
    const [, kind, comparison = "=", target = kind === "x" ? this.faces : 1] =
      modifier.match(/^(r|x|cs)([<>]?=|[<>])?(\d+)?$/) ?? violation(`unknown dice modifier ${modifier}`);
    const hits = ({ result }) => comparison.includes("<=>"[Math.sign(result - target) + 1]);
    if (kind === "cs") {
      for (const each of this.results) Object.assign(each, { success: hits(each), count: +hits(each) });
      return;
    }
    for (const each of kind === "x" ? this.results : [...this.results]) {
      if (!each.active || !hits(each)) continue;
      Object.assign(each, kind === "x" ? { exploded: true } : { active: false, rerolled: true });
      this.#roll();
    }
  }
}

/** As foundry-vtt-types declares it: three faces, written `df`, worth 1d3 − 2. */
export class FateDie extends Die {
  constructor(data = {}) {
    super({ ...data, faces: 3 });
  }

  get denomination() {
    return "f";
  }

  mapRandomFace(uniform) {
    return super.mapRandomFace(uniform) - 2;
  }

  getResultLabel({ result }) {
    return ["-", "\u00a0", "+"][result + 1];
  }
}

export class ParentheticalTerm extends RollTerm {
  static FIELDS = { term: "", roll: null };

  get expression() {
    return `(${this.term})`;
  }

  get total() {
    return this.roll?.total;
  }

  get dice() {
    return this.roll?.dice ?? [];
  }

  _evaluate() {
    this.roll = new Roll(this.term)._evaluate();
  }
}

export class PoolTerm extends RollTerm {
  static FIELDS = { terms: [], modifiers: [], rolls: [], results: [] };

  get expression() {
    return `{${this.terms.join(",")}}${this.modifiers.join("")}`;
  }

  get total() {
    return sum(this.results);
  }

  get dice() {
    return this.rolls.flatMap((roll) => roll.dice);
  }

  _evaluate() {
    this.rolls = this.terms.map((term) => new Roll(term)._evaluate());
    this.results = this.rolls.map(({ total }) => ({ result: total, active: true }));
    for (const each of this.modifiers) if (!keep(this.results, each)) violation(`unknown modifier ${each}`);
    if (!setup.switches.pool_discards_inner_dice) return;
    const dropped = this.rolls.filter((_roll, index) => !this.results[index].active);
    for (const result of dropped.flatMap((roll) => roll.dice).flatMap((die) => die.results)) {
      Object.assign(result, { active: false, discarded: true });
    }
  }
}

export class FunctionTerm extends RollTerm {
  static FIELDS = { fn: "", terms: [], rolls: [], result: null };

  get expression() {
    return `${this.fn}(${this.terms.join(",")})`;
  }

  get total() {
    return this.result;
  }

  get dice() {
    return this.rolls.flatMap((roll) => roll.dice);
  }

  _evaluate() {
    this.rolls = this.terms.map((term) => new Roll(term)._evaluate());
    this.result = Math[this.fn](...this.rolls.map(({ total }) => total));
  }
}

export const TERMS = {
  Die,
  FateDie,
  NumericTerm,
  OperatorTerm,
  StringTerm,
  ParentheticalTerm,
  PoolTerm,
  FunctionTerm,
};
