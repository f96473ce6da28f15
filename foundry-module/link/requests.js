/**
 * @import { Frame } from "../types.js"
 * @import { Channel } from "./commands.js"
 * @import { World } from "./world.js"
 */
import { Commands } from "./commands.js";
import { Questions } from "./questions.js";

/** The commands and questions that wait for the service. A Foundry tab and the console both have one. */
export class Requests {
  /**
   * @param {Pick<World, "t" | "store">} page
   * @param {Channel} channel
   */
  constructor(page, channel) {
    this.commands = new Commands(page, channel);
    this.questions = new Questions(channel.send, () => page.t("status.no_service"));
  }

  /**
   * Gives an answer, a reply or an error to the request that waits for it.
   * @param {Frame} frame
   */
  receive(frame) {
    if (frame.type === "answer") this.commands.settle(frame.id, frame);
    else if (frame.type === "reply") this.questions.settle(frame.id, frame.data);
    else if (frame.type !== "error") return;
    else if (frame.id) {
      this.commands.fail(frame.id, frame);
      this.questions.settle(frame.id, new Error(frame.message));
    } else console.warn(`Tablewarden | ${frame.message}`);
  }
}
