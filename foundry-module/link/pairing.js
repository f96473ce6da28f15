/**
 * First contact with the service, one step at a time, so that a failure can name its step.
 * @import { Frame, Json } from "../types.js"
 * @typedef {{protocol: string, hostname: string}} Page
 * @typedef {{label: string, world: Json, table: string | null, token?: string}} Introduction
 */
import { browserRestriction, isLoopback, parseAddress, socketUrl } from "./address.js";
import { PROTOCOL } from "./connection.js";
import { older, serviceVersion, VERSION } from "./release.js";

/** Long enough to answer the browser's local-network prompt. */
const TIMEOUT_MS = 20_000;
const MISDIRECTED = 421;
const SEARCH_MS = 2_000;
const NOT_STARTED = ["down", "stranger"];
/** Error codes with advice in the language file: in place of the service's message, or before it. */
const OWN_WORDS = ["bad_code", "code_needed", "denied", "expired"];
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
  return (await localNetworkPermission(service)) === "denied" ? "permission" : "down";
}

/**
 * Browsers have given this permission several names. One that knows none does not ask.
 * @param {URL} service
 * @returns {Promise<PermissionState>}
 */
async function localNetworkPermission(service) {
  const own = isLoopback(service.hostname) ? "loopback-network" : "local-network";
  for (const name of [own, "local-network-access"]) {
    const permission = await navigator.permissions
      .query({ name: /** @type {PermissionName} */ (name) })
      .catch(() => {});
    if (permission) return permission.state;
  }
  return "granted";
}

/**
 * Whether the browser would let the page try this address without a word to the user.
 * @param {string} typed
 * @param {Page} page
 */
export async function isQuietlyReachable(typed, page) {
  const address = parseAddress(typed, page.protocol);
  if (!address) return false;
  const restriction = browserRestriction(new URL(address), page);
  if (restriction !== "permission") return !restriction;
  return (await localNetworkPermission(new URL(address))) === "granted";
}

/**
 * Like `findService`, but keeps trying until the service has been started.
 * @param {string} typed
 * @param {Page} page
 * @param {AbortSignal} signal
 */
export async function waitForService(typed, page, signal) {
  while (true) {
    const address = await findService(typed, page).catch((error) => {
      if (!NOT_STARTED.includes(error.step)) throw error;
    });
    if (!address) await new Promise((resolve) => setTimeout(resolve, SEARCH_MS));
    signal.throwIfAborted();
    if (address) return address;
  }
}

/**
 * Checks that the service would talk to this page: being told to pair first is a pass.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 */
export async function testHandshake(Socket, address) {
  const frame = await exchange(Socket, address, { type: "hello", token: "connection-test" });
  if (frame.type !== "error" || frame.code !== "unauthenticated") throw await refusalBy(address, frame);
}

/**
 * Trades a pairing code for a token.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 * @param {Introduction & {code: string}} request
 */
export async function pair(Socket, address, request) {
  const frame = await exchange(Socket, address, { type: "pair", ...request });
  if (frame.type !== "paired") throw await refusalBy(address, frame);
  return frame.token;
}

/**
 * Asks for a token, which comes when the GM presses Allow on the service's start page.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 * @param {Introduction} introduction
 * @param {AbortSignal} signal Withdraws the request.
 * @param {(number: number) => void} onWaiting Gets the number that the start page shows too.
 */
export async function requestPairing(Socket, address, introduction, signal, onWaiting) {
  const request = { type: "request_pairing", ...introduction };
  const frame = await exchange(Socket, address, request, { signal, onWaiting });
  if (frame.type !== "paired") throw await refusalBy(address, frame);
  return frame.token;
}

/**
 * An older service takes what was added since for a mistake, and does not know that it is older.
 * @param {string} address
 * @param {Frame} frame
 */
async function refusalBy(address, frame) {
  const version = frame.type === "error" && frame.code === "malformed" && (await serviceVersion(address));
  return version && older(version) === "service" ? new StepFailed("old_service") : failureOf(frame);
}

/** @param {Frame} frame */
export function failureOf(frame) {
  if (frame.type !== "error") return new StepFailed("stranger");
  if (OWN_WORDS.includes(frame.code)) return new StepFailed(frame.code);
  return new StepFailed(NAMED_REFUSALS.includes(frame.code) ? frame.code : "refused", frame.message);
}

/**
 * Sends an opening frame, and gives the service's last word on it.
 * @param {typeof WebSocket} Socket
 * @param {string} address
 * @param {Json} opening
 * @param {{signal?: AbortSignal, onWaiting?: (number: number) => void}} [request]
 * @returns {Promise<Frame>}
 */
async function exchange(Socket, address, opening, { signal, onWaiting } = {}) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let deadline;
  let socket;
  let failure = "socket";
  try {
    const opened = new Socket(socketUrl(address));
    socket = opened;
    return await new Promise((resolve, reject) => {
      opened.onopen = () => opened.send(JSON.stringify({ ...opening, protocol: PROTOCOL, version: VERSION }));
      opened.onmessage = (event) => {
        const frame = /** @type {Frame} */ (JSON.parse(event.data));
        if (frame.type !== "pairing_requested") return resolve(frame);
        clearTimeout(deadline); // The service ends a request that has waited too long.
        failure = "down";
        onWaiting?.(frame.number);
      };
      opened.onerror = opened.onclose = reject;
      signal?.addEventListener("abort", reject);
      deadline = setTimeout(reject, TIMEOUT_MS);
    });
  } catch {
    throw new StepFailed(failure);
  } finally {
    clearTimeout(deadline);
    socket?.close();
  }
}
