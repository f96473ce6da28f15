"""Tries what a GM's browser does, one step at a time, and stops at the first that fails."""

import asyncio
import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import click
from filelock import FileLock, Timeout
from websockets import WebSocketException
from yarl import URL

from tablewarden.service.address import browser_restriction, is_loopback, parse_address
from tablewarden.service.bundle import MODULE
from tablewarden.service.cli.options import FOLDER, Address, data_option, port_option
from tablewarden.service.client import Client, ServiceError
from tablewarden.service.installer import (
    InstallError,
    NoFoundryError,
    find_modules,
    installed_version,
)
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder

PATIENCE_SECONDS = 10


class StepFailed(Exception):
    def __init__(self, step: str, problem: str, fix: str) -> None:
        super().__init__(f"FAILED  {step}: {problem}\nFix: {fix}")


def advice(problem: str, **values: object) -> str:
    """For a problem that the set-up window can find too, what it says there."""
    texts = json.loads((MODULE / "lang" / "en.json").read_bytes())
    return str(texts["TABLEWARDEN"]["problem"][problem]).format(**values)


def passed(step: str, finding: str) -> str:
    return f"ok      {step}: {finding}"


def noted(step: str, remark: str) -> str:
    return f"note    {step}: {remark}"


@click.command()
@click.argument("address", envvar="TABLEWARDEN_URL", required=False)
@port_option
@click.option("--foundry", type=Address(), help="The address at which you open Foundry.")
@click.option("--code", help="A pairing code to check. It is not used up.")
@click.option(
    "--foundry-data",
    envvar="TABLEWARDEN_FOUNDRY_DATA",
    type=FOLDER,
    help="Foundry's User Data Path, if it is not in the usual place.",
)
@data_option
def doctor(
    address: str | None,
    port: int,
    foundry: URL | None,
    code: str | None,
    foundry_data: Path | None,
    data: Path,
) -> None:
    """Find out why Foundry does not connect.

    ADDRESS is the service's, as typed in the set-up window. Exits with 1 if a step fails.
    """
    try:
        service = parse_address(address or f"localhost:{port}", foundry)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="ADDRESS") from None
    try:
        print(check_browser(service, foundry))
        version = reach(service)
        print(passed("Service", f"Tablewarden {version} answers at {service}"))
        print(asyncio.run(check_websocket(service)))
        print(check_module(version, service, foundry, foundry_data))
        for line in check_pairing(Folder(data), foundry, code):
            print(line)
    except StepFailed as failure:
        print(failure)
        raise SystemExit(1) from None


def check_browser(service: URL, foundry: URL | None) -> str:
    """Goes by what browsers are known to block, since only a browser could try it."""
    if not foundry:
        return noted("Browser", "not checked. Add --foundry with the address where you open it.")
    page = foundry.origin()
    match restriction := browser_restriction(service, foundry):
        case "mixed" | "insecure":
            step = "Mixed content" if restriction == "mixed" else "Local network"
            raise StepFailed(
                step, f"a page from {page} may not reach {service}", advice(restriction)
            )
        case "permission":
            return noted(
                "Local network",
                "the browser will ask for permission. If you once refused it, allow it in the "
                "site settings, to the left of the address bar.",
            )
    return passed("Browser", f"a page from {page} may reach {service}")


def reach(service: URL) -> str:
    """The version of the service that answers there."""
    other_program = StepFailed(
        "Service", f"{service} is another program, or its proxy keeps the path.", advice("stranger")
    )
    direct = build_opener(ProxyHandler({}))
    try:
        with direct.open(str(service / "healthz"), timeout=PATIENCE_SECONDS) as response:
            about = json.loads(response.read(10_000))
        version, protocol = str(about["version"]), about["protocol"]
    except HTTPError as error:
        if error.code == HTTPStatus.MISDIRECTED_REQUEST:
            raise StepFailed(
                "Unknown host",
                f"the service does not know {service.host} as its own name.",
                f"Start it with --url {service} (or set TABLEWARDEN_URL).",
            ) from None
        if error.code < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise other_program from None
        raise StepFailed(
            "Service down",
            f"a proxy answers ({error.code}), but cannot reach the service.",
            "Start the service, and check that the proxy's route has its port.",
        ) from None
    except OSError as error:
        raise _unreachable(service, getattr(error, "reason", error)) from None
    except (HTTPException, ValueError, KeyError, TypeError):
        raise other_program from None
    if protocol != PROTOCOL:
        raise StepFailed(
            "Versions",
            f"the service ({version}) speaks protocol {protocol}, and this program {PROTOCOL}.",
            "Update the older one, restart the service, then update the module.",
        )
    return version


