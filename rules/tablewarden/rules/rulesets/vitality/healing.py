"""Healing, and who may revive whom."""

from collections.abc import Iterable

from pydantic import Field

from tablewarden.rules.command import CharacterCommand, Party
from tablewarden.rules.game_system import Healing, SystemCard, Usage
from tablewarden.rules.model import Character, Member
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import Tracks, VitalityOptions, living
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id


def allies(tx: Transaction, who: str) -> list[Member]:
    """Those whom a healer is offered, themselves included."""
    healer, friends = tx.member(who), (*tx.members("kind", "pc"), *tx.members("kind", "companion"))
    found = [each for each in friends if each.id == who or each.status == "active"]
    return [*found, healer] if healer.kind == "npc" else found


def healing_on(card: SystemCard) -> Healing | None:
    return next((deed for deed in card.deeds if isinstance(deed, Healing)), None)


def targeted_allies(tx: Transaction, card: SystemCard) -> list[Member]:
    """An enemy is often still targeted from an attack."""
    return [ally for ally in allies(tx, card.who) if ally.id in card.targets]


def revives(tx: Transaction, who: str, usage: Usage) -> bool:
    """Whether a healer's power works on someone at 0 HP or less."""
    healer = tx.get(Tracks, who)
    is_trained = bool(healer and healer.improved_healing)
    return usage != "at_will" or is_trained or tx.the(VitalityOptions).at_will_revives


class Heal(CharacterCommand, do="vitality.heal", may="player", label="Heal"):
    """Counts from 0, up to the reduced maximum. An At-Will power needs the talent to revive."""

    target: Id | None = Field(None, title="Who is healed")
    targets: Party = ()
    """For a power that heals several, in place of `target`. It heals those whom it can."""
    usage: Usage = Field(title="Kind of power")
    hp: Amount = Field(ge=1, title="Hit points")

    def others(self, tx: Transaction) -> Iterable[str]:
        return self.whom

    @property
    def whom(self) -> list[str]:
        return list(dict.fromkeys(self.targets)) or [self.target or self.who]

    def _refusals(self, tx: Transaction) -> dict[str, Refusal]:
        living(tx, self.who)
        refusals = {}
        for target in (tx.character(who, "hp") for who in self.whom):
            try:
                if tx.get(Tracks, target.id):
                    living(tx, target.id)
                if target.hp <= 0 and not revives(tx, self.who, self.usage):
                    needs = "An At-Will power needs Improved Healing"
                    raise Refusal("not_allowed", f"{needs} to heal someone at 0 HP or less.")
            except Refusal as refusal:
                refusals[target.id] = refusal
        return refusals

    def check(self, tx: Transaction) -> None:
        refusals = self._refusals(tx)
        if len(refusals) == len(self.whom):
            raise refusals[self.whom[0]]

    def apply(self, tx: Transaction) -> None:
        refusals = self._refusals(tx)
        for who in self.whom:
            if who not in refusals:
                self._heal(tx, tx.character(who))
        for who, refusal in refusals.items():
            self._tell(tx, tx.character(who), f"{tx.name(who)} was not healed. {refusal.message}")

    def _heal(self, tx: Transaction, target: Character) -> None:
        most = target.max_hp
        if tracks := tx.get(Tracks, target.id):
            most = tracks.penalties(tx.the(VitalityOptions)).reduced(most)
        hp = max(target.hp, min(most, max(target.hp, 0) + self.hp))
        tx.shift(target.id, hp=hp - target.hp)
        whom = "themselves" if target.id == self.who else target.name
        healed = max(0, hp - max(target.hp, 0))
        self._tell(tx, target, f"{tx.name(self.who)} healed {whom} for {healed} HP")

    def _tell(self, tx: Transaction, target: Character, sentence: str) -> None:
        tx.say(self.who, sentence, to=target.public if target.kind == "npc" else None)
