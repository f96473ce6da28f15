/** @import { Input } from "../types.js" */
import { t } from "../foundry/settings.js";
import { differences, linkTokens, needsLinking, unlinkedTokens } from "../foundry/tokens.js";
import { Draft } from "../ui/inputs.js";

const LEAVE = "leave";
const MAX_DIFFERENCES = 12;

/** Set-up's question about one PC whose tokens are not linked: whether to link them, and which sheet stays. */
export class TokenChoice {
  #actor;
  #entered;

  /**
   * @param {Actor.Implementation} actor
   * @param {() => void} onChange
   */
  constructor(actor, onChange) {
    this.#actor = actor;
    this.#entered = new Draft(onChange);
  }

  /** The actor whose sheet the character will have. */
  get sheet() {
    return this.#kept() ?? this.#actor;
  }

  draw() {
    return needsLinking(this.#actor) && this.#entered.draw(this.#input());
  }

  /** @returns {{lines: string[], warnings: string[]}} */
  preview() {
    const actor = this.#actor;
    const { name } = actor;
    if (!needsLinking(actor)) return { lines: [], warnings: [] };
    const kept = this.#kept();
    if (!kept) return { lines: [], warnings: [t("tokens.left", { name })] };
    const lines = [t("tokens.linked", { name, count: unlinkedTokens(actor).length })];
    const warnings = [actor, ...this.#tokenActors()].flatMap((lost) => {
      const all = differences(lost, kept);
      if (!all.length) return [];
      const count = all.length - MAX_DIFFERENCES;
      const listed = [...all.slice(0, MAX_DIFFERENCES), ...(count > 0 ? [t("tokens.more", { count })] : [])];
      const heading = t(lost.token ? "tokens.token_changes" : "tokens.sidebar_changes", place(lost));
      return [heading, ...listed].join("\n");
    });
    return { lines, warnings };
  }

  async apply() {
    const kept = needsLinking(this.#actor) && this.#kept();
    if (kept) await linkTokens(this.#actor, kept);
  }

  #tokenActors() {
    return unlinkedTokens(this.#actor).flatMap((token) => token.actor ?? []);
  }

  /** Undefined when the tokens are to stay as they are. */
  #kept() {
    const chosen = this.#entered.get(this.#input());
    return [this.#actor, ...this.#tokenActors()].find(({ uuid }) => uuid === chosen);
  }

  /** @returns {Input} */
  #input() {
    const { uuid } = this.#actor;
    const own = this.#tokenActors().filter((actor) => differences(actor, this.#actor).length);
    return {
      name: "tokens",
      type: "choice",
      label: t("tokens.label"),
      hint: t(own.length ? "tokens.differ" : "tokens.alike"),
      value: own.length ? LEAVE : uuid,
      choices: [
        ...own.map((actor) => ({ value: actor.uuid, label: t("tokens.keep_token", place(actor)) })),
        { value: uuid, label: t(own.length ? "tokens.keep_sidebar" : "tokens.link") },
        { value: LEAVE, label: t("tokens.leave") },
      ],
    };
  }
}

/** @param {Actor.Implementation} actor */
const place = ({ name, token }) => ({ name: token?.name || name, scene: token?.parent?.name ?? "" });
