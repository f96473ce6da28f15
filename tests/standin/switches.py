"""Behaviour of Foundry that no public source settles, so tests can try it each way."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Switches:
    """Each default is the likelier behaviour."""

    socket_sender: bool = True
    """A module socket's handler gets the sender's id."""
    socket_recipients: bool = True
    """`recipients` narrows who gets a module socket message."""
    query_sender: bool = False
    """A query's handler learns who asked."""
    query_tab: Literal["first", "last"] = "first"
    """Which of a user's tabs answers a query."""
    empty_diff_silent: bool = True
    """An update that changes nothing resolves undefined and fires no hook."""
    arrays_replaced: bool = True
    """An update replaces an array whole, and does not merge it by index."""
    custom_options_relayed: bool = True
    """Option keys that Foundry does not know reach other clients' hooks."""
    author_edits_rolls: bool = True
    """A player may rewrite the rolls of their own message."""
    any_speaker: bool = True
    """A player may speak as an actor that they do not own."""
    duplicate_keeps_flags: bool = True
    """A duplicated actor has the original's flags."""
    user_settings_shared: bool = True
    """Settings of `user` scope reach every client."""
    pause_blocks_players: bool = False
    """Players cannot write while the game is paused."""
    pool_discards_inner_dice: bool = False
    """In `{1d20,1d20}kh` the dropped die is itself marked inactive."""
    taken_id: Literal["reject", "overwrite"] = "reject"
    """What creating a document with `keepId` does when the id exists."""
    reconnect: Literal["resync", "stale", "reload"] = "resync"
    """After a dropped socket, a tab gets missed changes without hooks, never, or by reloading."""
    dice_so_nice: Literal["absent", "present", "stalled"] = "absent"
    """Whether `game.dice3d` exists, and whether its animations ever end."""
