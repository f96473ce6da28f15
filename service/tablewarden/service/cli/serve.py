import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import click
from yarl import URL

from tablewarden.service import server
from tablewarden.service.app import create_app
from tablewarden.service.cli.options import data_option, host_option, port_option, url_option
from tablewarden.service.cli.tables import terms_of, ways_to_existing_tables
from tablewarden.service.logs import configure_logs
from tablewarden.service.service import Service, Settings

WhenReady = Callable[[Service, str], Awaitable[None]]
"""Called with the service and its address, once it answers."""


@click.command()
@data_option
@host_option
@port_option
@url_option
def serve(data: Path, host: str, port: int, url: URL | None) -> None:
    """Run the service."""
    run(Settings(data, host, port, str(url or "")), print_next_steps)


async def print_next_steps(service: Service, address: str) -> None:
    code = await asyncio.to_thread(service.access.issue, "code", None)
    existing = await asyncio.to_thread(ways_to_existing_tables, service.folder, service.access)
    print(
        f"""
Tablewarden is running at {address}

  1. In Foundry, install the module from {address}/module.json
     (Add-on Modules > Install Module > Manifest URL), or run "tablewarden install-module".
  2. Enable it in your world.
  3. In Tablewarden's set-up window, enter the address above and this code.

Pairing code: {code}
{terms_of("code")} "tablewarden pair" makes another.
{existing}
Ledgers are kept in {service.settings.data}. Press Ctrl+C to stop.
""",
        flush=True,
    )


def run(settings: Settings, when_ready: WhenReady) -> None:
    """Serves until interrupted."""
    configure_logs()
    try:
        with server.sole_service(settings) as service:
            ready = partial(when_ready, service)
            asyncio.run(server.serve_until(asyncio.Event(), create_app(service), ready))
    except server.FolderInUseError:
        raise click.ClickException(
            f"Another Tablewarden is already using {settings.data}. "
            "Stop that one, or give this one another folder with --data."
        ) from None
    except server.HostError:
        raise click.ClickException(
            f"“{settings.host}” is not an address of this computer. Leave --host out, "
            "or give 0.0.0.0 to listen on all of them."
        ) from None
    except server.PortError:
        raise click.ClickException(
            f"Port {settings.port} is in use or reserved. If Tablewarden is already running, use "
            "that one. Otherwise choose another port, "
            f"such as --port {server.another_port(settings.port)}."
        ) from None
