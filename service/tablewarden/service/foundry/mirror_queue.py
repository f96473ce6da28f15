"""Which actors need a new mirror. Only the latest matters, so none waits in the ledger."""

import structlog
from pydantic_core import to_json

from tablewarden.rules import TABLE, Character, Entry, holder_changed
from tablewarden.service.foundry.mirrors import mirror_of, stamped
from tablewarden.service.foundry.world import WorldCache
from tablewarden.service.protocol.effects import Effect, Mirror
from tablewarden.service.protocol.world import Actor

log = structlog.get_logger()


class MirrorQueue:
    def __init__(self, cache: WorldCache) -> None:
        self._cache, self._table = cache, cache.table
        self._sent: dict[str, bytes] = {}
        """By character: the JSON of the last mirror that the present writer was sent."""
        self._to_check: set[str] = set()
        self.failed: set[str] = set()
        """The characters whose mirror could not be worked out."""

    def restart(self) -> None:
        self._sent = {}

    def on_entry(self, entry: Entry) -> None:
        for who in map(holder_changed, entry.changes):
            if who == TABLE:
                self._to_check.update(self._cache.actors)
            elif who in self._cache.actors:
                self._to_check.add(who)

    def check(self, who: str) -> None:
        """Queues a character's mirror, to be sent if it differs from the last."""
        self._to_check.add(who)

    def resend(self, who: str) -> None:
        """Queues a character's mirror though it is the same, since the actor has lost it."""
        self._sent.pop(who, None)
        self.check(who)

    def take(self) -> list[Effect]:
        queued, self._to_check = self._to_check, set()
        if self._cache.paused:
            return []
        due: list[Effect] = []
        for who in sorted(queued & self._cache.actors.keys()):
            character, actor = self._table.state.get(Character, who), self._cache.actors[who]
            if character and character.has_sheets:
                mirror = self._mirror(character, actor)
                if mirror and (text := to_json(mirror)) != self._sent.get(who):
                    self._sent[who] = text
                    due.append(stamped(mirror, actor, self._table.last))
        return due

    def _mirror(self, character: Character, actor: Actor) -> Mirror | None:
        """A fault with one actor stops no other."""
        try:
            mirror = mirror_of(self._cache, character, actor)
        except Exception:
            if character.id not in self.failed:
                log.exception("internal error", table=self._table.id, actor=character.id)
            self.failed.add(character.id)
            return None
        self.failed.discard(character.id)
        return mirror
