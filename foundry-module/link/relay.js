/**
 * @import { Frame, Json } from "../types.js"
 * @import { GmState } from "./status.js"
 * @import { Reading, World } from "./world.js"
 * @typedef {object} Ends
 * @property {() => Reading | null} writing What this tab reads from actors, if it is the writer.
 * @property {() => GmState} state How the connection of this tab stands, if it is a GM's.
 * @property {(frame: Json) => void} forward Takes another tab's frame to the service.
 * @property {(frame: Frame, current: boolean) => void} receive Takes a frame from this or a former writer.
 * @property {() => void} moved The writer has come, gone or changed.
 * @property {() => void} learnt There is news of a GM's connection, or of the socket.
 * @property {() => void} dismissed A GM is removing Tablewarden from the world.
 */
import { COMMAND_LIFE_MS } from "./commands.js";
import { newId } from "./ids.js";
import { SocketCheck } from "./socket-check.js";

/** A frame past the service's limit would cost the whole table its connection. */
const LONGEST_FRAME = 200_000;
const RELAYED_QUESTIONS = ["review", "enlist", "history", "undo"];

/**
 * The way to the service for tabs without a connection: Foundry's module socket, and the writer.
 *
 * A tab asks `who`. The writer says `here`, and any other GM's tab says `gone`, with the reason.
 * Frames then go `up` to the GMs and `down` to the users whom they concern.
 */
export class Relay {
  /** @type {{tab: string, user: string, reading: Reading} | null} The writer, if it is another tab. */
  writer = null;

  #tab = newId();
  /** @type {Record<string, number>} How many views this tab has passed on to each user. */
  #passed = {};
  /** The number of the last view that came. */
  #received = 0;
  /** @type {Map<string, GmState>} What each GM who is online last said of their connection. */
  #states = new Map();
  #world;
  #ends;

  /**
   * @param {World} world
   * @param {Ends} ends
   */
  constructor(world, ends) {
    this.#world = world;
    this.#ends = ends;
    this.check = new SocketCheck(world);
  }

  seek() {
    this.writer = null;
    this.#emit({ kind: "who", fault: this.check.fault }, this.#active(true));
  }

  /** Says whether this tab is the writer. */
  announce(to = this.#active()) {
    const reading = this.#ends.writing();
    if (reading) {
      this.writer = null;
      for (const user of this.check.decoyRecipients()) this.#emit({ kind: "decoy" }, [user]);
      this.#emit({ kind: "here", reading }, to);
    } else this.#emit({ kind: "gone", state: this.#ends.state() }, to);
  }

  /** @returns {GmState[]} A GM who has said nothing yet is still loading the world. */
  gmStates() {
    return this.#active(true).map((user) => this.#states.get(user) ?? "connecting");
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
   * @param {string[]} users
   */
  down(frame, users) {
    const to = users.filter((user) => this.check.maySendTo(user));
    const numbered = frame.type === "views" ? to : [];
    for (const user of numbered) this.#passed[user] = (this.#passed[user] ?? 0) + 1;
    const numbers = Object.fromEntries(numbered.map((user) => [user, this.#passed[user]]));
    this.#emit({ kind: "down", frame, numbers }, to);
  }

  usersChanged() {
    const gms = this.#active(true);
    for (const user of this.#states.keys()) if (!gms.includes(user)) this.#states.delete(user);
    if (this.writer && !gms.includes(this.writer.user)) this.#moveTo(null);
  }

  /**
   * @param {Json} packet
   * @param {string} sender As Foundry's server reports it. Nothing in a packet says who sent it.
   */
  receive(packet, sender) {
    if (packet?.tab === this.#tab || !Array.isArray(packet?.to)) return;
    const fromGm = this.#world.users().some((user) => user.id === sender && user.gm);
    if (this.check.inspect(packet.to, sender, fromGm)) {
      this.#moveTo(null);
      this.seek(); // This tells the GMs of the fault.
      this.#ends.learnt();
    }
    if (!packet.to.includes(this.#world.user.id)) return;
    if (packet.kind === "who" && this.#world.user.gm) this.#answerSeeker(packet, sender);
    if (this.check.fault) return;
    if (packet.kind === "up" && this.#ends.writing()) {
      this.check.record(sender, true);
      this.#forward(packet, sender);
    }
    if (fromGm) this.#hearGm(packet, sender);
  }

  /**
   * An answer holds no secret, and lets the seeker find a fault of the socket for itself.
   * @param {Json} packet
   * @param {string} sender
   */
  #answerSeeker({ fault }, sender) {
    if (fault) {
      this.check.record(sender, false);
      this.#ends.learnt();
    } else this.announce(this.check.fault ? this.#active() : [sender]);
  }

  /**
   * @param {Json} packet
   * @param {string} sender
   */
  #hearGm(packet, sender) {
    const { kind, tab, reading, state } = packet;
    if (kind === "here") this.#moveTo({ tab, user: sender, reading });
    if (kind === "leave") this.#ends.dismissed();
    if (kind === "down") this.#take(packet);
    if (kind === "gone") {
      this.#states.set(sender, state);
      if (tab === this.writer?.tab) this.#moveTo(null);
      this.#ends.learnt();
    }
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
