"""The base of every command, and the one way in from untrusted data."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, JsonValue, ValidationError

from tablewarden.rules.model import TableSettings
from tablewarden.rules.refusals import Misspelt, Refusal, invalid
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NAME, Id, Note, Value
from tablewarden.rules.words import unknown

May = Literal["player", "request", "gm"]
"""`player`: the owner does it at once. `request`: the owner asks the GM. `gm`: the GM or Foundry
only. The GM does any of them at once."""

COMMANDS: dict[str, type["Command"]] = {}

Party = Annotated[tuple[Id, ...], Field(max_length=2_000)]


class Command(Value):
    """Something that someone does. Its fields are its input and `play` is its rule."""

    do: ClassVar[str]
    may: ClassVar[May]
    label: ClassVar[str]
    terms: ClassVar[tuple[str, ...]] = ()
    """The fields of `approve` that the GM fills in for this kind of request."""

    id: Annotated[str, Field(max_length=MAX_NAME)] = ""
    """Names the roll or request that it makes."""
    force: bool = False
    note: Note = Field("", title="Note")

    def __init_subclass__(cls, do: str = "", may: May = "gm", label: str = "", **kwargs: Any):
        super().__init_subclass__(**kwargs)
        if do:
            cls.do, cls.may, cls.label = do, may, label
            COMMANDS[do] = cls

    @classmethod
    def ruleset(cls) -> str:
        """The ruleset that must be on, named like its module or package. Empty if common."""
        return cls.__module__.partition(".rulesets.")[2].partition(".")[0]

    def subject(self, tx: Transaction) -> str:
        """The character whose owner may issue it, and may read its note. Empty if there is none."""
        return ""

    def apply(self, tx: Transaction) -> None:
        raise NotImplementedError

    def repriced(self, cost: int) -> Self:
        """At the GM's price, for a request that has `cost` among its terms and holds nothing."""
        return self

    def asks_gm(self, tx: Transaction) -> bool:
        return self.may == "request" or self.do in tx.the(TableSettings).needs_approval

    def check_is_on(self, tx: Transaction) -> None:
        ruleset = self.ruleset()
        if ruleset and ruleset not in tx.the(TableSettings).rulesets:
            raise Refusal("unknown", f"The {ruleset} rules are not on at this table.")

    def as_data(self) -> dict[str, JsonValue]:
        return {"do": self.do, **self.model_dump(mode="json", exclude_defaults=True)}


class CharacterCommand(Command):
    who: Id

    def subject(self, tx: Transaction) -> str:
        return self.who


def parse(data: Mapping[str, Any], also: Iterable[str] = ()) -> Command:
    """Raises a `Refusal` that names what is wrong. A misspelt key may `also` be one of these."""
    fields = dict(data)
    name = fields.pop("do", None)
    if not isinstance(name, str):
        raise Misspelt("“do” must name a command.")
    if name not in COMMANDS:
        raise Misspelt(unknown("command", name, COMMANDS))
    try:
        return COMMANDS[name].model_validate(fields)
    except ValidationError as error:
        raise invalid(error, [*COMMANDS[name].model_fields, *also]) from None
