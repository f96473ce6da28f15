"""Set-up's form: the rulesets, presets and characters that a world may choose among."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import get_args

from tablewarden.rules import (
    GM,
    TABLE,
    Character,
    Choice,
    Input,
    Refusal,
    Ruleset,
    RulesetFile,
    State,
    TableSettings,
    Transaction,
    capitalised,
    listed,
    nested,
    option_inputs,
    presets_for,
    read_only,
)
from tablewarden.service.foundry.effects import STAT_NAMES
from tablewarden.service.foundry.sheet_paths import finding, read_pools
from tablewarden.service.foundry.system_fields import read_fields
from tablewarden.service.foundry.world import WorldCache, nest
from tablewarden.service.protocol.questions import (
    CharacterForm,
    Fit,
    MissingStat,
    Preset,
    RulesetForm,
    SetupForm,
)
from tablewarden.service.protocol.world import Actor
from tablewarden.service.systems import Profile
from tablewarden.service.systems.generic import stat_paths
from tablewarden.service.tables.table import Table


def setup_form(cache: WorldCache, actors: tuple[Actor, ...]) -> SetupForm:
    profile, system = cache.profile, cache.table.meta.system
    tx = read_only(with_presets(cache.table), faults={})
    is_first_time = not any(character.has_sheets for character in tx.all(Character))
    pcs = [actor for actor in actors if _is_pc(tx.state, profile, actor)]
    newcomers = {pc.uuid: pc for pc in pcs if is_first_time and pc.owners}
    for actor in newcomers.values():  # A pool's opening value may count the PCs.
        tx = _with_character(tx, profile, actor)
    cache.candidates = newcomers
    rulesets = [_ruleset_form(tx, each, system, pcs) for each in tx.rulebook.rulesets.values()]
    rulesets.sort(key=lambda form: (get_args(Fit).index(form.fit), form.game, form.label))
    games: dict[str, list[str]] = {}
    for ruleset in tx.rulebook.rulesets.values():
        games.setdefault(ruleset.game, []).append(ruleset.name)
    paths = (
        Input(name=f"paths.{stat}", label=stat_label(stat), type="text", value=path)
        for stat, path in stat_paths(system, cache.table.meta.paths).items()
    )
    return SetupForm(
        presets=tuple(Preset(label=game, rulesets=tuple(names)) for game, names in games.items()),
        rulesets=tuple(rulesets),
        house=(Input(name="name", label="Table name", type="text", value=cache.table.meta.name),),
        paths=tuple(paths) if profile.generic else (),
        characters=tuple(_character_form(tx, profile, a, a.uuid in newcomers) for a in actors),
        missing=tuple(missing_stats(cache.table, profile, actors)),
    )


def unused_presets(table: Table) -> dict[str, str]:
    """The text of each by id, except where the table has a file of its own with that id."""
    presets = presets_for(table.meta.system).items()
    return {id: preset.text for id, preset in presets if not table.state.get(RulesetFile, id)}


def with_presets(table: Table) -> State:
    """The table's state as if it had stored every preset, without turning any on."""
    state = table.state
    for id, text in unused_presets(table).items():
        state = state.put(RulesetFile(id=id, text=text))
    return state


def _with_character(tx: Transaction, profile: Profile, actor: Actor) -> Transaction:
    if tx.get(Character, actor.uuid):
        return tx
    level = max(0, profile.stats(actor).get("level", 1))
    return replace(tx, state=tx.state.put(Character(id=actor.uuid, name=actor.name, level=level)))


def _fit(ruleset: Ruleset, system: str) -> Fit:
    if not ruleset.system:
        return "any"
    return "this" if ruleset.system == system else "other"


def caution_about(ruleset: Ruleset, system: str) -> str:
    if _fit(ruleset, system) != "other":
        return ""
    return (
        f"{ruleset.label}: made for the system {ruleset.system}, but this world runs {system}. "
        "You can use it, if its rules suit your game."
    )


def stat_label(stat: str) -> str:
    return capitalised(STAT_NAMES.get(stat, stat))


