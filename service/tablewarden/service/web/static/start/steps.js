/**
 * The three steps to a first spend. Only the first that is not done says what to do.
 * @import { Child } from "../../foundry-module/ui/elements.js"
 * @import { Page, TableState } from "./types.js"
 * @typedef {{title: string, done: boolean, summary: Child, task?: Child, headline: string}} Step
 */
import { h, text } from "../../foundry-module/ui/elements.js";
import { moduleStep } from "./module-step.js";

const bold = (/** @type {string} */ words) => h("b", { key: words }, words);
const list = new Intl.ListFormat("en");

/**
 * @param {Page} page
 * @returns {Step[]}
 */
export function stepsOf(page) {
  const { tables, pairing } = page.state;
  return [moduleStep(page), worldStep(tables, pairing.waiting.length > 0), rulesStep(tables)];
}

/**
 * @param {TableState[]} tables
 * @param {boolean} isAsked Whether a request to pair is waiting.
 * @returns {Step}
 */
function worldStep(tables, isAsked) {
  const connected = tables.filter((table) => table.connected);
  const done = connected.length > 0;
  const firstTime = h(
    "ol.how",
    {},
    h("li", { key: "open" }, "Restart Foundry, and open your world as its GM."),
    h(
      "li",
      { key: "enable" },
      "Under ",
      bold("Game Settings"),
      ", open ",
      bold("Module Management"),
      ", and tick ",
      bold("Tablewarden"),
      ".",
    ),
    h("li", { key: "allow" }, "Come back to this page, and press ", bold("Allow"), "."),
  );
  const returning = [
    h("p", {}, "Open your world in Foundry, and it connects by itself."),
    h("details", {}, h("summary", {}, "Add another world"), firstTime),
  ];
  const waiting = tables.length ? "Waiting for Foundry" : "Now open your world";
  return {
    title: "World connected",
    headline: isAsked ? "A world asks to pair" : waiting,
    done,
    summary: done
      ? text("bdi", list.format(connected.map(({ name }) => name)))
      : "Only a GM connects. Players install nothing.",
    task: tables.length ? returning : firstTime,
  };
}

/**
 * It is about the worlds that are open, or else about any.
 * @param {TableState[]} tables
 * @returns {Step}
 */
function rulesStep(tables) {
  const connected = tables.filter((table) => table.connected);
  const meant = connected.length ? connected : tables.filter(({ rules }) => rules.length);
  const done = meant.length > 0 && meant.every(({ rules }) => rules.length);
  return {
    title: "Rules chosen",
    headline: "Choose your rules",
    done,
    summary: done
      ? text("bdi", list.format(new Set(meant.flatMap(({ rules }) => rules))))
      : "Take a preset for your game, or make your own.",
    task: h(
      "p",
      {},
      "Go back to Foundry. In Tablewarden’s set-up window, tick your rules, then press ",
      bold("Preview"),
      " and ",
      bold("Confirm"),
      ".",
    ),
  };
}

/** @param {Step[]} steps */
export function Heading(steps) {
  const next = steps.find(({ done }) => !done);
  const count = steps.filter(({ done }) => done).length;
  const advice = next
    ? `${count} of ${steps.length} steps done. Each turns green by itself.`
    : ["Press ", bold("Start session"), " on the bar in Foundry. You can close this page."];
  return h(
    "div.welcome",
    {},
    h(
      "div.progress",
      { "aria-hidden": "true", "data-done": count },
      h("img", { src: "static/icon.svg", alt: "" }),
    ),
    h("div", { role: "status" }, h("h1", {}, next?.headline ?? "Ready to play"), h("p.muted", {}, advice)),
  );
}

/** @param {Step[]} steps */
export function Steps(steps) {
  const next = steps.find(({ done }) => !done);
  const items = steps.map((step, place) =>
    h(
      "li.step",
      { key: step.title, class: step.done && "done", "aria-current": step === next ? "step" : undefined },
      h("span.mark", { "aria-hidden": "true" }, step.done ? "" : String(place + 1)),
      h(
        "div",
        {},
        h("h2", {}, step.title, h("span.unseen", {}, step.done ? ": done" : ": not yet")),
        h("div.muted", {}, step.summary),
        step === next && h("div.task", {}, step.task),
      ),
    ),
  );
  return h("ol.card.steps", { "aria-label": "Steps" }, items);
}
