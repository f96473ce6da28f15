/** The rules editor's page. The service checks, plays and saves; this only draws and edits. */
import { h, text } from "../../foundry-module/ui/elements.js";
import { renderLive } from "../../foundry-module/ui/root.js";
import { typed } from "./controls.js";
import { drawDialog } from "./dialog.js";
import {
  begin,
  checkAfterEachEdit,
  isUnsaved,
  keepUnsavedWork,
  mistakesAt,
  ruleset,
  sourceKey,
  sources,
  work,
} from "./draft.js";
import { attempt, busy, drawNotice, followNotices, notice } from "./notice.js";
import { drawOptions } from "./options.js";
import { button, icon } from "./parts.js";
import { drawPreview } from "./preview.js";
import { drawMistake, drawRules, showMistake } from "./rules.js";
import { save } from "./saving.js";
import { request } from "./service.js";
import { drawSources, importFile, start } from "./starting.js";

const root = /** @type {HTMLElement} */ (document.getElementById("editor"));

function drawTitle() {
  const { draft, keys, from } = work.value;
  const source = sources.value.find((each) => sourceKey(each) === from);
  const nameKey = keys.find(({ name }) => name === "name");
  const name = nameKey && [
    typed(["name"], nameKey, "text", { "aria-label": "Name of these rules" }),
    icon("pen"),
  ];
  const isSaved = !isUnsaved.value && source?.group === "table";
  const status = source?.on ? h("span.tag.approved", {}, "In play") : h("span.tag", {}, "Turned off");
  return [
    h("h1.unseen", {}, "Rules"),
    draft.has_file ? h("label.title", {}, name) : text("p.title", source?.name ?? ruleset.value.id),
    isSaved ? status : h("span.tag", {}, "Not saved"),
    isUnsaved.value &&
      source &&
      button(".link", "Discard changes", () => start(source.id, source.group === "preset")),
  ];
}

function drawActions() {
  const mistakes = mistakesAt([]);
  const count = `${mistakes.length} ${mistakes.length === 1 ? "thing" : "things"} to fix before saving`;
  const onInput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const file = target.files?.[0];
    if (file) importFile(file);
    target.value = "";
  };
  return h(
    "div.actions",
    {},
    mistakes.length > 0 &&
      button(".link.to-fix", [icon("circle-exclamation"), count], () => showMistake(mistakes[0])),
    h(
      "label.button",
      {},
      icon("file-import"),
      "Import",
      h("input.unseen", { type: "file", accept: ".toml,.txt", onInput }),
    ),
    work.value.draft.has_file && button(".export", [icon("file-export"), "Export"], exportFile),
    button(".primary", "Save", save, { id: "save", "aria-busy": String(busy.value) }),
  );
}

function exportFile() {
  return attempt(async () => {
    const {
      text,
      document: { id },
    } = await request("check", { draft: work.value.draft });
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    Object.assign(document.createElement("a"), { href, download: `${id}.toml` }).click();
    URL.revokeObjectURL(href);
  }, "That was not exported.");
}

function draw() {
  const general = mistakesAt([]).filter(({ path }) => path.length === 0 || path[0] === "name");
  return [
    h("div.top", {}, drawTitle(), drawActions()),
    general.map((mistake) => drawMistake(mistake, mistake.path.length ? "Name" : "")),
    drawSources(),
    drawNotice(),
    h(
      "div.editor-columns",
      {},
      h("div.stack", {}, work.value.draft.has_file ? drawRules() : drawOptions()),
      drawPreview(),
    ),
    drawDialog(),
  ];
}

try {
  const id = new URLSearchParams(location.hash.slice(1)).get("start");
  begin(await request("open", { id }));
  const isRestored = keepUnsavedWork();
  checkAfterEachEdit();
  followNotices();
  renderLive(root, draw);
  if (isRestored) notice.value = { content: "This is the draft that you left unsaved." };
  if (isRestored && id && id !== ruleset.value.id) start(id);
} catch (error) {
  renderLive(root, () => h("p.warning", { role: "alert" }, /** @type {Error} */ (error).message));
}
