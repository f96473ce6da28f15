/**
 * First contact with the service, one step at a time, so that a failure can name its step.
 * @import { Frame, Json } from "../types.js"
 * @typedef {{protocol: string, hostname: string}} Page
 */
import { browserRestriction, isLoopback, parseAddress, socketUrl } from "./address.js";
import { PROTOCOL } from "./connection.js";

/** Long enough to answer the browser's local-network prompt. */
const TIMEOUT_MS = 20_000;
const MISDIRECTED = 421;
const NAMED_REFUSALS = ["origin", "version"];

/** A step that failed. Its message is the service's own account, if it gave one. */
export class StepFailed extends Error {
  /** @param {string} step A key under `problem` in the language file. */
  constructor(step, detail = "") {
    super(detail);
    this.step = step;
  }
}

/**
 * The base URL of a service that answers at the typed address.
 * @param {string} typed
 * @param {Page} page
 */
export async function findService(typed, page) {
  const address = parseAddress(typed, page.protocol);
  if (!address) throw new StepFailed("address");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`${address}healthz`, { signal, cache: "no-store" }).catch(() => {});
  if (!response) throw new StepFailed(await whyUnreachable(new URL(address), page));
  if (response.status === MISDIRECTED) throw new StepFailed("refused", await response.text());
  if (!response.ok) throw new StepFailed(response.status >= 500 ? "down" : "stranger");
  return address;
}

/**
 * Browsers hide why a request failed, so this goes by what they are known to block.
 * @param {URL} service
 * @param {Page} page
 */
async function whyUnreachable(service, page) {
  const restriction = browserRestriction(service, page);
  if (restriction !== "permission") return restriction ?? "down";
  const own = isLoopback(service.hostname) ? "loopback-network" : "local-network";
  for (const name of [own, "local-network-access"]) {
    const permission = await navigator.permissions
      .query({ name: /** @type {PermissionName} */ (name) })
      .catch(() => {});
    if (permission) return permission.state === "denied" ? "permission" : "down";
  }
  return "down";
}

/**
 * Checks that the service would talk to this page: being told to pair first is a pass.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 */
export async function testHandshake(Socket, address) {
  const frame = await exchange(Socket, address, { type: "hello", token: "connection-test" });
  if (frame.type !== "error" || frame.code !== "unauthenticated") throw failureOf(frame);
}

/**
 * Trades a pairing code for a token.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 * @param {{code: string, label: string, world: Json, table: string | null, token?: string}} request
 */
export async function pair(Socket, address, request) {
  const frame = await exchange(Socket, address, { type: "pair", ...request });
  if (frame.type !== "paired") throw failureOf(frame);
  return frame.token;
}

/** @param {Frame} frame */
export function failureOf(frame) {
  if (frame.type !== "error") return new StepFailed("stranger");
  if (frame.code === "bad_code") return new StepFailed("bad_code");
  return new StepFailed(NAMED_REFUSALS.includes(frame.code) ? frame.code : "refused", frame.message);
}

/**
 * @param {typeof WebSocket} Socket
 * @param {string} address
 * @param {Json} frame
 * @returns {Promise<Frame>}
 */
async function exchange(Socket, address, frame) {
  let socket, deadline;
  try {
    const opened = new Socket(socketUrl(address));
    socket = opened;
    const text = await new Promise((resolve, reject) => {
      opened.onopen = () => opened.send(JSON.stringify({ ...frame, protocol: PROTOCOL }));
      opened.onmessage = (event) => resolve(event.data);
      opened.onerror = opened.onclose = reject;
      deadline = setTimeout(reject, TIMEOUT_MS);
    });
    return JSON.parse(text);
  } catch {
    throw new StepFailed("socket");
  } finally {
    clearTimeout(deadline);
    socket?.close();
  }
}
