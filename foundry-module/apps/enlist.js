/**
 * @import { Input } from "../types.js"
 * @import { Link } from "../link/link.js"
 */
import { actorFact } from "../foundry/facts.js";
import { t } from "../foundry/settings.js";
import { text } from "../ui/elements.js";
import { Draft } from "../ui/inputs.js";
import { characterChoices } from "../ui/parts.js";
import { Window } from "./window.js";

/** Adds an actor to the table from its sheet. */
export class EnlistWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = { window: { title: "TABLEWARDEN.enlist.title" }, position: { width: 340 } };

  #draft = new Draft();
  #actor;

  /**
   * @param {Link} link
   * @param {Actor.Implementation} actor
   */
  constructor(link, actor) {
    super(link);
    this.#actor = actor;
  }

  /** @override */
  draw() {
    /** @type {Input} */
    const role = {
      name: "role",
      label: t("enlist.role"),
      type: "choice",
      value: this.#actor.hasPlayerOwner ? "pc" : "npc",
      choices: ["pc", "npc", "companion"].map((value) => ({ value, label: t(`enlist.${value}`) })),
    };
    /** @type {Input} */
    const master = {
      name: "master",
      label: t("enlist.master"),
      type: "choice",
      required: true,
      choices: characterChoices(this.link.view.parts),
    };
    const inputs = this.#draft.get(role) === "companion" ? [role, master] : [role];
    const enlist = async () => {
      const { watchList, status } = this.link;
      if (!watchList) throw new Error(t(`status.${status}`));
      const actor = actorFact(this.#actor, watchList, true);
      await this.link.ask(this.#draft.values(inputs, { kind: "enlist", actor, role: role.value }));
      await this.close();
    };
    const intro = text("p", t("enlist.intro", { name: this.#actor.token?.name || this.#actor.name }));
    return this.drawForm("enlist", [intro, this.#draft.drawAll(inputs)], enlist, t("enlist.add"));
  }
}