def _unreachable(service: URL, cause: object) -> StepFailed:
    match cause:
        case socket.gaierror():
            return StepFailed(
                "Unknown host", f"no computer is called {service.host}.", "Check the spelling."
            )
        case ssl.SSLCertVerificationError():
            return StepFailed(
                "Certificate",
                f"the one at {service} is not trusted: {cause.verify_message}.",
                "Give the proxy a valid certificate for that name.",
            )
        case ssl.SSLError():
            return StepFailed(
                "HTTPS",
                f"{service} does not speak it.",
                "Type the address with http://, or put the service behind a proxy that does.",
            )
    return StepFailed("Service down", f"nothing answers at {service}", advice("down"))


async def check_websocket(service: URL) -> str:
    """Being told to pair first is a pass."""
    try:
        async with Client.connect("connection-test", str(service), timeout=PATIENCE_SECONDS):
            pass
    except (WebSocketException, OSError, ServiceError) as error:
        is_reply = isinstance(error, ServiceError) and error.code not in ("closed", "timeout")
        if not is_reply:
            cause = str(error).rstrip(".") or "no answer"
            raise StepFailed(
                "Websocket", f"it does not open ({cause}).", advice("socket")
            ) from None
    return passed("Websocket", "it opens, and the service replies.")


def check_module(version: str, service: URL, foundry: URL | None, folder: Path | None) -> str:
    install = f"Run “tablewarden install-module”, or install {service / 'module.json'} in Foundry."
    elsewhere = noted("Module", f"not checked. Foundry's module list should show {version}.")
    if not (folder or is_loopback(foundry or service)):
        return elsewhere
    try:
        modules = find_modules(folder)
        found = installed_version(modules)
    except InstallError as error:
        if folder:
            raise click.ClickException(str(error)) from None
        return elsewhere if isinstance(error, NoFoundryError) else noted("Module", str(error))
    if not found:
        return noted("Module", f"it is not in {modules}. {install}")
    if found != version:
        problem = f"the module in {modules} is {found}, and the service is {version}."
        raise StepFailed("Versions", problem, install)
    return passed("Module", f"{found} is installed in {modules}")


def check_pairing(folder: Folder, foundry: URL | None, code: str | None) -> Iterator[str]:
    """Reads the service's own files, since asking the service would use the code up."""
    if not _in_use(folder):
        yield noted("Pairing", "not checked. Run this beside the service, with the same --data.")
        return
    with closing(Access(folder)) as access:
        if code:
            if not access.check("code", code):
                raise StepFailed("Pairing code", "it is not accepted.", advice("bad_code"))
            yield passed("Pairing code", "it is good, and still unused.")
        grants = [grant for table in folder.tables() for grant in access.paired(table)]
    origins = sorted({grant.origin for grant in grants if grant.origin and grant.kind == "token"})
    if not origins:
        yield noted("Pairing", "no browser is paired yet.")
    elif foundry and not code and str(foundry.origin()) not in origins:
        raise StepFailed(
            "Refused origin",
            f"browsers were paired from {', '.join(origins)}, and not from {foundry.origin()}",
            advice("origin", origin=foundry.origin()),
        )
    else:
        yield passed("Pairing", f"browsers are paired from {', '.join(origins)}")


def _in_use(folder: Folder) -> bool:
    if not folder.access.exists():
        return False
    try:
        with FileLock(folder.lock, blocking=False):
            return False
    except Timeout:
        return True
