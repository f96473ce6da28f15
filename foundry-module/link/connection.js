/** @import { Frame, FrameOf, Json } from "../types.js" */
import { VERSION } from "./release.js";

export const PROTOCOL = 1;

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5_000;
const TIMEOUT_MS = 10_000;
const IDLE_MS = 60_000;

/** The websocket to the service, which never stops trying to come back. */
export class Connection {
  /** The service has welcomed this socket. */
  open = false;
  /** @type {FrameOf<"error"> | null} Why the service last turned us away. */
  refusal = null;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {{url: string, hello?: Json} | null} */
  #target = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} The next retry, probe or deadline. */
  #timer;
  #failures = 0;
  #Socket;
  #listener;

  /**
   * @param {typeof WebSocket} Socket
   * @param {{frame(frame: Frame): void, closed(): void}} listener
   */
  constructor(Socket, listener) {
    this.#Socket = Socket;
    this.#listener = listener;
  }

  /** The service will not take this token, or not from this page. */
  get mustPair() {
    return this.refusal?.code === "unauthenticated" || this.refusal?.code === "origin";
  }

  /** A socket is open or opening, and waits for its welcome. */
  get trying() {
    return Boolean(this.#socket) && !this.open;
  }

  /** It is trying, and has not failed since it was started. */
  get firstTry() {
    return this.trying && !this.#failures;
  }

  /**
   * @param {string} url
   * @param {Json} [hello] The console sends none: its cookie lets it in.
   */
  start(url, hello) {
    this.stop();
    this.#target = { url, hello: hello && { type: "hello", protocol: PROTOCOL, version: VERSION, ...hello } };
    this.#connect();
  }

  stop() {
    this.#target = null;
    this.refusal = null;
    this.#failures = 0;
    this.#drop();
  }

  /** @param {Json} frame */
  send(frame) {
    if (this.open) this.#socket?.send(JSON.stringify(frame));
  }

  /** Retries now or, since a browser cannot ping, makes a socket that seems open prove it. */
  check() {
    if (this.open) {
      this.send({ type: "refresh", user: this.#target?.hello?.user });
      this.#after(TIMEOUT_MS, () => this.#drop());
    } else if (!this.#socket) this.#connect();
  }

  #connect() {
    if (!this.#target) return;
    const { url, hello } = this.#target;
    this.#after(TIMEOUT_MS, () => this.#drop());
    try {
      const socket = new this.#Socket(url);
      socket.onopen = () => hello && socket.send(JSON.stringify(hello));
      socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
      socket.onclose = () => this.#drop();
      socket.onerror = () => {};
      this.#socket = socket;
    } catch {
      this.#drop(); // Browsers refuse mixed content by throwing.
    }
  }

  /** @param {Frame} frame */
  #receive(frame) {
    if (frame.type === "welcome") {
      this.open = true;
      this.refusal = null;
      this.#failures = 0;
    } else if (frame.type === "error" && (!this.open || frame.code === "unauthenticated")) {
      this.refusal = frame;
    }
    if (this.open) this.#after(IDLE_MS, () => this.check());
    this.#listener.frame(frame);
  }

  #drop() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = null;
    this.open = false;
    if (socket) {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    }
    if (this.#target) {
      const backoff = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, MAX_RETRY_MS);
      const wait = this.mustPair ? IDLE_MS : backoff;
      this.#after(wait * (0.5 + Math.random() / 2), () => this.#connect());
    }
    if (socket) this.#listener.closed();
  }

  /**
   * @param {number} ms
   * @param {() => void} action
   */
  #after(ms, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }
}
