"""The preview: a draft's real rules, played from the start on a table that nothing keeps."""

import random
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from tablewarden.rules import (
    GM,
    TABLE,
    Command,
    Gauge,
    Label,
    Notice,
    Offer,
    Proposal,
    Refusal,
    Request,
    Roll,
    Said,
    Session,
    Sides,
    State,
    Value,
    Viewer,
    decide,
    faces_of,
    menu,
    notice_task,
    parse,
    read_only,
    read_ruleset,
    request_task,
    roll_proposals,
    rulebook_of,
    suggested_icon,
    timer_tasks,
    timers,
)

MAX_STEPS = 16
MAX_TASKS = 5
PC, *ALLIES = PARTY = ("Isolde", "Brannoc", "Wren")
PLAYER = Viewer(PC)
MODIFIER = 4

Json = dict[str, Any]


class Step(Value):
    """Something that happens, by its key among `events`, or a button's key and who presses it."""

    key: str
    gm: bool = False


class Trial(Value):
    level: Annotated[int, Field(ge=1, le=100)] = 5
    gm: bool = False
    """Whose view to show."""
    seed: Label = ""
    steps: tuple[Step, ...] = Field((), max_length=MAX_STEPS)


class Event(NamedTuple):
    """Something that may happen to the PC, with the commands that Foundry would send for it."""

    words: str
    commands: list[Json]


