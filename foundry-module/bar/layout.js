/**
 * How wide the bar's tiles are, and where the bar goes. Lengths are in pixels at a UI scale of 1.
 * @import { Character, Size } from "./tiles.js"
 * @typedef {{left: number, bottom: number}} Place From the screen's bottom left corner.
 * @typedef {object} Room
 * @property {number} scale Foundry's UI scale.
 * @property {number} width The screen's.
 * @property {number} height
 * @property {number} left Where Foundry's controls leave off, on the left.
 * @property {number} right
 * @property {number} bottom
 */
import { glanced } from "./tiles.js";

export const HEIGHT = 58;
const TILE = { usual: 110, least: 86, wide: 210, compact: 54, tightest: 46 };
const TABLE_TILE = 72;
const CONTROLS = 116;
const MARGIN = 8;

/**
 * @param {number} value
 * @param {number} least It wins over `most`.
 * @param {number} most
 */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Other tiles shrink, then become compact, and only then do one's own.
 * @param {Character[]} characters
 * @param {boolean} hasTableTile
 * @param {Room} room
 */
export function fit(characters, hasTableTile, room) {
  const fixed = CONTROLS + (hasTableTile ? TABLE_TILE : 0);
  const free = room.right - room.left - fixed;
  const own = characters.filter(({ mine }) => mine);
  const others = characters.length - own.length;
  const hasRoomFor = (/** @type {number} */ each) => free - own.length * each >= others * TILE.tightest;
  const isWide = own.some(({ meters }) => glanced(meters).length > 1) && hasRoomFor(TILE.wide);
  const ownWidth = isWide ? TILE.wide : TILE.usual;
  const keepsOwn = hasRoomFor(ownWidth);
  const share = keepsOwn ? (free - own.length * ownWidth) / others : free / characters.length;
  const isCompact = share < TILE.least;
  const shared = Math.floor(Math.min(share, isCompact ? TILE.compact : TILE.usual));
  /** @type {{character: Character, width: number, size: Size}[]} */
  const tiles = characters.map((character) =>
    character.mine && keepsOwn
      ? { character, width: ownWidth, size: isWide ? "wide" : "usual" }
      : { character, width: shared, size: isCompact ? "compact" : "usual" },
  );
  return { tiles, width: tiles.reduce((sum, { width }) => sum + width, fixed) };
}

/**
 * Where the user put it, as far as the screen allows, or else centred above the hotbar.
 * @param {Place | null} chosen
 * @param {number} width
 * @param {Room} room
 * @returns {Place}
 */
export function placed(chosen, width, room) {
  if (!chosen)
    return { left: clamp((room.width - width) / 2, room.left, room.right - width), bottom: room.bottom };
  return {
    left: clamp(chosen.left, 0, room.width - width),
    bottom: clamp(chosen.bottom, 0, room.height - HEIGHT),
  };
}

/**
 * The props of something that opens from the bar, towards the side with more room.
 * @param {number} anchor The middle of what opened it, from the bar's left end.
 * @param {number} width
 * @param {Place} bar
 * @param {Room} room
 */
export function beside(anchor, width, bar, room) {
  const above = room.height - HEIGHT - bar.bottom;
  // It stays off Foundry's controls, unless the user has put the bar over them.
  const least = Math.min(bar.left, room.left);
  const most = Math.min(Math.max(room.right, bar.left + anchor + 3 * MARGIN), room.width - MARGIN) - width;
  const left = clamp(bar.left + anchor - width / 2, Math.max(least, MARGIN), most) - bar.left;
  const height = Math.max(above, bar.bottom) - 3 * MARGIN;
  return {
    "data-side": above >= bar.bottom ? "above" : "below",
    style: {
      left: `${left}px`,
      width: `${width}px`,
      "--tw-anchor": `${anchor - left}px`,
      "--tw-room": `${height}px`,
    },
  };
}
