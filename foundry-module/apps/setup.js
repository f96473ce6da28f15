/**
 * @import { Link, Pairing } from "../link/link.js"
 * @import { SetupForm } from "../protocol.js"
 * @import { Json } from "../types.js"
 * @import { Child } from "../ui/elements.js"
 * @typedef {{draft?: Json, lines: string[], warnings: string[], tokens?: string}} Preview
 */

import { actorFact, ourFlags } from "../foundry/facts.js";
import { leave } from "../foundry/leave.js";
import { store, t } from "../foundry/settings.js";
import { failureOf, StepFailed } from "../link/pairing.js";
import { button, h, text } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";
import { ConnectStep } from "./connect-step.js";
import { SelfCheckWindow } from "./self-check.js";
import { TableForm } from "./table-form.js";
import { Window } from "./window.js";

const STEPS = /** @type {const} */ (["connect", "choose", "confirm"]);

/** Set-up in three steps: connect, choose the rules and characters, confirm what is written. */
export class SetupWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-setup",
    window: { title: "TABLEWARDEN.setup.title", resizable: true },
    position: { width: 580, left: 480, top: 40 },
  };

  #step = signal(/** @type {(typeof STEPS)[number]} */ ("connect"));
  #connectStep = new ConnectStep(this, (pairing) => this.#connect(pairing));
  #form = signal(/** @type {TableForm | null} */ (null));
  #preview = signal(/** @type {Preview} */ ({ lines: [], warnings: [] }));
  #selfCheck = new SelfCheckWindow(this.link);

  /** @param {Link} link */
  constructor(link) {
    super(link);
    this.followRules(() => this.#reload());
    Hooks.on("updateActor", (actor) => {
      if (this.rendered && this.#form.value?.showsSheetOf(actor)) this.refresh(() => this.#reload());
    });
  }

  /** @override */
  async open() {
    const fresh = !this.rendered;
    if (fresh) this.#go("connect");
    await super.open();
    if (!fresh) return;
    if (this.link.pairing) await this.attempt(() => this.#load());
    await this.#connectStep.start();
  }

  /** @override */
  _onClose() {
    super._onClose();
    this.#connectStep.stop();
  }

  /**
   * @override
   * @param {Error} error
   */
  explain(error) {
    if (!(error instanceof StepFailed)) return error.message;
    return [t(`problem.${error.step}`, { origin: location.origin }), error.message].join("\n").trim();
  }

  /** @override */
  draw() {
    const steps = STEPS.map((step) =>
      h("li", { "aria-current": step === this.#step.value ? "step" : undefined }, t(`setup.${step}`)),
    );
    const page = {
      connect: () => this.#connectStep.draw(this.#extras()),
      choose: () => this.#drawChoose(),
      confirm: () => this.#drawConfirm(),
    }[this.#step.value]();
    return [h("div.tw-top", {}, h("ol.tw-steps", {}, steps)), page];
  }

  /** @param {(typeof STEPS)[number]} step */
  #go(step) {
    this.#step.value = step;
    this.problem.value = "";
  }

  #drawChoose() {
    const preview = () => this.#showPreview();
    const others = [button(t("setup.connection"), () => this.#go("connect")), this.#extras()];
    return this.drawForm("choose", this.#form.value?.draw(), preview, t("setup.preview"), others);
  }

  #drawConfirm() {
    const { lines, warnings } = this.#preview.value;
    const fields = [
      // Warnings come first, since a long list would push them out of sight while Confirm stays in it.
      warnings.map((warning) => text("p.tw-notice", warning)),
      h("p", {}, t(lines.length ? "setup.will_write" : "setup.no_change")),
      lines.length > 0 &&
        h(
          "ul.tw-box",
          {},
          lines.map((line) => text("li", line)),
        ),
    ];
    const back = button(t("setup.back"), () => this.#go("choose"));
    return this.drawForm("confirm", fields, () => this.#write(), t("setup.confirm"), back);
  }

  /** @returns {Child} */
  #extras() {
    const link = { class: "tw-link" };
    return [
      button(t("check.open"), () => this.#selfCheck.focus(), link),
      this.link.direct && button(t("leave.open"), () => this.attempt(() => this.#leave()), link),
    ];
  }

  /** @param {Pairing} pairing */
  async #connect(pairing) {
    store.set("quiet", null);
    this.link.connect(pairing);
    await this.link.attemptFinished();
    // The panel asks the GM to resolve a conflict.
    if (this.link.conflict) await this.close();
    else await this.#load();
  }

  async #load() {
    const { pcTypes } = this.#watchList();
    const actors = game.actors.filter(
      (actor) => actor.hasPlayerOwner || pcTypes.includes(actor.type) || Boolean(ourFlags(actor).mirror),
    );
    this.#form.value = new TableForm(await this.#describe(actors), {
      openingBalances: (actor) =>
        this.attempt(async () => (await this.#describe([actor])).characters[0].sheets),
      edit: (ruleset) => this.visit("rules", ruleset),
    });
    this.#go("choose");
  }

  /** The editor saves rules while set-up is open, and a draft from before would turn them off again. */
  async #reload() {
    const form = this.#form.value;
    if (!form || this.#step.value === "connect" || !this.link.direct) return;
    const choiceChanged = await form.reload((actors) => this.#describe(actors));
    if (choiceChanged && this.#step.value === "confirm") this.#go("choose");
  }

  /** @param {Actor.Implementation[]} actors */
  async #describe(actors) {
    const facts = actors.map((actor) => actorFact(actor, this.#watchList()));
    return /** @type {SetupForm} */ (await this.link.ask({ kind: "setup", actors: facts }));
  }

  #previewTokens() {
    return this.#form.value?.tokenChoices.map((choice) => choice.preview()) ?? [];
  }

  async #showPreview() {
    const draft = this.#form.value?.result(this.#watchList());
    const tokens = this.#previewTokens();
    const parts = [await this.link.ask({ kind: "configure", draft, preview: true }), ...tokens];
    this.#preview.value = {
      draft,
      lines: parts.flatMap(({ lines }) => lines),
      warnings: parts.flatMap(({ warnings }) => warnings),
      tokens: JSON.stringify(tokens),
    };
    this.#go("confirm");
  }

  /** Players can edit a token's sheet while the GM reads, and linking must discard only what was shown. */
  async #write() {
    if (JSON.stringify(this.#previewTokens()) !== this.#preview.value.tokens) {
      await this.#showPreview();
      throw new Error(t("setup.changed"));
    }
    for (const choice of this.#form.value?.tokenChoices ?? []) await choice.apply();
    await this.link.ask({ kind: "configure", draft: this.#preview.value.draft, preview: false });
    await this.close();
  }

  #watchList() {
    const { direct, watchList, refusal } = this.link;
    if (direct && watchList) return watchList;
    throw refusal ? failureOf(refusal) : new StepFailed("down");
  }

  async #leave() {
    const window = { title: t("leave.title") };
    const content = `<p>${t("leave.question")}</p>`;
    if (!(await foundry.applications.api.DialogV2.confirm({ window, content }))) return;
    await leave(this.link);
    store.set("quiet", true);
    ui.notifications.info(t("leave.done"));
    await this.close();
  }
}
