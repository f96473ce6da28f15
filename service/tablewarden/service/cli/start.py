"""The `start` command. Nobody may be watching its output, so it shows failures in the browser."""

import sys
from pathlib import Path

import click

from tablewarden.service.address import DEFAULT_HOST, DEFAULT_PORT
from tablewarden.service.cli.options import (
    FOLDER,
    data_option,
    host_option,
    port_option,
    usual_data_folder,
)
from tablewarden.service.cli.text import is_terminal


class StartCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A wrong option may come from a shortcut, or from a variable."""
        is_unwatched = not is_terminal(sys.stderr) and "--no-open" not in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if is_unwatched:
                from tablewarden.service.desktop.failure import StartError

                advice = "Correct it in Tablewarden’s shortcut, or in its environment variable."
                StartError("A setting is wrong", error.format_message(), [advice]).show()
            raise


@click.command(cls=StartCommand)
@data_option
@host_option
@port_option
@click.option(
    "--foundry-data",
    envvar="TABLEWARDEN_FOUNDRY_DATA",
    type=FOLDER,
    help="Foundry's User Data Path, if it is not found by itself.",
)
@click.option(
    "--open/--no-open", "opens", default=True, help="Open the start page, or only print its link."
)
@click.option("--at-login", is_flag=True, help="Open no page unless it fails to start.")
def start(
    data: Path, host: str, port: int, foundry_data: Path | None, opens: bool, at_login: bool
) -> None:
    """Run the service, and open its start page.

    If it is already running, this only opens the page.
    """
    from tablewarden.service.desktop.failure import StartError
    from tablewarden.service.desktop.launcher import Launcher

    options = [] if port == DEFAULT_PORT else ["--port", str(port)]
    if host != DEFAULT_HOST:
        options += ["--host", host]
    if data != usual_data_folder():
        options += ["--data", str(data.absolute())]
    if foundry_data:
        options += ["--foundry-data", str(foundry_data.expanduser().absolute())]
    try:
        Launcher(data.absolute(), host, port, foundry_data, options, opens, at_login).launch()
    except StartError as error:
        if opens and not is_terminal(sys.stderr):
            error.show()
        raise click.ClickException(str(error)) from None
