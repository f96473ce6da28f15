/**
 * The part of the screen that Foundry's own controls leave free for the bar.
 * @import { Room } from "../bar/layout.js"
 */
import { HEIGHT } from "../bar/layout.js";
import { signal } from "../vendor/signals.js";

/** What the player list, the open sidebar and the hotbar usually take. It holds if none is found. */
const USUAL = { left: 224, right: 310, bottom: 78 };
const GAP = 8;
/** Nothing beside the bar narrows it further than this. */
const LEAST_WIDTH = 480;
const BESIDE =
  "#players-active, #players, #scene-controls button, #sidebar-tabs button, #sidebar-content.expanded, #chat-message";
const WATCHED = "body, #hotbar, #players, #scene-controls, #sidebar";

/** @param {string} selector */
const boxesOf = (selector) =>
  [...document.querySelectorAll(selector)]
    .map((each) => each.getBoundingClientRect())
    .filter(({ width }) => width);

/** @returns {Room} */
function measure() {
  const scale = game.settings.get("core", "uiConfig").uiScale ?? 1;
  const [width, height] = [innerWidth / scale, innerHeight / scale];
  const hotbars = boxesOf("#hotbar").filter(({ top }) => top > innerHeight / 2);
  const bottom = Math.max(USUAL.bottom, ...hotbars.map(({ top }) => height - top / scale + GAP));
  let [left, right] = [USUAL.left, width - USUAL.right];
  for (const box of boxesOf(BESIDE)) {
    if (box.top / scale >= height - bottom || box.bottom / scale <= height - bottom - HEIGHT) continue;
    if (box.left + box.right < innerWidth) left = Math.max(left, box.right / scale + GAP);
    else right = Math.min(right, box.left / scale - GAP);
  }
  if (right - left < LEAST_WIDTH) [left, right] = [0, Math.min(width, Math.max(right, LEAST_WIDTH))];
  return { scale, width, height, left, right, bottom };
}

/** A signal that follows the window's size, the UI scale and those controls. */
export function followRoom() {
  const room = signal(measure());
  const update = () => {
    room.value = measure();
  };
  const observer = new ResizeObserver(update);
  for (const element of document.querySelectorAll(WATCHED)) observer.observe(element);
  addEventListener("resize", update);
  Hooks.on("clientSettingChanged", () => void requestAnimationFrame(update));
  return room;
}
