"""Which records play still needs at hand. A host may keep the others on disk."""

from tablewarden.rules.model import Character, Roll, Scene
from tablewarden.rules.record import Record
from tablewarden.rules.state import State

RECENT_ROLLS = 30
"""How many of a scene's latest rolls keep their buttons."""


def cold_records(state: State) -> list[Record]:
    """Old, settled rolls, and NPCs that have nothing but those."""
    scene = state.the(Scene).number
    rolls = sorted(state.all(Roll), key=lambda roll: roll.entry, reverse=True)
    with_sheets = [character for character in state.all(Character) if character.has_sheets]
    latest = {message for each in with_sheets for message in (each.message, each.damage)}

    def needed(place: int, roll: Roll) -> bool:
        recent = place < RECENT_ROLLS or roll.message in latest
        return roll.unsettled or (roll.scene == scene and recent)

    kept = {roll.id: roll.who for place, roll in enumerate(rolls) if needed(place, roll)}
    rollers = set(kept.values())
    extras = [
        npc
        for npc in state.all(Character)
        if npc.kind == "npc"
        and not (npc.has_sheets or npc.combat or npc.waiting or npc.id in rollers)
    ]
    return [*(roll for roll in rolls if roll.id not in kept), *extras]
