"""Healing, and who may revive whom."""

from typing import Literal

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, Party
from tablewarden.rules.model import Character
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import Tracks, living
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id


def allies(tx: Transaction, who: str) -> list[Character]:
    """Those whom a healer is offered, themselves included."""
    everyone = tx.all(Character)
    return [c for c in everyone if c.id == who or (c.kind != "npc" and c.status == "active")]


class Heal(CharacterCommand, do="vitality.heal", may="player", label="Heal"):
    """Counts from 0, up to the reduced maximum. An At-Will power needs the talent to revive."""

    target: Id | None = Field(None, title="Whom")
    targets: Party = ()
    """For a power that heals several, in place of `target`. It heals those whom it can."""
    usage: Literal["at_will", "encounter", "daily"] = Field(title="Power")
    hp: Amount = Field(ge=1, title="Hit points")

    def apply(self, tx: Transaction) -> None:
        healer = living(tx, self.who)
        targets = [tx.character(who) for who in self.whom]
        if not all(target.public.admits(tx.by) for target in targets):
            raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")
        refused: list[tuple[Character, Refusal]] = []
        for target in targets:
            try:
                self._heal(tx, healer, target)
            except Refusal as refusal:
                refused.append((target, refusal))
        if len(refused) == len(targets):
            raise refused[0][1]
        for target, reason in refused:
            self._tell(tx, target, f"{target.name} was not healed. {reason.message}")

    @property
    def whom(self) -> list[str]:
        return list(dict.fromkeys(self.targets)) or [self.target or self.who]

    def _heal(self, tx: Transaction, healer: Tracks, target: Character) -> None:
        most = target.max_hp
        if tx.get(Tracks, target.id):
            most = living(tx, target.id).reduced(most)
        if target.hp <= 0 and self.usage == "at_will" and not healer.improved_healing:
            needs = "An At-Will power needs Improved Healing"
            raise Refusal("not_allowed", f"{needs} to heal someone at 0 HP or less.")
        hp = max(target.hp, min(most, max(target.hp, 0) + self.hp))
        tx.shift(target.id, hp=hp - target.hp)
        whom = "themselves" if target.id == self.who else target.name
        healed = max(0, hp - max(target.hp, 0))
        self._tell(tx, target, f"{tx.name(self.who)} healed {whom} for {healed} HP")

    def _tell(self, tx: Transaction, target: Character, sentence: str) -> None:
        tx.say(self.who, sentence, to=target.public if target.kind == "npc" else None)
