"""The base of every command, and its line in a rulebook."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from tablewarden.rules.model import TableSettings
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_NAME, CompactValue, Id, Json, Note

May = Literal["player", "request", "gm"]
"""`player`: the owner does it at once. `request`: the owner asks the GM. `gm`: the GM or Foundry
only. The GM does any of them at once."""

Party = Annotated[tuple[Id, ...], Field(max_length=2_000)]


class Command(CompactValue):
    """Something that someone does. Its fields are its input; `check` and `apply` are its rule."""

    do: ClassVar[str]
    may: ClassVar[May] = "gm"
    label: ClassVar[str] = "Unknown command"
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

    @property
    def rule_name(self) -> str:
        return self.do

    def rule(self, tx: Transaction) -> "Rule":
        return tx.rulebook.rule(self.rule_name)

    def subject(self, tx: Transaction) -> str:
        """The character whose owner may issue it, and may read its note. Empty if there is none."""
        return ""

    def others(self, tx: Transaction) -> Iterable[str]:
        """The other characters that it names, whom a player must know of."""
        target = getattr(self, "target", None)
        return [target] if target else []

    def check(self, tx: Transaction) -> None:
        """Raises a `Refusal`, and changes nothing. An offer and a request call only this."""

    def apply(self, tx: Transaction) -> None:
        """Carries out a command that has passed its check."""
        raise NotImplementedError

    def run(self, tx: Transaction) -> None:
        self.check(tx)
        self.apply(tx)

    def asks_gm(self, tx: Transaction) -> bool:
        """Whether it becomes a request when a player issues it."""
        needs_approval = tx.the(TableSettings).needs_approval
        return self.rule(tx).may == "request" or self.rule_name in needs_approval

    def may_repeat(self, tx: Transaction) -> bool:
        """Whether it may be asked for twice on one roll."""
        return False

    def summary(self, tx: Transaction) -> str:
        """What a request for it is called, where its label and details would not read well."""
        return ""

    def details(self, tx: Transaction) -> dict[str, Any]:
        """The fields that the summary of a request shows, if they have a title."""
        return {name: value for name, value in self if name not in ("note", "target")}

    def as_data(self) -> Json:
        return {"do": self.rule_name, **self.model_dump(mode="json", exclude_defaults=True)}


class CharacterCommand(Command):
    who: Id

    def subject(self, tx: Transaction) -> str:
        return self.who


class FileCommand(Command):
    """A command of a ruleset file. Many share a class, so each instance knows its own name."""

    ruleset: str = Field(exclude=True)
    verb: str = Field(exclude=True)

    @property
    def rule_name(self) -> str:
        return f"{self.ruleset}.{self.verb}"


class Rule(NamedTuple):
    """A command that a rulebook has."""

    name: str
    model: type[Command]
    label: str
    may: May
    terms: tuple[str, ...] = ()
    ruleset: str = ""
    """The ruleset that must be on. Empty for a common command."""

    @property
    def verb(self) -> str:
        return self.name.removeprefix(f"{self.ruleset}.")

    @classmethod
    def of(cls, model: type[Command], ruleset: str = "") -> "Rule":
        name = f"{ruleset}.{model.do}" if issubclass(model, FileCommand) else model.do
        return cls(name, model, model.label, model.may, model.terms, ruleset)
