/** @import { Json } from "../types.js" */
import { newId } from "./ids.js";

const PATIENCE_MS = 20_000;

/** No reply came, so the question may be worth asking again. */
export class Unanswered extends Error {}

/** Questions to the service that wait for their replies. */
export class Questions {
  /** @type {Map<string, (outcome: Json | Error) => void>} */
  #waiting = new Map();
  #send;
  #silence;

  /**
   * @param {(frame: Json) => void} send
   * @param {() => string} silence What to say when no reply comes.
   */
  constructor(send, silence) {
    this.#send = send;
    this.#silence = silence;
  }

  /**
   * @param {Json} question
   * @returns {Promise<Json>}
   */
  ask(question) {
    const id = newId();
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => this.abandon([id]), PATIENCE_MS);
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
    for (const id of ids) this.settle(id, new Unanswered(this.#silence()));
  }
}