def _is_pc(state: State, profile: Profile, actor: Actor) -> bool:
    known = state.get(Character, actor.uuid)
    return known.kind == "pc" if known and known.has_sheets else profile.is_pc(actor)


def missing_stats(table: Table, profile: Profile, actors: Iterable[Actor]) -> Iterator[MissingStat]:
    pcs = [(actor, profile.stats(actor)) for actor in actors if _is_pc(table.state, profile, actor)]
    advice = (
        " Correct the path, or leave it blank if there is no such stat." if profile.generic else ""
    )
    for stat in profile.paths:
        without = [pc for pc, stats in pcs if stat not in stats and profile.path(pc, stat)]
        if without:
            path, names = profile.path(without[0], stat), listed(pc.name for pc in without)
            on_all = len(without) == len(pcs)
            message = f"{stat_label(stat)}: there is no number at {path} for {names}."
            yield MissingStat(message=message + advice if on_all else message, on_all=on_all)


def _ruleset_form(tx: Transaction, ruleset: Ruleset, system: str, pcs: list[Actor]) -> RulesetForm:
    settings, name, inputs = tx.the(TableSettings), ruleset.name, list[Input]()
    inputs += nested(f"options.{name}", option_inputs(tx, ruleset, system))
    opened = tx.trying(GM)
    try:
        ruleset.write(opened, TABLE, {})
        inputs += nested(f"table.{name}", ruleset.form(opened, TABLE))
    except Exception as error:
        tx.contain(ruleset.label, error)
    at_once = [rule for rule in ruleset.rules if ruleset.could_ask(rule)]
    currencies = ruleset.currencies
    inputs.append(
        Input(
            name=f"shared.{name}",
            label="Other players see",
            type="choices",
            value=[c.name for c in currencies if settings.sharing.get(c.name, c.shared)],
            choices=tuple(Choice(value=c.name, label=c.label) for c in currencies),
        )
    )
    inputs.append(
        Input(
            name=f"approvals.{name}",
            label="Also ask the GM before",
            type="choices",
            value=[rule.name for rule in at_once if rule.name in settings.needs_approval],
            choices=tuple(Choice(value=rule.name, label=rule.label) for rule in at_once),
        )
    )
    return RulesetForm(
        name=name,
        label=ruleset.label,
        summary=ruleset.summary,
        on=name in settings.rulesets,
        inputs=tuple(inputs),
        game=ruleset.game if ruleset.system and ruleset.game != ruleset.label else "",
        fit=_fit(ruleset, system),
        caution=caution_about(ruleset, system),
        on_sheets=tuple(
            f"{pool.many}, at {pool.path} on the sheet: {finding(pcs, pool.path).text}"
            for pool in ruleset.pools
            if pool.path
        ),
    )


def _character_form(
    tx: Transaction, profile: Profile, actor: Actor, is_newcomer: bool
) -> CharacterForm:
    known = tx.get(Character, actor.uuid)
    member = bool(known and known.has_sheets)
    tx = _with_character(tx, profile, actor)
    found, sheets = nest(read_fields(tx.rulebook, profile, actor)), {}
    bound = read_pools(tx.rulebook, profile, actor)
    for name, ruleset in tx.rulebook.rulesets.items():
        opened = tx.trying(GM)
        try:
            if not ruleset.sheets(tx, actor.uuid):
                with suppress(Refusal):
                    ruleset.write(opened, actor.uuid, found.get(name, {}))
            ruleset.write(opened, actor.uuid, {})
            # A new binding takes the sheet's value, so there is nothing to type.
            is_followed = member and tx.rulebook.is_on(name)
            controls = nested(name, ruleset.form(opened, actor.uuid))
            sheets[name] = tuple(c for c in controls if is_followed or c.name not in bound)
        except Exception as error:  # Set-up is how a faulty ruleset is turned off.
            tx.contain(ruleset.label, error)
    pc = _is_pc(tx.state, profile, actor)
    return CharacterForm(
        uuid=actor.uuid,
        name=actor.name,
        kind="pc" if pc else "npc",
        chosen=member or is_newcomer,
        member=member,
        sheets=sheets,
    )
