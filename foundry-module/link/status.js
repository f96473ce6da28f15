/**
 * Why a tab cannot send commands.
 * @import { SocketFault } from "./socket-check.js"
 * @typedef {"behind" | "conflict" | "connecting" | "unpaired" | "refused" | "no_service"} GmState
 *   How a GM's own connection to the service stands.
 * @typedef {GmState | SocketFault | "live" | "no_foundry" | "no_gm" | "gm_not_connected"
 *   | "not_set_up" | "left"} Status
 */

/** @type {GmState[]} Those that are as true for a player, the most telling first. */
const SHARED_STATES = ["conflict", "connecting", "no_service"];

/**
 * The status of a player who has found no writer.
 * @param {GmState[]} gms One for each GM who is online.
 * @param {boolean} isSetUp
 * @returns {Status}
 */
export function playerStatus(gms, isSetUp) {
  if (!isSetUp) return "not_set_up";
  if (!gms.length) return "no_gm";
  return SHARED_STATES.find((state) => gms.includes(state)) ?? "gm_not_connected";
}
