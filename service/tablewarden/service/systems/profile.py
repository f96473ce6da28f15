"""A profile: all that Tablewarden knows about one game system."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from tablewarden.rules.display import Condition
from tablewarden.service.protocol.effects import ActiveEffect, Delta
from tablewarden.service.protocol.world import Actor, Json, Watch
from tablewarden.service.systems.readings import Amended, Amendment, Reading, Use


@dataclass(frozen=True)
class Profile:
    label: str
    paths: Mapping[str, str] = field(default_factory=dict)
    pc_types: tuple[str, ...] = ("character",)
    generic: bool = False

    @property
    def watch(self) -> Watch:
        return Watch(paths=tuple(self.paths.values()))

    def is_pc(self, actor: Actor) -> bool:
        return actor.type in self.pc_types if self.pc_types else bool(actor.owners)

    def stats(self, actor: Actor) -> dict[str, int]:
        found = {stat: actor.values.get(path) for stat, path in self.paths.items()}
        return {s: math.floor(v) for s, v in found.items() if isinstance(v, int | float)}

    def delta(self, actor: Actor, stat: str, amount: int) -> Delta | None:
        if stat not in self.stats(actor):
            return None
        return Delta(name=stat, path=self.paths[stat], amount=amount)

    def uses(self, actor: Actor) -> tuple[Use, ...]:
        return ()

    def read_message(self, message: Json, actor: Actor | None = None) -> Reading:
        return Reading()

    def amend(self, message: Json, amendments: Sequence[Amendment]) -> Amended:
        return Amended(update={})

    def read_sheet(self, actor: Actor) -> dict[str, int]:
        return {}

    def write_sheet(self, values: Mapping[str, JsonValue], actor: Actor) -> Json:
        return {}

    def edited(self, field: str, before: int, after: int) -> Json | None:
        return None

    def effects(self, conditions: Sequence[Condition], actor: Actor) -> tuple[ActiveEffect, ...]:
        return ()
