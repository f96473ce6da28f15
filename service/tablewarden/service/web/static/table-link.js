/**
 * A page's live link to its table, made of the module's own connection and commands.
 * @import { Frame, Json, Parts, Translate } from "../foundry-module/types.js"
 */
import { Connection } from "../foundry-module/link/connection.js";
import { Requests } from "../foundry-module/link/requests.js";
import { jsonStore } from "../foundry-module/link/store.js";
import { ViewCache } from "../foundry-module/link/view-cache.js";

const language = await fetch(new URL("../foundry-module/lang/en.json", import.meta.url));
const words = (await language.json()).TABLEWARDEN;

/** @type {Translate} */
export const t = (key, data = {}) =>
  String(key.split(".").reduce((found, name) => found[name], words)).replace(/\{(\w+)\}/g, (_, name) =>
    String(data[name]),
  );

/** Session storage lasts as long as the tab, so a reloaded page still learns what became of a command. */
const store = jsonStore(sessionStorage, (key) => `${location.pathname}:${key}`);

/**
 * Connects, and keeps connecting.
 * @param {(state: {parts: Parts, stale: boolean, notices: string[], reconnected: boolean}) => void} changed
 * @returns The host that the module's drawing code needs.
 */
export function linkToTable(changed) {
  /** The service's last error about the connection itself, which explains it if it then closes. */
  let lastError = "";
  let offlineReason = "";

  const view = new ViewCache({ get: () => null, set: () => {} });
  const connection = new Connection(WebSocket, { frame: receive, closed });
  const requests = new Requests(
    { t, store },
    {
      obstacle: () => (view.fresh ? "" : t("status.no_service")),
      send: (frame) => connection.send(frame),
      overdue() {
        connection.check();
        report();
      },
      answered: () => report(),
    },
  );
  const { commands, questions } = requests;

  function report(reconnected = false) {
    const { unconfirmed: count } = commands;
    const notices = [offlineReason, count ? t("panel.unconfirmed", { count }) : ""].filter(Boolean);
    changed({ parts: view.parts, stale: !view.fresh, notices, reconnected });
  }

  /** @param {Json} question */
  async function ask(question) {
    if (!connection.open) throw new Error(t("status.no_service"));
    return questions.ask(question);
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
    report(reconnected);
  }

  async function closed() {
    view.fresh = false;
    offlineReason = lastError || t("status.no_service");
    lastError = "";
    questions.abandon();
    report();
    // A refused socket does not say why. The dashboard's page does, if this browser was signed out.
    const page = await fetch("console", { method: "HEAD" }).catch(() => null);
    if (page?.status === 401) location.reload();
  }

  connection.start(new URL("socket", location.href).href.replace(/^http/, "ws"));
  addEventListener("online", () => connection.check());
  document.addEventListener("visibilitychange", () => document.hidden || connection.check());
  return { t, gm: true, send: commands.send.bind(commands), ask, visit: location.assign.bind(location) };
}
