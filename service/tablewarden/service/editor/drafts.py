"""A GM's draft of one ruleset: where it starts, what is wrong with it, and how it is saved."""

from pydantic import BaseModel, ValidationError

from tablewarden.rules import (
    RESERVED,
    RESERVED_RULESETS,
    Define,
    Definition,
    EditRuleset,
    Label,
    PythonRuleset,
    Refusal,
    Ruleset,
    SetOptions,
    TableSettings,
    Transaction,
    Value,
    presets_for,
    read_ruleset,
    sharing_of,
    version_of,
)
from tablewarden.service.editor.document import (
    SECTIONS,
    CheckedDocument,
    CheckedText,
    Document,
    document_of,
    is_id,
    text_of,
    with_ids,
)
from tablewarden.service.editor.keys import keys_of
from tablewarden.service.editor.merge import merged
from tablewarden.service.editor.mistakes import Remark, check_file, check_options
from tablewarden.service.editor.notes import (
    Findings,
    approval_notes,
    notes_on,
    sheet_mistakes,
    sheet_notes,
)
from tablewarden.service.editor.preview import Json, Trial, preview

BLANK: Document = {"name": "Points", "pool": [{"id": "pool 1", "name": "Points"}]}


class Draft(Value):
    """The browser keeps it, and sends it whole with each request."""

    document: CheckedDocument
    text: CheckedText = ""
    """The file that it started as."""
    has_file: bool = True
    """If not, the document holds a Python ruleset's id and options."""
    version: Label = ""
    base: CheckedDocument | None = None
    """The table's ruleset of the same id, as it was at that version."""


class Editor:
    """The drafts of one table, against one state of it."""

    def __init__(self, tx: Transaction, system: str) -> None:
        self.tx, self.system = tx, system

    # Starting

    def open(self, id: str, preset: bool = False) -> Draft:
        """The table's ruleset of that id, or else the preset, or else a blank one."""
        ruleset = self.tx.rulebook.rulesets.get(id)
        if ruleset and not preset:
            draft = self._draft(self._document_of(ruleset), ruleset.text)
            return draft.model_copy(update={"has_file": bool(ruleset.text)})
        if found := presets_for(self.system).get(id):
            return self._draft(document_of(found.text), found.text)
        return Draft(document=BLANK)

    def imported(self, text: str) -> Draft:
        """A file with mistakes opens too, if the editor can show them. Raises a `Refusal`."""
        text = text.replace("\r\n", "\n")
        try:
            read_ruleset(text)
        except Refusal as refusal:
            try:
                Draft(document={}, text=text)
            except ValidationError:
                raise refusal from None
            if "pool" not in document_of(text):
                raise
        document = document_of(text)
        id = document.get("id")
        if not is_id(id) or id in self._ids_that_no_file_has():
            document.pop("id", None)
        return self._draft(document, text)

    def _draft(self, document: Document, text: str) -> Draft:
        id = str(document.get("id"))
        ruleset = self.tx.rulebook.rulesets.get(id)
        base = self._document_of(ruleset) if ruleset else None
        return Draft(document=document, text=text, version=version_of(self.tx, id), base=base)

    def _document_of(self, ruleset: Ruleset) -> Document:
        """As the table plays it, with what set-up has chosen in place of the file's own values."""
        options = ruleset.options(self.tx)
        if not ruleset.text:
            return {"id": ruleset.name} | {k: v for k, v in options.items() if v is not None}
        document, sharing = document_of(ruleset.text), sharing_of(self.tx, ruleset)
        for option in document.get("option", []):
            option["value"] = options[option["id"]]
        for pool in document["pool"]:
            if pool["id"] in sharing:
                pool["shared"] = sharing[pool["id"]]
        return document

    # Checking

    def keys(self, draft: Draft) -> list[Json]:
        return keys_of(Definition if draft.has_file else self._options_model(draft))

    def _options_model(self, draft: Draft) -> type[BaseModel]:
        ruleset = self.tx.rulebook.rulesets.get(str(draft.document.get("id")))
        if not isinstance(ruleset, PythonRuleset):
            raise Refusal("unknown", "This table has no such ruleset.")
        return ruleset.Options

    def _ids_that_no_file_has(self) -> set[str]:
        rulebook = self.tx.rulebook
        prefixes = {name.partition(".")[0] for name in rulebook.rules}
        files = {name for name, ruleset in rulebook.rulesets.items() if ruleset.text}
        return {*RESERVED, *RESERVED_RULESETS, *prefixes} - files

    def completed(self, draft: Draft) -> Draft:
        """The draft with an id for everything. A ruleset that needs one is new to the table."""
        taken = {*self.tx.rulebook.rulesets, *self._ids_that_no_file_has()}
        document = with_ids(draft.document, taken)
        if self._has_outgrown_its_summary(document):
            del document["summary"]
        new = {} if "id" in draft.document else {"version": "", "base": None}
        return draft.model_copy(update={"document": document} | new)

    def _has_outgrown_its_summary(self, document: Document) -> bool:
        """A preset's summary gives the preset's own numbers, and players read it."""
        for preset in presets_for(self.system).values():
            if preset.summary == document.get("summary"):
                original = document_of(preset.text)
                return any(document.get(each) != original.get(each) for each in SECTIONS)
        return False

    def rebased(self, draft: Draft) -> tuple[Draft, bool]:
        """A completed draft merged with what was saved since it began, and whether they clash."""
        theirs = self.open(str(draft.document["id"]))
        document, clashes = draft.document, False
        if theirs.base and theirs.version != draft.version:
            base = draft.base or document_of(draft.text)
            document, clashes = merged(base, document, theirs.base)
        update = {"document": document, "version": theirs.version, "base": theirs.base}
        return draft.model_copy(update=update), clashes

    def check(self, draft: Draft, trial: Trial, findings: Findings) -> Json:
        draft, played = self.completed(draft), None
        if draft.has_file:
            mistakes, playable = check_file(draft.document)
        else:
            mistakes, playable = check_options(self._options_model(draft), draft.document)
        if playable:
            edit = self.command(draft.model_copy(update={"document": playable}))
            try:
                played = preview(edit.model_copy(update={"based_on": None}), playable["id"], trial)
            except Refusal as refusal:
                mistakes.append(Remark(text=refusal.message))
        return {
            "document": draft.document,
            "text": text_of(draft.document, draft.text) if draft.has_file else "",
            "mistakes": [*mistakes, *sheet_mistakes(draft.document, findings)],
            "notes": [
                *notes_on(draft.document, document_of(draft.text)),
                *sheet_notes(findings),
                *approval_notes(draft.document, self.tx.the(TableSettings).needs_approval),
            ],
            "preview": played,
        }

    def command(self, draft: Draft) -> EditRuleset:
        """What saves a completed draft."""
        if draft.has_file:
            return Define(text=text_of(draft.document, draft.text), based_on=draft.version)
        options = self._options_model(draft).model_validate(draft.document).model_dump(mode="json")
        return SetOptions(ruleset=options.pop("id"), options=options, based_on=draft.version)
