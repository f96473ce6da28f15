"""Game systems: how each one's actors and chat messages are read and written."""

from collections.abc import Mapping

from tablewarden.service.protocol.world import Json
from tablewarden.service.systems.profile import Profile
from tablewarden.service.systems.readings import Reading

__all__ = ["Profile", "profile_for", "read_saved"]


def profile_for(system_id: str, paths: Mapping[str, str] = {}) -> Profile:
    defaults = {
        "level": "system.level",
        "hp": "system.hp.value",
        "max_hp": "system.hp.max",
        "mana": "system.mana.value",
        "xp": "system.xp",
        "con": "system.con",
    }
    return Profile("Generic", defaults | dict(paths), pc_types=(), generic=True)


def read_saved(message: Json) -> Reading:
    return profile_for("").read_message(message)
