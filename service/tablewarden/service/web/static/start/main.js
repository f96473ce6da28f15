/**
 * The start page: it asks how things stand each second, and draws that.
 * @import { Act, State } from "./types.js"
 */
import { h } from "../../foundry-module/ui/elements.js";
import { render } from "../../foundry-module/vendor/preact.js";
import { effect, signal } from "../../foundry-module/vendor/signals.js";
import { Computer } from "./computer.js";
import { Requests } from "./pairing.js";
import { ask, Refused, signIn } from "./service.js";
import { Heading, Steps, stepsOf } from "./steps.js";
import { Tables } from "./tables.js";

const POLL_MS = 1000;

const NOTICES = {
  stopped: ["Tablewarden has stopped", "Your tables are saved. Start Tablewarden again before you play."],
  signedOut: [
    "Open this page from Tablewarden",
    "Double-click Tablewarden, or run “tablewarden start”, on the computer where it runs. It opens this page, signed in.",
  ],
};

const shown = signal(/** @type {State | keyof typeof NOTICES | null} */ (null));
/** Why the last action failed. */
const problem = signal("");
/** Why the service cannot say how things stand. */
const fault = signal("");
/** @type {Set<string>} The actions under way, so that a double click counts once. */
const running = new Set();
let latest = 0;

async function refresh() {
  const asked = ++latest;
  const result = await ask("state").catch((error) => error);
  if (asked !== latest) return; // An answer from before an action would undo it on the page.
  const isFault = result instanceof Refused && !result.isSignedOut;
  fault.value = isFault ? result.message : "";
  if (isFault) return;
  if (result instanceof Error) shown.value = result instanceof Refused ? "signedOut" : "stopped";
  else shown.value = result;
}

/** @type {Act} */
async function act(action, form = {}) {
  const key = JSON.stringify([action, form]);
  if (running.has(key)) return;
  running.add(key);
  problem.value = "";
  try {
    return (await ask(action, form)) ?? {};
  } catch (error) {
    if (error instanceof Refused) problem.value = error.message;
  } finally {
    await refresh();
    running.delete(key);
  }
}

function Page() {
  const state = shown.value;
  const alert = h("p.warning", { role: "alert" }, problem.value || fault.value);
  if (!state) return alert;
  if (typeof state === "string") {
    const [title, advice] = NOTICES[state];
    return h("div.card.lone", { role: "status" }, h("h1", {}, title), h("p", {}, advice));
  }
  const steps = stepsOf({ state, act });
  return [
    Heading(steps),
    alert,
    Requests({ state, act }),
    Steps(steps),
    Tables(state.tables),
    Computer({ state, act }),
  ];
}

/** After the `#` comes a launch's ticket, or a table to open. */
async function followLink() {
  const { ticket, table, page } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", location.pathname);
  if (ticket) await signIn(ticket);
  if (!table) return refresh();
  const opened = /** @type {{link: string} | undefined} */ (await act("open", { table, page }));
  if (opened) location.replace(opened.link);
}

async function poll() {
  await refresh();
  setTimeout(poll, POLL_MS);
}

effect(() => render(Page(), /** @type {HTMLElement} */ (document.getElementById("start"))));
addEventListener("hashchange", followLink);
await followLink();
document.addEventListener("visibilitychange", refresh); // A hidden tab's timers run late.
setTimeout(poll, POLL_MS);
