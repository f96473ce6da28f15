"""Keeps a table's sections up to date, working out again only those whose reads changed."""

import asyncio
from collections.abc import Iterable, Iterator

import structlog

from tablewarden.rules import (
    ALL,
    GM,
    MEMBER,
    Audience,
    Character,
    Computed,
    Entry,
    Key,
    Memo,
    Notice,
    Offer,
    Refusal,
    Request,
    Roll,
    State,
    SystemCard,
    Transaction,
    Undid,
    Viewer,
    new_audiences,
    read_only,
    rulebook_of,
)
from tablewarden.service.views import log, rolls, sections, tasks
from tablewarden.service.views.address import Changes, changes_in
from tablewarden.service.views.log import Logged
from tablewarden.service.views.section import NOTHING, PerViewer, Section
from tablewarden.service.views.sections import SheetLists, ViewContext
from tablewarden.service.views.task_cards import TaskCards

LOG_LENGTH = 8
SECTIONS_A_TURN = 16
"""How many are worked out before commands get a turn, however large the party."""

TABLE: Key = ("table", "")
FAULTS: Key = ("faults", "")
HINT, ENTRY, CHAT, OFFERS, TASKS = "hint", "entry", "chat", "offers", "tasks"
SECTIONS_OF = {
    MEMBER: (Character.record, OFFERS, TASKS, HINT),
    Roll.record: (Roll.record,),
    Request.record: (Request.record,),
    Notice.record: (Notice.record,),
}
"""By kind of record: the kinds of section that each one has, under its id."""

Rebuilt = dict[Key, tuple[Section, Section]]
"""Each section as it was before a refresh, and as it is."""


