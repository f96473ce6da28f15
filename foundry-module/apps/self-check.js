/** @import { Link } from "../link/link.js" */
import { t } from "../foundry/settings.js";
import { h } from "../ui/dom.js";
import { Window } from "./window.js";

/** Runs the self-check, and shows its report ready to copy. */
export class SelfCheckWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-self-check",
    window: { title: "TABLEWARDEN.check.title" },
    position: { width: 600 },
  };

  #report = "";
  #link;

  /** @param {Link} link */
  constructor(link) {
    super();
    this.#link = link;
  }

  /** @override */
  async open() {
    await super.open();
    await this.attempt(async () => {
      const { selfCheck } = await import("../foundry/self-check.js");
      this.#report = await selfCheck(this.#link);
    });
  }

  /** @override */
  draw() {
    const value = this.busy && !this.#report ? t("check.running") : this.#report;
    const report = h("textarea.tw-report", {
      readonly: true,
      rows: 16,
      value,
      "aria-label": t("check.report"),
    });
    const copy = () => game.clipboard.copyPlainText(this.#report);
    return this.drawForm("report", [h("p", {}, t("check.intro")), report], copy, t("check.copy"));
  }
}
