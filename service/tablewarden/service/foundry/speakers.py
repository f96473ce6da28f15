"""Whose roll it is."""

from typing import NamedTuple

from tablewarden.rules import Character
from tablewarden.service.foundry.world import WorldCache, identity, is_watched
from tablewarden.service.protocol.frames import Message
from tablewarden.service.protocol.world import Actor


class Roller(NamedTuple):
    who: str
    actor: str | None = None
    """The actor that rolled, if it is not the character's own."""


class Speakers:
    def __init__(self, cache: WorldCache) -> None:
        self._cache, self._table = cache, cache.table

    async def roller(self, fact: Message, author: str, named: str | None) -> Roller | None:
        """The speaker, or the actor that the card names, if the author may roll for it."""
        speaker = fact.actor
        if named and not (speaker and speaker.uuid == named):
            return await self._named(named, author)
        if speaker is None or not await self._may_roll(author, speaker.uuid, speaker.owners):
            return None
        who = self._cache.character_of(speaker.uuid, speaker.original)
        if who == speaker.uuid:
            await self._meet(speaker)
            return Roller(who)
        self._cache.substitutes[who] = speaker
        if speaker.uuid.endswith(f".{who}"):
            await self._suggest_linking(who)
        return Roller(who, speaker.uuid)

    async def _named(self, uuid: str, author: str) -> Roller | None:
        """A card names only an actor's UUID, so a stranger cannot be met this way."""
        token, _, base = uuid.rpartition(".Actor.")
        who = self._cache.character_of(uuid, f"Actor.{base}" if token else None)
        await self._table.recall((Character.record, who))
        character = self._table.state.get(Character, who)
        if character is None or not await self._may_roll(author, who, character.owners):
            return None
        return Roller(who, None if who == uuid else uuid)

    async def _may_roll(self, author: str, who: str, owners: tuple[str, ...]) -> bool:
        if author in owners or author in self._cache.gms():
            return True
        character = self._table.state.get(Character, who)
        if character and character.has_sheets:
            text = f"A roll in {character.name}’s name came from a user who does not own them."
            await self._cache.tell_gm("edit", f"{text} It has no buttons.", f"owner:{author}:{who}")
        return False

    async def _meet(self, actor: Actor) -> None:
        """Anyone's rolls are recorded, so a stranger who rolls becomes an NPC without sheets."""
        seen = identity(actor)
        await self._table.recall((Character.record, actor.uuid))
        character = self._table.state.get(Character, actor.uuid)
        if character is None:
            await self._table.submit({"do": "character.add", "kind": "npc", **seen})
        elif not is_watched(character) and character.name != seen["name"]:
            await self._table.submit({"do": "character.update", **seen})

    async def _suggest_linking(self, who: str) -> None:
        name = self._cache.name(who)
        text = (
            f"{name}’s token is not linked to their actor. Its rolls count for {name}, but edits "
            "on the token’s own sheet are not seen. Link it in Set-up."
        )
        await self._cache.tell_gm(
            "advice", text, once=f"unlinked:{self._table.chapter.number}:{who}"
        )
