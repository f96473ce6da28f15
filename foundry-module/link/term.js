/** @import { Json } from "../types.js" */
import { Unanswered } from "./questions.js";

/** For how long the service's word that this tab is the writer may be trusted. */
const TRUSTED_MS = 2_000;
/** That, and the time for a last write to land. */
const HANDOVER_MS = TRUSTED_MS + 1_000;

/**
 * One tab's time as the writer.
 *
 * Foundry lets the last write win, and a tab that slept or lost its network does not know that
 * it was replaced. So a writer needs the service's recent word for each write, and a new writer
 * outwaits any word that the last one had.
 */
export class Term {
  over = false;
  /** The ledger's latest entry, as far as this tab has been told. */
  latest = 0;
  #began = Date.now();
  #confirmed = -Infinity;
  #ask;

  /** @param {(question: Json) => Promise<Json>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /**
   * Asks a question that only the writer gets a reply to.
   * @param {Json} question
   */
  async ask(question) {
    const asked = Date.now();
    const reply = await this.#ask(question);
    this.#confirmed = asked;
    return reply;
  }

  /** Await this just before a write. It throws `Unanswered` if the tab may no longer write. */
  async confirm() {
    while (!this.over && Math.abs(Date.now() - this.#confirmed) > TRUSTED_MS) {
      await this.ask({ kind: "lease" }).catch((error) => {
        throw new Unanswered(error.message);
      });
    }
    if (this.over) throw new Unanswered();
  }

  /** Like `confirm`, for a write that builds on what a former writer may still be changing. */
  async confirmAlone() {
    const wait = Math.min(this.#began - Date.now(), 0) + HANDOVER_MS;
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    await this.confirm();
  }
}
