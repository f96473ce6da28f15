"""`python -m tests.standin` serves the stand-in to click around in."""

import contextlib
import threading
import webbrowser
from pathlib import Path

import click

from tests.standin.server import DEFAULT_MODULE, Server
from tests.standin.worlds import SYSTEMS, build_world


@click.command(context_settings={"show_default": True})
@click.option("--generation", type=click.Choice([13, 14]), default=13)
@click.option("--system", type=click.Choice(list(SYSTEMS)), default="worldbuilding")
@click.option("--port", default=30000)
@click.option("--module", type=click.Path(exists=True, path_type=Path), default=DEFAULT_MODULE)
@click.option("--open/--no-open", "open_browser", default=True, help="Open a browser.")
def main(generation, system, port, module, open_browser):
    """Serve a stand-in Foundry world with the module enabled. Nothing is saved."""
    with Server(build_world(generation, system), module, port) as server:
        address = f"http://127.0.0.1:{server.port}/"
        click.echo(f"Foundry v{generation} stand-in with {system}: {address} (Ctrl+C stops it)")
        if open_browser:
            webbrowser.open(address)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
