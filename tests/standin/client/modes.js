/** Who sees a message: `rollMode` in v13, `messageMode` in v14. */

import { isV14, setup, violation } from "./strict.js";

/** From v14's name of each mode to v13's. */
const MODES = { public: "publicroll", gm: "gmroll", blind: "blindroll", self: "selfroll" };

/** The option, and the core setting, that holds the mode. */
export const modeKey = () => (isV14() ? "messageMode" : "rollMode");

export const modeName = (mode) => (isV14() ? mode : MODES[mode]);

export function applyMode(data, given) {
  const name = given === "roll" || !given ? game.settings.get("core", modeKey()) : given;
  const mode = [...Object.keys(MODES), "ic"].find((each) => modeName(each) === name);
  if (!mode) violation(`"${name}" is no ${modeKey()} in v${setup.release.generation}`);
  if (mode === "self") data.whisper = [game.user.id];
  else if (mode === "public" || mode === "ic") data.whisper = [];
  else if (!data.whisper?.length) data.whisper = ChatMessage.getWhisperRecipients("GM").map(({ id }) => id);
  data.blind = mode === "blind";
  return data;
}
