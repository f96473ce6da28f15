import { t } from "../foundry/settings.js";
import { h } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";
import { Window } from "./window.js";

/** Runs the self-check, and shows its report ready to copy. */
export class SelfCheckWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-self-check",
    window: { title: "TABLEWARDEN.check.title" },
    position: { width: 600 },
  };

  #report = signal("");

  /** @override */
  async open() {
    await super.open();
    await this.attempt(async () => {
      const { selfCheck } = await import("../foundry/self-check.js");
      this.#report.value = await selfCheck(this.link);
    });
  }

  /** @override */
  draw() {
    const value = this.busy.value && !this.#report.value ? t("check.running") : this.#report.value;
    const report = h("textarea.tw-report", {
      readonly: true,
      rows: 16,
      value,
      "aria-label": t("check.report"),
    });
    const copy = () => game.clipboard.copyPlainText(this.#report.value);
    return this.drawForm("report", [h("p", {}, t("check.intro")), report], copy, t("check.copy"));
  }
}
