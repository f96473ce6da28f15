/** `CONST` and `CONFIG`. */

import { request } from "./connection.js";
import { isV14, setup, strict } from "./strict.js";

const constants = {
  USER_ROLES: { NONE: 0, PLAYER: 1, TRUSTED: 2, ASSISTANT: 3, GAMEMASTER: 4 },
  DOCUMENT_OWNERSHIP_LEVELS: { INHERIT: -1, NONE: 0, LIMITED: 1, OBSERVER: 2, OWNER: 3 },
  CHAT_MESSAGE_STYLES: { OTHER: 0, OOC: 1, IC: 2, EMOTE: 3 },
  KEYBINDING_PRECEDENCE: { PRIORITY: 0, NORMAL: 1, DEFERRED: 2 },
  JOURNAL_ENTRY_PAGE_FORMATS: { HTML: 1, MARKDOWN: 2 },
  TOKEN_DISPOSITIONS: { SECRET: -2, HOSTILE: -1, NEUTRAL: 0, FRIENDLY: 1 },
};

const v13Constants = {
  ACTIVE_EFFECT_MODES: { CUSTOM: 0, MULTIPLY: 1, ADD: 2, DOWNGRADE: 3, UPGRADE: 4, OVERRIDE: 5 },
  DICE_ROLL_MODES: { PUBLIC: "publicroll", PRIVATE: "gmroll", BLIND: "blindroll", SELF: "selfroll" },
};

const v14Constants = {
  ACTIVE_EFFECT_SHOW_ICON: { NEVER: 0, CONDITIONAL: 1, ALWAYS: 2 },
};

export const CONST = strict("CONST", {});
export const CONFIG = strict("CONFIG", {});

/** The server's own copies of world documents, apart from those that this tab holds. */
async function fromServer(cls, { query }) {
  const sources = await request({ type: "get", kind: cls.documentName, query });
  return sources.map((source) => new cls(source));
}

export function configure(documentClasses, Roll) {
  for (const [name, values] of Object.entries({ ...constants, ...(isV14() ? v14Constants : v13Constants) })) {
    CONST[name] = strict(`CONST.${name}`, values);
  }
  const statuses = setup.system.statuses.map((id) => ({
    id,
    name: id[0].toUpperCase() + id.slice(1),
    img: `icons/svg/${id}.svg`,
  }));
  Object.assign(CONFIG, {
    statusEffects: isV14() ? Object.fromEntries(statuses.map((each) => [each.id, each])) : statuses,
    time: strict("CONFIG.time", { roundTime: setup.system.round_time, turnTime: 0 }),
    Dice: strict("CONFIG.Dice", { rolls: [Roll] }),
    sounds: strict("CONFIG.sounds", { dice: "sounds/dice.wav", notification: "sounds/notify.wav" }),
    queries: {},
    DatabaseBackend: strict("CONFIG.DatabaseBackend", { get: fromServer }),
  });
  for (const [kind, documentClass] of Object.entries(documentClasses)) {
    CONFIG[kind] = strict(`CONFIG.${kind}`, { documentClass });
  }
}
