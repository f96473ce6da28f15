/**
 * @import { Status } from "../link/status.js"
 * @import { Store } from "../link/world.js"
 * @import { Meter, Offer } from "../protocol.js"
 * @import { Parts } from "../types.js"
 * @import { Props } from "../ui/elements.js"
 * @import { Host } from "../ui/offers.js"
 * @import { ItemButton, Opened } from "./items.js"
 * @import { Place, Room } from "./layout.js"
 * @import { Character, Size } from "./tiles.js"
 * @typedef {object} Surroundings What the bar needs of Foundry.
 * @property {Store} store
 * @property {{value: Room}} room A signal.
 * @property {{value: string[]}} selected A signal: the GM's selected tokens, which have tiles meanwhile.
 * @property {() => unknown} openPanel
 * @property {() => unknown} openRules
 * @property {(character: Character, offer: Offer) => Props} draggable Lets a row go to the hotbar.
 */
import { h, text } from "../ui/elements.js";
import { partsOf } from "../ui/parts.js";
import { prepareRoot, renderLive } from "../ui/root.js";
import { batch, signal } from "../vendor/signals.js";
import { Items } from "./items.js";
import { consume, moveFocus } from "./keyboard.js";
import { beside, fit, placed } from "./layout.js";
import { menuItems } from "./menu.js";
import { changes, hasNewTask } from "./news.js";
import { Popovers } from "./popovers.js";
import { Position } from "./position.js";
import { characterSections, shortcutOf } from "./sections.js";
import { statusLine } from "./status-line.js";
import { characterTile, tableTile } from "./tiles.js";
import { drawTools, toolKeys } from "./tools.js";

const WIDTHS = { popover: 316, menu: 268, peek: 236 };
/** @type {Record<string, "add" | "take">} */
const POINT_KEYS = { "+": "add", "=": "add", "-": "take" };

/** The party bar. Each of its buttons is an item, whose key also names the pop-over that it opens. */
export class Bar {
  #view = signal({ parts: /** @type {Parts} */ ({}), status: /** @type {Status} */ ("connecting") });
  /** The latest change, for a screen reader. */
  #news = signal("");
  #arrivals = signal(0);
  #host;
  #around;
  #position;
  #items;
  /** @type {Popovers} */
  #popovers;

  /**
   * @param {HTMLElement} root
   * @param {Host} host
   * @param {Surroundings} surroundings
   */
  constructor(root, host, surroundings) {
    prepareRoot(root);
    this.#host = host;
    this.#around = surroundings;
    this.#position = new Position(surroundings.store);
    this.#items = new Items(root, (opened) => this.#popovers.prepare(this.#parts, opened));
    this.#popovers = new Popovers(host, root, this.#items);
    const leave = (/** @type {Event} */ event) => {
      if (event.composedPath().includes(root)) return;
      this.#items.dismiss();
      this.#position.moving.value = false;
    };
    for (const type of ["pointerdown", "focusin"]) document.addEventListener(type, leave, true);
    renderLive(root, () => this.#draw());
  }

  get #parts() {
    return this.#view.value.parts;
  }

