/** Puts the module together as Foundry starts. */
import { addEntryPoints } from "./apps/entry-points.js";
import { PanelWindow } from "./apps/panel.js";
import { SetupWindow } from "./apps/setup.js";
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

Hooks.once("init", () => {
  registerSettings(() => link.checkpointChanged());
  const shift = /** @type {foundry.helpers.interaction.KeyboardManager.MODIFIER_KEYS} */ ("Shift");
  game.keybindings.register(ID, "panel", {
    name: "TABLEWARDEN.panel.key",
    editable: [{ key: "KeyH", modifiers: [shift] }],
    onDown: () => {
      panel.toggle();
      return true;
    },
  });
});

// The chat log and the scene controls are first drawn between `setup` and `ready`.
Hooks.once("setup", () => {
  link = new Link(world, WebSocket);
  const host = {
    t,
    gm: game.user.isGM,
    send: link.commands.send.bind(link.commands),
    ask: link.ask.bind(link),
  };
  setup = new SetupWindow(link);
  panel = new PanelWindow(link, host, () => setup.focus());
  new Chat(link, host);
  addEntryPoints(link, panel, setup);
});

Hooks.once("ready", async () => {
  listen(link);
  link.on("answer", ({ answer, late }) => {
    if (late) ui.notifications.info(t(isAccepted(answer) ? "command.late_done" : "command.late_undone"));
  });
  // A co-GM who is served through another GM's tab has nothing to set up.
  link.on("status", (status) => status === "live" && !link.pairing && store.set("quiet", true));
  publishApi(link, () => panel.focus());
  link.start();

  await panel.restore();
  if (!game.user.isGM) return;
  const { generation } = game.release;
  if (!TESTED_GENERATIONS.includes(generation)) {
    ui.notifications.warn(t("untested", { generation }), { permanent: true });
  }
  if (!link.pairing && !store.get("quiet") && !world.left()) setup.open();
});
