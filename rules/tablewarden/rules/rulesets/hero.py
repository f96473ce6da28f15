"""What `built_in = "hero"` adds to a ruleset file: the traits that feats and spells change."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, FileCommand
from tablewarden.rules.definition import TRAITS
from tablewarden.rules.display import Condition, Input
from tablewarden.rules.files.awards import Award
from tablewarden.rules.files.balances import rules_of
from tablewarden.rules.files.ruleset import FileRuleset
from tablewarden.rules.proposals import Group, Proposal, form
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Values
from tablewarden.rules.sheets import NamedSheet, Sheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT, Count
from tablewarden.rules.words import shown

Percent = Annotated[int, Field(ge=0, le=100)]
CapBonus = Annotated[int, Field(ge=-MAX_COUNT, le=MAX_COUNT)]

FIELDS = {*TRAITS, "blocked", "fortune"}


class Traits(NamedSheet, record="traits"):
    cap_bonus: CapBonus = Field(0, title="Added to the cap")
    per_level: Count = Field(1, title="Points for each new level")
    refund_percent: Percent = Field(0, title="Chance of a refund, in percent")
    blocked: bool = Field(False, title="Cannot spend")
    fortune: bool = False
    """They have taken Hero's Fortune."""


class TraitCommand(FileCommand, CharacterCommand):
    def traits(self, tx: Transaction) -> Traits:
        return tx.sheet(Traits, self.who, Traits.id_of(self.ruleset, self.who))

    def check(self, tx: Transaction) -> None:
        self.traits(tx)

    def change(self, tx: Transaction, values: Values) -> None:
        tx.change(self.traits(tx), **values)
        character = tx.character(self.who)
        for name, value in values.items():
            trait = f"{Traits.model_fields[name].title}: {shown(value)}"
            tx.log(self.who, f"{character.name}’s traits changed. {trait}", to=character.private)


class SetTraits(TraitCommand, do="traits", label="Hero Point traits"):
    """A lower cap takes nothing away."""

    cap_bonus: CapBonus | None = None
    per_level: Count | None = None
    refund_percent: Percent | None = None
    blocked: bool | None = None

    def apply(self, tx: Transaction) -> None:
        self.change(tx, self.model_dump(include=FIELDS, exclude_none=True))


class Fortune(TraitCommand, do="fortune", label="Hero’s Fortune"):
    """The feat: a point, and room for more."""

    def check(self, tx: Transaction) -> None:
        if self.traits(tx).fortune:
            raise Refusal("duplicate", f"{tx.name(self.who)} already has {self.label}.")

    def apply(self, tx: Transaction) -> None:
        rules, traits = rules_of(tx, self), tx.change(self.traits(tx), fortune=True)
        options = rules.options(tx)
        self.change(tx, {"cap_bonus": min(traits.cap_bonus + options["fortune_cap"], MAX_COUNT)})
        rules.pool(rules.detailed).gain(tx, self.who, max(0, options["fortune_points"]), self.label)


class Hero(FileRuleset):
    commands = (SetTraits, Fortune)
    needs_options = (
        "fortune_points",
        "fortune_cap",
        "blood_per_level",
        "luck_percent",
        "heroic_seconds",
    )

    def _traits(self, tx: Transaction, who: str) -> Traits:
        return tx.get(Traits, Traits.id_of(self.name, who)) or Traits.new(self.name, who)

    def named(self, tx: Transaction, who: str, name: str) -> int:
        if name in TRAITS:
            return int(getattr(self._traits(tx, who), name))
        return super().named(tx, who, name)

    def check_may_spend(self, tx: Transaction, who: str) -> None:
        if self._traits(tx, who).blocked:
            raise Refusal("not_allowed", f"{tx.name(who)} is cut off from {self.label}.")

    # The sheet

    def sheets(self, tx: Transaction, who: str) -> list[Sheet]:
        traits = tx.get(Traits, Traits.id_of(self.name, who))
        return [*super().sheets(tx, who), *([traits] if traits else [])]

    def settable(self, who: str) -> Iterable[str]:
        return [*super().settable(who), *(FIELDS if who else ())]

    def write(self, tx: Transaction, who: str, values: Values) -> None:
        given = {name: values[name] for name in values if name in FIELDS}
        if traits := tx.get(Traits, Traits.id_of(self.name, who)):
            tx.change(traits, **given)
        elif who:
            tx.add(Traits.new(self.name, who, **given))
        super().write(tx, who, values)

    def report(self, tx: Transaction, who: str) -> Values:
        traits = self._traits(tx, who).model_dump(include=FIELDS) if who else {}
        return super().report(tx, who) | traits

    def public_report(self, tx: Transaction, who: str) -> Values:
        report = super().public_report(tx, who)
        return (
            report | {"cap_bonus": self._traits(tx, who).cap_bonus} if "cap" in report else report
        )

    def form(self, tx: Transaction, who: str) -> tuple[Input, ...]:
        traits = form(Traits, dict(self._traits(tx, who))) if who else ()
        return (*super().form(tx, who), *traits)

    # What users see

    def conditions(self, tx: Transaction, who: str) -> Iterable[Condition]:
        if self._traits(tx, who).blocked:
            text = f"Cannot spend {self.label}."
            yield Condition(id="severed_fate", label="Severed fate", text=text)

    def offers(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        yield from super().offers(tx, who)
        for preset in self._presets(tx, who):
            preset.group = Group("hero.feats", "Feats and spells")
            yield preset

    def _presets(self, tx: Transaction, who: str) -> Iterable[Proposal]:
        traits, options, pool = self._traits(tx, who), self.options(tx), self.pool(self.detailed)

        def with_traits(**values: int) -> SetTraits:
            fields = {"ruleset": self.name, "verb": SetTraits.do, "who": who}
            return SetTraits.model_validate(fields | values)

        if not traits.fortune:
            gained = pool.words(options["fortune_points"])
            hint = f"{gained}, and +{options['fortune_cap']} to the cap."
            yield Proposal(Fortune(ruleset=self.name, verb=Fortune.do, who=who), hint=hint)
        if traits.per_level < (points := min(options["blood_per_level"], MAX_COUNT)):
            hint = f"{pool.words(points)} for each new level."
            yield Proposal(with_traits(per_level=points), "Blood of Heroes", hint=hint)
        if not traits.refund_percent and (percent := min(options["luck_percent"], 100)) > 0:
            hint = f"A {percent}% chance to keep a point spent on a reroll, or before a roll."
            yield Proposal(with_traits(refund_percent=percent), "Luck of Heroes", hint=hint)
        if pool.temporary:
            named = self.id_if_needed(pool)
            seconds = max(1, options["heroic_seconds"])
            award = Award(ruleset=self.name, verb=Award.do, who=who, pool=named, seconds=seconds)
            yield Proposal(award, "Heroic fortune", ("seconds",), only="gm")
        severed = "End severed fate" if traits.blocked else "Severed fate"
        yield Proposal(with_traits(blocked=not traits.blocked), severed)
