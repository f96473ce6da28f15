import json
from typing import BinaryIO

import click

from tablewarden.rules import listed
from tablewarden.service.cli.text import BadFile, read_text
from tablewarden.service.systems import read_saved
from tablewarden.service.systems.readings import UnreadableError


@click.command("read-message")
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print its d20 tests as a JSON list.")
def read_message(file: BinaryIO, as_json: bool) -> None:
    """Show what Tablewarden reads in a chat message saved as JSON."""
    try:
        message = json.loads(read_text(file))
        if not isinstance(message, dict):
            raise UnreadableError("A chat message is a JSON object.")
        reading = read_saved(message)
    except UnreadableError as error:
        raise BadFile(file, error) from None
    except (ValueError, RecursionError) as error:
        raise BadFile(file, f"It is not valid JSON: {error}") from None

    if as_json:
        print(json.dumps([test.model_dump() for test in reading.tests]))
        return
    for test in reading.tests:
        dice = "" if test.mode == "normal" else f" ({test.mode}: {listed(test.faces)})"
        dc = "" if test.dc is None else f", DC {test.dc}"
        numbers = f"d20 {test.d20}{dice}, total {test.total}{dc}"
        whose = f", by {test.actor}" if test.actor else ""
        print(f"{test.label or 'd20 test'}: {numbers} (kind: {test.kind}{whose})")
    if pool := reading.pool:
        print(
            f"{pool.label or 'Pool'}: {listed(pool.faces)} (source: {pool.source or 'not stated'})"
        )
    for suggestion in reading.suggestions:
        print(f"Suggests: {json.dumps(suggestion.command)}")
    if not (reading.tests or reading.pool or reading.suggestions):
        print("No d20 test or dice pool.")
