"""Trinity's chat messages: pools of d10s that name their traits, but no item."""

import re

from tablewarden.rules import Source
from tablewarden.service.protocol.world import Actor, Item, Json, Watch
from tablewarden.service.systems import markup, rolls
from tablewarden.service.systems.cards import Card, PoolCards
from tablewarden.service.systems.readings import Pool, Suggestion

_COST = "system.cost"
_PLAIN_COST = re.compile(r"([0-9]{1,4})\s*(qp|quantum|(quantum )?points?)?", re.IGNORECASE)
"""A power's cost is free text, which may also say "2 per dot"."""
_IS_MEGA = "system.isMegaEdge"
ITEMS = Watch(item_types=("quantumpower", "edge", "buff"), item_paths=(_COST, _IS_MEGA))

_ATTRIBUTE = "intellect|cunning|resolve|might|dexterity|stamina|presence|manipulation|composure"
_SKILL = (
    "aim|athletics|close combat|command|culture|empathy|enigmas|humanities|integrity|larceny"
    "|medicine|persuasion|pilot|science|survival|technology"
)


def _title(card: Card) -> str:
    """The roll dialog heads its card with one trait, or with two joined by a plus."""
    return markup.label(card.text("content"), heading="h2")


def _named(actor: Actor | None, name: str) -> list[Item]:
    items = actor.items if actor else ()
    return [item for item in items if " ".join(item.name.casefold().split()) == name]


def _traits(title: str, actor: Actor | None) -> list[str]:
    whole = title.casefold()
    return [whole] if _named(actor, whole) else whole.split(" + ")


def _source(name: str, actor: Actor | None) -> Source | None:
    """What a trait is, unless its name fits nothing or fits things of different kinds."""
    kinds: set[Source] = set()
    for item in _named(actor, name):
        if item.type == "quantumpower":
            kinds.add("power")
        else:
            kinds.add("mega_edge" if item.values.get(_IS_MEGA) else "other")
    if re.fullmatch(f"mega[- ]({_ATTRIBUTE})", name):
        kinds.add("mega_attribute")
    if re.fullmatch(f"{_ATTRIBUTE}|{_SKILL}|initiative", name):
        kinds.add("other")
    return kinds.pop() if len(kinds) == 1 else None


class TrinityCards(PoolCards):
    def pool(self, card: Card, actor: Actor | None) -> Pool | None:
        if not card.rolls or not (title := _title(card)):
            return super().pool(card, actor)
        if (faces := rolls.d10_pool(card.rolls[0], fewest=1)) is None:
            return None
        sources = [_source(name, actor) for name in _traits(title, actor)]
        order: tuple[Source | None, ...] = ("power", None, "mega_attribute", "mega_edge", "other")
        return Pool(label=title, faces=faces, source=min(sources, key=order.index))

    def suggestions(self, card: Card, actor: Actor | None) -> tuple[Suggestion, ...]:
        """A power's card comes from the roll dialog or, named in its flavor, from a macro."""
        if not card.rolls:
            return ()
        title = _title(card) or markup.label(card.text("flavor"))
        found = []
        for name in dict.fromkeys(_traits(title, actor)):
            if _source(name, actor) == "power":
                power = _named(actor, name)[0]
                command: Json = {"do": "flux.use"}
                if cost := _PLAIN_COST.fullmatch(str(power.values.get(_COST)).strip()):
                    command["cost"] = int(cost[1])
                found.append(Suggestion(command=command, subject=power.name))
        return tuple(found)
