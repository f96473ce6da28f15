"""How the server lays an update over stored data.

Both generations travel in one spelling: `-=key` deletes and `==key` replaces.
"""

from copy import deepcopy


def expand(changes):
    """Turn dotted keys into nested objects, at every depth."""
    if not isinstance(changes, dict):
        return changes
    expanded = {}
    for path, value in changes.items():
        *parents, key = path.split(".")
        node = expanded
        for parent in parents:
            node = node.setdefault(parent, {})
        node[key] = expand(value)
    return expanded


def merge(target, changes, *, arrays_replaced=True):
    """Apply expanded `changes` to `target` in place, and return it."""
    for key, value in changes.items():
        old = target.get(key)
        if key.startswith("-="):
            target.pop(key[2:], None)
        elif key.startswith("=="):
            target[key[2:]] = deepcopy(value)
        elif isinstance(value, dict):
            base = old if isinstance(old, dict) else {}
            target[key] = merge(base, value, arrays_replaced=arrays_replaced)
        elif isinstance(value, list) and isinstance(old, list) and not arrays_replaced:
            target[key] = deepcopy(value) + old[len(value) :]
        else:
            target[key] = deepcopy(value)
    return target


def synthetic_actor(base, delta):
    """An unlinked token's actor: the base actor, with the token's differences on top."""
    actor = merge(deepcopy(base), delta)
    for key in ("items", "effects"):
        by_id = {each["_id"]: each for each in [*base[key], *delta.get(key, [])]}
        actor[key] = [deepcopy(each) for each in by_id.values() if not each.get("_tombstone")]
    return actor


def embedded_delta(base, actor):
    """What a token must store for its actor to have these items and effects."""
    delta = {}
    for key in ("items", "effects"):
        kept = {each["_id"] for each in actor[key]}
        delta[key] = [each for each in actor[key] if each not in base[key]] + [
            {"_id": each["_id"], "_tombstone": True}
            for each in base[key]
            if each["_id"] not in kept
        ]
    return delta
