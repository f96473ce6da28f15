"""Taking a world's balances into a ledger: what its actors' mirrors hold, and what they lack."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from tablewarden.rules import (
    MAX_NAME,
    STATS,
    Character,
    Command,
    Refusal,
    Request,
    State,
    TableSettings,
    Transaction,
    any_face,
    corrections,
    decide,
    listed,
    parse,
    read_only,
    rulebook_of,
    rulesets_of,
    several,
)
from tablewarden.service.foundry.flags import flag
from tablewarden.service.foundry.mirrors import Wrote, wrote
from tablewarden.service.foundry.released_mirrors import as_mirrored
from tablewarden.service.foundry.sheet_paths import read_pools
from tablewarden.service.foundry.system_fields import read_fields
from tablewarden.service.foundry.world import identity, nest
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import Profile
from tablewarden.service.systems.documents import array, text

Sheets = dict[str, Json]
"""Values by ruleset and field."""

MAX_UNKNOWN = 10
"""An owner can write any number of names into an actor's flag."""
NOT_HELD = "The world does not hold the following, so they stay as the ledger has them."


@dataclass
class Plan:
    """The commands that make the ledger match the world, and what the GM should know of them."""

    first: list[Command] = field(default_factory=list)
    setup: Json | None = None
    changes: list[str] = field(default_factory=list)
    to_check: list[str] = field(default_factory=list)
    """What the world cannot give back."""


def plan_taking(state: State, profile: Profile, actors: tuple[Actor, ...]) -> Plan:
    """The ledger may be too old to know a character, or so new that it has no rulesets yet."""
    return _Planner(state, profile, actors).plan()


