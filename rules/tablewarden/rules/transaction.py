"""A command in progress: what a rule reads, changes and says."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tablewarden.rules import events as ev
from tablewarden.rules.audience import EVERYONE, GM, GM_ONLY, Audience, Viewer
from tablewarden.rules.dice import Dice, Sides
from tablewarden.rules.model import Character, Clock, Hold, Member, Roll, RulesetFile, TableSettings
from tablewarden.rules.reads import ALL, MEMBER, Read
from tablewarden.rules.record import Record
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.sheets import Currency, S, Sheet
from tablewarden.rules.state import R, State

if TYPE_CHECKING:
    from tablewarden.rules.memo import Computed, Memo
    from tablewarden.rules.pools import Cost
    from tablewarden.rules.rulebook import Rulebook

_NOUNS = {"request": "open request"}


def any_face(sides: Sides) -> int:
    """The dice of a trial. No check depends on a die that the command itself rolls."""
    return 1


def _unknown(kind: type[Record], id: str) -> Refusal:
    noun = _NOUNS.get(kind.record, kind.record)
    return Refusal("unknown", f"There is no {noun} “{id}”.", (kind.record, id))


@dataclass(slots=True)
class Transaction:
    """Collects a command's events beside the state that they lead to.

    A rule that raises a `Refusal` leaves no trace, since the state it started from is immutable.
    """

    state: State
    rulebook_of: Callable[[State], "Rulebook"]
    dice: Dice = any_face
    by: Viewer = GM
    entry: int = 0
    """The number that this command's entry will have."""
    history: Iterable[ev.Entry] = ()
    """Earlier entries, newest first. Only undo and a game session's recap read them."""
    at: float = 0
    """Real time, in seconds. An offer has none, so no `check` reads it."""
    trial: bool = False
    """Only the verdict is wanted, so no events are made."""
    memo: "Memo | None" = None
    """Set only while a view is drawn."""
    reads: set[Read] = field(default_factory=set)
    """What has been looked at. What was worked out from it holds until some of it changes."""
    inputs: "dict[Computed[Any], None]" = field(default_factory=dict)
    """The memoised results that have been used, in order."""

    force: bool = False
    approved: Hold | None = None
    """While an approved request is carried out: what it costs, and in which round."""
    cost: "Cost | None" = None
    """What a command's `check` found that it costs."""
    asked: bool = False
    """The command has become a request, which waits for an answer."""
    price: str = ""
    """The cost in words, set as soon as it is known, for offers and requests."""
    touched: dict[str, None] = field(default_factory=dict)
    """The characters whose stats or sheets changed, in order."""
    events: list[ev.Event] = field(default_factory=list)
    faults: dict[str, Exception] | None = None
    """If set, `contain` keeps errors here, by the part of a view that each spoilt."""
    before: State = field(init=False)
    _rulebook: "Rulebook | None" = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.before = self.state

    def trying(self, by: Viewer) -> "Transaction":
        """A transaction to throw away, which starts from this one's state."""
        trial = Transaction(
            self.state,
            self.rulebook_of,
            by=by,
            entry=self.entry,
            trial=True,
            memo=self.memo,
            reads=self.reads,
            inputs=self.inputs,
        )
        trial._rulebook = self.rulebook
        return trial

    def recording(self, memo: "Memo") -> "Transaction":
        """A transaction on the same state, which keeps its own reads and faults."""
        tx = Transaction(self.state, self.rulebook_of, trial=True, memo=memo, faults={})
        tx._rulebook = self.rulebook
        return tx

    def contain(self, part: str, error: Exception) -> None:
        """For drawing a view, where a fault in one ruleset must not take away the others."""
        if self.faults is None:
            raise error
        self.faults[part] = error

    # Reading

    @property
    def rulebook(self) -> "Rulebook":
        """As the state now has it, since a command may turn a ruleset on or redefine one."""
        if self._rulebook is None:
            self._rulebook = self.rulebook_of(self.state)
        return self._rulebook

    def notice_change(self, record: Record) -> None:
        """Forgets the rulebook, if it is made from that record."""
        if isinstance(record, TableSettings | RulesetFile):
            self._rulebook = None

    def get(self, kind: type[R], id: str, *only: str) -> R | None:
        """A caller that names `only` some fields spares a view's work, and may look at no other."""
        if not only:
            self.reads.add((kind.record, id))
        for name in only:
            self.reads.add((kind.record, id, name))
        return self.state.get(kind, id)

    def the(self, kind: type[R], id: str = "", *only: str) -> R:
        record = self.get(kind, id, *only)
        if record is None:
            raise _unknown(kind, id)
        return record

    def all(self, kind: type[R]) -> Iterable[R]:
        self.reads.add((kind.record, ALL))
        return self.state.all(kind)

    def where(self, kind: type[R], field: str, value: object) -> list[R]:
        return self._where(kind.record, kind, field, value)

    def has(self, kind: type[R], id: str, field: str, value: object) -> bool:
        """Whether a record has a value in an indexed field. No other value outdates the answer."""
        assert field in kind.indexed
        self.reads.add((kind.record, ALL, field, value))
        return getattr(self.state.get(kind, id), field, None) == value

    def _where(self, read_as: str, kind: type[R], field: str, value: object) -> list[R]:
        assert field in kind.indexed
        self.reads.add((read_as, ALL, field, value))
        return [record for record in self.state.all(kind) if getattr(record, field) == value]

    def character(self, who: str, *only: str) -> Character:
        return self.the(Character, who, *only)

    def find_member(self, who: str) -> Member | None:
        self.reads.add((MEMBER, who))
        return self.state.get(Character, who)

    def member(self, who: str) -> Member:
        member = self.find_member(who)
        if member is None:
            raise _unknown(Character, who)
        return member

    def members(self, field: str, value: object) -> Sequence[Member]:
        assert field in Member.indexed
        return self._where(MEMBER, Character, field, value)

    def name(self, who: str) -> str:
        return self.member(who).name

    def payer_name(self, payer: str) -> str:
        """To start a sentence. The GM's own spends have no payer."""
        return self.name(payer) if payer else "The GM"

    def sheet(self, kind: type[S], who: str, id: str = "", *only: str) -> S:
        """A character's sheet that is in play. Its id is theirs, unless one is given."""
        member, sheet = self.member(who), self.get(kind, id or who, *only)
        if sheet is None:
            raise Refusal("not_allowed", "That character has no sheet under these rules.")
        if member.status == "retired":
            raise Refusal("not_allowed", f"{member.name} is retired.")
        return sheet

    def party(self, chosen: Iterable[str] | None = None) -> list[Member]:
        """The active PCs, or the active characters among those chosen."""
        if chosen is None:
            members = self.members("kind", "pc")
        else:
            members = [self.member(who) for who in dict.fromkeys(chosen)]
        return sorted((m for m in members if m.status == "active"), key=lambda m: m.name)

    @property
    def now(self) -> int:
        return self.the(Clock).seconds

    def balance(self, currency: Currency, who: str) -> int:
        self.reads.update((currency.kind.record, id) for id in currency.sheet_ids(who))
        return currency.balance(self.state, who)

    def audience(self, currency: Currency, who: str = "") -> Audience:
        """Who may see a character's balance in a currency, or the table's."""
        shared = self.the(TableSettings).sharing.get(currency.name, currency.shared)
        if not who:
            return EVERYONE if shared else GM_ONLY
        member = self.member(who)
        return member.public if shared else member.private

    def is_public(self, currency: Currency, who: str = "") -> bool:
        return self.audience(currency, who) == EVERYONE

    # Changing

    def add(self, record: R, flow: ev.Flow = "adjusted") -> R:
        self._replace(None, record, record.__dict__, "opening", flow)
        return record

    def remove(self, record: Record, flow: ev.Flow = "adjusted") -> None:
        current = self.the(type(record), record.id)
        self._replace(current, None, current.__dict__, "", flow)

    def change(
        self, record: R, /, *, cause: str = "", flow: ev.Flow | None = None, **fields: Any
    ) -> R:
        """Sets fields on the record as it now stands. `cause` and `flow` explain a moved balance,
        which by default is gained or spent."""
        old = self.the(type(record), record.id)
        new = old.but(fields)
        changed = [name for name in fields if getattr(old, name) != getattr(new, name)]
        if changed:
            self._replace(old, new, changed, cause, flow)
        return new

    def shift(self, who: str, **amounts: int) -> None:
        """Changes stats that the game system owns, here and on the actor."""
        self._shift(who, amounts, damage=False, actor=None)

    def damage(self, roll: Roll, **amounts: int) -> None:
        """Takes stats from the actor that made a roll, and temporary hit points before others."""
        losses = {stat: -amount for stat, amount in amounts.items()}
        self._shift(roll.who, losses, damage=True, actor=roll.actor)

    def _shift(self, who: str, amounts: dict[str, int], damage: bool, actor: str | None) -> None:
        amounts = {stat: amount for stat, amount in amounts.items() if amount}
        if not amounts:
            return
        if actor is None:
            character = self.character(who)
            self.change(character, **{s: getattr(character, s) + n for s, n in amounts.items()})
            self.touched[who] = None
        self.emit(ev.Shifted(event="shifted", who=who, amounts=amounts, damage=damage, actor=actor))

    def lose(self, currency: Currency, who: str, amount: int, cause: str) -> None:
        """Records a gain that a cap had no room for."""
        self._moved(who, currency.name, "lost", amount, self.balance(currency, who), cause)

    def act(self, kind: ev.ActionKind, who: str, what: str = "") -> None:
        self.emit(ev.Action(event="action", kind=kind, who=who, what=what))

    def roll(self, sides: Sides) -> int:
        face = self.dice(sides)
        if not self.trial:
            self.emit(ev.Rolled(event="rolled", sides=sides, face=face))
        return face

    def emit(self, event: ev.Event) -> None:
        self.events.append(event)

    # Saying

    def named(self, who: str) -> ev.Marked:
        """To start a sentence. A card that is headed by that character leaves it out."""
        return ev.Marked(text=self.payer_name(who), role="name", who=who)

    def say(
        self,
        who: str,
        *phrases: ev.Phrase,
        to: Audience | None = None,
        roll: str = "",
        about: Currency | None = None,
    ) -> None:
        """A sentence for the chat and the ledger: by default, to all who may hear of `who`."""
        self._said(who, phrases, to, roll=roll, chat=True, currency=about.name if about else "")

    def say_balance(self, currency: Currency, who: str, *phrases: ev.Phrase) -> None:
        """A sentence that gives a balance away, which is for the chat only if all may see that."""
        to = self.audience(currency, who)
        self._said(who, phrases, to, chat=to == EVERYONE, currency=currency.name)

    def say_figure(
        self, currency: Currency, who: str, deed: str, cover: str, roll: str = ""
    ) -> None:
        """A character's `deed` that gives a balance away, such as "gained 2 Flux".

        Unless that is public, the chat gets the `cover`, since every browser gets even a whisper.
        """
        audience = self.audience(currency, who)
        secret = ev.Secret(text=deed, audience=audience, cover=cover, chat=audience == EVERYONE)
        self.say(who, self.named(who), " ", secret, to=audience, roll=roll, about=currency)

    def log(
        self, who: str, *phrases: ev.Phrase, to: Audience | None = None, roll: str = ""
    ) -> None:
        """A sentence for the ledger alone."""
        self._said(who, phrases, to, roll=roll)

    def _said(
        self, who: str, phrases: tuple[ev.Phrase, ...], to: Audience | None, **fields: Any
    ) -> None:
        if not self.trial:
            to = to or (self.member(who).public if who else EVERYONE)
            self.emit(ev.Said(event="said", phrases=phrases, audience=to, who=who, **fields))

    def _replace(
        self,
        old: Record | None,
        new: Record | None,
        fields: Iterable[str],
        cause: str,
        flow: ev.Flow | None,
    ) -> None:
        record = new or old
        assert record is not None
        was = self.state
        self.state = was.put(new) if new else was.drop(record.record, record.id)
        self.notice_change(record)
        if isinstance(record, Sheet) and record.holder:
            self.touched[record.holder] = None
        if self.trial:
            return
        before = {name: getattr(old, name) for name in fields} if old else None
        after = {name: getattr(new, name) for name in fields} if new else None
        self.emit(
            ev.Changed(
                event="changed", record=record.record, id=record.id, before=before, after=after
            )
        )
        if isinstance(record, Sheet | RulesetFile):
            self._record_moves(was, record if isinstance(record, Sheet) else None, cause, flow)

    def _record_moves(
        self, was: State, sheet: Sheet | None, cause: str, flow: ev.Flow | None
    ) -> None:
        """In one sheet's currencies or, after a ruleset file has changed, in all."""
        before = (self.rulebook if sheet else self.rulebook_of(was)).balances(was, sheet)
        after = self.rulebook.balances(self.state, sheet)
        for who, currency in before | after:
            balance = after.get((who, currency), 0)
            if amount := balance - before.get((who, currency), 0):
                usual: ev.Flow = "gained" if amount > 0 else "spent"
                self._moved(who, currency, flow or usual, amount, balance, cause)

    def _moved(
        self, who: str, currency: str, flow: ev.Flow, amount: int, balance: int, cause: str
    ) -> None:
        self.emit(
            ev.Moved(
                event="moved",
                who=who,
                currency=currency,
                flow=flow,
                amount=amount,
                balance=balance,
                cause=cause,
            )
        )
