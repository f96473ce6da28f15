"""The one command that a filled-in set-up form becomes, and adding a character later."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from tablewarden.rules import (
    GM,
    Character,
    Label,
    Refusal,
    Said,
    State,
    TableSettings,
    Value,
    any_face,
    decide,
    invalid,
    parse,
    read_only,
    rulebook_of,
    with_suggestions,
)
from tablewarden.service.foundry.setup_form import (
    caution_about,
    missing_stats,
    stat_label,
    unused_presets,
    with_presets,
)
from tablewarden.service.foundry.sheet_paths import problems, read_pools
from tablewarden.service.foundry.system_fields import read_fields
from tablewarden.service.foundry.world import WorldCache, identity, nest
from tablewarden.service.protocol.questions import AskEnlist, Draft, Preview
from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems import Profile, profile_for
from tablewarden.service.systems.documents import mapping
from tablewarden.service.tables.table import Author


class Settings(Value):
    """A draft's changed inputs, nested by the names that the form gave them."""

    name: Label = ""
    paths: dict[str, Label] = {}
    options: dict[str, dict[str, Any]] = {}
    table: dict[str, dict[str, Any]] = {}
    approvals: dict[str, tuple[str, ...]] = {}
    shared: dict[str, tuple[str, ...]] = {}


async def configure(cache: WorldCache, draft: Draft, author: Author, preview: bool) -> Preview:
    """Raises a `Refusal`."""
    table, system = cache.table, cache.table.meta.system
    try:
        settings = Settings.model_validate(draft.settings)
    except ValidationError as error:
        raise invalid(error, Settings.model_fields) from None
    paths = table.meta.paths | settings.paths
    profile = profile_for(system, paths)
    presets, state = unused_presets(table), with_presets(table)
    rulebook = rulebook_of(state)
    on = [name for name in draft.rulesets if name in rulebook.rulesets]

    approvals = {
        do
        for do in table.state.the(TableSettings).needs_approval
        if do in rulebook.rules and rulebook.rules[do].ruleset not in settings.approvals
    }
    command = parse(
        {
            "do": "table.setup",
            "rulesets": draft.rulesets,
            "files": [text for id, text in presets.items() if id in on],
            "needs_approval": sorted(approvals.union(*settings.approvals.values())),
            "sharing": {
                currency.name: currency.name in settings.shared[name]
                for name in settings.shared.keys() & on
                for currency in rulebook.rulesets[name].currencies
            },
            "options": with_suggestions(state, on, system, settings.options),
            "table": {name: values for name, values in settings.table.items() if name in on},
            "characters": [
                _addition(state, profile, member.actor, on, member.set)
                | _reread(cache.profile, profile, member.actor)
                for member in draft.characters
            ],
        }
    )
    decision = decide(table.state, command, any_face, entry=table.last + 1)
    if isinstance(decision, Refusal):
        raise decision
    name = settings.name.strip() or table.meta.name
    lines = [f"The table’s name becomes “{name}”."] if name != table.meta.name else []
    lines += _path_changes(cache.profile, profile)
    lines += [event.to(GM) for event in decision.events if isinstance(event, Said)]
    missing = missing_stats(table, profile, (member.actor for member in draft.characters))
    added = (rulebook.rulesets[name] for name in on if not rulebook.is_on(name))
    cautions = filter(None, (caution_about(ruleset, system) for ruleset in added))
    unbound = problems(decision.state, profile, (member.actor for member in draft.characters))
    warnings = (*cautions, *unbound, *(each.message for each in missing))
    if not preview:
        await table.submit(command, author, meta={"paths": paths, "name": name})
    return Preview(lines=tuple(lines), warnings=warnings)


def _reread(old: Profile, new: Profile, actor: Actor) -> dict[str, int]:
    """The stats whose paths changed. Mana and XP that can no longer be found cannot be spent."""
    stats = {"mana": 0, "xp": 0} | new.stats(actor)
    return {stat: n for stat, n in stats.items() if new.paths.get(stat) != old.paths.get(stat)}


def _path_changes(old: Profile, new: Profile) -> Iterator[str]:
    for stat in {**old.paths, **new.paths}:
        if stat not in new.paths:
            yield f"{stat_label(stat)} is no longer read from the sheet."
        elif new.paths[stat] != old.paths.get(stat):
            yield f"{stat_label(stat)} is read from {new.paths[stat]}."


async def enlist(cache: WorldCache, asked: AskEnlist, author: Author) -> None:
    table = cache.table
    on = [] if asked.role == "companion" else list(table.state.the(TableSettings).rulesets)
    role = {"kind": asked.role, "master": asked.master, "status": "active", "sheets": bool(on)}
    addition = _addition(table.state, cache.profile, asked.actor, on, {})
    entry = await table.submit({"do": "character.add"} | addition | role, author)
    if not entry.accepted:
        raise Refusal("not_allowed", entry.message)


def _addition(
    state: State, profile: Profile, actor: Actor, on: list[str], edits: Json
) -> dict[str, Any]:
    """A new sheet opens with what the actor's own shows, unless the GM typed another value."""
    tx, values = read_only(state), {}
    found = nest(read_fields(tx.rulebook, profile, actor) | read_pools(tx.rulebook, profile, actor))
    for name in on:
        is_new = not tx.rulebook.rulesets[name].sheets(tx, actor.uuid)
        on_sheet = found.get(name, {}) if is_new else {}
        if given := on_sheet | mapping(edits.get(name)):
            values[name] = given
    known = state.get(Character, actor.uuid)
    if known and known.has_sheets:
        role = known.model_dump(include={"kind", "master", "status"})
    else:
        role = {"kind": "pc" if profile.is_pc(actor) else "npc", **profile.stats(actor)}
    return identity(actor) | role | {"sheets": True, "set": values}
