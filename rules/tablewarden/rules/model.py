"""The records that a table's state is made of. Rulesets add their own kinds."""

from typing import ClassVar, Literal

from tablewarden.rules.audience import EVERYONE, Audience
from tablewarden.rules.dice import Group, throws_of, total_of
from tablewarden.rules.record import Record, Setting
from tablewarden.rules.values import Amount, Id, Json, Number, Value


class TableSettings(Setting, record="settings"):
    rulesets: tuple[str, ...] = ()
    needs_approval: tuple[str, ...] = ()
    sharing: dict[str, bool] = {}
    """By currency: whether other players see it, where that is not the currency's default."""
    paused: bool = False


class RulesetFile(Record, record="ruleset"):
    """The table's own copy of a ruleset file, so that a new release changes none of its numbers."""

    whole = True

    text: str


class OptionValues(Record, record="options"):
    """The options of a ruleset file that the GM has set. The others are as the file has them."""

    implicit = True

    values: dict[str, bool | int] = {}


class Clock(Setting, record="clock"):
    additive = frozenset({"seconds"})

    seconds: int = 0


class Scene(Setting, record="scene"):
    number: int = 1


class Session(Setting, record="session"):
    number: int = 0
    open: bool = False
    present: tuple[Id, ...] = ()


Mode = Literal["normal", "advantage", "disadvantage"]
RollKind = Literal["check", "attack", "save", "initiative", "flat", "damage"]
"""Nothing may be added to a `flat` check."""


class Hold(Value):
    """What something costs. While a request waits, this much is not spendable."""

    pool: str
    points: int
    count: str = ""
    """The id of the `SpendCount` that it goes to, if the pool has a limit."""


class Payment(Hold):
    """Where spent points came from and went to, so that cancelling can put them back."""

    deadlines: tuple[int, ...] = ()
    """Of those that were temporary."""
    before: int = 0
    """The lasting points before it."""
    scene: int
    refunded: bool = False
    paid_to: str = ""
    received: int = 0
    """What the pool `paid_to` had room for."""


class Purchase(Value):
    """A spend that a roll has taken."""

    ruleset: str
    spend: str
    name: str
    source: str = ""
    """What the roll's card calls it: its name or, if that says too little, its pool's."""
    icon: str = ""
    add: int = 0
    reroll: bool = False
    exclusive: str = ""
    """A roll takes one spend with this word, whatever their rulesets."""
    risky: bool = False
    """If the roll's first outcome is a failure, the spend's `risk` follows."""

    def clashes_with(self, other: "Purchase") -> bool:
        return bool(self.exclusive) and self.exclusive == other.exclusive


class Waiting(Value):
    """A spend that is paid for, and waits for a character's next roll."""

    purchase: Purchase
    payer: str
    """Empty for the GM."""
    payment: Payment
    kinds: tuple[RollKind, ...]
    dice: str = ""
    """Thrown and added when it applies, such as "1d12"."""
    adds: bool = False
    advantage: bool = False

    @property
    def name(self) -> str:
        return self.purchase.name


class Attempt(Value):
    """The GM's terms for a character's next roll, on which one ruleset may not be spent."""

    ruleset: str
    dc: int | None = None
    penalty: int = 0
    payment: Payment


Kind = Literal["pc", "npc", "companion"]
Status = Literal["active", "benched", "retired"]
STATS = ("level", "hp", "max_hp", "mana", "xp", "con", "healing_surges", "max_healing_surges")


class Member(Record):
    """The fields of a `Character` that no roll or turn changes.

    A view that reads no others is not worked out again at each step of a fight.
    """

    indexed: ClassVar[tuple[str, ...]] = ("kind", "status", "master", "has_sheets")

    name: str
    kind: Kind = "pc"
    status: Status = "active"
    master: Id | None = None
    owners: tuple[Id, ...] = ()
    has_sheets: bool = False
    level: Amount = 1

    @property
    def is_active_pc(self) -> bool:
        return self.kind == "pc" and self.status == "active"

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


class Character(Member, record="character"):
    indexed = (*Member.indexed, "message", "damage")
    additive = frozenset(STATS)
    never_negative = frozenset({"level", "mana"})
    loose = frozenset(
        {"name", "owners", "combat", "round", "message", "fresh", "damage", "down", "fell_from"}
    )

    hp: Number = 10
    max_hp: Number = 10
    mana: Number = 0
    xp: Number = 0
    con: Number = 10
    healing_surges: Number = 0
    max_healing_surges: Number = 0
    down: bool = False
    """Their latest fall has been counted, and they have not been healed since."""
    fell_from: Amount = 0
    """The highest level that they have had and lost."""

    combat: Id | None = None
    round: int = 0
    message: Id | None = None
    """The chat message with their latest rolls, other than for damage."""
    fresh: bool = False
    damage: Id | None = None
    """The chat message with their damage rolls, while those are fresh."""
    waiting: tuple[Waiting, ...] = ()
    """In the order bought."""
    attempt: Attempt | None = None

    @property
    def armed(self) -> tuple[str, ...]:
        """What waits for their next roll, in words."""
        names = tuple(spend.name for spend in self.waiting)
        return (*names, "Special attempt") if self.attempt else names


class Combat(Record, record="combat"):
    indexed = ("turn",)
    loose = frozenset({"turn"})

    serial: int
    """Tells it from an earlier combat with the same id."""
    round: int
    turn: Id | None = None


class SpendCount(Record, record="count"):
    """Points that one character has paid or holds from one pool, in the period of its limit."""

    implicit = True
    additive = never_negative = frozenset({"points"})

    points: Amount = 0


