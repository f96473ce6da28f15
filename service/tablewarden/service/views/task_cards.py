"""Which chat message shows each task, and how the latest tasks ended.

Every browser gets every message, so a message holds nothing but its id, and the id is random.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence

from tablewarden.rules import (
    EVERYONE,
    Entry,
    Offer,
    Said,
    State,
    Transaction,
    Viewer,
    new_audiences,
    read_only,
)
from tablewarden.service.protocol import views
from tablewarden.service.protocol.world import Json
from tablewarden.service.storage.rows import Ending, TaskCard
from tablewarden.service.views.address import Changes
from tablewarden.service.views.section import NOTHING, Parts, Section

MOST_ENDED = 32
"""How many cards keep their outcome in the views."""

ANSWERS = {
    "approve": "approved",
    "deny": "denied",
    "withdraw": "withdrawn",
    "accept": "accepted",
    "decline": "declined",
}


class TaskCards:
    def __init__(self, saved: Iterable[TaskCard], announcement_id: Callable[[int], str]) -> None:
        """`announcement_id` gives the id of the message that an entry posts, if it posts one."""
        self._announcement_id = announcement_id
        self._cards = {card.message: card for card in saved}
        """The ended ones are in the order in which they ended."""
        self._unconfirmed = {id for id, card in self._cards.items() if not card.ending}
        """Saved as open. The first `follow` drops those whose task is no longer in the view."""
        self._stale = set(self._cards)

    @property
    def rows(self) -> tuple[TaskCard, ...]:
        return tuple(self._cards.values())

    def follow(self, changes: Changes, entries: Sequence[Entry], state: State) -> set[str]:
        """Takes what some entries changed in the GM's view. Returns the cards that changed."""
        for key, (old, new) in changes.items():
            was, now = _with_card(old), _with_card(new)
            if was and now and was.order == now.order:
                continue
            if was:
                self._end(key, was, entries, read_only(state))
            if now:
                self._open(key, now, entries)
        self._follow_hidden_rolls(entries)
        if self._stale:
            self._drop_old()
        stale, self._stale = self._stale, set()
        return stale

    def _drop_old(self) -> None:
        ended = [id for id, card in self._cards.items() if card.ending]
        for id in (*ended[:-MOST_ENDED], *self._unconfirmed):
            del self._cards[id]
            self._stale.add(id)
        self._unconfirmed = set()

    def _follow_hidden_rolls(self, entries: Sequence[Entry]) -> None:
        """An outcome may tell of a roll whose audience has changed since."""
        for audiences in filter(None, map(new_audiences, entries)):
            for card in self.rows:
                if card.ending:
                    self._put(card.model_copy(update={"ending": card.ending.within(audiences)}))

    def _put(self, card: TaskCard) -> None:
        self._cards[card.message] = card
        self._stale.add(card.message)

    def _latest(self, key: str, task: views.TaskPart) -> TaskCard | None:
        cards = reversed(self._cards.values())
        return next((c for c in cards if (c.task, c.entry) == (key, int(task.order))), None)

    def _open(self, key: str, task: views.TaskPart, entries: Sequence[Entry]) -> None:
        """A task that names no entry may recur. It has its old card only after an undo."""
        card = self._latest(key, task)
        if card and card.ending and not card.entry:
            is_undone = any(card.ending.entry in entry.undid for entry in entries)
            card = card if is_undone else None
        message = card.message if card else secrets.token_hex(8)
        self._unconfirmed.discard(message)
        self._cards.pop(message, None)
        self._put(TaskCard(message=message, task=key, entry=int(task.order), who=task.who))

    def _end(
        self, key: str, task: views.TaskPart, entries: Sequence[Entry], tx: Transaction
    ) -> None:
        if card := self._latest(key, task):
            del self._cards[card.message]
            ending = _ending(tx, task, entries)
            self._put(card.model_copy(update={"ending": ending}))

    def section(self, tx: Transaction, message: str) -> Section:
        card = self._cards.get(message)
        if card is None:
            return NOTHING
        ending = card.ending
        readers = ending.readers if ending else _owners(tx, card.who)
        answer = ending.entry if ending and ending.words["status"] != "lapsed" else 0
        opened_by, ended_by = (self._announcement_id(n) if n else "" for n in (card.entry, answer))

        def draw(viewer: Viewer) -> Parts:
            if not (viewer.gm or viewer.user in readers):
                return {}
            outcome = ending and _outcome(ending, viewer)
            part = views.ChatPart(
                message=message,
                task=card.task,
                outcome=outcome,
                opened_by=opened_by,
                ended_by=ended_by,
            )
            return {f"chat:{message}": part}

        return Section(draw, readers)


