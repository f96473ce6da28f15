"""Pathfinder First Edition, versions 10 and 11. Its cards are rendered once, into `content`."""

from urllib.parse import quote

from tablewarden.rules import MAX_NAME, RollKind
from tablewarden.service.protocol.effects import Delta
from tablewarden.service.protocol.world import Actor, Json, Watch
from tablewarden.service.systems import markup, rolls, terms
from tablewarden.service.systems.card_format import ChatCard, RollEdit, StoredRoll
from tablewarden.service.systems.cards import Cards
from tablewarden.service.systems.challenge import ChallengeScale
from tablewarden.service.systems.documents import at, integer, mapping, number, objects, text
from tablewarden.service.systems.drawing import shown
from tablewarden.service.systems.profile import Profile, remaining
from tablewarden.service.systems.readings import UnreadableError
from tablewarden.service.systems.rolls import ParsedRoll
from tablewarden.service.systems.terms import MAX_ROLLS

_STATES = ("natural-20", "natural-1", "success", "failure", "critical-threat")
_BOOKS = {
    book: f"system.attributes.spells.spellbooks.{book}"
    for book in ("primary", "secondary", "tertiary", "spelllike")
}


def _attacks(card: ChatCard) -> list[Json]:
    """Version 11 keeps an action's rolls in the message's data, and version 10 in a flag."""
    stored = at(card.message, "system.rolls.attacks")
    stored = stored or at(card.message, "flags.pf1.metadata.rolls.attacks")
    if len(attacks := objects(stored, "an action's attacks")) > MAX_ROLLS:
        raise UnreadableError(f"an action has more than {MAX_ROLLS} attacks")
    return attacks


def _subject(card: ChatCard) -> Json:
    return mapping(at(card.message, "system.subject") or at(card.message, "flags.pf1.subject"))


def _misfire(roll: Json) -> int:
    return integer(at(roll, "options.misfire")) or 0


def _natural_result(roll: Json, face: int) -> bool | None:
    """Whether a face succeeds or fails whatever the total."""
    if face <= max(1, _misfire(roll)):
        return False
    return True if face == 20 else None


def _threatens(roll: Json, parsed: ParsedRoll) -> bool:
    return parsed.face >= (integer(at(roll, "options.critical")) or 21)


def _mark(element: markup.Element, edit: RollEdit) -> None:
    states = {20: ["natural-20", "success"], 1: ["natural-1", "failure"]}.get(edit.now.face, [])
    if edit.stored.key != "critConfirm" and _threatens(edit.stored.roll, edit.now):
        # A check's total is coloured as a success on any threat; an attack's only on a 20.
        states += ["critical-threat"] if edit.stored.key else ["critical-threat", "success"]
    markup.switch(element, _STATES, dict.fromkeys(states))


def _redraw_attack(content: markup.Element, edit: RollEdit) -> None:
    """An attack and its confirmation are links that carry their own copy of the roll."""
    roll, block = edit.stored.roll, f'.chat-attack[data-index="{edit.stored.place}"]'
    links = content.select(f"{block} .inline-roll[data-roll*=D20RollPF]")
    place = 1 if edit.stored.key == "critConfirm" else 0
    if place < len(links):
        link = links[place]
        markup.update(link, "data-roll", quote(terms.dump(roll), safe="@*+/"))
        for name in ("data-tooltip-text", "data-tooltip"):
            markup.update(link, name, text(roll.get("formula")))
        markup.write(link, shown(edit.now.total))
        _mark(link, edit)


def _attack_advice(attack: Json, edit: RollEdit) -> list[str]:
    roll, advice = edit.stored.roll, []
    was, now = _threatens(roll, edit.first), _threatens(roll, edit.now)
    if now and not was and not attack.get("critConfirm"):
        advice.append("The attack now threatens a critical hit. Roll to confirm it.")
    if was and not now and attack.get("critConfirm"):
        advice.append(
            "The attack no longer threatens. Ignore its confirmation and critical damage."
        )
    misfire = _misfire(roll)
    if (edit.first.face <= misfire) != (edit.now.face <= misfire):
        advice.append("The new d20 changes whether the weapon misfires.")
    return advice


def _refills_xp(stats: dict[str, int]) -> bool:
    return stats.get("level", 0) > 1


