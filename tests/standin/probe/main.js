/** A module for the stand-in's own tests. It notes what it hears, and adds one of each control. */

globalThis.heard = [];
const note =
  (name) =>
  (...args) =>
    void heard.push([name, ...args.filter((each) => typeof each !== "object")]);

const STARTING = ["init", "i18nInit", "setup", "ready"];
const LATER = ["preUpdateActor", "updateActor", "combatRound", "combatTurnChange", "updateWorldTime"];
for (const hook of [...STARTING, ...LATER, "pauseGame"]) Hooks.on(hook, note(hook));

Hooks.once("init", () => {
  for (const scope of ["world", "client", "user"]) {
    game.settings.register("probe", scope, { name: scope, scope, config: true, type: String, default: "" });
  }
  game.keybindings.register("probe", "key", { editable: [{ key: "KeyP" }], onDown: note("key") });
  game.socket.on("module.probe", note("socket"));
  CONFIG.queries["probe.who"] = (_data, context) => [game.user.name, "user" in context];
});

Hooks.on("getChatMessageContextOptions", (_log, entries) => {
  const choose = note("menu");
  const isV13 = game.release.generation === 13;
  entries.push(isV13 ? { name: "Probe", callback: choose } : { label: "Probe", onClick: choose });
});
Hooks.on("getSceneControlButtons", ({ tokens }) => {
  tokens.tools.probe = { name: "probe", title: "Probe", order: 9, button: true, onChange: note("tool") };
});
Hooks.on("getActorSheetHeaderButtons", (_sheet, buttons) => {
  buttons.unshift({ label: "Probe", class: "probe", icon: "", onclick: note("v1") });
});
Hooks.on("getHeaderControlsActorSheetV2", (_sheet, controls) => {
  controls.push({ label: "Probe", action: "probe", icon: "", onClick: note("v2") });
});
