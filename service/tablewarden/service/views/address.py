"""Works out what to send of each user's view, with one copy for those who are to see the same."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from itertools import compress
from operator import attrgetter, ne
from typing import Any

from tablewarden.rules import Meter, Offer, Viewer
from tablewarden.service.protocol.frames import View
from tablewarden.service.protocol.views import Part
from tablewarden.service.protocol.world import Json
from tablewarden.service.views.section import PerViewer, Section

Changes = dict[str, tuple[Part | None, Part | None]]
"""By key, a part as it was and as it is."""

_OFFER_FIELDS = tuple(field.name for field in fields(Offer))
_offer_values: Callable[[Offer], tuple[Any, ...]] = attrgetter(*_OFFER_FIELDS)


def changes_in(sections: list[tuple[Section, Section]]) -> PerViewer[Changes]:
    """Takes each section as it was and as it is."""

    def draw(viewer: Viewer) -> Changes:
        changes: Changes = {}
        for old, new in sections:
            before, after = old(viewer), new(viewer)
            for key in before | after:
                was, now = before.get(key), after.get(key)
                if was is None or now is None or was.__dict__ != now.__dict__:
                    changes[key] = was, now
        return changes

    return PerViewer(draw, *[old.concerns + new.concerns for old, new in sections])


def addressed(updates: Iterable[tuple[Viewer, bool, Changes]], patching: bool) -> tuple[View, ...]:
    """Takes each viewer with whether they get their whole view, and what has changed in it.

    Those who are to see the same have one `Changes` object, from a `PerViewer`.
    """
    groups: dict[int, tuple[list[str], bool, Changes]] = {}
    for viewer, whole, changes in updates:
        if changes:
            users, _, _ = groups.setdefault(id(changes), ([], whole, changes))
            users += [viewer.user] if viewer.user else []
    return tuple([_view(*group, patching) for group in groups.values()])


def _view(users: list[str], whole: bool, changes: Changes, patching: bool) -> View:
    parts, patches = {}, {}
    for key, (old, new) in changes.items():
        if patching and old and new and (patch := _patch(old, new)):
            patches[key] = patch
        else:
            parts[key] = new
    return View(to=tuple(users), whole=whole, parts=parts, patches=patches)


def _patch(old: Part, new: Part) -> dict[str, Json]:
    """The changed fields of each offer or meter, and under "" those of the part itself.

    Empty if the part has gained or lost an offer or a meter.
    """
    items, id = ("meters", "currency") if "meters" in new.__dict__ else ("offers", "key")
    own = _difference(old, new)
    patch = {"": own}
    if items in own:
        del own[items]
        were, are, name_of = getattr(old, items), getattr(new, items), attrgetter(id)
        if list(map(name_of, were)) != list(map(name_of, are)):
            return {}
        for was, now in zip(were, are, strict=True):
            if was is not now:
                patch[name_of(now)] = _difference(was, now)
    return {name: changed for name, changed in patch.items() if changed}


def _difference(old: Part | Meter | Offer, new: Part | Meter | Offer) -> Json:
    """The fields of `new` that differ."""
    if isinstance(old, Offer) and isinstance(new, Offer):
        was, now = _offer_values(old), _offer_values(new)
        return dict(compress(zip(_OFFER_FIELDS, now, strict=True), map(ne, was, now)))
    return {name: now for name, now in new.__dict__.items() if now != old.__dict__[name]}
