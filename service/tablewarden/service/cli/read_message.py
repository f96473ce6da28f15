import json
from typing import BinaryIO

import click

from tablewarden.rules import listed
from tablewarden.rules.dice import Group
from tablewarden.service.cli.text import BadFile, read_text
from tablewarden.service.protocol.world import Json
from tablewarden.service.systems import dice, profile_of, read_saved
from tablewarden.service.systems.card_format import Card
from tablewarden.service.systems.readings import Test, UnreadableError
from tablewarden.service.systems.rolls import D20_FACES, Check


def _d20_tests(message: Json) -> dict[int, Check]:
    """By index. A d20 that has exploded shows no single face, and is listed as other dice are."""
    card = Card(message)
    tests = profile_of(message).cards.format_of(card).tests(card)
    return {n: check for n, (_, check) in tests.items() if check.is_d20 and check.face in D20_FACES}


def _as_json(test: Test, check: Check) -> Json:
    return {
        **test.model_dump(exclude={"groups", "best", "fixed"}),
        **check.outline(),
        "d20": check.face,
        "initiative": test.kind == "initiative",
        "spare_dice": min(max(0, len(check.faces) - 2), dice.MAX_SPARE_DICE),
        "rerolled_faces": [*dice.rerolled_faces(check.die, 20)],
    }


def _group_text(group: Group) -> str:
    kept = f", keeping the {group.keep}" if group.keep else ""
    return f"{group.number}d{group.sides} ({listed(group.faces)}{kept})"


def _line(test: Test, d20: Check | None) -> str:
    if d20:
        mode = "" if d20.mode == "normal" else f" ({d20.mode}: {listed(d20.faces)})"
        thrown = f"{test.label or 'd20 test'}: d20 {d20.face}{mode}"
    else:
        groups = [_group_text(group) for group in test.groups]
        shown = f"the best of {listed(groups)}" if test.best else " + ".join(groups)
        thrown = f"{test.label or 'Roll'}: {shown}"
    dc = "" if test.dc is None else f", DC {test.dc}"
    whose = f", by {test.actor}" if test.actor else ""
    return f"{thrown}, total {test.total}{dc} (kind: {test.kind}{whose}) {test.fixed}".rstrip()


@click.command("read-message")
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print its d20 tests as a JSON list.")
def read_message(file: BinaryIO, as_json: bool) -> None:
    """Show what Tablewarden reads in a chat message saved as JSON."""
    try:
        message = json.loads(read_text(file))
        if not isinstance(message, dict):
            raise UnreadableError("A chat message is a JSON object.")
        reading, d20s = read_saved(message), _d20_tests(message)
    except UnreadableError as error:
        raise BadFile(file, error) from None
    except (ValueError, RecursionError) as error:
        raise BadFile(file, f"It is not valid JSON: {error}") from None

    if as_json:
        print(json.dumps([_as_json(t, d20s[t.index]) for t in reading.tests if t.index in d20s]))
        return
    for test in reading.tests:
        print(_line(test, d20s.get(test.index)))
    if pool := reading.pool:
        print(
            f"{pool.label or 'Pool'}: {listed(pool.faces)} (source: {pool.source or 'not stated'})"
        )
    for suggestion in reading.suggestions:
        print(f"Suggests: {json.dumps(suggestion.command)}")
    if not (reading.tests or reading.pool or reading.suggestions):
        print("No d20 test or dice pool.")
