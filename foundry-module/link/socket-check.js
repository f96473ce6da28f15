/**
 * @import { World } from "./world.js"
 * @typedef {"no_sender" | "no_recipients"} SocketFault
 */

/**
 * Checks two things that the relay needs of Foundry's module socket, and that Foundry does not
 * promise: it names each packet's sender, and it delivers a packet to its recipients alone.
 *
 * Only a bystander can see the second one fail. So the writer sends decoys before it says that it
 * is there, a tab that gets another user's packet sends no frame, and the writer passes nothing to
 * a user who has sent no frame. A player who lies about the decoys exposes only their own view.
 */
export class SocketCheck {
  /** @type {SocketFault | null} What this tab has seen for itself. It then uses the socket no more. */
  fault = null;

  /** @type {Map<string, boolean>} By user: whether their tab found the socket sound. */
  #verdicts = new Map();
  #world;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
  }

  /** @returns {SocketFault | null} This tab's fault, or one that a user who is online has reported. */
  get problem() {
    const reported = this.#world.users().some(({ id, active }) => active && this.#verdicts.get(id) === false);
    return this.fault ?? (reported ? "no_recipients" : null);
  }

  /** Two users, each of whom gets a decoy. Every tab is then a bystander to at least one. */
  decoyRecipients() {
    const [first, second] = this.#world.users();
    return second ? [first.id, second.id] : [];
  }

  /**
   * A player could misaddress a packet on purpose, so only a GM's counts.
   * @param {string[]} to
   * @param {unknown} sender
   * @param {boolean} fromGm
   * @returns {boolean} Whether this packet is the first to show a fault.
   */
  inspect(to, sender, fromGm) {
    if (this.fault) return false;
    if (typeof sender !== "string") this.fault = "no_sender";
    else if (fromGm && !to.includes(this.#world.user.id)) this.fault = "no_recipients";
    return Boolean(this.fault);
  }

  /**
   * @param {string} user
   * @param {boolean} sound
   */
  record(user, sound) {
    this.#verdicts.set(user, sound);
  }

  /** @param {string} user */
  maySendTo(user) {
    return !this.fault && this.#verdicts.get(user) === true;
  }
}
