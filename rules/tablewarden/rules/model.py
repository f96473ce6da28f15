"""The records that a table's state is made of. Rulesets add their own kinds."""

from typing import Any, ClassVar, Literal, Self

from pydantic import JsonValue, ValidationError

from tablewarden.rules.audience import EVERYONE, Audience
from tablewarden.rules.refusals import invalid
from tablewarden.rules.values import Amount, Id, Number, Value

Key = tuple[str, str]
"""A record's kind and id."""

KINDS: dict[str, type["Record"]] = {}


class Record(Value):
    """One piece of state.

    The class variables tell undo how to treat it, and views when they may keep what they have.
    """

    record: ClassVar[str]
    """The name of its kind, as the ledger stores it."""
    implicit: ClassVar[bool] = False
    """It always exists, with its defaults until something changes it."""
    whole: ClassVar[bool] = False
    """A later change to any field blocks an undo, not only one to the same field."""
    additive: ClassVar[frozenset[str]] = frozenset()
    """Fields that never block an undo, which takes back the amount."""
    never_negative: ClassVar[frozenset[str]] = frozenset()
    """Those of them that stop at 0."""
    loose: ClassVar[frozenset[str]] = frozenset()
    """Fields that never block an undo, which leaves them alone if they have moved on."""

    listed: ClassVar[frozenset[str] | None] = None
    """If set, the only fields that an offer may take from a list of all such records."""
    fleeting: ClassVar[frozenset[str]] = frozenset()
    """Fields that change with every roll or turn. An offer reads them through `tx.closely`."""

    id: str = ""

    def __init_subclass__(cls, record: str = "", **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if record:
            cls.record = record
            KINDS[record] = cls

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, cls.model_fields) from None

    def but(self, fields: dict[str, Any]) -> Self:
        return self.of(self.__dict__ | fields)


class Setting(Record):
    """A record that a table has exactly one of."""

    implicit = True


class TableSettings(Setting, record="house"):
    rulesets: tuple[str, ...] = ()
    needs_approval: tuple[str, ...] = ()
    sharing: dict[str, bool] = {}
    """By currency: whether other players see it, where that is not the currency's default."""
    paused: bool = False


class Clock(Setting, record="clock"):
    additive = frozenset({"seconds"})

    seconds: int = 0


class Scene(Setting, record="scene"):
    number: int = 1


class Session(Setting, record="session"):
    number: int = 0
    open: bool = False
    present: tuple[Id, ...] = ()


class Payment(Value):
    """Where a spent point came from, so that cancelling can put it back."""

    deadline: int | None = None
    """Set if it was temporary."""
    pool: int = 0
    """The lasting points before it was spent."""
    scene: int
    count: str = ""
    refunded: bool = False


class Boost(Value):
    """A bought bonus, waiting for a roll or applied to one."""

    ruleset: str
    name: str
    payer: Id
    flat: int = 0
    die: int = 0
    """The sides of a die that is rolled and added."""
    advantage: bool = False
    risky: bool = False
    """Its ruleset hears if the roll's first outcome is a failure, and the roll is closed."""
    payment: Payment | None = None


class Attempt(Value):
    """The GM's terms for a character's next roll, on which one ruleset may not be spent."""

    ruleset: str
    dc: int | None = None
    penalty: int = 0


Kind = Literal["pc", "npc", "companion"]
Status = Literal["active", "benched", "retired"]
STATS = ("level", "hp", "max_hp", "mana", "xp", "con", "healing_surges", "max_healing_surges")


class Character(Record, record="character"):
    additive = frozenset(STATS)
    never_negative = frozenset({"level", "mana"})
    loose = frozenset({"name", "owners", "combat", "round", "message", "fresh", "down"})
    listed = frozenset({"name", "kind", "status", "master", "owners", "has_sheets", "level"})
    fleeting = frozenset({"message", "fresh"})

    name: str
    kind: Kind = "pc"
    status: Status = "active"
    master: Id | None = None
    owners: tuple[Id, ...] = ()
    has_sheets: bool = False

    level: Amount = 1
    hp: Number = 10
    max_hp: Number = 10
    mana: Number = 0
    xp: Number = 0
    con: Number = 10
    healing_surges: Number = 0
    max_healing_surges: Number = 0
    down: bool = False
    """Their latest fall has been counted, and they have not been healed since."""

    combat: Id | None = None
    round: int = 0
    message: Id | None = None
    """The chat message with their latest d20 rolls."""
    fresh: bool = False
    waiting: Boost | None = None
    attempt: Attempt | None = None

    @property
    def armed(self) -> tuple[str, ...]:
        """What waits for their next roll, in words."""
        names = (self.waiting.name,) if self.waiting else ()
        return (*names, "Special attempt") if self.attempt else names

    @property
    def is_retired_npc(self) -> bool:
        return self.kind == "npc" and self.status == "retired"

    @property
    def private(self) -> Audience:
        return Audience(users=self.owners)

    @property
    def public(self) -> Audience:
        """Who may hear of them at all: players learn nothing of an NPC."""
        return self.private if self.kind == "npc" else EVERYONE


