"""Who can see a chat message."""

from tablewarden.rules import EVERYONE, GM_ONLY, Audience
from tablewarden.service.protocol.frames import Message
from tablewarden.service.systems.documents import text


def audience_of(fact: Message, gms: set[str]) -> Audience:
    """Goes by `whisper` and `blind`, not the roll mode. Unreadable ones mean the GMs alone."""
    whisper, blind = fact.message.get("whisper", []), fact.message.get("blind")
    unseen = fact.hidden and not (fact.actor and fact.actor.owners)
    if not isinstance(whisper, list):
        return GM_ONLY
    if not whisper:
        return GM_ONLY if blind or unseen else EVERYONE
    readers = {text(user) for user in whisper} - {""}
    if blind:
        return Audience(users=tuple(sorted(readers & gms)), gm=gms <= readers)
    readers |= {text(fact.message.get("author"))} - {""}
    return Audience(users=tuple(sorted(readers)), gm=gms <= readers)
