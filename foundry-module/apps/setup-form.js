/**
 * @import { Input, Json, SetupForm } from "../protocol.js"
 * @import { Reading } from "../link/world.js"
 * @import { Child } from "../ui/dom.js"
 */
import { actorFact, resolve, valueAt } from "../foundry/facts.js";
import { t } from "../foundry/settings.js";
import { button, h, text } from "../ui/dom.js";
import { Draft, tick } from "../ui/inputs.js";

/** The table's rules and characters, as the service describes them and the GM changes them. */
export class TableForm {
  #form;
  #redraw;
  #rulesets;
  #settings;
  #characters;

  /**
   * @param {SetupForm} form
   * @param {() => void} redraw
   */
  constructor(form, redraw) {
    this.#form = form;
    this.#redraw = redraw;
    this.#rulesets = new Set(form.rulesets.filter(({ on }) => on).map(({ name }) => name));
    this.#settings = new Draft(redraw);
    this.#characters = form.characters.map((character) => ({ ...character, draft: new Draft(redraw) }));
  }

  /**
   * The protocol's `Draft`.
   * @param {Reading} reading
   * @returns {Json}
   */
  result({ watch, pcTypes }) {
    const { rulesets, house, paths } = this.#form;
    const on = rulesets.filter(({ name }) => this.#rulesets.has(name));
    const typed = paths.map((input) => this.#path(input)).filter(Boolean);
    const reading = { pcTypes, watch: { ...watch, paths: [...watch.paths, ...typed] } };
    return {
      rulesets: on.map(({ name }) => name),
      settings: this.#settings.over([...on.flatMap(({ inputs }) => inputs), ...house, ...paths]),
      characters: this.#characters.flatMap(({ uuid, chosen, sheets, draft }) => {
        const actor = chosen && resolve(uuid);
        return actor
          ? { actor: actorFact(actor, reading, true), set: draft.over(this.#balances(sheets)) }
          : [];
      }),
    };
  }

  draw() {
    const { presets, rulesets, house, paths } = this.#form;
    const characters = this.#characters.map((character) => this.#character(character));
    return [
      section(
        "game",
        h(
          "div.tw-row",
          {},
          presets.map((preset) => this.#preset(preset)),
        ),
      ),
      section(
        "rulesets",
        h(
          "div.tw-grid",
          {},
          rulesets.map((ruleset) => this.#ruleset(ruleset)),
        ),
      ),
      section(
        "characters",
        characters.length ? h("div.tw-grid", {}, characters) : h("p.tw-muted", {}, t("setup.nobody")),
      ),
      paths.length > 0 &&
        section(
          "paths",
          h(
            "div.tw-grid",
            {},
            paths.map((input) =>
              h("div", { key: input.name }, this.#settings.draw(input, this.#found(input))),
            ),
          ),
        ),
      house.length > 0 && section("house", this.#settings.drawAll(house)),
    ];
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
  #ruleset({ name, label, summary, inputs }) {
    const on = this.#rulesets.has(name);
    const toggle = () => {
      if (!this.#rulesets.delete(name)) this.#rulesets.add(name);
      this.#redraw();
    };
    const options = on && this.#settings.drawAll(inputs);
    return h("div.tw-box", { key: name }, tick(label, on, toggle), text("small.tw-muted", summary), options);
  }

  /** @param {SetupForm["characters"][number] & {draft: Draft}} character */
  #character(character) {
    const { uuid, name, chosen, member, sheets, draft } = character;
    const toggle = (/** @type {boolean} */ on) => {
      character.chosen = on;
      this.#redraw();
    };
    const balances = chosen && draft.drawAll(this.#balances(sheets));
    return h(
      "div.tw-box",
      { key: uuid, role: "group", "aria-label": name },
      tick(name, chosen, toggle, member),
      balances && folded("balances", balances),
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
 * @param {string} name
 * @param {Child} content
 */
const section = (name, content) =>
  h("section", { key: name }, h("h2.tw-title", {}, t(`setup.${name}`)), content);

/**
 * @param {string} name
 * @param {Child} content
 */
const folded = (name, content) => h("details", {}, h("summary", {}, t(`setup.${name}`)), content);
