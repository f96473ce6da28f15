"""Healing, and who may revive whom."""

from typing import Literal

from pydantic import Field

from tablewarden.rules.core.commands import CharacterCommand, Party
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.records import Character
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.rulesets.vitality.tracks import Tracks, living
from tablewarden.rules.values import Amount, Id


def allies(play: Play, who: str) -> list[Character]:
    """Those whom a healer is offered, themselves included."""
    everyone = play.all(Character)
    return [c for c in everyone if c.id == who or (c.kind != "npc" and c.status == "active")]


class Heal(CharacterCommand, do="vitality.heal", may="player", label="Heal"):
    """Counts from 0, up to the reduced maximum. An At-Will power needs the talent to revive."""

    target: Id | None = Field(None, title="Whom")
    targets: Party = ()
    """For a power that heals several, in place of `target`. It heals those whom it can."""
    usage: Literal["at_will", "encounter", "daily"] = Field(title="Power")
    hp: Amount = Field(ge=1, title="Hit points")

    def play(self, play: Play) -> None:
        healer = living(play, self.who)
        targets = [play.character(who) for who in self.whom]
        if not all(target.public.admits(play.by) for target in targets):
            raise Refusal("not_allowed", "Only the GM can do that for someone outside the party.")
        refused: list[tuple[Character, Refusal]] = []
        for target in targets:
            try:
                self._heal(play, healer, target)
            except Refusal as refusal:
                refused.append((target, refusal))
        if len(refused) == len(targets):
            raise refused[0][1]
        for target, reason in refused:
            self._tell(play, target, f"{target.name} was not healed. {reason.message}")

    @property
    def whom(self) -> list[str]:
        return list(dict.fromkeys(self.targets)) or [self.target or self.who]

    def _heal(self, play: Play, healer: Tracks, target: Character) -> None:
        most = target.max_hp
        if play.get(Tracks, target.id):
            most = living(play, target.id).reduced(most)
        if target.hp <= 0 and self.usage == "at_will" and not healer.improved_healing:
            needs = "An At-Will power needs Improved Healing"
            raise Refusal("not_allowed", f"{needs} to heal someone at 0 HP or less.")
        hp = max(target.hp, min(most, max(target.hp, 0) + self.hp))
        play.shift(target.id, hp=hp - target.hp)
        whom = "themselves" if target.id == self.who else target.name
        healed = max(0, hp - max(target.hp, 0))
        self._tell(play, target, f"{play.name(self.who)} healed {whom} for {healed} HP")

    def _tell(self, play: Play, target: Character, sentence: str) -> None:
        play.say(self.who, sentence, to=target.public if target.kind == "npc" else None)
