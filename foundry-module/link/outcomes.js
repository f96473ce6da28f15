/**
 * @import { Frame } from "../types.js"
 * @import { Commands } from "./commands.js"
 * @import { Questions } from "./questions.js"
 */

/**
 * Gives an answer, a reply or an error to the command or question that waits for it.
 * @param {Frame} frame
 * @param {Commands} commands
 * @param {Questions} questions
 */
export function deliverOutcome(frame, commands, questions) {
  if (frame.type === "answer") commands.settle(frame.id, frame);
  else if (frame.type === "reply") questions.settle(frame.id, frame.data);
  else if (frame.type !== "error") return;
  else if (frame.id) {
    commands.fail(frame.id, frame);
    questions.settle(frame.id, new Error(frame.message));
  } else console.warn(`Tablewarden | ${frame.message}`);
}
