/**
 * A control for each kind of key. Each reads and writes the draft at a path, and judges nothing.
 * @import { Child } from "../../foundry-module/ui/elements.js"
 * @import { Key, Path, Value } from "./types.js"
 * @typedef {{label: string, chosen: boolean, choose(): void}} Choice
 * @typedef {{show(value: Value): string, read(text: string): Value}} Format
 */
import { h } from "../../foundry-module/ui/elements.js";
import { signal } from "../../foundry-module/vendor/signals.js";
import { edit, get, itemsOf, mistakesAt } from "./draft.js";
import { icon, nameOf } from "./parts.js";
import { isSame, isTable } from "./paths.js";

const ICONS = `star fire bolt heart shield-halved clover gem coins crown lightbulb
  feather dice-d20 sun moon droplet skull`.split(/\s+/);

/** What is being typed is shown as it is, though the draft may hold it in another form. */
const typing = signal({ name: "", text: "" });

/** @param {string} text */
const number = (text) => (/^\s*[-+−]?\d{1,15}\s*$/.test(text) ? Number(text.replace("−", "-")) : text.trim());

/** @param {Value} value */
const plain = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** @param {string} text @param {RegExp} between */
const split = (text, between) => text.split(between).flatMap((part) => part.trim() || []);

/** @type {Record<string, Format>} */
const FORMATS = {
  text: { show: plain, read: (text) => text },
  number: { show: plain, read: number },
  numbers: { show: (value) => [value].flat().join(", "), read: (text) => split(text, /[,\s]/).map(number) },
  ids: {
    show: (value) => [value].flat().join(", ").replaceAll("_", " "),
    read: (text) => split(text.toLowerCase(), /,/).map((id) => id.replace(/\s+/g, "_")),
  },
  lines: { show: (value) => [value].flat().join("\n"), read: (text) => split(text, /\n/) },
  pairs: {
    show: (value) =>
      Object.entries(value)
        .map((pair) => pair.join(" = "))
        .join("\n"),
    read: (text) =>
      Object.fromEntries(split(text, /\n/).map((line) => [...split(line, /=(.*)/), ""].slice(0, 2))),
  },
};

/** @param {Path} path */
function marks(path) {
  const [mistake] = mistakesAt(path);
  const name = path.join(".");
  return {
    name,
    "aria-invalid": mistake && "true",
    "aria-describedby": mistake && `at-${mistake.path.join(".")}`,
  };
}

/**
 * @param {Path} path
 * @param {Key} key
 * @param {keyof typeof FORMATS} format
 * @param {{tag?: string, empty?: string} & Record<string, unknown>} [props] Without `empty`, clearing the
 *   field removes the key.
 */
export function typed(path, key, format, { tag = "input", empty, ...props } = {}) {
  const { name, ...rest } = marks(path);
  const value = get(path) ?? key.default;
  const held = value === undefined ? "" : FORMATS[format].show(value);
  const text = typing.value.name === name ? typing.value.text : held;
  return h(tag, {
    key: name,
    name,
    value: text,
    size: Math.max(text.length, 2),
    dir: "auto",
    autocomplete: "off",
    spellcheck: tag === "textarea",
    "aria-label": key.label,
    onInput({ target }) {
      typing.value = { name, text: target.value };
      edit([path, target.value.trim() ? FORMATS[format].read(target.value) : empty]);
    },
    onBlur: () => {
      typing.value = { name: "", text: "" };
    },
    ...rest,
    ...props,
  });
}

/**
 * @param {Path} path
 * @param {Key} key
 * @param {Record<string, unknown>} [props]
 */
export function amount(path, key, props) {
  const isFormula = typeof get(path) === "string";
  return typed(path, key, "number", {
    class: isFormula ? "figure formula" : "figure",
    autocapitalize: "off",
    ...props,
  });
}

/**
 * @param {string} label
 * @param {Choice[]} choices
 * @param {Record<string, unknown>} props
 */
export function select(label, choices, props) {
  const chosen = choices.findIndex((choice) => choice.chosen);
  const options = choices.map((choice, place) =>
    h("option", { key: String(place), value: place }, choice.label),
  );
  const control = h(
    "select",
    {
      "aria-label": label,
      value: chosen,
      onInput: ({ target }) => choices[Number(target.value)].choose(),
      ...props,
    },
    chosen < 0 && h("option", { value: -1, disabled: true }, "choose…"),
    options,
  );
  return h("span.select", { key: String(props.name) }, control, icon("chevron-down"));
}

