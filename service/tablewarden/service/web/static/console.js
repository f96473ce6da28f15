/**
 * The GM's panel in a page of its own, drawn and sent by the module's code.
 * @import { Translate } from "../foundry-module/protocol.js"
 * @import { Store, World } from "../foundry-module/link/world.js"
 */
import { Commands } from "../foundry-module/link/commands.js";
import { ViewCache } from "../foundry-module/link/view.js";
import { Panel } from "../foundry-module/ui/panel.js";
import { partsOf, waitingCount } from "../foundry-module/ui/parts.js";

const RETRY_MS = 1_500;

const language = await fetch(new URL("../foundry-module/lang/en.json", import.meta.url));
const words = (await language.json()).TABLEWARDEN;

/** @type {Translate} */
const t = (key, data = {}) =>
  String(key.split(".").reduce((found, name) => found[name], words)).replace(/\{(\w+)\}/g, (_, name) =>
    String(data[name]),
  );

/** @type {Store} It lasts as long as the tab, so that a reload still learns a command's fate. */
const store = {
  get: (key) => JSON.parse(sessionStorage.getItem(`${location.pathname}:${key}`) ?? "null"),
  set: (key, value) => sessionStorage.setItem(`${location.pathname}:${key}`, JSON.stringify(value)),
};

/** @type {WebSocket | null} */
let socket = null;
let trouble = "";

const title = document.title;
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const view = new ViewCache({ get: () => null, set: () => {} });
const commands = new Commands(/** @type {World} */ ({ t, store }), {
  obstacle: () => (view.fresh ? "" : t("status.no_service")),
  send: (frame) => socket?.send(JSON.stringify(frame)),
  doubted: draw,
  answered: draw,
});
const panel = new Panel(/** @type {HTMLElement} */ (document.getElementById("panel")), {
  t,
  gm: true,
  send: (command) => commands.send(command),
});

function draw() {
  const { unconfirmed: count } = commands;
  const unready = partsOf(view.parts, "table")[0]?.ready === false;
  const notices = [trouble, count && t("panel.unconfirmed", { count }), unready && t("panel.unready")];
  status.textContent = notices.filter(Boolean).join(" ");
  const waiting = waitingCount(view.parts);
  document.title = waiting ? `(${waiting}) ${title}` : title;
  panel.show(view.parts, !view.fresh);
}

function connect() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  let reason = "";
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.type === "answer") commands.settle(frame.id, frame);
    else if (frame.type === "error" && frame.id) commands.settle(frame.id, { ...frame, result: frame.code });
    else if (frame.type === "error") reason = frame.message;
    else if (frame.type === "views") {
      const returning = !view.fresh;
      for (const each of frame.views) view.apply(each);
      if (returning) commands.lookUp();
      trouble = "";
      draw();
    }
  };
  socket.onclose = async () => {
    view.fresh = false;
    trouble = reason || t("status.no_service");
    draw();
    // A refused socket does not say why. The page does, if this browser was signed out.
    const page = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (page?.status === 401) location.reload();
    else setTimeout(connect, RETRY_MS);
  };
}

connect();
