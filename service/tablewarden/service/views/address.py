"""Works out what to send of each user's view, with one copy for those who are to see the same."""

from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter

from pydantic_core import to_jsonable_python

from tablewarden.rules import Meter, Offer, Viewer
from tablewarden.service.protocol.frames import View
from tablewarden.service.protocol.views import Part
from tablewarden.service.protocol.world import Json

Changes = dict[str, tuple[Part | None, Part | None]]
"""By key, a part as it was and as it is."""

_OFFER_FIELDS = tuple(field.name for field in fields(Offer))


def addressed(updates: Iterable[tuple[Viewer, bool, Changes]], patching: bool) -> tuple[View, ...]:
    """Takes each viewer with whether they get their whole view, and what has changed in it."""
    groups: dict[object, tuple[list[str], bool, Changes]] = {}
    for viewer, whole, changes in updates:
        if changes:
            same = (whole, *((key, id(old), id(new)) for key, (old, new) in changes.items()))
            users, _, _ = groups.setdefault(same, ([], whole, changes))
            users += [viewer.user] if viewer.user else []
    return tuple(_view(*group, patching) for group in groups.values())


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
    items, id = ("meters", "currency") if hasattr(new, "meters") else ("offers", "key")
    were, are = getattr(old, items, ()), getattr(new, items, ())
    names = [getattr(each, id) for each in are]
    if names != [getattr(each, id) for each in were]:
        return {}
    patch = {"": _difference(old, new)}
    patch[""].pop(items, None)
    for name, was, now in zip(names, were, are, strict=True):
        if was is not now:
            patch[name] = _difference(was, now)
    return dict(to_jsonable_python({name: changed for name, changed in patch.items() if changed}))


def _difference(old: Part | Meter | Offer, new: Part | Meter | Offer) -> Json:
    names = _OFFER_FIELDS if isinstance(new, Offer) else tuple(new.__dict__)
    values = attrgetter(*names)
    pairs = zip(names, values(old), values(new), strict=True)
    return {name: now for name, was, now in pairs if was != now}
