/**
 * Where a draft starts: a preset, a ruleset, a file, or nothing.
 * @import { Source } from "./types.js"
 */
import { h, text } from "../../foundry-module/ui/elements.js";
import { ask } from "./dialog.js";
import { begin, FIRST_STEPS, isUnsaved, ruleset, sourceKey, sources, trial, work } from "./draft.js";
import { attempt } from "./notice.js";
import { button, icon } from "./parts.js";
import { unfolded } from "./rules.js";
import { request } from "./service.js";

const IN_SIGHT = 6;
const GROUPS = {
  table: "At this table",
  preset: "Presets",
  shipped: "House rules that come with Tablewarden",
};

async function mayReplace() {
  const loss = h(
    "p",
    {},
    "Your changes to ",
    h("bdi", {}, String(ruleset.value.name ?? "these rules")),
    " are not saved.",
  );
  return !isUnsaved.value || (await ask("Discard your changes?", loss, "Discard them", "Keep editing"));
}

/** @type {typeof begin} */
function replace(opened, rest) {
  begin(opened, rest);
  unfolded.value = [];
  trial.value = { ...trial.value, steps: FIRST_STEPS };
}

/**
 * @param {string} id Empty for a blank ruleset.
 * @param {boolean} [preset] Though the table has a ruleset of that id.
 */
export const start = (id, preset = false) =>
  attempt(async () => {
    if (!(await mayReplace())) return;
    replace(await request("open", { id, preset }), preset ? { from: `preset/${id}`, keepsId: false } : {});
  });

/** @param {File} file */
export const importFile = (file) =>
  attempt(async () => {
    const opened = await request("import", file);
    if (await mayReplace()) replace(opened, { untouched: null, from: "file", keepsId: true });
  }, `“${file.name}” was not imported.`);

async function chooseFromAll() {
  const groups = Object.entries(GROUPS).map(([group, title]) => {
    const members = sources.value.filter((source) => source.group === group);
    return (
      members.length > 0 && [
        h("h3.rubric", { key: group }, title),
        h("div.sources", { key: title }, members.map(card)),
      ]
    );
  });
  const answer = await ask("Start from", groups, "", "Cancel");
  const chosen = sources.value.find((source) => sourceKey(source) === answer);
  if (chosen) await start(chosen.id, chosen.group === "preset");
}

/** @param {Source} source */
function card(source) {
  return h(
    "button.source",
    { key: sourceKey(source), value: sourceKey(source) },
    h("span.badge", {}, icon(source.icon, "scroll")),
    h(
      "span",
      {},
      text("b", source.name),
      source.on && h("span.tag.approved", {}, "In play"),
      source.suits && !source.on && h("span.tag.waiting", {}, "Suits this world"),
      text("small.game", source.game),
      text("small", source.summary),
    ),
  );
}

export function drawSources() {
  const isFirst = (/** @type {Source} */ source) =>
    sources.value.find(({ id, name }) => id === source.id || name === source.name) === source;
  const inSight = sources.value.filter(isFirst).slice(0, IN_SIGHT);
  const current = sources.value.find((source) => sourceKey(source) === work.value.from);
  if (current && !inSight.includes(current)) inSight.splice(-1, 1, current);
  /** @param {string} key @param {string} name @param {string} picture @param {() => void} action */
  const pill = (key, name, picture, action, title = "") =>
    button(".pill", [icon(picture, "scroll"), text("bdi", name)], action, {
      key,
      title: title || undefined,
      "aria-current": work.value.from === key ? "true" : undefined,
    });
  return h(
    "div.starts",
    { role: "group", "aria-label": "Start from" },
    h("span.muted", {}, "Start from"),
    inSight.map((each) =>
      pill(sourceKey(each), each.name, each.icon, () => start(each.id, each.group === "preset"), each.game),
    ),
    pill("blank", "Blank", "file", () => start("")),
    button(".quiet.all", ["All presets", icon("chevron-down")], chooseFromAll, { "aria-haspopup": "dialog" }),
  );
}
