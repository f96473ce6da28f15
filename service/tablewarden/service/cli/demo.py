import asyncio
import tempfile
from pathlib import Path

import click
import structlog

from tablewarden.service.auth import sign_in_path
from tablewarden.service.cli.options import FOLDER, port_option
from tablewarden.service.cli.serve import run
from tablewarden.service.cli.tables import open_option, show_link
from tablewarden.service.demo import play_campaigns
from tablewarden.service.desktop.browser import open_in_browser
from tablewarden.service.service import Service, Settings
from tablewarden.service.storage.folder import Folder


@click.command()
@port_option
@click.option(
    "--data",
    type=FOLDER,
    help="Keep the sample tables here. By default they are deleted when the demo stops.",
)
@open_option
def demo(port: int, data: Path | None, opens: bool) -> None:
    """Try the dashboard and the review on sample campaigns, without Foundry."""
    with tempfile.TemporaryDirectory(prefix="tablewarden-demo-") as scratch:
        root = data.expanduser() if data else Path(scratch)
        structlog.configure(logger_factory=structlog.ReturnLoggerFactory())  # Until `run`.
        tables = asyncio.run(play_campaigns(Folder(root)))

        async def invite(service: Service, address: str) -> None:
            link = address + await asyncio.to_thread(
                sign_in_path, service.access, tables, "GM", None
            )
            print(f"\nTablewarden is running at {address}, with {len(tables)} sample tables.")
            show_link(link)
            print("The name at the top left leads to the other tables. Press Ctrl+C to stop.")
            if opens:
                await asyncio.to_thread(open_in_browser, link)

        run(Settings(root, port=port), invite)