class Pf1Cards(Cards):
    def candidates(self, card: ChatCard) -> list[StoredRoll]:
        if attacks := _attacks(card):
            candidates = [
                StoredRoll(terms.load(attack[key]), place, key)
                for place, attack in enumerate(attacks)
                for key in ("attack", "critConfirm")
                if attack.get(key)
            ]
        else:
            candidates = super().candidates(card)
        # Taking 10 or 20 writes that number over a rolled face.
        return [
            stored for stored in candidates if number(at(stored.roll, "options.staticRoll")) is None
        ]

    def takes_any_dice(self, card: ChatCard) -> bool:
        return not _attacks(card)

    def label(self, card: ChatCard, stored: StoredRoll) -> str:
        item = markup.label(card.text("content"), heading="h3") if stored.key else ""
        return ": ".join(filter(None, (item, super().label(card, stored))))[:MAX_NAME]

    def is_initiative(self, card: ChatCard) -> bool:
        return super().is_initiative(card) or _subject(card).get("core") == "init"

    def kind(self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll) -> RollKind:
        if stored.key or _subject(card).get("core") in ("bab", "cmb"):
            return "attack"
        return "save" if "save" in _subject(card) else super().kind(card, stored, parsed)

    def margins(
        self, card: ChatCard, stored: StoredRoll, parsed: ParsedRoll, kind: RollKind
    ) -> dict[int, int]:
        if kind not in ("attack", "save"):
            return {}
        return rolls.natural_margins(lambda face: _natural_result(stored.roll, face))

    def update_d20_card(self, card: ChatCard, edit: RollEdit) -> list[str]:
        if not edit.stored.key:
            advice = self.update_card(card, edit)
            with card.editing("content") as content:
                if edit.stored.place < len(blocks := self.blocks(content)):
                    for total in blocks[edit.stored.place].select(".dice-total"):
                        _mark(total, edit)
            return advice
        attack = _attacks(card)[edit.stored.place]
        attack[edit.stored.key] = edit.stored.roll
        with card.editing("content") as content:
            _redraw_attack(content, edit)
        return _attack_advice(attack, edit) if edit.stored.key == "attack" else []


class Pf1(Profile):
    """The system raises XP written as 0 to the level's minimum, so there 1 XP stands for none."""

    def stats(self, actor: Actor) -> dict[str, int]:
        stats = super().stats(actor)
        if stats.get("xp") == 1 and _refills_xp(stats):
            stats["xp"] = 0
        return stats

    def delta(self, actor: Actor, stat: str, amount: int) -> Delta | None:
        delta = super().delta(actor, stat, amount)
        if delta and stat == "xp" and amount < 0 and _refills_xp(self.stats(actor)):
            return delta.model_copy(update={"floor": 1})
        return delta

    def path(self, actor: Actor, stat: str) -> str | None:
        """Mana is the spell points of the first spellbook that uses them."""
        if stat != "mana":
            return super().path(actor, stat)
        pools = (f"{book}.spellPoints" for book in _BOOKS.values())
        return next((f"{p}.value" for p in pools if actor.values.get(f"{p}.useSystem")), None)


PROFILE = Pf1(
    label="Pathfinder First Edition",
    paths={
        "level": "system.details.level.value",
        "hp": "system.attributes.hp.value",
        "max_hp": "system.attributes.hp.max",
        "mana": f"{_BOOKS['primary']}.spellPoints.value",
        "xp": "system.details.xp.value",
        "con": "system.abilities.con.total",
    },
    stored=("hp", "mana", "xp"),
    temporary_hp="system.attributes.hp.temp",
    challenge=ChallengeScale(
        "system.details.cr.total", [xp * 2**step for step in range(15) for xp in (400, 600)]
    ),
    cards=Pf1Cards(),
    counters=(
        remaining("system.preparation", ("spell",)),
        remaining("system.uses", ("feat", "attack"), when=("system.uses.per", "day")),
        *(
            remaining(
                f"{book}.spells.spell{level}",
                label=f"Level {level} slot ({name} spellbook)",
                when=(f"{book}.spontaneous", True),
            )
            for name, book in _BOOKS.items()
            for level in range(1, 10)
        ),
    ),
    statuses={name: name for name in ("dazed", "frightened", "unconscious", "dead")},
    also=Watch(
        paths=tuple(
            f"{book}.spellPoints.{key}"
            for book in _BOOKS.values()
            for key in ("useSystem", "value")
        )
    ),
)
