"""A piece of a view that is worked out once, then drawn for any viewer."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from tablewarden.rules import GM, PLAYERS, Viewer
from tablewarden.service.protocol import views

T = TypeVar("T")
Parts = dict[str, views.Part]


class PerViewer(Generic[T]):
    """Drawn once for the GMs, once for each user whom it concerns, and once for all the rest."""

    __slots__ = ("_draw", "_drawn", "concerns")

    def __init__(self, draw: Callable[[Viewer], T], *concerns: Iterable[str] | None) -> None:
        self._draw = draw
        self._drawn: dict[Viewer, T] = {}
        self.concerns = tuple({user for users in concerns if users for user in users})

    def __call__(self, viewer: Viewer) -> T:
        if viewer.user not in self.concerns:
            viewer = GM if viewer.gm else PLAYERS
        if (drawn := self._drawn.get(viewer)) is None:
            drawn = self._drawn[viewer] = self._draw(viewer)
        return drawn


class Section(PerViewer[Parts]):
    __slots__ = ()


NOTHING = Section(lambda viewer: {})


def order(number: int) -> str:
    return f"{number:012}"
