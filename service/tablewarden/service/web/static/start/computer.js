/**
 * Start at login, Quit, and where the files are.
 * @import { Page } from "./types.js"
 */
import { button, h } from "../../foundry-module/ui/elements.js";

const LOGIN_HINTS = {
  on: "Tablewarden starts when you log in, and opens no window.",
  off: "Then it is always ready when you open Foundry.",
  other: "Another copy of Tablewarden starts at login. Turn this on to start this one instead.",
};

/** @param {Page} page */
export function Computer({ state, act }) {
  const isOn = state.login === "on";
  const toggle = button("", () => act("login", { on: String(!isOn) }), {
    id: "login",
    class: "toggle",
    role: "switch",
    "aria-checked": String(isOn),
    "aria-describedby": "login-hint",
  });
  function quit() {
    const question = "A world is connected. Nobody can spend until you start Tablewarden again. Quit?";
    if (!state.tables.some(({ connected }) => connected) || confirm(question)) act("quit");
  }
  return h(
    "section.computer",
    {},
    h("h2.rubric", {}, "This computer"),
    h(
      "ul.card.rows",
      {},
      h(
        "li.split",
        { key: "login" },
        h(
          "div",
          {},
          h("label", { for: "login" }, h("b", {}, "Start at login")),
          h("p.muted", { id: "login-hint" }, LOGIN_HINTS[state.login]),
        ),
        toggle,
      ),
      h(
        "li.split",
        { key: "quit" },
        h(
          "div",
          {},
          h("b", {}, `Tablewarden ${state.version} is running`),
          h("p.muted", {}, "It goes on when you close this page. To come back here, start it again."),
        ),
        button("Quit", quit),
      ),
    ),
    h(
      "details.files",
      {},
      h("summary", {}, "Where the files are"),
      h("p", { key: "data" }, "Tables are kept in ", h("code", {}, state.data)),
      h("p", { key: "log" }, "The log is ", h("code", {}, state.log)),
    ),
  );
}