class _Planner:
    def __init__(self, state: State, profile: Profile, actors: tuple[Actor, ...]) -> None:
        self._state, self._profile, self._plan = state, profile, Plan()
        # A duplicated actor has no mirror of its own.
        self._mirrored = [
            (actor, written)
            for actor in actors
            if (written := wrote(actor)) and not _has_moved(state.get(Character, actor.uuid))
        ]
        named = {name for _, each in self._mirrored for name in (*each.rulesets, *each.sheets)}
        self._on = sorted(
            state.the(TableSettings).rulesets or named & rulebook_of(state).rulesets.keys()
        )
        for name in sorted(named - rulebook_of(state).rulesets.keys())[:MAX_UNKNOWN]:
            missing = f"This ledger has no ruleset file for “{name[:MAX_NAME]}”"
            self._plan.to_check.append(f"{missing}, so its balances in the world are lost.")
        self._held: dict[str, Sheets] = {}
        """By character: the values that the world holds."""

    def plan(self) -> Plan:
        if not self._on:
            return self._plan
        for actor, _ in self._mirrored:
            self._match_waiting(actor)
            # Stats go first: the world's balances already hold what a new level gives.
            stats = {name: n for name, n in self._profile.stats(actor).items() if name in STATS}
            self._play_first({"do": "character.update", "who": actor.uuid, **stats})
        characters = [self._character(actor, written) for actor, written in self._mirrored]
        if isinstance(self._try(self._setup(characters)), Refusal):
            characters = [self._sound(character) for character in characters]
        self._plan.setup = self._setup(characters)
        after = self._try(self._plan.setup)
        if isinstance(after, Refusal):
            raise Refusal(after.reason, f"This world’s balances cannot be taken. {after.message}")
        if not_held := list(self._not_held(read_only(after))):
            self._plan.to_check += [NOT_HELD, *not_held]
        return self._plan

    def _setup(self, characters: list[Any]) -> Json:
        return {"do": "table.setup", "rulesets": list(self._on), "characters": characters}

    def _try(self, data: Json) -> State | Refusal:
        try:
            outcome = decide(self._state, parse(data), any_face, entry=0)
        except Refusal as refusal:
            return refusal
        return outcome if isinstance(outcome, Refusal) else outcome.state

    def _play_first(self, data: Json) -> bool:
        after = self._try(data)
        if isinstance(after, Refusal):
            return False
        self._state = after
        self._plan.first.append(parse(data))
        return True

    def _match_waiting(self, actor: Actor) -> None:
        """A bonus waits only where both the world and the ledger have it."""
        known, mirror = self._state.get(Character, actor.uuid), flag(actor, "mirror")
        name, to_check = identity(actor)["name"], self._plan.to_check
        in_world = [text(each) for each in array(mirror.get("waiting"))]
        in_ledger = list(known.armed) if known else []
        for lost in (each for each in in_world if each not in in_ledger):
            to_check.append(
                f"{name}’s {lost}, waiting for a roll, is lost. What it cost is not given back."
            )
        # A mirror of release 0.1.0 does not say what waits, so it cancels nothing.
        waiting = known.waiting if known and "waiting" in mirror else ()
        for bonus in takewhile(lambda spend: spend.name not in in_world, reversed(waiting)):
            cancel: Json = {"do": "cancel", "who": bonus.payer or None, "target": actor.uuid}
            if self._play_first(cancel):
                self._plan.changes.append(f"{name}’s {bonus.name} no longer waits.")
                in_ledger.remove(bonus.name)
        for kept in (each for each in in_ledger if each not in in_world):
            to_check.append(f"{name}’s {kept} still waits for a roll, as the ledger has it.")

    def _character(self, actor: Actor, written: Wrote) -> dict[str, Any]:
        known = self._state.get(Character, actor.uuid)
        role: dict[str, Any] = {"kind": "pc" if self._profile.is_pc(actor) else "npc"}
        if known and known.has_sheets:
            role = known.model_dump(include={"kind", "status", "master"})
        held = self._held[actor.uuid] = self._world_values(actor, written)
        values = {name: self._changed(actor, name, held[name]) for name in held}
        return identity(actor) | role | self._profile.stats(actor) | {"sheets": True, "set": values}

    def _world_values(self, actor: Actor, written: Wrote) -> Sheets:
        """From the mirror, and from the fields that the game system's own sheet keeps."""
        rulebook = rulebook_of(self._state)
        pools = read_pools(rulebook, self._profile, actor)
        own = nest(read_fields(rulebook, self._profile, actor) | pools)
        tx, held = read_only(self._state.put(Character(id=actor.uuid, name=""))), {}
        for name in self._on:
            ruleset = tx.rulebook.rulesets[name]
            ruleset.write(tx, actor.uuid, {})
            settable = {control.name for control in ruleset.form(tx, actor.uuid)}
            values = written.sheets.get(name, {}) | own.get(name, {})
            held[name] = {field: value for field, value in values.items() if field in settable}
        return held

    def _changed(self, actor: Actor, name: str, values: Json) -> Json:
        """Leaves out what the ledger would mirror just so: a pool that shows 0 may be in debt."""
        tx = read_only(self._state)
        ruleset = tx.rulebook.rulesets[name]
        if not ruleset.sheets(tx, actor.uuid):
            return values
        report, mirrored = ruleset.report(tx, actor.uuid), as_mirrored(tx, ruleset, actor)
        changed = {field: value for field, value in values.items() if value != mirrored[field]}
        self._plan.changes += corrections(tx, ruleset, actor.uuid, report, changed)
        return changed

    def _sound(self, character: dict[str, Any]) -> dict[str, Any]:
        """An owner may have spoilt one mirror, which must not cost the others."""
        refusal = self._try(self._setup([character]))
        if not isinstance(refusal, Refusal):
            return character
        self._held[character["who"]] = {}
        self._plan.to_check.append(
            f"{character['name']}’s balances are not taken. {refusal.message}"
        )
        return character | {"set": {}}

    def _not_held(self, tx: Transaction) -> Iterator[str]:
        """The balances that no mirror gave, and the open requests, as they will be."""
        for character in tx.all(Character):
            held = self._held.get(character.id, {})
            balances = [
                f"{currency.label} {tx.balance(currency, character.id)}"
                for ruleset in rulesets_of(tx, character)
                for currency in ruleset.currencies_of(character.id)
                if held.get(ruleset.name, {}).keys().isdisjoint(currency.fields)
            ]
            if balances and character.status != "retired":
                yield f"{character.name}: {listed(balances)}."
        meters = [meter for ruleset in tx.rulebook.on for _, meter in ruleset.table_gauges(tx)]
        if meters:
            yield f"The table: {listed(f'{meter.label} {meter.value}' for meter in meters)}."
        if requests := len(list(tx.all(Request))):
            yield f"{several(requests, 'open request')}."


def _has_moved(character: Character | None) -> bool:
    """Its sheets went to another actor."""
    return bool(character and not character.has_sheets and character.status == "retired")
