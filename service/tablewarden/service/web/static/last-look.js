/**
 * The GM's last look. The service says what is listed, and the dashboard's controls act on it.
 * @import { Parts } from "../foundry-module/types.js"
 * @import { Child } from "../foundry-module/ui/elements.js"
 */
import { FoldedOffers } from "../foundry-module/ui/folded-offers.js";
import { offersOf, partsOf } from "../foundry-module/ui/parts.js";
import { PointButtons } from "../foundry-module/ui/points.js";
import { prepareRoot, renderLive, stopRendering } from "../foundry-module/ui/root.js";
import { drawTask } from "../foundry-module/ui/task.js";
import { signal } from "../foundry-module/vendor/signals.js";
import { linkToTable, t } from "./table-link.js";

/** After renewing the page, it waits this many times as long as that took, so that play never does. */
const COOLDOWN_FACTOR = 4;

const section = /** @type {HTMLElement} */ (document.getElementById("last-look"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const view = signal({ parts: /** @type {Parts} */ ({}), stale: true });
const regionsOf = (/** @type {Document} */ page) => [...page.querySelectorAll("[data-live]")];

/** By id: each region's HTML as the service last sent it. */
const sent = new Map(regionsOf(document).map((region) => [region.id, asSent(region)]));
/** @type {Map<string, HTMLElement>} The slots that have their controls. */
let slots = new Map();
let renewing = Promise.resolve();
let isRenewalDue = false;
let renewedFor = "";

const link = linkToTable(({ parts, stale, notices }) => {
  status.textContent = notices.join(" ");
  view.value = { parts, stale };
  if (stale) return;
  fillSlots();
  renewIfChanged();
});
const host = { ...link, obstacle: () => (view.value.stale ? t("panel.offline") : "") };

/**
 * What each kind of slot draws, from the view as it stands.
 * @type {Record<string, (slot: HTMLElement, id: string, list: FoldedOffers) => () => Child>}
 */
const CONTROLS = {
  request: (_, id, list) => () => {
    const task = taskAbout("request", id);
    return task && drawTask(task, list, host);
  },
  notice: (_, id, list) => () => list.draw(taskAbout("notice", id)?.offers ?? []),
  award: (_, id, list) => () => list.draw(awardsOf(id)),
  cap(slot, id) {
    const points = new PointButtons(host, () => [slot], id);
    return () => {
      const meters = partsOf(view.value.parts, "character").find((part) => part.id === id)?.meters ?? [];
      const capped = meters.filter(({ currency }) => currency === slot.dataset.currency);
      return points.draw(capped);
    };
  },
};

/**
 * A region's HTML without what the GM unfolded before this script ran.
 * @param {Element} region
 */
function asSent(region) {
  const copy = /** @type {Element} */ (region.cloneNode(true));
  for (const details of copy.querySelectorAll("details")) details.open = false;
  return copy.innerHTML;
}

/**
 * @param {"request" | "notice"} field
 * @param {string} id
 */
const taskAbout = (field, id) =>
  partsOf(view.value.parts, "task").find(({ offers }) => offers.some(({ command }) => command[field] === id));

/** @param {string} who */
const awardsOf = (who) =>
  offersOf(view.value.parts, `character:${who}`)
    .filter(({ command }) => String(command.do).endsWith(".award"))
    .map((offer) => ({ ...offer, prominent: false, group: "" }));

/** A slot that was there before is kept, with whatever is open or typed in it. */
function fillSlots() {
  const old = slots;
  slots = new Map();
  for (const slot of /** @type {NodeListOf<HTMLElement>} */ (section.querySelectorAll("[data-slot]"))) {
    const key = JSON.stringify(slot.dataset);
    const kept = old.get(key);
    old.delete(key);
    slots.set(key, kept ?? slot);
    if (kept && kept !== slot) slot.replaceWith(kept);
    if (kept) continue;
    const { slot: kind = "", id = "" } = slot.dataset;
    slot.replaceChildren();
    renderLive(slot, CONTROLS[kind](slot, id, new FoldedOffers(host, () => [slot])));
  }
  for (const gone of old.values()) stopRendering(gone);
}

/** A plain roll changes nothing that is listed, and a hidden tab catches up when it is shown. */
function renewIfChanged() {
  const { parts, stale } = view.value;
  const listed = Object.keys(parts).filter((key) => ["entry", "task"].includes(parts[key].kind));
  const state = JSON.stringify([listed, partsOf(parts, "character").map(({ meters }) => meters)]);
  if (stale || document.hidden || state === renewedFor) return;
  renewedFor = state;
  if (isRenewalDue) return;
  isRenewalDue = true;
  renewing = renewing.then(async () => {
    isRenewalDue = false;
    const started = performance.now();
    await renew().catch(() => {
      renewedFor = ""; // The link says that the service is away, and reports its return.
    });
    await new Promise((resolve) => setTimeout(resolve, COOLDOWN_FACTOR * (performance.now() - started)));
  });
}

/** Replaces the regions that have changed, so that the rest of the page agrees with the last look. */
async function renew() {
  const response = await fetch(section.dataset.renew ?? "");
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = section.contains(focused);
  section.hidden = !page.getElementById(section.id); // A new game session has begun.
  for (const region of regionsOf(page)) {
    if (region.innerHTML === sent.get(region.id)) continue;
    sent.set(region.id, region.innerHTML);
    document.getElementById(region.id)?.replaceChildren(...region.childNodes);
  }
  fillSlots();
  if (hadFocus) (focused.isConnected ? focused : section).focus({ preventScroll: true });
}

document.addEventListener("visibilitychange", renewIfChanged);
prepareRoot(/** @type {HTMLElement} */ (document.getElementById("panel")));
