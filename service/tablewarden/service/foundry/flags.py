"""What Tablewarden keeps under `flags.tablewarden` on an actor."""

from tablewarden.service.protocol.world import Actor, Json

_KEYS = {
    "mirror": {"actor", "epoch", "entry", "sheets", "meters", "waiting", "wrote"},
    "marker": {"epoch", "entry", "uuid", "recent"},
    "rests": {"short", "long"},
}
"""By flag: the keys that a writer may leave in it."""
_NUMBER_MARKER = "marker:"


def number_marker(stat: str) -> str:
    """The name of the flag that holds one number's own marker."""
    return _NUMBER_MARKER + stat.replace(".", ":")


def flag(actor: Actor, name: str) -> Json:
    """One of our flags, unless it was inherited from another actor or spoilt by hand."""
    found = actor.flags.get(name)
    if isinstance(found, dict) and actor.uuid in (found.get("actor"), found.get("uuid")):
        return found
    return {}


def stray_flags(actor: Actor) -> set[str]:
    """The names of the flags that are not as a writer leaves them."""
    return {name for name, value in actor.flags.items() if not _is_as_written(name, value)}


def _is_as_written(name: str, value: object) -> bool:
    keys = _KEYS.get("marker" if name.startswith(_NUMBER_MARKER) else name)
    return keys is not None and isinstance(value, dict) and value.keys() <= keys
