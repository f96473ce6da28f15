/** @import { Json } from "../types.js" */
import { newId } from "./ids.js";

const TIMEOUT_MS = 20_000;

/** No reply came, so the question may be worth asking again. */
export class Unanswered extends Error {}

/** Questions to the service that wait for their replies. */
export class Questions {
  /** @type {Map<string, (outcome: Json | Error) => void>} */
  #waiting = new Map();
  #send;
  #noReplyText;

  /**
   * @param {(frame: Json) => void} send
   * @param {() => string} noReplyText What to say when no reply comes.
   */
  constructor(send, noReplyText) {
    this.#send = send;
    this.#noReplyText = noReplyText;
  }

  /**
   * @param {Json} question
   * @returns {Promise<Json>}
   */
  ask(question) {
    const id = newId();
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => this.abandon([id]), TIMEOUT_MS);
      this.#waiting.set(id, (outcome) => {
        clearTimeout(deadline);
        this.#waiting.delete(id);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      });
      this.#send({ type: "ask", id, question });
    });
  }

  /**
   * @param {string} id
   * @param {Json | Error} outcome
   */
  settle(id, outcome) {
    this.#waiting.get(id)?.(outcome);
  }

  abandon(ids = [...this.#waiting.keys()]) {
    for (const id of ids) this.settle(id, new Unanswered(this.#noReplyText()));
  }
}