def _with_card(part: views.Part | None) -> views.TaskPart | None:
    return part if isinstance(part, views.TaskPart) and part.style != "notice" else None


def _owners(tx: Transaction, who: str) -> tuple[str, ...]:
    character = tx.find_member(who)
    return character.owners if character else ()


def _ending(tx: Transaction, task: views.TaskPart, entries: Sequence[Entry]) -> Ending:
    readers = _owners(tx, task.who)
    words = task.model_dump(include=set(views.TaskWords.model_fields))
    for entry in (entry for entry in reversed(entries) if entry.accepted):
        said = [event for event in entry.events if isinstance(event, Said)]
        if task.style == "prompt" and (chosen := _chosen(task.offers, entry)):
            words |= {"status": "answered", "choice": chosen.label}
        elif task.style != "prompt" and _answers_request(task, entry):
            reply = entry.command.get("note", "")
            words |= {"status": ANSWERS[str(entry.command["do"])], "reply": reply}
            # An answer's first sentence is its status, and its last is the reply, if it has one.
            said = said[1:-1] if reply else said[1:]
        else:
            continue
        # What everyone is told is in the entry's announcement.
        private = tuple(each for each in said if not (each.chat and each.audience == EVERYONE))
        words |= _balance_moved(tx, task.who, entry)
        return Ending(entry=entry.number, readers=readers, words=words, said=private)
    last = entries[-1].number if entries else 0
    return Ending(entry=last, readers=readers, words=words | {"status": "lapsed"})


def _balance_moved(tx: Transaction, who: str, entry: Entry) -> Json:
    """The first of a character's balances that an entry moved, as an `Outcome` has it."""
    moves = [move for move in entry.moves if move.who == who]
    if not (who and moves):
        return {}
    currency = moves[0].currency
    own = [move for move in moves if move.currency == currency]
    amount, balance = sum(move.amount for move in own), own[-1].balance
    pool = next((p for p in tx.rulebook.pools.values() if p.currency.name == currency), None)
    if not (pool and amount):
        return {}
    return {
        "currency": currency,
        "icon": pool.currency.icon,
        "moved": f"{pool.words(abs(amount))} {'gained' if amount > 0 else 'spent'}",
        "balances": [balance - amount, balance],
    }


def _answers_request(task: views.TaskPart, entry: Entry) -> bool:
    request = task.offers[0].command["request"]
    return entry.command["do"] in ANSWERS and entry.command["request"] == request


def _chosen(offers: Iterable[Offer], entry: Entry) -> Offer | None:
    """The offer that an entry's command came from, whatever was typed into its form."""

    def fits(offer: Offer) -> bool:
        typed = {control.name for control in offer.inputs}
        fixed = offer.command.keys() - typed
        return all(entry.command.get(name) == offer.command[name] for name in fixed)

    def likeness(offer: Offer) -> tuple[bool, int]:
        return offer.command == entry.command, len(offer.command)

    return max(filter(fits, offers), key=likeness, default=None)


def _outcome(ending: Ending, viewer: Viewer) -> views.Outcome:
    lines = [line for sentence in ending.said if (line := sentence.to(viewer))]
    return views.Outcome.model_validate(ending.words | {"lines": lines})