class Combat(Record, record="combat"):
    loose = fleeting = frozenset({"turn"})
    listed = frozenset({"serial"})

    serial: int
    """Tells it from an earlier combat with the same id."""
    round: int
    turn: Id | None = None


class RoundCount(Record, record="count"):
    """Points that one character spent in one ruleset, in one round of one combat."""

    implicit = True
    additive = never_negative = frozenset({"points"})

    points: Amount = 0


Mode = Literal["normal", "advantage", "disadvantage"]
RollKind = Literal["check", "attack", "save", "initiative", "flat", "damage"]
"""Nothing may be added to a `flat` check."""


class Roll(Record):
    """What d20 tests and dice pools have in common."""

    whole = True

    who: Id
    message: Id
    label: str = ""
    scene: int
    entry: int
    faces: tuple[int, ...]
    sight: Audience = EVERYONE
    blind: bool = False
    late: bool = False
    """It was made while Tablewarden was not listening."""
    withheld: bool = False
    """Whatever follows from it waits for the GM to reveal it."""
    actor: Id | None = None
    """The beast's shape or unlinked token that made it in the character's place."""
    moved_to: int | None = None
    """Its place on the card, if it was first made on another."""
    deleted: bool = False
    """No card shows it any more."""

    @property
    def has_card(self) -> bool:
        """A roll that a program reported names no message."""
        return self.message != self.id and not self.deleted

    @property
    def place(self) -> int | None:
        """Which of its message's tests it is. A roll that no card reported has none."""
        made_at = self.id.rpartition(".")[2]
        if self.moved_to is None and made_at.isdecimal():
            return int(made_at)
        return self.moved_to

    @property
    def unsettled(self) -> bool:
        """Something about it waits for a person."""
        return self.withheld


class D20(Roll, record="d20"):
    mode: Mode = "normal"
    modifier: int | float = 0
    least: int = 1
    most: int = 20
    """With `least`, the range that a face counts as: a reliable talent raises a 3 to 10."""
    dc: int | None = None
    verdict: bool | None = None
    initiative: bool = False
    boost: Boost | None = None
    bonus: int = 0
    penalty: int = 0
    barred: str = ""
    """The ruleset that may not be spent on it."""
    closed: bool = False
    """Only the GM rerolls it now."""
    gm_rerolled: bool = False
    at_risk: bool = False
    """A risky boost's outcome has yet to take effect."""
    first_outcome: bool | None = None
    kind: RollKind = "check"
    margins: dict[int, int] = {}
    """By face: the least that the total less the DC may be for a success, where that is not 0."""
    thrown: tuple[int, ...] = ()
    """The faces that Foundry rolled, before any spend."""
    stale: bool = False
    """It was too old to spend on by the time that its message gained a newer roll."""
    restored: int = 0
    """How often what was bought has been put back on its card, after an edit removed it."""
    spare_dice: int = 0
    """Dice that are thrown with the two of advantage or disadvantage, as for Elven Accuracy."""
    rerolled_faces: tuple[int, ...] = ()
    """A die that shows one of these is thrown once more."""
    private: bool = False
    """Others see its message, but not its row there. So nothing about it is written on the card."""

    @property
    def d20(self) -> int:
        return min(self.faces) if self.mode == "disadvantage" else max(self.faces)

    @property
    def total(self) -> int | float:
        counted = min(max(self.d20, self.least), self.most)
        return round(counted + self.modifier + self.extra, 6)

    @property
    def success(self) -> bool | None:
        if self.dc is None:
            return self.verdict
        return self.total - self.dc >= self.margins.get(self.d20, 0)

    @property
    def extra(self) -> int:
        """Tablewarden's part of the total."""
        return self.bonus - self.penalty

    @property
    def has_bought_dice(self) -> bool:
        return bool(self.thrown) and self.faces != self.thrown

    @property
    def is_amended(self) -> bool:
        """It differs from what Foundry rolled, by something that was bought."""
        return bool(self.extra) or self.has_bought_dice

    @property
    def unsettled(self) -> bool:
        return self.withheld or self.at_risk


Source = Literal["power", "mega_attribute", "mega_edge", "other"]


class Pool(Roll, record="pool"):
    source: Source | None = None
    asking: bool = False
    """Something may follow from it, once someone says what was rolled."""
    edited_to: tuple[int, ...] = ()
    """The faces on its card, if an edit has changed them."""

    @property
    def unsettled(self) -> bool:
        return self.withheld or self.asking


class Hold(Value):
    """The cost of a request: not yet paid, but not spendable either."""

    ruleset: str
    points: int
    count: str = ""
    """The id of the count for the round in which it was asked."""


class Request(Record, record="request"):
    whole = True

    who: Id
    entry: int
    command: dict[str, JsonValue]
    summary: str
    cost: str = ""
    hold: Hold | None = None


Topic = Literal["gap", "edit", "failure", "advice", "conflict", "map", "to_play"]


class Notice(Record, record="notice"):
    """Something in the GM's queue until they dismiss it."""

    whole = True

    topic: Topic
    text: str
    entry: int
    who: Id | None = None