class ViewCache:
    def __init__(
        self, context: ViewContext, recent: Iterable[Entry], cards: TaskCards | None = None
    ) -> None:
        """Without `cards`, no task has a chat card."""
        self._context, self._cards = context, cards
        self._entries: list[Entry] = []
        """Those since the last refresh."""
        self._lists: dict[str, SheetLists] = {}
        self._hints: dict[str, SystemCard] = {}
        self._log: dict[str, Logged] = {}
        self._built: dict[Key, Computed[Section]] = {}
        self._faults_in: dict[Key, frozenset[str]] = {}
        self._faults: set[str] = set()
        self._changed = {TABLE}
        """The sections that something outside the state has outdated."""
        self._state = State()
        for entry in recent:
            self.on_entry(entry)

    # What makes a section out of date

    def on_entry(self, entry: Entry) -> None:
        self._entries.append(entry)
        for event in entry.events:
            if isinstance(event, Undid) and (undone := self._log.get(str(event.entry))):
                self._show(undone._replace(closed=True))
        if entry.accepted and entry.command.get("force"):
            for earlier in list(self._log.values()):
                if not earlier.entry.accepted and log.forced(earlier.entry) == entry.command:
                    self._show(earlier._replace(closed=True))
        if audiences := new_audiences(entry):
            for earlier in list(self._log.values()):
                self._show(earlier._replace(entry=earlier.entry.within(audiences)))
        if log.is_logged(entry):
            self._show(Logged.of(entry))
        if entry.accepted and (who := str(entry.command.get("who"))) in self._hints:
            rulesets = rulebook_of(self._state).rulesets.values()
            if any(entry.command["do"] in ruleset.card_commands for ruleset in rulesets):
                self.hint(who, None)

    def _show(self, logged: Logged) -> None:
        number = str(logged.entry.number)
        self._log[number] = logged
        self._changed.add((ENTRY, number))
        if len(self._log) > LOG_LENGTH:
            oldest = next(iter(self._log))
            del self._log[oldest]
            self._changed.add((ENTRY, oldest))

    def offer_lists(self, who: str, lists: SheetLists) -> None:
        lists = {name: options for name, options in lists.items() if options}
        if lists != self._lists.get(who, {}):
            self._lists[who] = lists
            self._changed |= {(OFFERS, who), (TASKS, who)}

    def hint(self, who: str, hint: SystemCard | None) -> None:
        """A character's latest card that suggests something. Acting on it uses it up."""
        self._hints.pop(who, None)
        if hint:
            self._hints[who] = hint
        self._changed.add((HINT, who))

    def follow_card(self, message: str, audience: Audience | None) -> None:
        """A hint has its card's audience, and goes when the card is deleted."""
        for who, hinted in list(self._hints.items()):
            if hinted.message == message and hinted.audience != audience:
                self.hint(who, hinted._replace(audience=audience) if audience else None)

    # Drawing

    async def refresh(
        self, state: State, context: ViewContext, faults: set[str]
    ) -> PerViewer[Changes]:
        """Finish one before starting the next. `faults` names what errors spoilt elsewhere."""
        if (context.has_levels, context.forms) != (self._context.has_levels, self._context.forms):
            self._changed.update(key for key in self._built if key[0] in (Character.record, OFFERS))
        if context != self._context:
            self._context = context
            self._changed.add(TABLE)
        rebuilt: Rebuilt = {}
        entries, self._entries = self._entries, []
        memo, self._state = Memo(read_only(state), self._state), state
        changed, self._changed = self._changed.union(self._unbuilt(memo)), set()
        for key in changed.union(memo.suspects(self._built)):
            if key in changed or not memo.holds(self._built[key]):
                self._rebuild(key, memo, rebuilt)
                if not len(rebuilt) % SECTIONS_A_TURN:
                    await asyncio.sleep(0)
        for part in memo.errors.keys() - self._faults:
            structlog.get_logger().error("internal error", part=part, exc_info=memo.errors[part])
        if (faults := faults.union(*self._faults_in.values())) != self._faults:
            self._faults = faults
            self._rebuild(FAULTS, memo, rebuilt)
        changes = changes_in(list(rebuilt.values()))
        if self._cards and (stale := self._cards.follow(changes(GM), entries, state)):
            for message in stale:
                self._rebuild((CHAT, message), memo, rebuilt)
            return changes_in(list(rebuilt.values()))
        return changes

    def _unbuilt(self, memo: Memo) -> Iterator[Key]:
        """The sections of changed records that are new, or have had nothing to show."""
        for read in memo.outdated:
            if len(read) == 2 and read[1] is not ALL:
                keys = ((kind, str(read[1])) for kind in SECTIONS_OF.get(str(read[0]), ()))
                yield from (key for key in keys if key not in self._built)

    def whole(self) -> PerViewer[Changes]:
        """Every part as new, as of the last refresh."""
        return changes_in([(NOTHING, built.value) for built in self._built.values()])

    def form(self, state: State, who: str | None, key: str, viewer: Viewer) -> Offer:
        """One of a character's offers, or the table's, with its inputs. Raises a `Refusal`."""
        tx = read_only(state, faults={})
        parts = self._section(tx, (OFFERS, who) if who else TABLE, forms=True)(viewer).values()
        for offer in (offer for part in parts if part.kind == "offers" for offer in part.offers):
            if offer.key == key:
                return offer
        raise Refusal("unknown", "That is no longer offered.")

    def _rebuild(self, key: Key, memo: Memo, rebuilt: Rebuilt) -> None:
        """A task's card may be rebuilt twice in one refresh: for its owners, then for its task."""
        old, new = self._built.pop(key, None), memo.run(self._contained, key)
        if new.faults:
            self._faults_in[key] = new.faults
        else:
            self._faults_in.pop(key, None)
        # An empty section that has read only its own record is left to `_unbuilt`.
        if new.value is not NOTHING or new.faults or len(new.scope) > 1:
            self._built[key] = new
        if key in rebuilt:
            rebuilt[key] = rebuilt[key][0], new.value
        else:
            rebuilt[key] = old.value if old else NOTHING, new.value

    def _contained(self, tx: Transaction, key: Key) -> Section:
        try:
            return self._section(tx, key, self._context.forms)
        except Exception as error:
            tx.contain("the panel", error)
            return NOTHING

    def _section(self, tx: Transaction, key: Key, forms: bool) -> Section:
        kind, id = key
        if key == TABLE:
            return sections.table(tx, self._context, forms)
        if key == FAULTS:
            return tasks.faults(self._faults)
        if kind == Character.record:
            return sections.character(tx, id, self._context.has_levels)
        if kind == OFFERS:
            return sections.character_offers(tx, id, self._lists.get(id, {}), forms)
        if kind == TASKS:
            return sections.waiting_for(tx, id, self._lists.get(id, {}))
        if kind == Roll.record:
            return rolls.roll(tx, id)
        if kind == Request.record:
            return tasks.request(tx, id)
        if kind == Notice.record:
            return tasks.notice(tx, id)
        if kind == HINT:
            return rolls.hint(tx, id, self._hints.get(id))
        if kind == CHAT and self._cards:
            return self._cards.section(tx, id)
        return log.section(self._log[id]) if id in self._log else NOTHING
