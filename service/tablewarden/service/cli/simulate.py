import json
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from tablewarden.rules import GM, BadScenarioError, Outcome, Scenario, report, several
from tablewarden.service.cli.text import BadFile, read_text


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print each step's result and state.")
def simulate(file: BinaryIO, as_json: bool) -> None:
    """Play a scenario file through the rules.

    Exits with 1 if an expectation fails, and with 2 if the file is bad.
    """
    try:
        scenario = Scenario(read_text(file), partial(_read_beside, file))
        outcomes = list(scenario.play())
    except BadScenarioError as error:
        raise BadFile(file, error) from None

    failures = sum(len(outcome.failures) for outcome in outcomes)
    if as_json:
        for outcome in outcomes:
            line = {"step": outcome.entry.number, "result": outcome.entry.result}
            print(json.dumps(line | {"state": report(outcome.state)}))
            for failure in outcome.failures:
                click.echo(f"Step {outcome.entry.number} failed: {failure}", err=True)
    else:
        verdict = f"{several(failures, 'expectation')} failed" if failures else "all as expected"
        summary = f"{several(len(outcomes), 'step')}, {verdict}."
        print(scenario.title, *map(_transcript, outcomes), summary, sep="\n")
    raise SystemExit(1 if failures else 0)


def _read_beside(scenario: BinaryIO, name: str) -> str:
    try:
        with (Path(scenario.name).parent / name).open("rb") as file:
            return read_text(file)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise BadScenarioError(f"rulesets: “{name[:200]}” cannot be read: {cause}.") from None


def _transcript(outcome: Outcome) -> str:
    entry = outcome.entry
    lines = [
        *(entry.lines(GM) if entry.accepted else [entry.message]),
        *(f"Note: {remark}" for remark in outcome.remarks),
        *(f"FAILED: {failure}" for failure in outcome.failures),
    ]
    head = f"{entry.number:3}. {entry.by}: {entry.command['do']} - {entry.result}"
    return "\n       ".join([head, *lines])
