/**
 * The first step: finding Foundry's data folder, and putting the module in it.
 * @import { Child } from "../../foundry-module/ui/elements.js"
 * @import { Act, Page } from "./types.js"
 * @import { Step } from "./steps.js"
 */
import { button, h } from "../../foundry-module/ui/elements.js";
import { signal } from "../../foundry-module/vendor/signals.js";

const installing = signal(false);

/**
 * @param {Page} page
 * @returns {Step}
 */
export function moduleStep({ state, act }) {
  const { status, folder, version, problem } = state.module;
  const step = { title: "Module installed", headline: "Welcome to Tablewarden", done: false };
  const place = h("code", {}, folder);
  const elsewhere = h("details", {}, h("summary", {}, "My Foundry is somewhere else"), otherPlaces(act));
  /** @param {Child[]} summary */
  const done = (...summary) => ({
    ...step,
    done: true,
    summary: h("details.quiet", {}, summary, otherPlaces(act)),
  });

  if (status === "current")
    return done(h("summary", {}, `Version ${version}`), h("p", {}, "It is in ", place));
  if (status === "newer") {
    const advice = "Quit this Tablewarden and start the newer one, or go back to this version’s module.";
    return {
      ...step,
      headline: "This Tablewarden is out of date",
      summary: `Foundry has version ${version} of the module, and this program is ${state.version}.`,
      task: [h("p", {}, advice), installButton(`Install ${state.version}`, act)],
    };
  }
  if (status === "outdated") {
    const summary =
      version === state.version
        ? ["The copy in ", place, " differs from this program’s."]
        : [`Version ${version} is in `, place, `, and this program is ${state.version}.`];
    const task = [installButton("Update the module", act), h("p", {}, "Then restart Foundry."), elsewhere];
    return { ...step, headline: "The module needs an update", summary, task };
  }
  // A world that has paired has the module, though its Foundry may be on another computer.
  if (state.tables.some(({ connected }) => connected || status === "no_foundry")) {
    return done(h("summary", {}, "In a Foundry that is somewhere else"));
  }
  if (status === "missing") {
    const task = [installButton("Install the module", act), elsewhere];
    return { ...step, summary: ["Foundry’s data is in ", place], task };
  }
  return {
    ...step,
    summary: problem ?? "Foundry’s data was not found on this computer.",
    task: otherPlaces(act),
  };
}

/**
 * @param {string} label
 * @param {Act} act
 */
function installButton(label, act) {
  async function install() {
    if (installing.value) return;
    installing.value = true;
    await act("install");
    installing.value = false;
  }
  const state = { class: "primary", "aria-disabled": String(installing.value) };
  return h("div", {}, button(installing.value ? "Installing…" : label, install, state));
}

/** @param {Act} act */
function otherPlaces(act) {
  const onSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    act("foundry-data", { folder: String(form.get("folder")) });
  };
  return h(
    "div.places",
    {},
    h(
      "form",
      { onSubmit },
      h(
        "label",
        { for: "folder" },
        h("b", {}, "In another folder."),
        " On Foundry’s Setup screen, open Configuration, and copy its User Data Path.",
      ),
      h("input", { id: "folder", name: "folder", required: true, autocomplete: "off", spellcheck: false }),
      h("button", {}, "Use this folder"),
    ),
    h(
      "p",
      {},
      h("b", {}, "With a hosting company. "),
      h("a", { href: "tablewarden.zip" }, "Download the module"),
      ", upload it there, and tick it under Module Management. Then come back to this page, and press Allow.",
    ),
  );
}
