/**
 * @import { Frame, Json } from "../protocol.js"
 * @import { Reading, World } from "./world.js"
 * @typedef {object} Ends
 * @property {() => Reading | null} writing What this tab reads from actors, if it is the writer.
 * @property {(frame: Json) => void} forward Takes another tab's frame to the service.
 * @property {(frame: Frame, current: boolean) => void} receive Takes a frame from this or a former writer.
 * @property {() => void} moved The writer has come, gone or changed.
 * @property {() => void} dismissed A GM is removing Tablewarden from the world.
 */
import { COMMAND_LIFE_MS } from "./commands.js";
import { newId } from "./ids.js";

/** A frame past the service's limit would cost the whole table its connection. */
const LONGEST_FRAME = 200_000;
const RELAYED_QUESTIONS = ["review", "enlist", "history", "undo"];

/**
 * The way to the service for tabs without a connection: Foundry's module socket, and the writer.
 *
 * A tab asks `who`, and the writer says `here` (and later `gone`). Frames then go `up` to the GMs
 * and `down` to the users whom they concern.
 */
export class Relay {
  /** @type {{tab: string, user: string, reading: Reading} | null} The writer, if it is another tab. */
  writer = null;

  #tab = newId();
  /** @type {Record<string, number>} How many views this tab has passed on to each user. */
  #passed = {};
  /** The number of the last view that came. */
  #received = 0;
  #world;
  #ends;

  /**
   * @param {World} world
   * @param {Ends} ends
   */
  constructor(world, ends) {
    this.#world = world;
    this.#ends = ends;
  }

  seek() {
    this.writer = null;
    this.#emit({ kind: "who" }, this.#active(true));
  }

  /** Says whether this tab is the writer. */
  announce(to = this.#active()) {
    const reading = this.#ends.writing();
    if (reading) this.writer = null;
    this.#emit(reading ? { kind: "here", reading } : { kind: "gone" }, to);
  }

  dismiss() {
    this.#emit({ kind: "leave" }, this.#active());
  }

  /** @param {Json} frame */
  up(frame) {
    this.#emit({ kind: "up", frame, at: this.#world.now() }, this.#active(true));
  }

  /**
   * @param {Json} frame
   * @param {string[]} to
   */
  down(frame, to) {
    const numbered = frame.type === "views" ? to : [];
    for (const user of numbered) this.#passed[user] = (this.#passed[user] ?? 0) + 1;
    const numbers = Object.fromEntries(numbered.map((user) => [user, this.#passed[user]]));
    this.#emit({ kind: "down", frame, numbers }, to);
  }

  usersChanged() {
    if (this.writer && !this.#active(true).includes(this.writer.user)) this.#moveTo(null);
  }

  /**
   * @param {Json} packet
   * @param {string} sender As Foundry's server reports it. Nothing in a packet says who sent it.
   */
  receive(packet, sender) {
    if (packet?.tab === this.#tab || !packet?.to?.includes?.(this.#world.user.id)) return;
    if (this.#ends.writing()) {
      if (packet.kind === "who") this.announce([sender]);
      if (packet.kind === "up") this.#forward(packet, sender);
    }
    if (!this.#world.users().some((user) => user.id === sender && user.gm)) return;
    const { kind, tab, reading } = packet;
    if (kind === "here") this.#moveTo({ tab, user: sender, reading });
    if (kind === "leave") this.#ends.dismissed();
    if (kind === "gone" && tab === this.writer?.tab) this.#moveTo(null);
    if (kind === "down") this.#take(packet);
  }

  /**
   * A view builds on the one before. After a lost one, or a lost `here`, the tab starts anew.
   * @param {Json} packet
   */
  #take({ tab, frame, numbers }) {
    const number = numbers?.[this.#world.user.id];
    const current = tab === this.writer?.tab;
    const follows = frame.views?.[0]?.whole || number <= this.#received + 1;
    if (number && current) this.#received = number;
    this.#ends.receive(frame, current);
    if (number && this.writer && !(current && follows)) this.seek();
  }

  /** @param {Relay["writer"]} writer */
  #moveTo(writer) {
    const moved = writer?.tab !== this.writer?.tab;
    this.writer = writer;
    if (moved) this.#ends.moved();
  }

  /**
   * @param {Json} packet
   * @param {string} user
   */
  #forward({ frame, at }, user) {
    const { type, id, command, question } = frame ?? {};
    const young = Math.abs(this.#world.now() - at) <= COMMAND_LIFE_MS;
    if (type === "refresh") this.#ends.forward({ type, user });
    else if (typeof id !== "string") return;
    else if (JSON.stringify(frame).length > LONGEST_FRAME) {
      const message = this.#world.t("command.too_large");
      this.down({ type: "error", code: "too_large", message, id, user }, [user]);
    } else if (type === "command" && young) this.#ends.forward({ type, id, user, command });
    else if (type === "command" || type === "lookup") this.#ends.forward({ type: "lookup", id, user });
    else if (type === "ask" && RELAYED_QUESTIONS.includes(question?.kind)) {
      this.#ends.forward({ type, id, user, question });
    }
  }

  #active(gmsOnly = false) {
    const users = this.#world.users().filter((user) => user.active && (user.gm || !gmsOnly));
    return users.map((user) => user.id);
  }

  /**
   * @param {Json} packet
   * @param {string[]} to
   */
  #emit(packet, to) {
    // Foundry's socket would keep a packet for later, and an empty list might mean everyone.
    if (to.length && this.#world.online()) this.#world.emit({ ...packet, tab: this.#tab, to }, to);
  }
}