class Result(Value):
    """What a rule may ask of a roll's dice."""

    natural: int
    """What the dice that count add up to."""
    margin: int | float | None = None
    """The total less the least that would succeed, if the DC is known."""
    verdict: bool | None = None

    def success(self, under: bool) -> bool | None:
        if self.margin is None:
            return self.verdict
        return self.margin <= 0 if under else self.margin >= 0


Source = Literal["power", "mega_attribute", "mega_edge", "other"]


class Roll(Record, record="roll"):
    """Groups of dice and a modifier, with all that has been bought for them."""

    whole = True

    who: Id
    actor: Id | None = None
    """The beast's shape or unlinked token that made it in the character's place."""
    label: str = ""
    scene: int
    entry: int

    # Its card
    message: Id
    moved_to: int | None = None
    """Its place on the card, if it was first made on another."""
    deleted: bool = False
    """No card shows it any more."""
    restored: int = 0
    """How often what was bought has been put back on its card, after an edit removed it."""
    audience: Audience = EVERYONE
    blind: bool = False
    private: bool = False
    """Others see its message, but not its row there. So nothing about it is written on the card."""
    late: bool = False
    """It was made while Tablewarden was not listening."""
    stale: bool = False
    """It was too old to spend on by the time that its message gained a newer roll."""

    # Its dice
    kind: RollKind = "check"
    groups: tuple[Group, ...]
    thrown: tuple[Group, ...]
    """As Foundry rolled them, before any spend."""
    best: bool = False
    """Only the best group counts."""
    fixed: str = ""
    """Why its dice cannot be thrown again."""
    modifier: int | float = 0
    dc: int | None = None
    under: bool = False
    """It succeeds at its DC or below."""
    margins: dict[int, int] = {}
    """By its natural result: the least that the total less the DC may be, where that is not 0."""
    verdict: bool | None = None

    # What was bought
    taken: tuple[Purchase, ...] = ()
    bonus: int = 0
    lift: int = 0
    """A bonus that belongs to its present dice, and goes when they do."""
    penalty: int = 0
    barred: str = ""
    """The ruleset that may not be spent on it."""
    final: bool = False
    """Only the GM's spends reroll it now."""

    # What has yet to follow from it
    withheld: bool = False
    """Whatever follows from it waits for the GM to reveal it."""
    unjudged: Result | None = None
    """As it was first made, while the gains that it may bring are withheld."""
    may_take_waiting: bool = False
    """It is late, and takes the spends that wait if the GM lets it count."""
    at_risk: bool = False
    """A risky spend's outcome has yet to take effect."""
    first_outcome: bool | None = None

    # If it is a pool of d10s
    counts_hits: bool = False
    """Its dice are not added up, and it takes no spends."""
    source: Source | None = None
    asking: bool = False
    """Something may follow from it, once someone says what was rolled."""
    edited_to: tuple[int, ...] = ()
    """The faces on its card, if an edit has changed them."""

    @property
    def name(self) -> str:
        return self.label or "the dice"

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
    def faces(self) -> tuple[int, ...]:
        return throws_of(self.groups)

    @property
    def kept_faces(self) -> list[int]:
        return [face for group in self.groups for die in group.kept for face in die]

    @property
    def is_d20(self) -> bool:
        """One twenty-sided die counts."""
        first = self.groups[0]
        return len(self.groups) == 1 and first.sides == 20 and bool(first.number == 1 or first.keep)

    @property
    def natural(self) -> int:
        return total_of(self.groups, self.best)

    @property
    def extra(self) -> int:
        """Tablewarden's part of the total."""
        return self.bonus + self.lift - self.penalty

    @property
    def total(self) -> int | float:
        return round(self.natural + self.modifier + self.extra, 6)

    @property
    def face(self) -> int:
        """What the dice that count show, before any least or most."""
        shown = [sum(map(group.shown, group.kept)) for group in self.groups]
        return max(shown) if self.best else sum(shown)

    @property
    def result(self) -> Result:
        if self.dc is None:
            return Result(natural=self.natural, verdict=self.verdict)
        needed = self.dc + self.margins.get(self.face, 0)
        return Result(natural=self.natural, margin=self.total - needed)

    @property
    def success(self) -> bool | None:
        return self.result.success(self.under)

    @property
    def has_bought_dice(self) -> bool:
        return self.faces != throws_of(self.thrown)

    @property
    def is_amended(self) -> bool:
        """It differs from what Foundry rolled, by something that was bought."""
        return bool(self.extra) or self.has_bought_dice

    @property
    def risk(self) -> Purchase | None:
        return next((purchase for purchase in self.taken if purchase.risky), None)

    @property
    def unsettled(self) -> bool:
        """Something about it waits for a person."""
        return self.withheld or self.at_risk or self.asking


class Request(Record, record="request"):
    """A player's question to the GM or, if it is a bargain, the GM's to a player."""

    whole = True
    indexed = ("who", "roll", "held_pool")

    who: Id
    entry: int
    command: Json
    summary: str
    cost: str = ""
    hold: Hold | None = None
    bargain: bool = False

    @property
    def do(self) -> str:
        return str(self.command["do"])

    @property
    def roll(self) -> str:
        """The id of the roll that it would spend on, if any."""
        return str(self.command.get("roll") or "")

    @property
    def held_pool(self) -> str:
        return self.hold.pool if self.hold else ""


Topic = Literal[
    "gap", "edit", "failure", "advice", "conflict", "map", "to_play", "gain", "recap", "discord"
]


class PendingGain(Value):
    """A gain that waits for the GM's click."""

    ruleset: str
    gain: Json
    """As the ruleset file had it then."""
    times: int = 1


class Notice(Record, record="notice"):
    """Something in the GM's queue until they dismiss it."""

    whole = True

    topic: Topic
    text: str
    entry: int
    who: Id | None = None
    gain: PendingGain | None = None
