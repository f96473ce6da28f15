"""Trinity Continuum (PhDoom's system), whose sheets keep Quantum points, Flux and Injuries."""

from collections.abc import Mapping

from pydantic import JsonValue

from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems.documents import integer
from tablewarden.service.systems.generic import CORE_STATUSES
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.trinity_cards import ITEMS, TrinityCards

_FIELDS = {
    "flux.points": "system.nova.quantumPoints.value",
    "flux.max_points": "system.nova.quantumPoints.max",
    "flux.quantum": "system.nova.quantum.value",
    "flux.flux": "system.nova.flux.value",
}
_LEAST = {"flux.max_points": 1, "flux.quantum": 1}
_TARGET = "system.rollSettings.targetNumber.value"
_USUAL_TARGET = 8
_KIND = "system.details.characterType"
_BRUISED = [f"bruised{n}" for n in range(1, 12)]
_BY_SEVERITY = [*_BRUISED, "injured1", "injured2", "maimed"]
_BY_SLOTS = ["bruised1", "injured1", "maimed", "injured2", *_BRUISED[1:]]
"""A character with n injury slots has the first n of these boxes."""


def _boxes(slots: int = 3) -> list[str]:
    """The paths of the injury boxes, in the order that they fill."""
    own = sorted(_BY_SLOTS[:slots], key=_BY_SEVERITY.index)
    return [f"system.health.{box}.active" for box in (*own, "takenOut", *_BY_SLOTS[slots:])]


def _is_nova(actor: Actor) -> bool:
    """Every character has the nova's fields. One who has chosen another kind does not use them."""
    kind = actor.values.get(_KIND) or "nova"
    return kind == "nova" and _FIELDS["flux.points"] in actor.values


def _tick(actor: Actor, injuries: int, slots: int) -> Json:
    """Ticks or clears as few boxes as it takes, so that the owner's own choices stay."""
    boxes = _boxes(slots)
    ticked = sorted(boxes, key=lambda box: not actor.values.get(box))[:injuries]
    return {box: box in ticked for box in boxes}


class Trinity(Profile):
    def read_sheet(self, actor: Actor) -> dict[str, int]:
        if not _is_nova(actor):
            return {}
        found = {field: integer(actor.values.get(path)) for field, path in _FIELDS.items()}
        found["flux.injuries"] = sum(bool(actor.values.get(box)) for box in _boxes())
        return {
            field: value
            for field, value in found.items()
            if value is not None and value >= _LEAST.get(field, 0)
        }

    def followed(self, actor: Actor) -> dict[str, int | None]:
        """A target number that was left as the system sets it gives way to the table's."""
        if _TARGET not in actor.values:
            return {}
        target = integer(actor.values[_TARGET]) or _USUAL_TARGET
        return {"flux.target": None if target == _USUAL_TARGET else min(max(2, target), 10)}

    def write_sheet(self, values: Mapping[str, JsonValue], actor: Actor) -> Json:
        if not _is_nova(actor):
            return {}
        fields = {path: values[field] for field, path in _FIELDS.items() if field in values}
        if (injuries := integer(values.get("flux.injuries"))) is not None:
            slots = integer(values.get("flux.injury_slots"))
            fields |= _tick(actor, injuries, 3 if slots is None else slots)
        return fields

    def edited(self, field: str, before: int, after: int) -> Json | None:
        if field == "flux.points" and after < before:
            return {"do": "flux.use", "cost": before - after}
        return None

    def queried(self, values: Mapping[str, JsonValue], editor: str) -> Json:
        return {"do": "flux.edit", "set": dict(values), "editor": editor}


PROFILE = Trinity(
    label="Trinity Continuum",
    paths={"xp": "system.experience.unspent"},
    stored=("xp",),
    cards=TrinityCards(),
    statuses=CORE_STATUSES,
    also=ITEMS.model_copy(update={"paths": (*_FIELDS.values(), _KIND, _TARGET, *_boxes())}),
)
