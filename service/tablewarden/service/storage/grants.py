"""What a code, a token, a link or a sign-in allows, and which of them depend on which."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

Kind = Literal["code", "token", "ticket", "cookie"]
"""A pairing `code` buys a `token`. A console `ticket`, in a link, buys a `cookie`."""

SINGLE_USE = ("code", "ticket")


class Grant(NamedTuple):
    id: str
    """The secret's hash, which is safe to show."""
    kind: Kind
    table: str | None
    """A code without one makes a new table."""
    label: str
    origin: str | None
    """The site that it was paired from, and the only one that may use it."""
    user: str | None
    """The Foundry user that it acts as. A browser's token learns this at its first `hello`."""
    created: float
    expires: float
    makers: str | None = ""
    """The ids of the token or cookie that made it, of that one's maker and so on, between spaces.

    None if it dates from format 1, which did not record them.
    """
    sponsor: str | None = None
    """The `responsible_user` of the grant that made it."""

    @property
    def responsible_user(self) -> str | None:
        """A paired GM answers for their own token. Anything else is its maker's doing."""
        if self.kind == "token":
            return self.user or self.sponsor
        return self.sponsor or self.user

    @property
    def makers_passed_on(self) -> str | None:
        """The `makers` of a grant that this one makes or buys."""
        return self.makers if self.kind in SINGLE_USE else merged(self.makers, self.id)

    def outlived(self, gms: Collection[str]) -> bool:
        """Whether it rests on a user who is not among these GMs."""
        users = (self.user, self.responsible_user)
        return any(user and user not in gms for user in users)

    @property
    def is_anyones_browser(self) -> bool:
        """A browser that format 1 paired, and that has not connected since to say whose it is."""
        return self.kind == "token" and self.makers is None and bool(self.origin) and not self.user

    def made(self, other: "Grant") -> bool:
        if other.makers is not None:
            return self.id in other.makers.split()
        # Format 1's sign-ins from Foundry count as made by each browser that may have made them.
        old_browser = self.kind == "token" and self.makers is None and self.origin is not None
        from_foundry = other.kind != "token" and other.user is not None
        return old_browser and from_foundry and self.user in (None, other.user)


def merged(*makers: str | None) -> str:
    return " ".join(sorted({id for ids in makers if ids for id in ids.split()}))


def revoked_with(grant: Grant, grants: Iterable[Grant]) -> list[Grant]:
    """All that a grant made, and all that those made."""
    taken, rest = [grant], [other for other in grants if other.id != grant.id]
    for maker in taken:  # The list grows as the loop runs.
        taken += [other for other in rest if maker.made(other)]
        rest = [other for other in rest if not maker.made(other)]
    return taken[1:]
