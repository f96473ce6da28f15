/** @import { Link } from "../link/link.js" */
import { ID, store, t } from "../foundry/settings.js";
import { isLocal } from "../link/address.js";
import { older, serviceVersion, VERSION, versionAt } from "../link/release.js";
import { button, h } from "../ui/elements.js";
import { signal } from "../vendor/signals.js";
import { Window } from "./window.js";

/** How a service turns away a module that it does not understand. */
const MISUNDERSTOOD = ["version", "malformed"];

/** The module's version as Foundry now has it on disk. */
const installedVersion = () => versionAt(new URL("../module.json", import.meta.url).href);

/** Tells a GM which of the module and the service is older, and updates the module where it can. */
export class UpdateWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "tablewarden-update",
    window: { title: "TABLEWARDEN.update.title" },
    position: { width: 440 },
  };

  /** The service's version, which is not the module's. */
  #service = signal("");
  /** What mends it, as a key under `update` in the language file. */
  #remedy = signal(/** @type {"install" | "reload" | "by_hand" | "service"} */ ("by_hand"));
  /** @type {string | undefined} The refusal that was last looked into. */
  #refusal;

  /** @param {Link} link */
  constructor(link) {
    super(link);
    link.on("welcome", ({ version, installs_module }) => this.#compare(version, installs_module));
    link.on("status", () => this.#onStatus());
  }

  /** Foundry loads new code at a reload, but new stylesheets only once it has read the manifest again. */
  static remindToRestart() {
    if (game.modules.get(ID).version !== VERSION) ui.notifications.info(t("update.restart"));
  }

  async #onStatus() {
    const { refusal, pairing } = this.link;
    if (!refusal || !pairing || refusal.message === this.#refusal) return;
    this.#refusal = refusal.message;
    const version = MISUNDERSTOOD.includes(refusal.code) && (await serviceVersion(pairing.address));
    if (version) await this.#compare(version, false);
  }

  /**
   * @param {string} service
   * @param {boolean} installs It can install its module in the Foundry on its own computer.
   */
  async #compare(service, installs) {
    const isNews = service !== this.#service.value;
    this.#service.value = service;
    const which = older(service);
    if (!which) {
      if (this.rendered) await this.close();
      return;
    }
    if (which === "service") this.#remedy.value = "service";
    else if ((await installedVersion()) === service) this.#remedy.value = "reload";
    else this.#remedy.value = installs && isLocal(location.hostname) ? "install" : "by_hand";
    const isSkipped = this.link.direct && store.get("skipped_update") === this.#pair;
    if (isNews && !isSkipped) await this.open();
  }

  get #pair() {
    return `${VERSION} ${this.#service.value}`;
  }

  async #install() {
    await this.link.ask({ kind: "install_module" });
    if ((await installedVersion()) === this.#service.value) return location.reload();
    this.#remedy.value = "by_hand";
    throw new Error(t("update.elsewhere"));
  }

  async #skip() {
    store.set("skipped_update", this.#pair);
    await this.close();
  }

  /** @override */
  draw() {
    const remedy = this.#remedy.value;
    const facts = {
      module: VERSION,
      service: this.#service.value,
      address: this.link.pairing?.address ?? "",
    };
    const primary = { class: "tw-primary tw-end", "aria-disabled": String(this.busy.value) };
    return [
      h(
        "div.tw-body",
        {},
        h("p", {}, h("b", {}, t(remedy === "service" ? "update.old_service" : "update.old_module", facts))),
        h("p", {}, t(`update.${remedy}`, facts)),
        h("p.tw-muted", {}, t(this.link.direct ? "update.plays_on" : "update.needed")),
        this.drawProblem(),
      ),
      h(
        "div.tw-foot",
        {},
        this.link.direct && button(t("update.skip"), () => this.#skip(), { class: "tw-link" }),
        remedy === "install" && button(t("update.now"), () => this.attempt(() => this.#install()), primary),
        remedy === "reload" && button(t("panel.reload"), () => location.reload(), primary),
      ),
    ];
  }
}
