/** The way to the real service, with faults on it. */
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import WebSocket from "ws";
import { Line } from "./time.js";

/** When the service gives up on a socket that answers no ping. */
export const PING_TIMEOUT_MS = 30_000;

/** The real sockets. After each use the clock waits for the service, which so takes no time. */
export class Service {
  #sockets = new Map();

  async open(url, listener) {
    const socket = new WebSocket(url, { origin: "http://localhost:30000" });
    const inbox = [];
    const closed = new Promise((resolve) => socket.once("close", resolve));
    socket.on("message", (data) => inbox.push(() => listener.message(String(data))));
    await once(socket, "open");
    this.#sockets.set(socket, { inbox, closed, listener });
    return socket;
  }

  async send(socket, text) {
    if (!this.#sockets.has(socket)) return;
    socket.send(text);
    await this.#settle([socket]);
  }

  async close(socket) {
    const entry = this.#sockets.get(socket);
    if (!entry) return;
    this.#sockets.delete(socket);
    socket.close();
    await entry.closed;
    await this.#settle();
  }

  closeAll() {
    for (const socket of this.#sockets.keys()) socket.terminate();
  }

  /** By `lockstep.py`, a pong comes after every frame that the service has to send on any socket. */
  async #settle([asker] = this.#sockets.keys()) {
    if (asker) {
      asker.ping();
      await Promise.race([once(asker, "pong"), this.#sockets.get(asker).closed]);
      await setImmediate();
    }
    for (const [socket, { inbox, listener }] of this.#sockets) {
      for (const deliver of inbox.splice(0)) deliver();
      if (socket.readyState !== WebSocket.OPEN && this.#sockets.delete(socket)) listener.closed();
    }
  }
}

/** What the link takes for a `WebSocket`. */
export class FaultySocket {
  #real;

  constructor(url, tab, { clock, faults, service }) {
    Object.assign(this, { tab, clock, faults, service });
    this.page = tab.page;
    this.up = new Line(clock);
    this.down = new Line(clock, tab.page);
    this.up.put(async () => {
      const listener = { message: (text) => this.#receive(text), closed: () => this.#tellTab(0) };
      this.#real = await service.open(url, listener);
      this.down.put(() => this.onopen?.());
    });
  }

  send(text) {
    this.#carry("to service", text, this.up, () => this.service.send(this.#real, text));
  }

  close() {
    this.up.put(() => this.service.close(this.#real));
    this.up.end();
  }

  /** The service sees the socket close, and the tab goes on as if it were open. */
  halfClose(serviceNotices = 0) {
    this.up.cut();
    this.down.end();
    this.clock.after(serviceNotices, () => this.service.close(this.#real));
    this.#tellTab(serviceNotices + this.clock.chance.pick([500, 5_000, 200_000]));
  }

  #receive(text) {
    this.#carry("from service", text, this.down, () => this.onmessage?.({ data: text }));
  }

  #carry(way, text, line, arrive) {
    const { type, effects } = JSON.parse(text);
    const step = effects?.some(({ kind }) => kind === "change") ? "change" : type;
    const fault = this.faults.at(`${way} ${step}`, this.tab, text);
    if (fault === "drop") {
      line.end();
      this.clock.after(PING_TIMEOUT_MS, () => this.halfClose());
    }
    if (fault === "cut before") this.#cut();
    line.put(arrive);
    if (fault === "wake late") {
      // The effects wait in a sleeping tab, while another takes the lease and plays on.
      this.page.wakes = this.clock.now + this.clock.chance.between(5_000, 25_000);
      this.halfClose();
    }
    if (fault === "repeat") line.put(arrive);
    if (fault === "cut after") line.put(() => this.#cut());
    if (fault === "half close") line.put(() => this.halfClose());
  }

  #cut() {
    this.down.cut();
    this.halfClose();
    this.#tellTab(this.down.latency);
  }

  #tellTab(ms) {
    this.clock.after(Math.max(this.page.wakes - this.clock.now, 0) + ms, () => this.onclose?.(), this.page);
  }
}
