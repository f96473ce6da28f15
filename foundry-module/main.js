/**
 * Puts the module together as Foundry starts.
 * @import { Bar } from "./bar/bar.js"
 * @import { Host } from "./ui/offers.js"
 */
import { addBar } from "./apps/bar.js";
import { addEntryPoints } from "./apps/entry-points.js";
import { hostOf } from "./apps/host.js";
import { PanelWindow } from "./apps/panel.js";
import { SetupWindow } from "./apps/setup.js";
import { UpdateWindow } from "./apps/update.js";
import { visit } from "./apps/visits.js";
import { publishApi } from "./foundry/api.js";
import { Chat } from "./foundry/chat.js";
import { listen } from "./foundry/hooks.js";
import { ID, registerSettings, store, t } from "./foundry/settings.js";
import { TESTED_GENERATIONS } from "./foundry/versions.js";
import { world } from "./foundry/world.js";
import { Link } from "./link/link.js";
import { isAccepted } from "./ui/offers.js";

/** @type {Link} */
let link;
/** @type {PanelWindow} */
let panel;
/** @type {SetupWindow} */
let setup;
/** @type {Bar} */
let bar;
/** @type {Host} */
let host;

/**
 * @param {string} name
 * @param {string} key With Shift, until the user binds another.
 * @param {() => unknown} action
 */
function bindKey(name, key, action) {
  const shift = /** @type {foundry.helpers.interaction.KeyboardManager.MODIFIER_KEYS} */ ("Shift");
  game.keybindings.register(ID, name, {
    name: `TABLEWARDEN.${name}.key`,
    editable: [{ key, modifiers: [shift] }],
    onDown: () => {
      action();
      return true;
    },
  });
}

Hooks.once("init", () => {
  registerSettings(() => link.checkpointChanged());
  bindKey("bar", "KeyB", () => bar.focus());
  bindKey("panel", "KeyH", () => panel.toggle());
});

// The chat log and the scene controls are first drawn between `setup` and `ready`.
Hooks.once("setup", () => {
  link = new Link(world, WebSocket);
  host = { ...hostOf(link), visit: (page) => visit(panel, page) };
  setup = new SetupWindow(link);
  panel = new PanelWindow(link, host, () => setup.focus());
  new Chat(link, host);
  addEntryPoints(link, panel, setup);
});

Hooks.once("ready", () => {
  listen(link);
  link.on("answer", ({ answer, late }) => {
    if (late) ui.notifications.info(t(isAccepted(answer) ? "command.late_done" : "command.late_undone"));
  });
  // A co-GM who is served through another GM's tab has nothing to set up.
  link.on("status", (status) => {
    if (status === "live" && !link.pairing) store.set("quiet", true);
  });
  bar = addBar(link, host, panel);
  publishApi(link, bar, () => panel.focus());
  link.start();

  if (!game.user.isGM) return;
  new UpdateWindow(link);
  UpdateWindow.remindToRestart();
  const { generation } = game.release;
  if (!TESTED_GENERATIONS.includes(generation)) {
    ui.notifications.warn(t("untested", { generation }), { permanent: true });
  }
  if (!link.pairing && !store.get("quiet") && !world.left()) setup.open();
});