def _rolls(sides: Sides, under: bool) -> dict[str, Event]:
    """The DC is in the middle, so that one of the others fails it and one passes."""
    faces, number = faces_of(sides), 4 if sides == "F" else 1
    middle, modifier = faces[(len(faces) - 1) // 2], MODIFIER if sides == 20 and not under else 0
    roll = {"do": "roll.dice", "who": PC, "modifier": modifier}

    def test(face: int) -> Event:
        groups = [{"sides": sides, "number": number, "faces": [face] * number}]
        made = roll | {"name": "Stealth check", "groups": groups, "dc": middle * number + modifier}
        return Event(f"rolls a natural {face * number}".replace("-", "−"), [made])

    damage = roll | {"name": "Damage", "kind": "damage", "groups": [{"sides": 8, "faces": [3]}]}
    tests = {"low": test(faces[0]), "middle": test(middle), "high": test(faces[-1])}
    return tests | {"damage": Event("rolls damage", [damage])}


def preview(edit: Command, name: str, trial: Trial) -> Json:
    """`edit` saves the ruleset of that name. Raises a `Refusal` if no table could have it."""
    table = ScratchTable(edit, name, trial)
    story = [table.play(step) for step in (Step(key="session"), *trial.steps)]
    return {
        "events": [(key, label) for key, (label, _) in table.events().items()],
        "story": [line for line in story if line],
        "max_steps": MAX_STEPS,
        "holders": [{"name": who, "meters": table.meters(who)} for who in (*PARTY, TABLE)],
        "conditions": table.conditions(),
        "icons": table.icons(),
        "roll": table.card(),
        "areas": [
            {"title": title, "buttons": buttons}
            for area, (title, _) in table.areas().items()
            if area != "roll" and (buttons := table.buttons(area))
        ],
    }


class ScratchTable:
    def __init__(self, edit: Command, name: str, trial: Trial) -> None:
        self._state, self._entry, self._chance = State(), 0, random.Random(trial.seed)
        self._viewer = GM if trial.gm else PLAYER
        self._run(edit)
        party = [{"who": pc, "owners": [pc], "level": trial.level, "max_hp": 20} for pc in PARTY]
        self._run({"do": "table.setup", "rulesets": [name], "characters": party})
        self._ruleset = rulebook_of(self._state).rulesets[name]

    # Playing

    def play(self, step: Step) -> Json | None:
        """The story's line for it. A step that the rules no longer offer is skipped."""
        event, lines = self.events().get(step.key), []
        by = GM if event or step.gm else PLAYER
        if event:
            commands = event.commands
            if commands[0]["do"] == "roll.dice":
                lines.append(f"{PC} {event.words}.")
        elif offer := self._offers(step.key.partition("/")[0], by).get(step.key):
            commands = [offer.command]
        else:
            return None
        try:
            for command in commands:
                told = (s for s in self._run(command, by) if not (event and s.who in ALLIES))
                lines += filter(None, (said.to(self._viewer) for said in told))
        except Refusal as refusal:
            lines.append(refusal.message)
        if event and not lines:
            lines.append(f"{PC} {event.words}.")
        return {"text": " ".join(lines), "meters": [*self.meters(PC), *self.meters(TABLE)][:1]}

    def _run(self, command: Command | Json, by: Viewer = GM) -> list[Said]:
        self._entry += 1
        if not isinstance(command, Command):
            command = parse(command, self._state)
        decision = decide(self._state, command, self._throw, entry=self._entry, by=by)
        if isinstance(decision, Refusal):
            raise decision
        self._state = decision.state
        return [event for event in decision.events if isinstance(event, Said)]

    def _throw(self, sides: Sides) -> int:
        return self._chance.choice(faces_of(sides))

    def events(self) -> dict[str, Event]:
        tx, sides = read_only(self._state), next(iter(self._ruleset.dice), None)
        pc, session = tx.character(PC), tx.the(Session).number
        next_round = {"do": "combat.round", "round": pc.round + 1}
        next_level = {"do": "character.update", "who": PC, "level": pc.level + 1}
        rest = {"do": "character.rest", "who": PC}
        due = [{"do": "timer.due", "timer": timer} for timer in timers(tx)]
        rolls = _rolls(sides, self._ruleset.under) if sides else {}
        timed = {"timer": Event("plays until the timer runs out", due[:MAX_TASKS])} if due else {}
        return (
            rolls
            | timed
            | {
                "session": Event(
                    "starts a game session", [{"do": "session.start", "after": session}]
                ),
                "session_end": Event("ends the game session", [{"do": "session.end"}]),
                "scene_end": Event("ends a scene", [{"do": "scene.end"}]),
                "round": Event("starts a combat round", [next_round]),
                "combat_end": Event("ends a combat", [next_round, {"do": "combat.end"}]),
                "new_level": Event("gains a level", [next_level]),
                "dropped": Event("drops to 0 HP", [{"do": "character.drop", "who": PC}]),
                "short_rest": Event("takes a short rest", [rest | {"kind": "short"}]),
                "long_rest": Event("takes a long rest", [rest | {"kind": "long"}]),
            }
        )

    # What the viewer sees

    def meters(self, who: str) -> list[Json]:
        tx = read_only(self._state)
        gauges: Iterable[Gauge] = (
            self._ruleset.gauges(tx, who) if who else self._ruleset.table_gauges(tx)
        )
        return [
            meter.model_dump()
            for currency, meter in gauges
            if tx.audience(currency, who).admits(self._viewer)
        ]

    def conditions(self) -> list[str]:
        return [each.label for each in self._ruleset.conditions(read_only(self._state), PC)]

    def icons(self) -> dict[str, str]:
        spends = read_ruleset(self._ruleset.text).definition.spend if self._ruleset.text else {}
        return {id: suggested_icon(spend) for id, spend in spends.items()}

    def _latest_roll(self) -> Roll | None:
        return max(self._state.all(Roll), key=lambda roll: roll.entry, default=None)

    def card(self) -> Json | None:
        if not (roll := self._latest_roll()):
            return None
        terms = [f"{group.number}d{group.sides}" for group in roll.groups]
        terms += [f"{'+' if n > 0 else '−'} {abs(n)}" for n in (roll.modifier, roll.extra) if n]
        shown = {"who": PC, "label": roll.label, "formula": " ".join(terms), "total": roll.total}
        return shown | {"buttons": self.buttons("roll")}

    def areas(self) -> dict[str, tuple[str, Iterable[Proposal]]]:
        """Each place that has buttons, with its title."""
        tx, roll = read_only(self._state), self._latest_roll()
        tasks = [request_task(tx, request) for request in tx.all(Request)]
        tasks += [*map(notice_task, tx.all(Notice)), *timer_tasks(tx)]
        return {
            "roll": ("", roll_proposals(tx, roll) if roll else ()),
            **{t.key: (t.title, [p for p in t.proposals if not p.ask]) for t in tasks[:MAX_TASKS]},
            "pc": (f"For {PC}", self._ruleset.offers(tx, PC)),
            "table": ("For the table", self._ruleset.table_offers(tx)),
        }

    def _offers(self, area: str, viewer: Viewer) -> dict[str, Offer]:
        """Those whose forms, if they have any, need nothing typed."""
        _, proposals = self.areas().get(area, ("", ()))
        offers = menu(read_only(self._state), (p for p in proposals if not p.blank)).to(viewer)
        return {f"{area}/{offer.key}": offer for offer in offers}

    def buttons(self, area: str) -> list[Json]:
        return [
            {
                "key": key,
                "label": offer.label,
                "icon": offer.icon,
                "cost": offer.cost,
                "unavailable": offer.unavailable,
                "verb": str(offer.command["do"]).removeprefix(f"{self._ruleset.name}."),
            }
            for key, offer in self._offers(area, self._viewer).items()
        ]
