/**
 * Tries, in a running Foundry, the assumptions that Tablewarden's promises rest on. It works on a
 * scratch actor and a whispered message, and deletes both.
 * @import { SetupForm } from "../protocol.js"
 * @import { Json } from "../types.js"
 * @import { Link } from "../link/link.js"
 */
import { EffectFailed } from "../link/failure.js";
import { newId } from "../link/ids.js";
import { addOnce } from "../link/markers.js";
import { VERSION } from "../link/release.js";
import { matchEffects } from "./active-effects.js";
import { actorFact, ourEffects, ourFlags, valueAt } from "./facts.js";
import { createdTime } from "./message-facts.js";
import { amend, post } from "./messages.js";
import { ID, t } from "./settings.js";
import { deleting } from "./versions.js";
import { CHANNEL, world } from "./world.js";
import { target } from "./writes.js";

const ECHO_MS = 1_500;
const MAX_CHECK_MS = 120_000;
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

/** @param {Error} error */
const explain = (error) =>
  error instanceof EffectFailed ? t(`effect.${error.reason}`, { path: error.path }) : error.message;

/**
 * @param {Link} link
 * @returns {Promise<string>} A report, which names no person and holds no secret.
 */
export async function selfCheck(link) {
  const lines = [
    `Tablewarden ${VERSION}, Foundry ${game.version}`,
    `${game.system.id} ${game.system.version}, ${navigator.userAgent}`,
    "",
  ];
  const type = link.watchList?.pcTypes[0] ?? game.actors.contents[0]?.type ?? "character";
  const actor = await Actor.create({ name: t("check.scratch"), type: /** @type {"base"} */ (type) });
  if (!actor) throw new Error(t("effect.vetoed"));
  const message = foundry.utils.randomID();
  const checks = {
    socket,
    marker: () => marker(actor),
    flags: () => flags(actor),
    effects: () => effects(actor),
    card: () => card(message, actor),
    amend: () => amendment(message),
    copy_is_current: async () => expect({ behind: await world.behind() }, { behind: false }),
    paths: () => paths(link),
  };
  try {
    for (const [name, check] of Object.entries(checks)) {
      const [verdict, detail] = await check().then(
        (note) => ["pass", note],
        (error) => [error instanceof Skipped ? "skip" : "fail", explain(error)],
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
  try {
    for (const value of [-1, -2, -2]) {
      await matchEffects(actor.uuid, [{ ...effect, changes: [{ key: SCRATCH, type: "add", value }] }]);
    }
  } catch (error) {
    if (error instanceof EffectFailed && (await refusesEffects(actor)))
      throw new Skipped(t("check.no_effects"));
    throw error;
  }
  expect([ourEffects(actor).length, valueAt(actor, SCRATCH), target(actor).stored(SCRATCH)], [1, 5, 7]);
  await matchEffects(actor.uuid, []);
  expect(valueAt(actor, SCRATCH), 7);
}

/**
 * Whether the game system turns Active Effects down, as pf2e does. Without hooks, no other module can.
 * @param {Actor.Implementation} actor
 */
async function refusesEffects(actor) {
  // dnd4e 0.7 throws on an effect that has no flags of its own.
  const data = { name: t("check.scratch"), flags: { [game.system.id]: {} } };
  const created = await actor.createEmbeddedDocuments("ActiveEffect", [data], { noHook: true });
  return !created?.length;
}

/**
 * @param {string} id
 * @param {Actor.Implementation} scratch Made moments ago, so the server stamped it just before the card.
 */
async function card(id, scratch) {
  const content = t("check.scratch");
  const whisper = [game.user.id];
  await post({
    kind: "card",
    id,
    message: id,
    content,
    whisper,
    speaker: null,
    dice: [],
    entry: null,
    summary: null,
  });
  const message = game.messages.get(id);
  const later = message ? createdTime(message) - (scratch._stats.createdTime ?? 0) : -1;
  const recent = later >= 0 && later < MAX_CHECK_MS;
  expect({ whisper: message?.whisper, recent }, { whisper, recent: true });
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
 * Fails on a stat that no player character has. The report shows one character's values.
 * @param {Link} link
 */
async function paths(link) {
  const { direct, watchList } = link;
  if (!direct || !watchList?.watch.paths.length) throw new Skipped(t("check.no_paths"));
  const actors = game.actors
    .filter((actor) => actor.hasPlayerOwner)
    .map((actor) => actorFact(actor, watchList));
  const anonymous = actors.map((actor, index) => ({ ...actor, name: `#${index + 1}` }));
  const form = /** @type {SetupForm} */ (await link.ask({ kind: "setup", actors: anonymous }));
  const sample = actors[form.characters.findIndex(({ kind }) => kind === "pc")];
  if (!sample) throw new Skipped(t("check.no_pc"));
  const values = watchList.watch.paths.map(
    (path) => `${path} = ${JSON.stringify(sample.values[path])?.slice(0, 60)}`,
  );
  const report = ["", ...form.missing.map(({ message }) => message), ...values].join("\n      ");
  if (form.missing.some(({ on_all }) => on_all)) throw new Error(report);
  return report;
}
