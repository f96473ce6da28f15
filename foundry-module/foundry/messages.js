/**
 * The link's writes to the chat log, and the dice that go with them.
 * @import { Die } from "../protocol.js"
 * @import { EffectOf, Json } from "../types.js"
 */
import { orFail } from "../link/failure.js";
import { findDocument, ourFlags } from "./facts.js";
import { ID } from "./settings.js";
import { ownUpdate } from "./writes.js";

/** @param {EffectOf<"card">} effect */
export async function post({ message: _id, content, speaker, whisper, dice, entry, summary }) {
  if (game.messages.has(_id)) return;
  const flags = { [ID]: { card: true, entry: entry ?? null, summary } };
  const data = { _id, content, whisper, flags, speaker: speakerOf(speaker) };
  orFail(await ChatMessage.create(data, { keepId: true }), "vetoed");
  showDice(dice, whisper.length ? whisper : null);
}

/** @param {string | null} uuid */
function speakerOf(uuid) {
  const actor = uuid ? findDocument(uuid) : null;
  if (!actor) return { alias: "Tablewarden" };
  const { token } = actor;
  return { actor: actor.id, token: token?.id, scene: token?.parent?.id, alias: (token ?? actor).name };
}

/**
 * @param {EffectOf<"amend">} effect
 * @param {Json} update
 */
export async function amend({ message: id, dice }, update) {
  const message = orFail(game.messages.get(id), "no_message");
  if (!Object.keys(update).length) return;
  const notes = () => JSON.stringify(ourFlags(message).notes);
  const before = notes();
  await ownUpdate(message, structuredClone(update));
  /** @type {Json} */
  const { flags } = foundry.utils.expandObject(update);
  const written = Object.keys(flags?.[ID]?.notes ?? {}).filter((key) => /^\d+$/.test(key));
  orFail(
    written.every((key) => key in (ourFlags(message).notes ?? {})),
    "vetoed",
  );
  if (notes() !== before) showDice(dice, readers(message));
}

/**
 * Who can see a message's content, or null for everyone.
 * @param {ChatMessage.Implementation} message
 */
function readers({ whisper, blind, author }) {
  const recipients = whisper.filter((id) => id !== null && id !== undefined);
  if (blind) return recipients;
  return recipients.length ? [...new Set([...recipients, author?.id ?? recipients[0]])] : null;
}

/**
 * Never awaited: Dice So Nice stalls for as long as this tab is hidden.
 * @param {Die[]} dice
 * @param {string[] | null} audience
 */
async function showDice(dice, audience) {
  const { dice3d } = /** @type {{dice3d?: DiceSoNice}} */ (/** @type {unknown} */ (game));
  if (!dice3d || !dice.length || audience?.length === 0) return;
  const terms = dice.flatMap(({ sides, face }) => [
    { class: "OperatorTerm", operator: "+", options: {}, evaluated: true },
    {
      class: sides === "F" ? "FateDie" : "Die",
      number: 1,
      faces: sides === "F" ? 3 : sides,
      modifiers: [],
      options: {},
      evaluated: true,
      results: [{ result: face, active: true }],
    },
  ]);
  /** @type {Json[string]} */
  const data = {
    class: "Roll",
    options: {},
    dice: [],
    formula: dice.map(({ sides }) => `1d${sides}`).join(" + "),
    terms: terms.slice(1),
    total: dice.reduce((total, { face }) => total + face, 0),
    evaluated: true,
  };
  try {
    const hiddenHere = audience !== null && !audience.includes(game.user.id);
    await dice3d.showForRoll(Roll.fromData(data), game.user, true, audience, hiddenHere);
  } catch (error) {
    console.warn("Tablewarden | Dice So Nice could not show the dice.", error);
  }
}
