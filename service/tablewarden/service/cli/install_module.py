from pathlib import Path

import click

from tablewarden.service import bundle
from tablewarden.service.cli.options import FOLDER
from tablewarden.service.installer import InstallError, find_modules, install


@click.command("install-module")
@click.argument("folder", envvar="TABLEWARDEN_FOUNDRY_DATA", type=FOLDER, required=False)
@click.option(
    "--zip",
    "archive",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the module to this file instead, to upload to a hosted Foundry.",
)
def install_module(folder: Path | None, archive: Path | None) -> None:
    """Install or update the module in Foundry.

    FOLDER is Foundry's User Data Path. Left out, it is looked for in the usual places.
    """
    if archive:
        archive.expanduser().write_bytes(bundle.zipped())
        print(f"Wrote {archive}. Upload it to your Foundry host as a custom module.")
        return
    try:
        print(f"Installed the module in {install(find_modules(folder))}.")
    except InstallError as error:
        raise click.ClickException(str(error)) from None
    print("Restart Foundry, then enable Tablewarden in your world under Module Management.")
