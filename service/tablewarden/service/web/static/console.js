/** The GM's panel in a page of its own, drawn and sent by the module's code. */
import { Panel } from "../foundry-module/ui/panel.js";
import { partsOf, waitingCount } from "../foundry-module/ui/parts.js";
import { linkToTable, t } from "./table-link.js";

const title = document.title;
const status = /** @type {HTMLElement} */ (document.getElementById("status"));

const host = linkToTable(({ parts, stale, notices, reconnected }) => {
  const unready = partsOf(parts, "table")[0]?.ready === false;
  status.textContent = [...notices, unready ? t("panel.unready") : ""].join(" ").trim();
  const waiting = waitingCount(parts);
  document.title = waiting ? `(${waiting}) ${title}` : title;
  panel.show(parts, stale);
  if (reconnected) followLink();
});
const panel = new Panel(/** @type {HTMLElement} */ (document.getElementById("panel")), host);

/** The review's “Undo…” links name an entry after the `#`. */
function followLink() {
  const entry = Number(new URLSearchParams(location.hash.slice(1)).get("entry"));
  if (!entry) return;
  history.replaceState(null, "", location.pathname);
  panel.showEntry(entry);
}
