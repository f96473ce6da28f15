/**
 * The live preview. The service plays the draft again from its start at each change.
 * @import { Button, Item, Meter, Preview } from "./types.js"
 */
import { newId } from "../../foundry-module/link/ids.js";
import { h, text } from "../../foundry-module/ui/elements.js";
import { signal } from "../../foundry-module/vendor/signals.js";
import { select } from "./controls.js";
import { checked, trial } from "./draft.js";
import { button, heading, icon } from "./parts.js";
import { valueAt } from "./paths.js";
import { editing } from "./rules.js";

const MOST_PIPS = 8;
const LINES_SHOWN = 6;

const nextEvent = signal("");

/** @param {Partial<typeof trial.value>} changes */
function change(changes) {
  trial.value = { ...trial.value, ...changes };
}

/** @param {Preview} preview @param {string} key */
function play({ max_steps }, key) {
  const { steps, gm } = trial.value;
  change({ steps: [...(steps.length < max_steps ? steps : []), { key, gm }] });
}

export function drawPreview() {
  const preview = checked.value?.preview;
  const views = ["Player", "GM"].map((label) => {
    const gm = label === "GM";
    return button("", label, () => change({ gm }), {
      key: label,
      "aria-pressed": String(trial.value.gm === gm),
    });
  });
  const waiting = checked.value ? "The preview returns when the mistakes are fixed." : "Setting the table…";
  return h(
    "section.preview",
    { "aria-label": "Live preview", tabindex: -1 },
    heading("Live preview", h("div.switch", { role: "group", "aria-label": "Seen by" }, views)),
    h("div.card", {}, preview ? [drawTable(preview), drawStory(preview)] : h("p.sample.muted", {}, waiting)),
  );
}

/** @param {Preview} preview */
function drawTable(preview) {
  const { holders, conditions, roll, areas } = preview;
  const tiles = holders
    .filter(({ name, meters }) => name || meters.length)
    .map(({ name, meters }) =>
      h(
        "li",
        { key: name, class: name ? "" : "shared" },
        name && h("b", {}, h("span.portrait", { "aria-hidden": "true" }, name[0]), name),
        meters.map((meter) =>
          h(
            "p",
            { key: meter.label },
            (meters.length > 1 || !name) && text("small", meter.label),
            pips(meter),
          ),
        ),
      ),
    );
  return h(
    "div.sample",
    {},
    h("h3", {}, "Balances"),
    h("ul.party", {}, tiles),
    h(
      "p.chips",
      {},
      conditions.map((label) => text("span.tag", label)),
    ),
    roll && [
      h("h3", { key: "roll" }, "On a roll in chat"),
      h(
        "div.chat",
        {},
        h("p.speaker", {}, h("b", {}, roll.who), h("small", {}, roll.label)),
        h("p.total", {}, h("span", {}, roll.formula), h("b", {}, String(roll.total).replace("-", "−"))),
        drawButtons(preview, roll.buttons),
      ),
    ],
    areas.map(({ title, buttons }) =>
      h("div.offered", { key: title }, text("h3", title), drawButtons(preview, buttons)),
    ),
  );
}

/** @param {Meter} meter */
function pips({ label, value, max, temporary, icon: named }) {
  const picture = () => icon(named);
  const isCapped = max !== null && value <= max && !temporary;
  const places = Math.max(value, max ?? 0);
  const shown =
    places > MOST_PIPS || places <= 0 || value < 0
      ? [picture(), h("b", {}, isCapped ? `${value} / ${max}` : String(value))]
      : Array.from({ length: places }, (_, place) => (place < value ? picture() : h("i.place")));
  return h(
    "span.points",
    { role: "img", "aria-label": `${label}: ${value}${isCapped ? ` of ${max}` : ""}` },
    shown,
  );
}

/**
 * @param {Preview} preview
 * @param {Button[]} buttons
 */
function drawButtons(preview, buttons) {
  const { spend = [], bargain = [] } = checked.value?.document ?? {};
  const edited = valueAt({ spend, bargain }, editing.value);
  const drawn = buttons.map(({ key, label, cost, unavailable, verb, icon: named }) => {
    /** @type {Item[]} A command may have several spends as its variants. */
    const rules = [...spend, ...bargain].filter(({ id, command }) => verb === (command ?? id));
    const content = [named && icon(named), text("bdi", label), text("small", cost)];
    const looks = [unavailable && "unavailable", rules.includes(edited) && "ringed"].filter(Boolean);
    const props = { key, title: unavailable || undefined, class: looks.join(" ") };
    return button(".small", content, () => play(preview, key), props);
  });
  return h("p.buttons", {}, drawn);
}

/** @param {Preview} preview */
function drawStory(preview) {
  const { events, story } = preview;
  const [event] = events.find(([key]) => key === nextEvent.value) ?? events[0];
  const choices = events.map(([key, label]) => ({
    label,
    chosen: key === event,
    choose() {
      nextEvent.value = key;
    },
  }));
  const level = h("input.figure", {
    type: "number",
    min: 1,
    max: 100,
    required: true,
    "aria-label": "Level",
    defaultValue: trial.value.level,
    onInput: ({ target }) => target.validity.valid && change({ level: target.valueAsNumber }),
  });
  const lines = story.map(({ text: words, meters }, place) =>
    h("li", { key: String(place) }, text("span", words), meters.map(pips)),
  );
  const restart = () => change({ steps: [], seed: newId() });
  return h(
    "div.story",
    {},
    h(
      "div.sentence",
      {},
      h("span", { key: "a" }, "A level"),
      level,
      h("span", { key: "pc" }, "PC"),
      select("What happens", choices, { name: "event" }),
      button(".try", [icon("play"), "Try it"], () => play(preview, event)),
    ),
    h("ol", { "aria-live": "polite" }, lines.slice(-LINES_SHOWN)),
    h(
      "p.footer",
      {},
      h(
        "span",
        {},
        "Nothing here reaches your table.",
        Boolean(checked.value?.mistakes.length) && " What has a mistake is left out until it is fixed.",
      ),
      button(".link", "Start again", restart),
    ),
  );
}
