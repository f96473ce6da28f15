/**
 * Tries, in a running Foundry, the assumptions that Tablewarden's promises rest on. It works on a
 * scratch actor and a whispered message, and deletes both.
 * @import { Json } from "../protocol.js"
 * @import { Reading } from "../link/world.js"
 */
import { newId } from "../link/ids.js";
import { addOnce } from "../link/markers.js";
import { matchEffects } from "./active-effects.js";
import { ourEffects, ourFlags, valueAt } from "./facts.js";
import { createdTime } from "./message-facts.js";
import { amend, post } from "./messages.js";
import { ID, t } from "./settings.js";
import { deleting } from "./versions.js";
import { CHANNEL, world } from "./world.js";
import { target } from "./writes.js";

const ECHO_MS = 1_500;
const SCRATCH = "flags.world.tablewardenCheck";

/** A check that this world cannot run just now. */
class Skipped extends Error {}

/**
 * @param {unknown} found
 * @param {unknown} wanted
 */
function expect(found, wanted) {
  const [a, b] = [JSON.stringify(found), JSON.stringify(wanted)];
  if (a !== b) throw new Error(t("check.mismatch", { found: a, wanted: b }));
}

/**
 * @param {Reading | null} reading
 * @returns {Promise<string>} A report, which names no person and holds no secret.
 */
export async function selfCheck(reading) {
  const lines = [
    `Tablewarden ${game.modules.get(ID).version}, Foundry ${game.version}`,
    `${game.system.id} ${game.system.version}, ${navigator.userAgent}`,
    "",
  ];
  const type = reading?.pcTypes[0] ?? game.actors.contents[0]?.type ?? "character";
  const actor = await Actor.create({ name: t("check.scratch"), type: /** @type {"base"} */ (type) });
  if (!actor) throw new Error(t("effect.vetoed"));
  const message = foundry.utils.randomID();
  const checks = {
    socket,
    marker: () => marker(actor),
    flags: () => flags(actor),
    effects: () => effects(actor),
    card: () => card(message),
    amend: () => amendment(message),
    copy_is_current: async () => expect({ behind: await world.behind() }, { behind: false }),
    paths: () => paths(reading, type, actor),
  };
  try {
    for (const [name, check] of Object.entries(checks)) {
      const [verdict, detail] = await check().then(
        (note) => ["pass", note],
        (error) => [error instanceof Skipped ? "skip" : "fail", error.message],
      );
      lines.push(`${t(`check.${verdict}`)}  ${t(`check.${name}`)}${detail ? `: ${detail}` : ""}`);
    }
  } finally {
    await actor.delete();
    await game.messages.get(message)?.delete();
  }
  return lines.join("\n");
}

/** Other users' tabs echo a probe that is addressed to them, and never get one that is not. */
async function socket() {
  const others = game.users.filter((user) => user.active && !user.isSelf).map(({ id }) => id);
  if (!others.length) throw new Skipped(t("check.alone"));
  const [addressed, withheld] = [newId(), newId()];
  /** @type {{probe: string, user: string, sender: string}[]} */
  const echoes = [];
  const listener = (/** @type {Json} */ { kind, probe, user }, /** @type {string} */ sender) => {
    if (kind === "echo" && user !== game.user.id) echoes.push({ probe, user, sender });
  };
  game.socket.on(CHANNEL, listener);
  world.emit({ kind: "probe", probe: withheld }, [game.user.id]);
  world.emit({ kind: "probe", probe: addressed }, others);
  await new Promise((resolve) => setTimeout(resolve, ECHO_MS));
  game.socket.off(CHANNEL, listener);
  expect({ answered: echoes.some(({ probe }) => probe === addressed) }, { answered: true });
  expect({ leaked: echoes.some(({ probe }) => probe === withheld) }, { leaked: false });
  expect({ senders: echoes.every(({ user, sender }) => user === sender) }, { senders: true });
}

/** @param {Actor.Implementation} actor */
async function marker(actor) {
  const scratch = target(actor);
  await scratch.update({ [SCRATCH]: 10 }, {});
  const deltas = [{ name: "n", path: SCRATCH, amount: -3, floor: null, ceiling_path: null }];
  const add = () => addOnce(scratch, { epoch: "check", entry: 1 }, deltas);
  expect([await add(), await add(), scratch.stored(SCRATCH)], [{ n: -3 }, { n: -3 }, 7]);
}

/** @param {Actor.Implementation} actor */
async function flags(actor) {
  await target(actor).update({}, { check: { old: 1 } });
  await target(actor).update({}, { check: { new: 2 } });
  expect(ourFlags(actor).check, { new: 2 });
  await actor.update(deleting("flags", ID));
  expect([ourFlags(actor), valueAt(actor, SCRATCH)], [{}, 7]);
}

/** @param {Actor.Implementation} actor */
async function effects(actor) {
  const effect = {
    key: "check",
    name: t("check.scratch"),
    description: "",
    img: "icons/svg/aura.svg",
    statuses: [],
  };
  for (const value of [-1, -2, -2]) {
    await matchEffects(actor.uuid, [{ ...effect, changes: [{ key: SCRATCH, type: "add", value }] }]);
  }
  expect([ourEffects(actor).length, valueAt(actor, SCRATCH), target(actor).stored(SCRATCH)], [1, 5, 7]);
  await matchEffects(actor.uuid, []);
  expect(valueAt(actor, SCRATCH), 7);
}

/** @param {string} id */
async function card(id) {
  const content = t("check.scratch");
  await post({ kind: "card", id, message: id, content, speaker: null, whisper: [game.user.id], dice: [] });
  const message = game.messages.get(id);
  const recent = message && Math.abs(createdTime(message) - world.now()) < 5_000;
  expect({ whisper: message?.whisper, recent }, { whisper: [game.user.id], recent: true });
}

/** @param {string} id */
async function amendment(id) {
  for (const bonus of [100, 200]) {
    const roll = await new Roll(`1d20 + ${bonus}`).evaluate({ allowInteractive: false });
    const update = { rolls: [JSON.stringify(roll)], flags: { [ID]: { notes: { [bonus]: "…" } } } };
    await amend({ kind: "amend", id, message: id, dice: [] }, update);
    expect(
      game.messages.get(id)?.rolls.map(({ total }) => total),
      [roll.total],
    );
  }
}

/**
 * @param {Reading | null} reading
 * @param {string} type
 * @param {Actor.Implementation} scratch
 */
async function paths(reading, type, scratch) {
  if (!reading?.watch.paths.length) throw new Skipped(t("check.no_paths"));
  const actor = game.actors.find((other) => other.type === type && other.hasPlayerOwner) ?? scratch;
  const found = reading.watch.paths.map((path) => ({ path, value: valueAt(actor, path) }));
  const report = found
    .map(({ path, value }) => `\n      ${path} = ${JSON.stringify(value)?.slice(0, 60)}`)
    .join("");
  if (found.every(({ value }) => value === undefined)) throw new Error(report);
  return report;
}
