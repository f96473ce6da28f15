"""Addresses views to their users, with one copy for those who are to see the same."""

from collections.abc import Iterable, Mapping

from tablewarden.rules import Viewer
from tablewarden.service.protocol.frames import View
from tablewarden.service.protocol.views import Part

Patch = Mapping[str, Part | None]


def addressed(drawn: Iterable[tuple[Viewer, bool, Patch]]) -> tuple[View, ...]:
    """Takes each viewer with whether their view is whole, and its parts."""
    groups: dict[object, tuple[list[str], bool, Patch]] = {}
    for viewer, whole, parts in drawn:
        if parts:
            same = (whole, *parts, *map(id, parts.values()))
            users, _, _ = groups.setdefault(same, ([], whole, parts))
            users += [viewer.user] if viewer.user else []
    return tuple(
        View(to=tuple(users), whole=whole, parts=dict(parts))
        for users, whole, parts in groups.values()
    )