/**
 * A choice between several sets of edits, which stands for the key at a path.
 * @param {Path} path
 * @param {string} label
 * @param {Choice[]} choices
 */
export const selectAt = (path, label, choices) => select(label, choices, marks(path));

/**
 * @param {Path} path
 * @param {Key} key
 * @param {[Value, string][]} [choices]
 */
export function choice(path, key, choices = key.choices ?? []) {
  const now = get(path) ?? key.default ?? null;
  return selectAt(
    path,
    key.label,
    choices.map(([value, label]) => ({ label, chosen: value === now, choose: () => set(path, key, value) })),
  );
}

/**
 * The file leaves out what is a default.
 * @param {Path} path
 * @param {Key} key
 * @param {Value} value
 */
const set = (path, key, value) => edit([path, isSame(value, key.default) ? undefined : value]);

/** @param {Key} key @returns {[Value, string][]} */
export const idsFor = (key) => itemsOf(String(key.of)).map((item) => [item.id, nameOf(item)]);

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} change
 * @param {Record<string, unknown>} props
 */
function checkbox(label, checked, change, props) {
  const box = h("input", {
    type: "checkbox",
    checked,
    onInput: ({ target }) => change(target.checked),
    ...props,
  });
  return h("label.check", { key: label }, box, label);
}

/**
 * A key's control with its label and hint, as More shows it.
 * @param {Path} parent
 * @param {Key} key
 * @returns {Child}
 */
export function field(parent, key) {
  const path = [...parent, key.name];
  const value = get(path);
  const props = { key: key.name, class: `is-${key.kind}` };
  const hint = key.hint && h("small", {}, key.hint);
  if (key.kind === "boolean") {
    const box = checkbox(key.label, (value ?? key.default) === true, (on) => set(path, key, on), marks(path));
    return h("div.field", props, box, hint);
  }
  if (key.kind === "table") return h("div.field", props, table(path, key));
  if (key.kind === "choices")
    return h("fieldset.field", props, h("legend", {}, key.label), several(path, key));
  return h(
    "div.field",
    props,
    h("label", {}, h("span", {}, key.label), control(path, key)),
    hint,
    key.kind === "icon" && icons(path),
    key.blank && checkbox(key.blank, value === "", (on) => edit([path, on ? "" : undefined]), {}),
  );
}

/**
 * @param {Path} path
 * @param {Key} key
 */
export function control(path, key) {
  switch (key.kind) {
    case "choice":
      return choice(path, key);
    case "id":
      return choice(path, key, [["", "None"], ...idsFor(key)]);
    case "amount":
    case "number":
      return amount(path, key);
    case "list":
      return typed(path, key, key.of === "text" ? "ids" : "numbers");
    case "lines":
    case "pairs":
      return typed(path, key, key.kind, { tag: "textarea", rows: 2 });
    case "paragraph":
      return typed(path, key, "text", { tag: "textarea", rows: 2 });
    default:
      return typed(path, key, "text");
  }
}

/** The keys that a new table starts with. @param {Key[]} keys */
const firstValues = (keys) =>
  Object.fromEntries(keys.filter((key) => "first" in key).map((key) => [key.name, key.first]));

/**
 * @param {Path} path
 * @param {Key} key
 */
function table(path, { label, keys = [] }) {
  const isOn = isTable(get(path));
  const toggle = (/** @type {boolean} */ on) => edit([path, on ? firstValues(keys) : undefined]);
  const fields = keys.map((key) => field(path, key));
  return [
    checkbox(label, isOn, toggle, { name: path.join(".") }),
    isOn && h("div.grid", { role: "group", "aria-label": label }, fields),
  ];
}

/**
 * @param {Path} path
 * @param {Key} key
 */
function several(path, key) {
  const now = [get(path) ?? key.default].flat();
  const all = key.choices ?? [];
  return all.map(([value, label]) => {
    const after = all.map(([each]) => each).filter((each) => now.includes(each) !== (each === value));
    return checkbox(label, now.includes(value), () => set(path, key, after), marks(path));
  });
}

/** @param {Path} path */
function icons(path) {
  const radios = ICONS.map((name) => {
    const value = `fa-solid fa-${name}`;
    const state = { type: "radio", name: `pick.${path.join(".")}`, checked: get(path) === value };
    const radio = h("input.unseen", { ...state, "aria-label": name, onInput: () => edit([path, value]) });
    return h("label", { key: name }, radio, icon(name));
  });
  return h("div.icons", { role: "radiogroup", "aria-label": "Common icons" }, radios);
}
