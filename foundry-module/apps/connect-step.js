/**
 * @import { Pairing } from "../link/link.js"
 * @import { Input } from "../types.js"
 * @import { Child } from "../ui/elements.js"
 * @import { Window } from "./window.js"
 */

import { clipTitle } from "../foundry/facts.js";
import { checkpoint, installedAddress, t } from "../foundry/settings.js";
import { world } from "../foundry/world.js";
import { DEFAULT_ADDRESS } from "../link/address.js";
import {
  findService,
  isQuietlyReachable,
  pair,
  requestPairing,
  StepFailed,
  testHandshake,
  waitForService,
} from "../link/pairing.js";
import { button, h } from "../ui/elements.js";
import { Draft } from "../ui/inputs.js";
import { signal } from "../vendor/signals.js";

/** Set-up's first step. It finds the service and asks to pair, or else takes an address and a code. */
export class ConnectStep {
  /**
   * How the search stands, as a key under `search` in the language file.
   * `unasked`: the browser would prompt the GM, so it waits for their click.
   */
  #state = signal(/** @type {"idle" | "unasked" | "looking" | "code_needed" | "ended"} */ ("idle"));
  /** The number of the request that waits for Allow. */
  #number = signal(0);
  /** The connection test has passed. */
  #reached = signal(false);
  #entered = new Draft();
  #search = new AbortController();
  /** What the waiting request says of this browser and its world. */
  #asked = "";
  #window;
  #onPaired;

  /**
   * @param {Window} window
   * @param {(pairing: Pairing) => Promise<void>} onPaired
   */
  constructor(window, onPaired) {
    this.#window = window;
    this.#onPaired = onPaired;
    window.link.on("status", () => this.#followOtherTabs());
  }

  /** A GM who has used a server is sent to that one, and never to this computer. */
  get #usualAddress() {
    return this.#window.link.lastPairing?.address ?? installedAddress() ?? DEFAULT_ADDRESS;
  }

  /** Starts to look for the service, unless that would make the browser prompt the GM. */
  async start() {
    const { rendered, link } = this.#window;
    if (!game.user.isGM || !rendered) return;
    if (link.refusal?.code === "storage") this.#restart("ended"); // A lost ledger's world may pair anew.
    if (!link.mustPair) return;
    const { signal } = this.#restart("idle");
    const quiet = await isQuietlyReachable(this.#usualAddress, location);
    if (signal.aborted) return;
    if (quiet) this.#ask(this.#usualAddress);
    else this.#state.value = "unasked";
  }

  /** Stops looking, and withdraws any request. */
  stop() {
    this.#restart("idle");
  }

  /** Once another tab has paired this world, allowing this one's request too would make a second table. */
  #followOtherTabs() {
    if (!this.#asked || this.#asked === JSON.stringify(this.#introduction())) return;
    const { pairing } = this.#window.link;
    if (pairing) this.#window.attempt(() => this.#use(pairing));
    else this.start();
  }

  /** @param {"idle" | "looking" | "ended"} state */
  #restart(state) {
    this.#search.abort();
    this.#search = new AbortController();
    this.#state.value = state;
    this.#number.value = 0;
    this.#asked = "";
    this.#reached.value = false;
    return this.#search;
  }

  /**
   * Waits for the service and then for Allow. The form stays usable meanwhile.
   * @param {string} typed
   * @returns {Promise<void>}
   */
  async #ask(typed) {
    const { signal } = this.#restart("looking");
    try {
      const address = await waitForService(typed, location, signal);
      const introduction = this.#introduction();
      const token = await requestPairing(WebSocket, address, introduction, signal, (number) => {
        this.#number.value = number;
        this.#asked = JSON.stringify(introduction);
      });
      this.#asked = "";
      await this.#onPaired({ address, token });
      this.stop();
    } catch (error) {
      if (signal.aborted) return;
      const step = error instanceof StepFailed && error.step;
      if (step === "down" && this.#asked) return this.#ask(typed); // The request went with the service.
      this.#restart("ended");
      if (step === "code_needed") this.#state.value = "code_needed";
      else this.#window.problem.value = this.#window.explain(/** @type {Error} */ (error));
    }
  }

  /** @param {string} typed */
  async #findAndAsk(typed) {
    this.#ask(await findService(typed, location));
  }

  #introduction() {
    return {
      label: clipTitle(t("setup.label", { name: game.user.name })),
      world: world.describe(),
      table: checkpoint()?.table ?? null,
      token: this.#window.link.lastPairing?.token,
    };
  }

  /**
   * @param {string} typed
   * @param {string} code Without one, a browser keeps the token that it has, or asks to pair.
   */
  async #connect(typed, code) {
    this.#reached.value = false;
    const { mustPair, pairing } = this.#window.link;
    if (!code && mustPair) return this.#findAndAsk(typed);
    const address = await findService(typed, location);
    const token = code ? await pair(WebSocket, address, { code, ...this.#introduction() }) : pairing?.token;
    if (!token) throw new StepFailed("bad_code");
    this.#entered.clear();
    await this.#use({ address, token });
  }

  /**
   * A service that does not know a kept token may still take a request.
   * @param {Pairing} pairing
   */
  #use(pairing) {
    this.stop();
    return this.#onPaired(pairing).finally(() => this.start());
  }

  /** @param {string} typed */
  async #test(typed) {
    this.#reached.value = false;
    await testHandshake(WebSocket, await findService(typed, location));
    this.#reached.value = true;
  }

  /** @param {Child} extras More buttons for the foot. */
  draw(extras) {
    return this.#number.value ? this.#drawRequest() : this.#drawForm(extras);
  }

  #drawRequest() {
    return [
      h(
        "div.tw-body.tw-pairing",
        { role: "status" },
        h("p", {}, t("search.allow")),
        h("p.tw-pairing-number", {}, this.#number.value),
        h("p.tw-muted", {}, t("search.start_page")),
      ),
      h(
        "div.tw-foot",
        {},
        button(t("search.use_code"), () => this.#restart("ended"), { class: "tw-link" }),
      ),
    ];
  }

  /** @param {Child} extras */
  #drawForm(extras) {
    const window = this.#window;
    /** @type {Input[]} */
    const inputs = [{ name: "address", value: this.#usualAddress, required: true }, { name: "code" }].map(
      (input) => ({
        ...input,
        type: "text",
        label: t(`setup.${input.name}`),
        hint: t(`setup.${input.name}_hint`),
      }),
    );
    const [address, code] = inputs.map((input) => String(this.#entered.get(input)).trim());
    const fields = [
      this.#drawSearch(address),
      h("p", {}, t("setup.intro")),
      this.#entered.drawAll(inputs),
      this.#reached.value && h("p.tw-notice.tw-good", { role: "status" }, t("setup.reached")),
    ];
    const others = [button(t("setup.test"), () => window.attempt(() => this.#test(address))), extras];
    const connect = () => this.#connect(address, code);
    return window.drawForm("connect", fields, connect, t("setup.connect"), others);
  }

  /** @param {string} address */
  #drawSearch(address) {
    const state = this.#state.value;
    if (state === "idle") return null;
    const ask = () => this.#window.attempt(() => this.#findAndAsk(address));
    return h(
      "div.tw-box.tw-search",
      { "aria-live": "polite", "data-search": state },
      h("p", {}, t(`search.${state}`)),
      state === "unasked" && button(t("search.look"), ask, { class: "tw-primary" }),
      state === "ended" && button(t("search.again"), ask),
    );
  }
}