  /**
   * @param {Parts} parts
   * @param {Status} status
   */
  show(parts, status) {
    batch(() => {
      const before = this.#parts;
      this.#view.value = { parts, status };
      if (parts === before || !before.table) return;
      const news = changes(before, parts, this.#host.t);
      if (news) this.#news.value = news;
      if (hasNewTask(before, parts)) this.#arrivals.value += 1;
    });
  }

  focus() {
    this.#items.focus();
  }

  /**
   * Presses one of a character's offers, as a macro does.
   * @param {string} who
   * @param {string} shortcut
   * @returns {Promise<string>} Why it could not be pressed, if so.
   */
  async press(who, shortcut) {
    const { t, obstacle } = this.#host;
    const character = partsOf(this.#parts, "character").find(({ id }) => id === who);
    const sections = character ? characterSections(this.#parts, character, t) : [];
    const [offer, ...others] = sections
      .flatMap(({ offers }) => offers)
      .filter((each) => shortcutOf(each) === shortcut);
    if (obstacle() || !character || !offer) return obstacle() || t("bar.not_offered");
    if (offer.unavailable) return offer.unavailable;
    // A card with several tests offers the same spend on each, and only the user knows which.
    if (others.some(({ command }) => command.target === offer.command.target))
      this.#items.open(character.key);
    else await this.#popovers.press(character.key, offer);
    return "";
  }

  #draw() {
    const { t, gm } = this.#host;
    const { parts, status } = this.#view.value;
    const room = this.#around.room.value;
    const { collapsed, place: chosen, moving } = this.#position;
    const party = partsOf(parts, "character").filter(
      ({ id, in_party }) => in_party || this.#around.selected.value.includes(id),
    );
    if (status === "left" || !(gm || parts.table || party.length)) return null;

    const shown = [...party.filter(({ mine }) => mine), ...party.filter(({ mine }) => !mine && !collapsed)];
    const meters = collapsed && !gm ? [] : (partsOf(parts, "table")[0]?.meters ?? []);
    const { tiles, width } = fit(shown, meters.length > 0, room);
    const place = placed(chosen, width, room);
    const { scale } = room;
    const style = {
      left: `${place.left * scale}px`,
      bottom: `${place.bottom * scale}px`,
      width: `${width}px`,
      scale: `${scale}`,
    };
    const item = this.#items.buttons([
      ...shown.map(({ key }) => key),
      ...(meters.length ? ["table"] : []),
      ...toolKeys(gm),
    ]);
    const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
      if (moving.value) this.#position.steer(event, place);
      else if (!this.#items.enterPeek(event)) moveFocus(event);
    };
    return h(
      "div.tw-dock",
      { style, "data-status": status, class: this.#items.opened.value && "tw-open" },
      h(
        "div.tw-toolbar",
        {
          role: "toolbar",
          "aria-label": t("bar.title"),
          class: moving.value && "tw-moving",
          onKeyDown,
          onPointerDown: (/** @type {PointerEvent} */ event) => this.#position.drag(event, place, scale),
        },
        tiles.map((tile) => this.#characterTile(item, tile)),
        meters.length > 0 &&
          item("table", tableTile(meters, t), {
            class: "tw-tile tw-shared",
            onKeyDown: this.#pointKeys("", meters),
          }),
        h(
          "div.tw-controls",
          { onPointerEnter: () => this.#items.peek("") },
          statusLine(parts, status, this.#host, this.#popovers, this.#around.openPanel),
          drawTools(parts, item, this.#arrivals.value, this.#host),
        ),
      ),
      this.#floating(place, room),
      h("p.tw-unseen", { role: "status" }, moving.value ? t("bar.moving") : this.#news.value),
    );
  }

  /**
   * @param {ItemButton} item
   * @param {{character: Character, width: number, size: Size}} tile
   */
  #characterTile(item, { character, width, size }) {
    const { key, id, name, meters, mine, absent } = character;
    const classes = ["tw-tile", mine && "tw-mine", size === "compact" && "tw-small", absent && "tw-absent"];
    return item(key, characterTile(character, size, this.#host), {
      class: classes.filter(Boolean).join(" "),
      style: { width: `${width}px` },
      "data-name": name,
      onKeyDown: this.#pointKeys(id, meters),
    });
  }

  /**
   * The GM's keys adjust a tile's first pool.
   * @param {string} who
   * @param {Meter[]} meters
   */
  #pointKeys(who, meters) {
    return (/** @type {KeyboardEvent} */ event) => {
      const pool = this.#host.gm && !this.#host.obstacle() && meters.find(({ adjustable }) => adjustable);
      if (!pool || !POINT_KEYS[event.key] || event.ctrlKey || event.metaKey) return;
      consume(event);
      if (!event.repeat) this.#popovers.pointsOf(who).press(pool, POINT_KEYS[event.key]);
    };
  }

  /**
   * The open pop-over, or else a peek.
   * @param {Place} place
   * @param {Room} room
   */
  #floating(place, room) {
    const { t, obstacle } = this.#host;
    const opened = this.#items.opened.value;
    const key = opened?.key ?? this.#items.peeked.value;
    const [item, part] = [this.#items.element(key), this.#parts[key]];
    const anchor = item ? item.offsetLeft + item.offsetWidth / 2 : 0;
    const at = (/** @type {number} */ width) => beside(anchor, width, place, room);
    if (this.#position.moving.value) return h("div.tw-peek", at(WIDTHS.peek), t("bar.moving"));
    if (!opened) {
      const peek = item && this.#popovers.peek(this.#parts, key);
      const props = { ...at(key === "menu" ? WIDTHS.menu : WIDTHS.peek), key: `peek ${key}` };
      return peek && h("div.tw-peek", { ...props, onMouseDown: consume, onKeyDown: moveFocus }, peek);
    }
    const content = this.#content(opened);
    if (!content) return null;
    const label = part && "name" in part ? part.name : t(`bar.popover.${key}`);
    const isMenu = key === "menu" && !opened.only;
    return h(
      "div.tw-popover",
      {
        ...at(isMenu ? WIDTHS.menu : WIDTHS.popover),
        key,
        role: "dialog",
        "aria-label": label,
        class: isMenu && "tw-menu-rows",
      },
      h(
        "div.tw-popover-body",
        { tabindex: 0, onKeyDown: moveFocus },
        text("p.tw-notice", obstacle()),
        content,
      ),
    );
  }

  /** @param {Opened} opened */
  #content({ key, only }) {
    const [parts, popovers] = [this.#parts, this.#popovers];
    if (only) return popovers.only(key, only);
    if (key === "tray") return popovers.tray(parts);
    if (key === "menu")
      return popovers.menu(parts, menuItems(this.#position, this.#items, this.#around, this.#host.t));
    if (key === "table" && parts.table) return popovers.table(parts);
    const character = partsOf(parts, "character").find((each) => each.key === key);
    return (
      character && popovers.character(parts, character, (offer) => this.#around.draggable(character, offer))
    );
  }
}
