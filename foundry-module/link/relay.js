/**
 * @import { Frame, Json } from "../types.js"
 * @import { GmState } from "./status.js"
 * @import { WatchList, World } from "./world.js"
 * @typedef {object} RelayHandlers
 * @property {() => WatchList | null} writing What this tab reads from actors, if it is the writer.
 * @property {() => GmState} state How the connection of this tab stands, if it is a GM's.
 * @property {(frame: Json) => void} forward Takes another tab's frame to the service.
 * @property {(frame: Frame, current: boolean) => void} receive Takes a frame from this or a former writer.
 * @property {() => void} writerChanged The writer has come, gone or changed.
 * @property {() => void} changed There is news of a GM's connection, or of the socket.
 * @property {() => void} dismissed A GM is removing Tablewarden from the world.
 */
import { COMMAND_LIFE_MS } from "./commands.js";
import { newId } from "./ids.js";
import { SocketCheck } from "./socket-check.js";

/** A frame past the service's limit would cost the whole table its connection. */
const MAX_FRAME_LENGTH = 200_000;
const RELAYED_QUESTIONS = ["review", "rules", "enlist", "history", "undo", "form", "price"];

/**
 * The way to the service for tabs without a connection: Foundry's module socket, and the writer.
 *
 * A tab asks `who`. The writer says `here`, and any other GM's tab says `gone`, with the reason.
 * Frames then go `up` to the GMs and `down` to the users whom they concern.
 */
export class Relay {
  /** @type {{tab: string, user: string, watchList: WatchList} | null} The writer, if it is another tab. */
  writer = null;

  #tab = newId();
  /** @type {Record<string, number>} How many views this tab has passed on to each user. */
  #viewsSent = {};
  /** The number of the last view that came. */
  #lastViewNumber = 0;
  /** @type {Map<string, GmState>} What each GM who is online last said of their connection. */
  #states = new Map();
  #world;
  #handlers;

  /**
   * @param {World} world
   * @param {RelayHandlers} handlers
   */
  constructor(world, handlers) {
    this.#world = world;
    this.#handlers = handlers;
    this.check = new SocketCheck(world);
  }

  /** Asks the GMs' tabs which of them is the writer. */
  findWriter() {
    this.writer = null;
    this.#emit({ kind: "who", fault: this.check.fault }, this.#onlineGms());
  }

  /** Says whether this tab is the writer. */
  announce(to = this.#onlineUsers()) {
    const watchList = this.#handlers.writing();
    if (watchList) {
      this.writer = null;
      for (const user of this.check.decoyRecipients()) this.#emit({ kind: "decoy" }, [user]);
      this.#emit({ kind: "here", watchList }, to);
    } else this.#emit({ kind: "gone", state: this.#handlers.state() }, to);
  }

  /** @returns {GmState[]} A GM who has said nothing yet is still loading the world. */
  gmStates() {
    return this.#onlineGms().map((user) => this.#states.get(user) ?? "connecting");
  }

  dismiss() {
    this.#emit({ kind: "leave" }, this.#onlineUsers());
  }

  /** @param {Json} frame */
  up(frame) {
    this.#emit({ kind: "up", frame, at: this.#world.now() }, this.#onlineGms());
  }

  /**
   * @param {Json} frame
   * @param {string[]} users
   */
  down(frame, users) {
    const to = users.filter((user) => this.check.maySendTo(user));
    const numbered = frame.type === "views" ? to : [];
    for (const user of numbered) this.#viewsSent[user] = (this.#viewsSent[user] ?? 0) + 1;
    const numbers = Object.fromEntries(numbered.map((user) => [user, this.#viewsSent[user]]));
    this.#emit({ kind: "down", frame, numbers }, to);
  }

  usersChanged() {
    const gms = this.#onlineGms();
    for (const user of this.#states.keys()) if (!gms.includes(user)) this.#states.delete(user);
    if (this.writer && !gms.includes(this.writer.user)) this.#setWriter(null);
  }

  /**
   * @param {Json} packet
   * @param {string} sender As Foundry's server reports it. Nothing in a packet says who sent it.
   */
  receive(packet, sender) {
    if (packet?.tab === this.#tab || !Array.isArray(packet?.to)) return;
    const fromGm = this.#world.users().some((user) => user.id === sender && user.gm);
    if (this.check.inspect(packet.to, sender, fromGm)) {
      this.#setWriter(null);
      this.findWriter(); // This tells the GMs of the fault.
      this.#handlers.changed();
    }
    if (!packet.to.includes(this.#world.user.id)) return;
    if (packet.kind === "who" && this.#world.user.gm) this.#onWho(packet, sender);
    if (this.check.fault) return;
    if (packet.kind === "up" && this.#handlers.writing()) {
      this.check.record(sender, true);
      this.#forward(packet, sender);
    }
    if (fromGm) this.#onGmPacket(packet, sender);
  }

  /**
   * An answer to `who` holds no secret, and lets the asking tab check the socket for itself.
   * @param {Json} packet
   * @param {string} sender
   */
  #onWho({ fault }, sender) {
    if (fault) {
      this.check.record(sender, false);
      this.#handlers.changed();
    } else this.announce(this.check.fault ? this.#onlineUsers() : [sender]);
  }

  /**
   * @param {Json} packet
   * @param {string} sender
   */
  #onGmPacket(packet, sender) {
    const { kind, tab, watchList, state } = packet;
    if (kind === "here") this.#setWriter({ tab, user: sender, watchList });
    if (kind === "leave") this.#handlers.dismissed();
    if (kind === "down") this.#onDown(packet);
    if (kind === "gone") {
      this.#states.set(sender, state);
      if (tab === this.writer?.tab) this.#setWriter(null);
      this.#handlers.changed();
    }
  }

  /**
   * A view builds on the one before. After a lost one, or a lost `here`, the tab starts anew.
   * @param {Json} packet
   */
  #onDown({ tab, frame, numbers }) {
    const number = numbers?.[this.#world.user.id];
    const current = tab === this.writer?.tab;
    const follows = frame.views?.[0]?.whole || number <= this.#lastViewNumber + 1;
    if (number && current) this.#lastViewNumber = number;
    this.#handlers.receive(frame, current);
    if (number && this.writer && !(current && follows)) this.findWriter();
  }

  /** @param {Relay["writer"]} writer */
  #setWriter(writer) {
    const moved = writer?.tab !== this.writer?.tab;
    this.writer = writer;
    if (moved) this.#handlers.writerChanged();
  }

  /**
   * @param {Json} packet
   * @param {string} user
   */
  #forward({ frame, at }, user) {
    const { type, id, command, question } = frame ?? {};
    const recent = Math.abs(this.#world.now() - at) <= COMMAND_LIFE_MS;
    if (type === "refresh") this.#handlers.forward({ type, user });
    else if (typeof id !== "string") return;
    else if (JSON.stringify(frame).length > MAX_FRAME_LENGTH) {
      const message = this.#world.t("command.too_large");
      this.down({ type: "error", code: "too_large", message, id, user }, [user]);
    } else if (type === "command" && recent) this.#handlers.forward({ type, id, user, command });
    else if (type === "command" || type === "lookup") this.#handlers.forward({ type: "lookup", id, user });
    else if (type === "ask" && RELAYED_QUESTIONS.includes(question?.kind)) {
      this.#handlers.forward({ type, id, user, question });
    }
  }

  #onlineUsers() {
    return this.#world.users().flatMap(({ id, active }) => (active ? id : []));
  }

  #onlineGms() {
    return this.#world.users().flatMap(({ id, active, gm }) => (active && gm ? id : []));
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
