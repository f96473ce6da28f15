"""The `tablewarden` command. Each subcommand's module is imported only when it is run."""

import codecs
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from tablewarden.service.cli.text import Text, spell_plainly
from tablewarden.service.storage.sqlite import StorageError

COMMANDS = {
    "start": "start",
    "serve": "serve",
    "demo": "demo",
    "console": "tables",
    "pair": "tables",
    "install-module": "install_module",
    "doctor": "doctor",
    "tables": "tables",
    "watch": "review",
    "export": "review",
    "backup": "backups",
    "restore": "backups",
    "verify": "backups",
    "ruleset": "ruleset",
    "simulate": "simulate",
    "read-message": "read_message",
}
"""The module of each, in the order that help lists them."""


class Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Imports and tables make many small objects and few cycles, so frequent collections only
        # cause pauses.
        gc.set_threshold(50_000, 20, 20)
        # structlog loads `rich` wherever that is installed, though our logs never use it.
        sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
        codecs.register_error("plain", spell_plainly)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="plain", line_buffering=True)
        return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        """A file that cannot be used ends any command with a sentence, not a traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when its reader has left.
        except (StorageError, OSError) as error:
            raise click.ClickException(str(error)) from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        for parameter in command.params:
            if parameter.type is click.STRING:
                parameter.type = Text()
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tablewarden")
def main() -> None:
    """House rules for Foundry VTT: enforced, approved by the GM and kept in a ledger."""
