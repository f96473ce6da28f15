"""What a table keeps, written out for a group that removes Tablewarden from its world.

Foundry sends every journal entry to every browser, whatever its permissions. So the journal gets
the players' edition, and the GM's goes into a file.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from typing import Any

from tablewarden.rules import State
from tablewarden.rules.core.play import Play
from tablewarden.rules.core.proposals import form
from tablewarden.rules.core.records import Character, House, Notice, Request
from tablewarden.rules.core.ruleset import RULESETS, Gauge, Ruleset, from_rulesets, from_sheets
from tablewarden.rules.core.sheets import Sheet
from tablewarden.rules.display import Input
from tablewarden.rules.sight import GM, PLAYERS, Viewer
from tablewarden.service.protocol.world import Json

TABLE = "The table"
STYLE = "body{font-family:sans-serif} th,td{padding:.2em .8em;text-align:left;vertical-align:top}"

Row = tuple[str, str, str]
"""Who, what, and how it stands."""


def farewell(state: State, name: str) -> Json:
    faults: dict[str, Exception] = {}
    everything = state.put(state.the(House).but({"rulesets": _ever_on(state)}))
    public = _html(_rows(Play(state, faults=faults), PLAYERS))
    rows = list(_rows(Play(everything, faults=faults), GM))
    private = _html([*rows, *((part, "Missing", "A fault left it out.") for part in faults)])
    title = escape(name)
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style><h1>{title}</h1><p>For GMs only.</p>{private}</html>"
    )
    return {"html": public, "private_html": None if private == public else page}


def _ever_on(state: State) -> tuple[str, ...]:
    """A ruleset that is turned off keeps its sheets."""
    on = state.the(House).rulesets
    return tuple(name for name, each in RULESETS.items() if name in on or state.all(each.Sheet))


def _rows(play: Play, viewer: Viewer) -> Iterator[Row]:
    for character in sorted(play.all(Character), key=lambda c: (c.kind != "pc", c.name)):
        if viewer.gm or (character.public.admits(viewer) and character.status == "active"):
            yield from _character(play, character, viewer)
    yield from from_rulesets(play, partial(_table_sheet, play, viewer))
    if viewer.gm:
        for request in play.all(Request):
            who, words = play.character(request.who).name, request.command.get("note")
            yield who, "Open request", f"{request.summary}: {words}" if words else request.summary
        for notice in play.all(Notice):
            if notice.topic == "to_play":
                yield TABLE, "Still to be played", notice.text


def _table_sheet(play: Play, viewer: Viewer, ruleset: Ruleset[Any]) -> Iterator[Row]:
    gauges = list(ruleset.table_gauges(play))
    yield from _balances(play, "", TABLE, gauges, viewer)
    if viewer.gm and ruleset.Table:
        yield from _fields(TABLE, form(ruleset.Table, ruleset.table_report(play), ""), gauges)


def _character(play: Play, character: Character, viewer: Viewer) -> Iterator[Row]:
    name = character.name
    if character.status != "active":
        name += f" ({character.status})"

    def rows(ruleset: Ruleset[Any], sheet: Sheet) -> Iterator[Row]:
        gauges = list(ruleset.gauges(play, sheet))
        yield from _balances(play, character.id, name, gauges, viewer)
        if viewer.gm:
            yield from _fields(name, ruleset.form(ruleset.report(play, sheet), ""), gauges)
            for condition in ruleset.conditions(play, sheet):
                yield name, condition.label, condition.text

    yield from from_sheets(play, character, rows)
    if character.waiting:
        yield name, "Waiting for a roll", character.waiting.name


def _balances(
    play: Play, who: str, name: str, gauges: Iterable[Gauge], viewer: Viewer
) -> Iterator[Row]:
    for currency, meter in gauges:
        if play.sight(currency, who).admits(viewer):
            balance = str(meter.value) if meter.max is None else f"{meter.value} of {meter.max}"
            details = meter.details if viewer.gm else ()
            yield name, meter.label, " · ".join(filter(None, (balance, *details)))


def _fields(name: str, fields: Iterable[Input], gauges: Iterable[Gauge]) -> Iterator[Row]:
    """What the GM can adjust, unless a balance shows it already."""
    shown = {meter.label for _, meter in gauges}
    for field in fields:
        if field.label not in shown and field.value not in (None, "", []):
            yield name, field.label, _value(field)


def _value(field: Input) -> str:
    if isinstance(field.value, bool):
        return "Yes" if field.value else "No"
    labels = {choice.value: choice.label for choice in field.choices}
    values = field.value if isinstance(field.value, list) else [field.value]
    return ", ".join(labels.get(str(value), str(value)) for value in values)


def _html(rows: Iterable[Row]) -> str:
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    return f"<table><tr><th>Who</th><th>What</th><th>Value</th></tr>{body}</table>"
