"""Who may see what."""

from typing import NamedTuple

from tablewarden.rules.values import Id, Value


class Viewer(NamedTuple):
    """Someone who acts or looks. Without a user it is any GM, or the players as a whole."""

    user: str | None = None
    gm: bool = False


GM = Viewer(gm=True)
PLAYERS = Viewer()


class Audience(Value):
    """An audience: everyone, or the named users and perhaps the GMs."""

    users: tuple[Id, ...] | None = None
    gm: bool = True

    def admits(self, viewer: Viewer) -> bool:
        return self.users is None or (self.gm and viewer.gm) or viewer.user in self.users

    def covers(self, other: "Audience") -> bool:
        """Whether all of the other audience is in this one."""
        if self.users is None or other.users is None:
            return self.users is None
        return (self.gm or not other.gm) and set(other.users) <= set(self.users)

    def within(self, other: "Audience") -> "Audience":
        """Those who are in both audiences."""
        if self.covers(other):
            return other
        if other.covers(self):
            return self
        users = tuple(user for user in self.users or () if other.admits(Viewer(user)))
        return Audience(users=users, gm=self.gm and other.gm)


EVERYONE = Audience()
GM_ONLY = Audience(users=())
