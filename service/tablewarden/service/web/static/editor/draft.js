/**
 * The draft that this tab edits, and what the service last said of it.
 * @import { Checked, Draft, Edit, Item, Key, Opened, Path, Source } from "./types.js"
 * @typedef {object} Work
 * @property {Draft} draft
 * @property {Key[]} keys
 * @property {Item | null} untouched The document while there is nothing to lose.
 * @property {string} from The group and id of its source.
 * @property {boolean} keepsId If not, a new name makes it a new ruleset.
 */
import { newId } from "../../foundry-module/link/ids.js";
import { jsonStore } from "../../foundry-module/link/store.js";
import { computed, effect, signal } from "../../foundry-module/vendor/signals.js";
import { edited, isSame, startsWith, valueAt } from "./paths.js";
import { request } from "./service.js";

const PAUSE_MS = 150;
const LONG_PAUSE_MS = 800;
const RETRY_MS = 3_000;
/** A preview starts with a roll of the lowest face. */
export const FIRST_STEPS = [{ key: "low", gm: false }];

export const work = signal(/** @type {Work} */ (/** @type {unknown} */ (null)));
export const sources = signal(/** @type {Source[]} */ ([]));
export const checked = signal(/** @type {Checked | null} */ (null));
/** Why the draft cannot be checked now. */
export const trouble = signal("");
export const trial = signal({ level: 5, gm: false, seed: newId(), steps: FIRST_STEPS });

export const ruleset = computed(() => work.value.draft.document);
export const isUnsaved = computed(() => !isSame(ruleset.value, work.value.untouched));

/** @param {Source} source */
export const sourceKey = ({ group, id }) => `${group}/${id}`;

/** @param {Path} path */
export const get = (path) => valueAt(ruleset.value, path);

/** @param {string} section @returns {Item[]} */
export const itemsOf = (section) => get([section]) ?? [];

/** @param {string} section */
export const keysOf = (section) => work.value.keys.find(({ name }) => name === section)?.keys ?? [];

/** @param {Path} path */
export const mistakesAt = (path) =>
  checked.value?.mistakes.filter((each) => startsWith(each.path, path)) ?? [];

/**
 * Whether a key makes sense beside the others of its item.
 * @param {Key} key
 * @param {Item} item
 * @param {Key[]} keys
 */
export function applies({ needs }, item, keys) {
  if (!needs) return true;
  return needs.values.includes(
    item[needs.key] ?? keys.find(({ name }) => name === needs.key)?.default ?? null,
  );
}

/** @param {Edit[]} edits */
export function edit(...edits) {
  const { draft, keepsId } = work.value;
  const before = draft.document;
  const document = edited(before, edits);
  for (const [[section, place, key]] of edits) {
    if (key === undefined || !draft.has_file) continue;
    dropWhatNoLongerApplies(before[section][place], document[section][place], keysOf(String(section)));
  }
  if (draft.has_file) shareName(before, document);
  if (!keepsId && document.name !== before.name) delete document.id;
  work.value = { ...work.value, draft: { ...draft, document } };
}

/**
 * @param {Item} before
 * @param {Item} item
 * @param {Key[]} keys
 */
function dropWhatNoLongerApplies(before, item, keys) {
  const dropped = keys.find(
    (key) => key.name in item && applies(key, before, keys) && !applies(key, item, keys),
  );
  if (!dropped) return;
  delete item[dropped.name];
  dropWhatNoLongerApplies(before, item, keys);
}

/**
 * A ruleset and its first pool that have the same name are renamed together.
 * @param {Item} before
 * @param {Item} document
 */
function shareName(before, document) {
  const [old, pool] = [before.pool?.[0], document.pool?.[0]];
  if (!old || pool?.id !== old.id || old.name !== before.name) return;
  const name = pool.name === old.name ? document.name : pool.name;
  for (const each of [document, pool]) {
    if (name === undefined) delete each.name;
    else each.name = name;
  }
}

/**
 * @param {Opened} opened
 * @param {Partial<Work>} [rest]
 */
export function begin({ draft, keys, sources: all }, rest = {}) {
  sources.value = all;
  const source = all.find(({ id, group }) => id === draft.document.id && (group !== "preset" || !draft.base));
  const from = source ? sourceKey(source) : "blank";
  work.value = { draft, keys, untouched: draft.document, from, keepsId: source?.group === "table", ...rest };
}

// Checking

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
/** @type {Promise<void> | null} One at a time, so that fast typing cannot queue work up. */
let running = null;

/** Resolves once `checked` is about the draft as it is now, or the service has failed. */
export function check() {
  clearTimeout(timer);
  running ??= checkUntilCurrent().finally(() => {
    running = null;
  });
  return running;
}

async function checkUntilCurrent() {
  try {
    for (;;) {
      const asked = { draft: work.value.draft, trial: trial.value };
      const reply = await request("check", asked);
      if (asked.draft !== work.value.draft || asked.trial !== trial.value) continue;
      checked.value = reply;
      trouble.value = "";
      return;
    }
  } catch (error) {
    trouble.value = `${/** @type {Error} */ (error).message} Your draft is kept in this browser.`;
    timer = setTimeout(check, RETRY_MS);
  }
}

export function checkAfterEachEdit() {
  effect(() => {
    void [work.value, trial.value];
    clearTimeout(timer);
    // Foundry reads its sheets again for each new path.
    const isPath = document.activeElement?.matches('[name$=".sheet"]');
    timer = setTimeout(check, isPath ? LONG_PAUSE_MS : PAUSE_MS);
  });
}

// Keeping unsaved work. Each tab has a key of its own, so that two never overwrite each other.

const PREFIX = `tablewarden.draft:${location.pathname}:`;
const store = jsonStore(localStorage, (key) => key);

/** Takes over the draft that this tab had before a reload, or else the latest that any tab left. */
export function keepUnsavedWork() {
  const all = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const [latest] = all.sort((one, other) => store.get(other).at - store.get(one).at);
  const found = all.find((key) => key === history.state?.draft) ?? latest;
  const own = PREFIX + newId();
  history.replaceState({ draft: own }, "", location.pathname);
  if (found) {
    work.value = store.get(found).work;
    store.set(found, null);
  }
  const keep = () => store.set(own, isUnsaved.value ? { at: Date.now(), work: work.value } : null);
  effect(keep);
  // A new tab cannot tell that this one is still open, and may discard the draft that it took over.
  addEventListener("storage", ({ key }) => {
    if (key === own) keep();
  });
  return Boolean(found);
}
