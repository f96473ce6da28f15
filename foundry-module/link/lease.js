/** @import { Json } from "../types.js" */
import { Unanswered } from "./questions.js";

/** For how long a confirmation that this tab holds the lease may be trusted. */
const TRUSTED_MS = 2_000;
/** How long a new writer waits: the last writer's trust, and the time for its last write to land. */
const HANDOVER_MS = TRUSTED_MS + 1_000;

/**
 * One tab's right to write to the world, from when the service grants it until it ends.
 *
 * Foundry lets the last write win, and a tab that slept or lost its network does not know that
 * it was replaced. So each write needs a recent confirmation from the service, and a new writer
 * waits until the last writer's confirmation has run out.
 */
export class Lease {
  ended = false;
  /** The ledger's latest entry, as far as this tab has been told. */
  latestEntry = 0;
  #began = Date.now();
  #confirmed = -Infinity;
  #ask;

  /** @param {(question: Json) => Promise<Json>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /**
   * Asks a question that only the writer gets a reply to, so a reply confirms the lease.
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
    while (!this.ended && Math.abs(Date.now() - this.#confirmed) > TRUSTED_MS) {
      await this.ask({ kind: "lease" }).catch((error) => {
        throw new Unanswered(error.message);
      });
    }
    if (this.ended) throw new Unanswered();
  }

  /** Like `confirm`, for a write that builds on what a former writer may still be changing. */
  async confirmAfterHandover() {
    const elapsed = Math.max(0, Date.now() - this.#began); // The clock may have been set back.
    const wait = HANDOVER_MS - elapsed;
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    await this.confirm();
  }
}
