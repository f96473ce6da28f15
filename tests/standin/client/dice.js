/** `Roll`, with a parser for the formulas that tests need. */

import { applyMode, modeKey } from "./modes.js";
import { checkSpelling, Strict, setup, strict } from "./strict.js";
import { RollTerm, TERMS } from "./terms.js";
import { renderRoll } from "./ui/chat.js";
import { duplicate, getProperty } from "./utils.js";

const modifiers = (text) => text.match(/[a-z]+[<>=]*\d*/g) ?? [];

/** Brackets may nest two deep. */
const SYNTAX = [
  [/^[-+*/]/, (operator) => new TERMS.OperatorTerm({ operator })],
  [
    /^(?:(\d*)|\(([^()]+)\))d(\d+|[fF])([a-z<>=\d]*)/,
    (_, count, nested, faces, rest) =>
      new (/f/i.test(faces) ? TERMS.FateDie : TERMS.Die)({
        number: nested ? new Roll(nested) : +count || 1,
        faces: +faces,
        modifiers: modifiers(rest),
      }),
  ],
  [/^\d+(\.\d+)?/, (number) => new TERMS.NumericTerm({ number: +number })],
  [
    /^([a-z]*)\(((?:[^()]|\([^()]*\))+)\)/,
    (_, fn, term) =>
      fn ? new TERMS.FunctionTerm({ fn, terms: term.split(",") }) : new TERMS.ParentheticalTerm({ term }),
  ],
  [
    /^\{([^{}]+)\}([a-z\d]*)/,
    (_, terms, rest) => new TERMS.PoolTerm({ terms: terms.split(","), modifiers: modifiers(rest) }),
  ],
];

function parse(formula) {
  const text = formula.trim();
  if (!text) return [];
  const [pattern, build] = SYNTAX.find(([each]) => each.test(text)) ?? [];
  if (!pattern) throw new Error(`Unable to parse the formula at "${text}"`);
  const match = text.match(pattern);
  const [, flavor, rest] = text.slice(match[0].length).match(/^(?:\[([^\]]*)\])?(.*)$/s);
  const term = build(...match);
  if (flavor) term.options.flavor = flavor;
  return [term, ...parse(rest)];
}

function totalOf(terms) {
  const addends = [];
  let [sign, operator] = [1, "+"];
  for (const { total } of terms) {
    if (total === "-") sign = -sign;
    else if (total === "*" || total === "/") operator = total;
    else if (total !== "+") {
      const value = sign * total;
      addends.push(operator === "+" ? value : addends.pop() * (operator === "*" ? value : 1 / value));
      [sign, operator] = [1, "+"];
    }
  }
  return addends.reduce((total, each) => total + each, 0);
}

export class Roll extends Strict {
  #class = "Roll";

  constructor(formula = "", data = {}, options = {}) {
    super();
    this.data = data;
    this.options = options;
    this.terms = parse(formula.replace(/@([\w.]+)/g, (_, path) => getProperty(data, path) ?? 0));
    this._total = undefined;
    this._evaluated = false;
    this.resetFormula();
  }

  static create(...args) {
    return new this(...args);
  }

  static fromData(given) {
    const data = duplicate(given);
    const roll = new this("", {}, data.options);
    roll.#class = data.class ?? "Roll";
    roll.terms = data.terms.map((term) => RollTerm.fromData(term));
    return Object.assign(roll, {
      _formula: data.formula,
      _total: data.total,
      _evaluated: data.evaluated ?? true,
    });
  }

  static fromJSON(json) {
    return this.fromData(JSON.parse(json));
  }

  static fromTerms(terms, options) {
    const states = new Set(terms.filter((t) => !(t instanceof TERMS.OperatorTerm)).map((t) => t._evaluated));
    if (states.size > 1) throw new Error("Roll.fromTerms needs terms that are all evaluated, or none");
    const roll = Object.assign(new this("", {}, options), { terms });
    roll.resetFormula();
    return states.has(true) ? roll._evaluate() : roll;
  }

  get formula() {
    return this.terms.map((term) => term.formula).join("");
  }

  get total() {
    return this._total;
  }

  get result() {
    return this.terms.map((term) => term.total).join(" ");
  }

  get dice() {
    return this.terms.flatMap((term) => term.dice);
  }

  resetFormula() {
    this._formula = this.formula;
    return this._formula;
  }

  async evaluate() {
    if (this._evaluated) throw new Error("The Roll has already been evaluated and is now immutable");
    return this._evaluate();
  }

  _evaluate() {
    this._total = totalOf(this.terms.map((term) => term.evaluate()));
    this._evaluated = true;
    return this;
  }

  reroll() {
    return new Roll(this._formula, this.data, this.options).evaluate();
  }

  async render({ isPrivate = false } = {}) {
    return renderRoll(this, isPrivate);
  }

  async toMessage(data = {}, options = {}) {
    checkSpelling("a roll's mode", options, ["rollMode"], ["messageMode"]);
    if (!this._evaluated) await this.evaluate();
    const message = { content: String(this.total), ...data, rolls: [this] };
    applyMode(message, options[modeKey()]);
    return options.create === false ? message : ChatMessage.create(message);
  }

  toJSON() {
    const { options, _formula: formula, total, _evaluated: evaluated } = this;
    const terms = this.terms.map((term) => term.toJSON());
    return { class: this.#class, options, dice: [], formula, terms, total, evaluated };
  }
}

/** What Dice So Nice was asked to show. */
export const shownDice = [];

export function diceSoNice() {
  const state = setup.switches.dice_so_nice;
  if (state === "absent") return undefined;
  const animate = () => (state === "stalled" ? new Promise(() => {}) : Promise.resolve(true));
  Hooks.on("createChatMessage", async (message) => {
    if (message.isRoll && (await animate())) Hooks.callAll("diceSoNiceRollComplete", message.id);
  });
  return strict("game.dice3d", {
    showForRoll(roll, user = game.user, synchronize = false, users = null, blind = false) {
      const faces = roll.dice.flatMap((die) => die.results.map(({ result }) => result));
      shownDice.push({ faces, user: user.id, synchronize, users: users && duplicate(users), blind });
      return animate();
    },
  });
}
