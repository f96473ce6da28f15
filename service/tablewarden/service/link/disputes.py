"""Who must wait while a world and the ledger disagree."""

from tablewarden.service.foundry.conflicts import conflict
from tablewarden.service.link.frames import LinkError
from tablewarden.service.link.room import Room
from tablewarden.service.link.seat import Seat


async def note_claim(room: Room, seat: Seat) -> None:
    """A conflict of the table's own world outlasts the tab. That of another world does not."""
    assert seat.world
    table = room.table
    seat.in_conflict = seat is not room.writer and bool(
        conflict(table, seat.world, seat.checkpoint)
    )
    if room.writer:
        await _set_disputed(room, False)
    elif _is_own_world(room, seat):
        await _set_disputed(room, seat.in_conflict)


async def note_choice(room: Room, seat: Seat) -> None:
    """A world that chose a separate table makes no further claim on this one."""
    if _is_own_world(room, seat):
        await _set_disputed(room, False)


def _is_own_world(room: Room, seat: Seat) -> bool:
    own = room.table.memo.world
    return bool(own and seat.world and own.id == seat.world.id)


async def _set_disputed(room: Room, disputed: bool) -> None:
    if room.table.memo.disputed != disputed:
        room.table.remember(disputed=disputed)
        await room.table.save()


def check_may_play(room: Room, seat: Seat) -> None:
    """A copied or restored world must not play on a ledger that may not be its own.

    Nor may the console or a bot, since the GM's choice may drop what they did. A world that holds
    the lease agrees with the ledger, so then the conflict is a stray copy's alone.
    """
    if seat.in_conflict:
        raise LinkError("refused", "This world and the ledger disagree. Settle that first.")
    if room.writer is None and (
        room.table.memo.disputed or any(other.in_conflict for other in room.seats)
    ):
        raise LinkError(
            "refused",
            "The Foundry world and the ledger disagree. "
            "A GM must open the world and choose in Tablewarden’s panel first.",
        )
