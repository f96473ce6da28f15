/**
 * @import { Link } from "../link/link.js"
 * @import { Host } from "../ui/offers.js"
 */
import { mirroredView } from "../foundry/balances.js";
import { store, t } from "../foundry/settings.js";
import { button, h, text } from "../ui/dom.js";
import { Panel } from "../ui/panel.js";
import { partsOf, waitingCount } from "../ui/parts.js";
import { ConflictChoices } from "./conflict.js";
import { ReviewWindow } from "./review.js";
import { Window } from "./window.js";

const MENDED_IN_SETUP = ["unpaired", "refused", "left", "no_sender", "no_recipients"];

/** The panel in a Foundry window, with the state of the link around it. */
export class PanelWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-panel",
    window: { title: "Tablewarden", resizable: true },
    position: { width: 360, left: 110, top: 60 },
  };

  /** Outlives the window's element, so that closing the window loses no draft. */
  #root = document.createElement("div");
  #panel;
  #link;
  #openSetup;
  #review;
  #choices;

  /**
   * @param {Link} link
   * @param {Host} host
   * @param {() => unknown} openSetup
   */
  constructor(link, host, openSetup) {
    super({ position: store.get("position") ?? {} });
    this.#link = link;
    this.#openSetup = openSetup;
    this.#panel = new Panel(this.#root, host);
    this.#review = new ReviewWindow(link);
    this.#choices = new ConflictChoices(link, this);
    Hooks.on("updateActor", () => void (link.view.parts.table || this.redraw()));
    let queued = false;
    link.on("status", (status) => {
      if ((link.conflict || status === "behind") && !this.rendered) this.open();
      if (queued) return;
      queued = true;
      queueMicrotask(() => {
        queued = false;
        this.redraw();
      });
    });
  }

  /** Opens unless this user closed it last time. */
  async restore() {
    if (!store.get("closed")) await this.open();
  }

  async toggle() {
    await (this.rendered ? this.close() : this.focus());
  }

  /** @override */
  async open() {
    store.set("closed", null);
    await super.open();
    this.redraw();
  }

  /**
   * Foundry closes every window on Escape, which is no wish to keep this one closed.
   * @override
   * @param {{closeKey?: boolean}} options
   */
  async close(options = {}) {
    const { left, top, width } = this.position;
    store.set("position", { left, top, width });
    if (!options.closeKey) store.set("closed", true);
    return super.close(options);
  }

  /** @override */
  redraw() {
    if (!this.rendered) return;
    super.redraw();
    const { view, status } = this.#link;
    const body = this.element?.querySelector(".tw-body");
    if (body && !body.contains(this.#root)) body.append(this.#root);
    this.#panel.show(view.parts.table ? view.parts : mirroredView(), status !== "live");
    const count = waitingCount(view.parts);
    const title = this.element?.querySelector(".window-title");
    if (title) title.textContent = count ? `Tablewarden (${count})` : "Tablewarden";
  }

  /** @override */
  draw() {
    const { status, direct } = this.#link;
    const link = { class: "tw-link" };
    const label = t(status === "live" ? "panel.connected" : "panel.offline");
    return [
      h("div.tw-top", {}, this.#notices(), this.drawProblem()),
      h("div.tw-body", { foreign: true, tabindex: 0, role: "group", "aria-label": t("panel.title") }),
      h(
        "div.tw-foot",
        {},
        h("span.tw-status", { role: "status", "data-status": status }, label),
        button(t("panel.review"), () => (direct ? this.#visit("review") : this.#review.focus()), link),
        direct && button(t("panel.console"), () => this.#visit("console"), link),
        game.user.isGM && button(t("panel.setup"), this.#openSetup, link),
      ),
    ];
  }

  #notices() {
    const { status, conflict, refusal, commands, view, relay } = this.#link;
    const { problem } = relay.check;
    const count = commands.unconfirmed;
    const unready = status === "live" && partsOf(view.parts, "table")[0]?.ready === false;
    const words = conflict?.message ?? (status === "refused" ? refusal?.message : "");
    return [
      status !== "live" &&
        text(status === "connecting" ? "p.tw-muted" : "p.tw-notice", words || t(`status.${status}`)),
      game.user.isGM &&
        problem &&
        problem !== status &&
        h("p.tw-notice", { key: "socket" }, t(`status.${problem}`)),
      this.#choices.draw(),
      status === "behind" && button(t("panel.reload"), () => location.reload(), { class: "tw-primary" }),
      unready && text("p.tw-notice.tw-good", t("panel.unready")),
      game.user.isGM &&
        (unready || MENDED_IN_SETUP.includes(status)) &&
        button(t("panel.start"), this.#openSetup, { class: "tw-primary" }),
      count > 0 && h("p.tw-notice", { key: "unconfirmed" }, t("panel.unconfirmed", { count })),
    ];
  }

  /** @param {"console" | "review"} page */
  #visit(page) {
    this.attempt(async () => {
      const { path } = await this.#link.ask({ kind: "console", page });
      window.open(this.#link.pairing?.address + path.replace(/^\//, ""), "_blank", "noopener");
    });
  }
}
