/**
 * The GM's panel in a page of its own, drawn and sent by the module's code.
 * @import { Frame, Json, Translate } from "../foundry-module/types.js"
 */
import { Connection } from "../foundry-module/link/connection.js";
import { Requests } from "../foundry-module/link/requests.js";
import { jsonStore } from "../foundry-module/link/store.js";
import { ViewCache } from "../foundry-module/link/view-cache.js";
import { Panel } from "../foundry-module/ui/panel.js";
import { partsOf, waitingCount } from "../foundry-module/ui/parts.js";

const language = await fetch(new URL("../foundry-module/lang/en.json", import.meta.url));
const words = (await language.json()).TABLEWARDEN;

/** @type {Translate} */
const t = (key, data = {}) =>
  String(key.split(".").reduce((found, name) => found[name], words)).replace(/\{(\w+)\}/g, (_, name) =>
    String(data[name]),
  );

/** Session storage lasts as long as the tab, so a reloaded page still learns what became of a command. */
const store = jsonStore(sessionStorage, (key) => `${location.pathname}:${key}`);

/** The service's last error about the connection itself, which explains it if it then closes. */
let lastError = "";
let offlineReason = "";

const title = document.title;
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const view = new ViewCache({ get: () => null, set: () => {} });
const connection = new Connection(WebSocket, { frame: receive, closed });
const requests = new Requests(
  { t, store },
  {
    obstacle: () => (view.fresh ? "" : t("status.no_service")),
    send: (frame) => connection.send(frame),
    overdue() {
      connection.check();
      draw();
    },
    answered: draw,
  },
);
const { commands, questions } = requests;
const host = { t, gm: true, send: commands.send.bind(commands), ask, visit: location.assign.bind(location) };
const panel = new Panel(/** @type {HTMLElement} */ (document.getElementById("panel")), host);

/** @param {Json} question */
async function ask(question) {
  if (!connection.open) throw new Error(t("status.no_service"));
  return questions.ask(question);
}

function draw() {
  const { unconfirmed: count } = commands;
  const unready = partsOf(view.parts, "table")[0]?.ready === false;
  const notices = [offlineReason, count && t("panel.unconfirmed", { count }), unready && t("panel.unready")];
  status.textContent = notices.filter(Boolean).join(" ");
  const waiting = waitingCount(view.parts);
  document.title = waiting ? `(${waiting}) ${title}` : title;
  panel.show(view.parts, !view.fresh);
}

/** @param {Frame} frame */
function receive(frame) {
  lastError = frame.type === "error" && !frame.id ? frame.message : "";
  requests.receive(frame);
  if (frame.type !== "views") return;
  const reconnected = !view.fresh;
  for (const each of frame.views) view.apply(each);
  if (reconnected) commands.resume();
  offlineReason = "";
  draw();
  if (reconnected) followLink();
}

/** The review's “Undo…” links name an entry after the `#`. */
function followLink() {
  const entry = Number(new URLSearchParams(location.hash.slice(1)).get("entry"));
  if (!entry) return;
  history.replaceState(null, "", location.pathname);
  panel.showEntry(entry);
}

async function closed() {
  view.fresh = false;
  offlineReason = lastError || t("status.no_service");
  lastError = "";
  questions.abandon();
  draw();
  // A refused socket does not say why. The page does, if this browser was signed out.
  const page = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (page?.status === 401) location.reload();
}

connection.start(new URL("socket", location.href).href.replace(/^http/, "ws"));
addEventListener("online", () => connection.check());
document.addEventListener("visibilitychange", () => document.hidden || connection.check());
