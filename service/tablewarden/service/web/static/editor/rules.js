/**
 * A ruleset file's rules: a row for each, with its sentence, its mistakes and More.
 * @import { Child } from "../../foundry-module/ui/elements.js"
 * @import { Edit, Item, Key, Remark, Path } from "./types.js"
 */

import { h, text } from "../../foundry-module/ui/elements.js";
import { signal } from "../../foundry-module/vendor/signals.js";
import { chips } from "./chips.js";
import { field } from "./controls.js";
import { applies, checked, edit, get, itemsOf, keysOf, mistakesAt, ruleset, work } from "./draft.js";
import { button, capitalised, focus, heading, icon, nameOf } from "./parts.js";
import { isSame } from "./paths.js";
import { SECTIONS } from "./sentences.js";

/** The paths of the rows whose More is open, joined with dots. The top of the file is "". */
export const unfolded = signal(/** @type {string[]} */ ([]));
/** The row that last had the focus. */
export const editing = signal(/** @type {Path} */ ([]));
/** The rule that was last removed, until the next is. */
const removed = signal(/** @type {{section: string, before: Item, after: Item} | null} */ (null));

/** @param {string} name */
function toggle(name) {
  const others = unfolded.value.filter((each) => each !== name);
  unfolded.value = unfolded.value.includes(name) ? others : [...others, name];
}

/** @param {Remark} mistake */
export function showMistake({ path }) {
  const name = path.join(".");
  const selectors = [`[aria-describedby="at-${CSS.escape(name)}"]`, `#at-${CSS.escape(name)}`];
  if (!document.querySelector(selectors[0])) {
    unfolded.value = [...unfolded.value, path.length > 2 ? path.slice(0, 2).join(".") : ""];
  }
  focus(...selectors);
}

/**
 * @param {Remark} mistake
 * @param {string} [label] Of its key, if the field is not beside it.
 */
export function drawMistake({ path, text: words, fix }, label) {
  const id = `at-${path.join(".")}`;
  return h(
    "p.mistake",
    { key: id },
    icon("circle-exclamation"),
    h("span", { id, tabindex: -1, role: "alert" }, label ? `${label}: ${words}` : capitalised(words)),
    fix && fixButton(".small", fix, `[aria-describedby="${CSS.escape(id)}"]`),
  );
}

/**
 * @param {string} look
 * @param {NonNullable<Remark["fix"]>} fix
 * @param {string[]} next What takes the focus, since the button goes.
 */
function fixButton(look, { label, edits }, ...next) {
  return button(look, label, () => {
    focus(...next, ".rule:focus-within .unfold");
    edit(...edits);
  });
}

export function drawRules() {
  return [Object.keys(SECTIONS).filter(isShown).map(drawSection), drawTop()];
}

/** @param {string} section Few rulesets have options, so that section comes only when it is used. */
const isShown = (section) => section !== "option" || itemsOf(section).length > 0 || mayPutBack(section);

/** @param {string} section */
const mayPutBack = (section) => removed.value?.section === section && removed.value.after === ruleset.value;

/** @param {string} section */
function drawSection(section) {
  const title = work.value.keys.find(({ name }) => name === section)?.label ?? section;
  const rows = itemsOf(section).map((_, place) => drawRow([section, place]));
  const putBack = () => edit([[section], removed.value?.before[section]]);
  return h(
    "section",
    { key: section, "aria-label": title, tabindex: -1 },
    heading(title, addButton(section)),
    rows.length ? h("ul.card.rules", {}, rows) : h("p.none", {}, SECTIONS[section].none),
    mayPutBack(section) &&
      h("p.removed", { role: "status" }, "Removed.", button(".link", "Put it back", putBack)),
    mistakesAt([section])
      .filter(({ path }) => path.length === 1)
      .map((mistake) => drawMistake(mistake, title)),
  );
}

/** @param {string} section */
const addButton = (section) =>
  button(".link", [icon("plus"), SECTIONS[section].add], () => add(section), { id: `add-${section}` });

/** @param {string} section */
function add(section) {
  const pools = itemsOf("pool");
  const path = [section, itemsOf(section).length];
  const { first, later = first } = SECTIONS[section];
  const item = { ...(itemsOf(section).some(({ name }) => name === first.name) ? later : first) };
  if (section !== "gain") item.id = temporaryId(section);
  const takesPool = (/** @type {string} */ each) => SECTIONS[each].own.includes("pool");
  if (takesPool(section) && pools.length > 1) item.pool = pools[0].id;
  /** @type {Edit[]} */
  const edits = [[path, item]];
  if (section === "pool" && pools.length === 1) {
    for (const other of Object.keys(SECTIONS).filter(takesPool)) {
      edits.push(
        ...itemsOf(other).map((_, place) => /** @type {Edit} */ ([[other, place, "pool"], pools[0].id])),
      );
    }
  }
  edit(...edits);
  const row = `[data-rule="${path.join(".")}"]`;
  focus(`${row} .name`, `${row} select`);
}

/**
 * An id with a space stands until the service has made a proper one from the name.
 * @param {string} section
 */
function temporaryId(section) {
  let number = 1;
  while (itemsOf(section).some(({ id }) => id === `${section} ${number}`)) number++;
  return `${section} ${number}`;
}

