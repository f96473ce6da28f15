"""Who must wait while a world and the ledger disagree."""

from tablewarden.service.foundry.conflicts import conflict
from tablewarden.service.protocol.reading import LinkError
from tablewarden.service.tables.live import LiveTable
from tablewarden.service.tables.peer import Peer


async def note_claim(live: LiveTable, peer: Peer) -> None:
    """A conflict of the table's own world outlasts the tab. That of another world does not."""
    assert peer.world
    table = live.table
    peer.in_conflict = peer is not live.writer and bool(
        conflict(table, peer.world, peer.checkpoint)
    )
    if live.writer:
        await _set_disputed(live, False)
    elif _is_own_world(live, peer):
        await _set_disputed(live, peer.in_conflict)


async def note_choice(live: LiveTable, peer: Peer) -> None:
    """A world that chose a separate table makes no further claim on this one."""
    if _is_own_world(live, peer):
        await _set_disputed(live, False)


def _is_own_world(live: LiveTable, peer: Peer) -> bool:
    own = live.table.meta.world
    return bool(own and peer.world and own.id == peer.world.id)


async def _set_disputed(live: LiveTable, disputed: bool) -> None:
    if live.table.meta.disputed != disputed:
        live.table.remember(disputed=disputed)
        await live.table.save()


def check_may_play(live: LiveTable, peer: Peer) -> None:
    """A copied or restored world must not play on a ledger that may not be its own.

    Nor may the console or a bot, since the GM's choice may drop what they did. A world that holds
    the lease agrees with the ledger, so then the conflict is a stray copy's alone.
    """
    if peer.in_conflict:
        raise LinkError("refused", "This world and the ledger disagree. Settle that first.")
    if live.writer is None and (
        live.table.meta.disputed or any(other.in_conflict for other in live.peers)
    ):
        raise LinkError(
            "refused",
            "The Foundry world and the ledger disagree. "
            "A GM must open the world and choose in Tablewarden’s panel first.",
        )
