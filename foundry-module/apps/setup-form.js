/**
 * @import { SetupForm } from "../protocol.js"
 * @import { Input, Json } from "../types.js"
 * @import { Reading } from "../link/world.js"
 * @import { Child } from "../ui/dom.js"
 */
import { actorFact, resolve, valueAt } from "../foundry/facts.js";
import { t } from "../foundry/settings.js";
import { button, h, text } from "../ui/dom.js";
import { Draft, tick } from "../ui/inputs.js";
import { TokenChoice } from "./token-choice.js";

/**
 * @typedef {SetupForm["characters"][number] & {draft: Draft, tokens: TokenChoice | null}} Character
 */

/** The table's rules and characters, as the service describes them and the GM changes them. */
export class TableForm {
  #form;
  #redraw;
  #rulesets;
  #settings;
  #characters;
  #openingBalances;

  /**
   * @param {SetupForm} form
   * @param {() => void} redraw
   * @param {(actor: Actor.Implementation) => Promise<Character["sheets"] | undefined>} openingBalances
   */
  constructor(form, redraw, openingBalances) {
    this.#form = form;
    this.#redraw = redraw;
    this.#rulesets = new Set(form.rulesets.filter(({ on }) => on).map(({ name }) => name));
    this.#settings = new Draft(redraw);
    this.#openingBalances = openingBalances;
    this.#characters = form.characters.map((described) => {
      const actor = described.kind === "pc" ? resolve(described.uuid) : null;
      const tokens = actor && new TokenChoice(actor, () => this.#followSheet(character));
      /** @type {Character} */
      const character = { ...described, draft: new Draft(redraw), tokens };
      return character;
    });
  }

  get tokenChoices() {
    return this.#characters.flatMap(({ chosen, tokens }) => (chosen && tokens) || []);
  }

  /**
   * The protocol's `Draft`.
   * @param {Reading} reading
   * @returns {Json}
   */
  result({ watch, pcTypes }) {
    const { house, paths } = this.#form;
    const on = this.#on();
    const typed = paths.map((input) => this.#path(input)).filter(Boolean);
    const reading = { pcTypes, watch: { ...watch, paths: [...watch.paths, ...typed] } };
    return {
      rulesets: on.map(({ name }) => name),
      settings: this.#settings.over([...on.flatMap(({ inputs }) => inputs), ...house, ...paths]),
      characters: this.#characters.flatMap(({ uuid, chosen, sheets, draft, tokens }) => {
        const actor = chosen && resolve(uuid);
        if (!actor) return [];
        const { values, items } = actorFact(tokens?.sheet ?? actor, reading, true);
        return {
          actor: { ...actorFact(actor, reading), values, items },
          set: draft.over(this.#balances(sheets)),
        };
      }),
    };
  }

  draw() {
    const form = this.#form;
    const presets = form.presets.map((preset) => this.#preset(preset));
    const rulesets = form.rulesets.map((ruleset) => this.#ruleset(ruleset));
    const characters = this.#characters.map((character) => this.#character(character));
    const paths = form.paths.map((input) => h("div", {}, this.#settings.draw(input, this.#found(input))));
    return [
      section(t("setup.game"), h("div.tw-row", {}, presets)),
      section(t("setup.rulesets"), grid(rulesets)),
      section(t("setup.characters"), grid(characters) || h("p.tw-muted", {}, t("setup.nobody"))),
      section(t("setup.paths"), grid(paths)),
      this.#on().map(({ label, inputs }) => section(label, this.#settings.drawAll(inputs))),
      section(t("setup.house"), this.#settings.drawAll(form.house)),
    ];
  }

  #on() {
    return this.#form.rulesets.filter(({ name }) => this.#rulesets.has(name));
  }

  /** @param {SetupForm["presets"][number]} preset */
  #preset({ label, rulesets }) {
    const chosen =
      rulesets.length === this.#rulesets.size && rulesets.every((name) => this.#rulesets.has(name));
    const choose = () => {
      this.#rulesets = new Set(rulesets);
      this.#redraw();
    };
    return button(label, choose, { key: label, "aria-pressed": String(chosen) });
  }

  /** @param {SetupForm["rulesets"][number]} ruleset */
  #ruleset({ name, label, summary }) {
    const on = this.#rulesets.has(name);
    const toggle = () => {
      if (!this.#rulesets.delete(name)) this.#rulesets.add(name);
      this.#redraw();
    };
    return h("div.tw-box", { key: name }, tick(label, on, toggle), text("small.tw-muted", summary));
  }

  /**
   * A new character opens with the balances of the sheet that it keeps.
   * @param {Character} character
   */
  async #followSheet(character) {
    this.#redraw();
    if (character.member || !character.tokens) return;
    character.sheets = (await this.#openingBalances(character.tokens.sheet)) ?? character.sheets;
    this.#redraw();
  }

  /** @param {Character} character */
  #character(character) {
    const { uuid, name, chosen, member, sheets, draft, tokens } = character;
    const toggle = (/** @type {boolean} */ on) => {
      character.chosen = on;
      this.#redraw();
    };
    const balances = chosen && draft.drawAll(this.#balances(sheets));
    return h(
      "div.tw-box",
      { key: uuid, role: "group", "aria-label": name },
      tick(name, chosen, toggle, { disabled: member }),
      chosen && tokens?.draw(),
      balances && h("details", {}, h("summary", {}, t("setup.balances")), balances),
    );
  }

  /** @param {Record<string, Input[]>} sheets */
  #balances(sheets) {
    return Object.entries(sheets).flatMap(([name, inputs]) => (this.#rulesets.has(name) ? inputs : []));
  }

  /** @param {Input} input */
  #path(input) {
    return String(this.#settings.get(input)).trim();
  }

  /** @param {Input} input */
  #found(input) {
    const path = this.#path(input);
    const sample = this.#characters.find(({ chosen }) => chosen) ?? this.#characters[0];
    const actor = sample && resolve(sample.uuid);
    if (!path || !actor) return input.hint;
    const value = JSON.stringify(valueAt(actor, path))?.slice(0, 80);
    return t(value ? "setup.found" : "setup.not_found", { name: actor.name, value });
  }
}

/**
 * @param {string} title
 * @param {Child} content
 */
const section = (title, content) =>
  content && h("section", { key: title }, h("h2.tw-title", {}, title), content);

/** @param {Child[]} cells */
const grid = (cells) => cells.length > 0 && h("div.tw-cells", {}, cells);