/** @param {Path} path */
function remove(path) {
  const [section, before] = [String(path[0]), ruleset.value];
  unfolded.value = unfolded.value.filter((name) => !name.startsWith(`${section}.`));
  edit([path, undefined]);
  removed.value = { section, before, after: ruleset.value };
  focus(".removed button", `#add-${section}`);
}

/** @param {Path} path */
function drawRow(path) {
  const [section, name, item] = [String(path[0]), path.join("."), get(path)];
  const { sentence, own } = SECTIONS[section];
  const { words, fields, icon: picture, says } = sentence(path);
  const keys = keysOf(section);
  const others = keys.filter(
    (key) => !own.includes(key.name) && (key.name in item || applies(key, item, keys)),
  );
  const isOpen = unfolded.value.includes(name);
  const title = section === "gain" ? `gain ${Number(path[1]) + 1}` : nameOf(item);
  const mistakes = mistakesAt(path);
  const labelOf = (/** @type {Remark} */ { path: [, , key] }) =>
    own.includes(String(key)) ? "" : keys.find((each) => each.name === key)?.label;
  const notes = checked.value?.notes.filter((note) => isSame(note.path, path)) ?? [];
  const remarks = [
    notes.map(({ text: note, fix, warns }) =>
      h("span", { key: note, class: warns && "warns", dir: "auto" }, note, fix && fixButton(".link", fix)),
    ),
    !isOpen &&
      chips(
        item,
        others.filter((key) => !says.includes(key.name)),
      ),
  ];
  const more = { "aria-expanded": String(isOpen), "aria-label": `More about ${title}` };
  const onFocusIn = () => {
    if (!isSame(editing.value, path)) editing.value = path;
  };
  return h(
    "li.rule",
    { key: name, class: mistakes.length > 0 && "wrong", "data-rule": name, onFocusIn },
    h("span.badge", {}, picture),
    h("div.sentence", { role: "group", "aria-label": capitalised(title) }, fill(words, fields)),
    h(
      "div.tools",
      {},
      button(".quiet.unfold", ["More", icon("chevron-right")], () => toggle(name), more),
      button(".quiet.remove", icon("trash-can"), () => remove(path), { "aria-label": `Remove ${title}` }),
    ),
    h("p.chips", {}, remarks),
    mistakes.map((mistake) => drawMistake(mistake, labelOf(mistake))),
    isOpen && h("div.more", {}, drawFields(path, others), drawFooter(path)),
  );
}

/**
 * @param {string} words
 * @param {Record<string, Child>} fields
 */
const fill = (words, fields) =>
  words.split(/ ?\{(\w+)\} ?/).map((part, place) => {
    const content = place % 2 ? fields[part] : part;
    return typeof content === "string" ? content && h("span", { key: part }, content) : content;
  });

/**
 * @param {Path} path
 * @param {Key[]} keys
 */
function drawFields(path, keys) {
  return [...new Set(keys.map(({ group }) => group))].map((group) => {
    const members = keys.filter((key) => key.group === group);
    const [switches, rest] = [true, false].map((is) =>
      members.filter(({ kind }) => ["boolean", "table"].includes(kind) === is).map((key) => field(path, key)),
    );
    const content = [h("div.switches", {}, switches), h("div.grid", {}, rest)];
    return group ? h("details", { key: group }, h("summary", {}, group), content) : content;
  });
}

/** Rules keep their order in the panel, and gains happen in theirs. @param {Path} path */
function drawFooter(path) {
  const [section, place] = [String(path[0]), Number(path[1])];
  const id = checked.value?.document[section]?.[place]?.id;
  const move = (/** @type {string} */ label, /** @type {number} */ to) => {
    const swap = () => {
      edit([path, get([section, to])], [[section, to], get(path)]);
      unfolded.value = [`${section}.${to}`];
      focus(`[data-rule="${section}.${to}"] .unfold`);
    };
    return itemsOf(section)[to] && button(".link", label, swap, { key: label });
  };
  const known = ["pool", "option"].includes(section) ? "Formulas call it " : "Macros call it ";
  return h(
    "p.footer",
    {},
    h("span", {}, id && [known, h("code", {}, id)]),
    move("Move up", place - 1),
    move("Move down", place + 1),
  );
}

function drawTop() {
  const keys = work.value.keys.filter(({ name }) => name !== "name" && !(name in SECTIONS));
  const { dice = [20], system } = ruleset.value;
  const summary = `${[dice]
    .flat()
    .map((sides) => `d${sides}`)
    .join(", ")}, ${system || "any system"}`;
  const mistakes = mistakesAt([]).filter(
    ({ path }) => path.length > 0 && path[0] !== "name" && !(path[0] in SECTIONS),
  );
  /** @param {string} name @param {string} label @param {() => Child} content */
  const fold = (name, label, content) => {
    const isOpen = unfolded.value.includes(name);
    const opener = button(".quiet.unfold", [icon("chevron-right"), label], () => toggle(name), {
      "aria-expanded": String(isOpen),
    });
    return h("div.fold", { key: name }, opener, isOpen && content());
  };
  return h(
    "div.folds",
    {},
    mistakes.map((each) => drawMistake(each, keys.find(({ name }) => name === each.path[0])?.label)),
    fold("", `Dice and game system: ${summary}`, () =>
      h(
        "div.card.more",
        {},
        drawFields([], keys),
        !isShown("option") && h("p.footer", {}, addButton("option")),
      ),
    ),
    fold("file", "Show as a file", () => h("pre.card", { tabindex: 0 }, text("code", checked.value?.text))),
  );
}
