/**
 * @import { Answer, Json } from "../types.js"
 * @import { World } from "./world.js"
 * @typedef {object} Channel
 * @property {() => string} obstacle Why nothing can be sent now, or the empty string.
 * @property {(frame: Json) => void} send
 * @property {() => void} overdue A command has just become unconfirmed.
 * @property {(answer: Answer, command: Json, late: boolean) => void} answered
 * @typedef {object} Pending
 * @property {string} text The command as JSON, which is what makes two tries the same.
 * @property {boolean} unconfirmed
 * @property {number} tries How many frames have named it.
 * @property {Answer} [fault] The service failed on it, perhaps after recording it.
 * @property {Promise<Answer>} answer
 * @property {(answer: Answer) => void} settle
 * @property {ReturnType<typeof setTimeout>[]} timers
 */
import { newId } from "./ids.js";

const UNCONFIRMED_MS = 3_000;
export const COMMAND_LIFE_MS = 10_000;
/** Errors that can come after the ledger has the command. */
const MAY_HAVE_LANDED = ["internal", "storage"];

/** This tab's commands. Each keeps its id until it is answered, through a reload too. */
export class Commands {
  /** @type {Map<string, Pending>} */
  #pending = new Map();
  /** @type {((value?: unknown) => void)[]} */
  #onResume = [];
  #page;
  #channel;

  /**
   * @param {Pick<World, "t" | "store">} page
   * @param {Channel} channel
   */
  constructor(page, channel) {
    this.#page = page;
    this.#channel = channel;
    for (const [id, text] of Object.entries(this.#stored())) {
      Object.assign(this.#addPending(id, text), { unconfirmed: true, tries: 1 });
    }
  }

  get unconfirmed() {
    return [...this.#pending.values()].filter((pending) => pending.unconfirmed).length;
  }

  /**
   * Sends now or not at all, and resolves within three seconds. An equal command that is
   * unconfirmed is tried again under its own id, so that it is charged once.
   * @param {Json} command
   * @param {{separate?: boolean}} options Without `separate`, an equal command that has only just
   *   been sent, as by a double click, also counts as the same one.
   * @returns {Promise<Answer>}
   */
  async send(command, { separate = false } = {}) {
    const text = JSON.stringify(command);
    const [earlier] = [...this.#pending]
      .filter(([, pending]) => pending.text === text && (pending.unconfirmed || !separate))
      .sort(([, a], [, b]) => a.tries - b.tries);
    const obstacle = this.#channel.obstacle();
    if (obstacle && earlier) return this.#markUnconfirmed(earlier[1]);
    if (obstacle) {
      const message = this.#page.t("command.unsent", { obstacle });
      const outdated = new Promise((resolve) => this.#onResume.push(resolve));
      return { result: "unavailable", message, outdated };
    }

    const id = earlier?.[0] ?? newId();
    const pending = earlier?.[1] ?? this.#addPending(id, text);
    this.#page.store.set("commands", { ...this.#stored(), [id]: text });
    pending.tries++;
    this.#channel.send({ type: "command", id, command });
    return new Promise((resolve) => {
      pending.answer.then(resolve);
      pending.timers.push(setTimeout(() => resolve(this.#markUnconfirmed(pending)), UNCONFIRMED_MS));
    });
  }

  /** Commands can be sent again. */
  resume() {
    for (const resolve of this.#onResume.splice(0)) resolve();
    this.#lookUp([...this.#pending.keys()]);
  }

  /**
   * Asks what became of commands. The service then refuses any of them that has yet to arrive.
   * @param {string[]} ids
   */
  #lookUp(ids) {
    if (this.#channel.obstacle()) return;
    for (const [id, pending] of this.#pending) {
      if (!ids.includes(id)) continue;
      pending.tries++;
      this.#channel.send({ type: "lookup", id });
    }
  }

  /**
   * An error is about one frame. It settles a command only if no other frame can have landed it,
   * and a former writer's refusal says nothing of what the present one did with the same packet.
   * @param {string} id
   * @param {{code: string, message: string}} error
   */
  fail(id, { code, message }) {
    const pending = this.#pending.get(id);
    if (pending?.tries !== 1 || code === "not_writer") return;
    if (MAY_HAVE_LANDED.includes(code)) {
      pending.fault = { result: code, message };
      this.#lookUp([id]);
    } else this.settle(id, { result: code, message });
  }

  /**
   * @param {string} id
   * @param {Answer} answer
   */
  settle(id, answer) {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    this.#page.store.set("commands", { ...this.#stored(), [id]: undefined });
    pending.timers.forEach(clearTimeout);
    const outcome = answer.result === "expired" ? (pending.fault ?? answer) : answer;
    pending.settle(outcome);
    this.#channel.answered(outcome, JSON.parse(pending.text), pending.unconfirmed);
  }

  /**
   * @param {string} id
   * @param {string} text
   */
  #addPending(id, text) {
    const pending = /** @type {Pending} */ ({ text, unconfirmed: false, tries: 0 });
    pending.timers = [];
    pending.answer = new Promise((resolve) => {
      pending.settle = resolve;
    });
    this.#pending.set(id, pending);
    this.#lookUpLater(id, pending);
    return pending;
  }

  /**
   * A look-up can be lost as a command can, so it is repeated.
   * @param {string} id
   * @param {Pending} pending
   */
  #lookUpLater(id, pending) {
    const again = () => {
      this.#lookUpLater(id, pending);
      this.#lookUp([id]);
    };
    pending.timers[0] = setTimeout(again, COMMAND_LIFE_MS);
  }

  /** @param {Pending} pending */
  #markUnconfirmed(pending) {
    pending.unconfirmed = true;
    this.#channel.overdue();
    const message = this.#page.t("command.unconfirmed");
    return { result: "unconfirmed", message, later: pending.answer };
  }

  /** @returns {Record<string, string>} Read anew each time: the user's other tabs share it. */
  #stored() {
    return this.#page.store.get("commands") ?? {};
  }
}
