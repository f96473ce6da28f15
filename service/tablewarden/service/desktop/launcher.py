"""A launch either becomes the service, or opens the page of the launch that did."""

import asyncio
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import structlog
from filelock import FileLock, Timeout

from tablewarden.service import server
from tablewarden.service.app import create_app
from tablewarden.service.desktop import page, pairing, running, sign_in
from tablewarden.service.desktop.browser import open_in_browser
from tablewarden.service.desktop.desktop import Desktop, is_newer, log_file
from tablewarden.service.desktop.failure import StartError
from tablewarden.service.desktop.login import LoginError, login_item
from tablewarden.service.logs import configure_logs
from tablewarden.service.service import Settings
from tablewarden.service.storage.access import Access
from tablewarden.service.storage.folder import Folder
from tablewarden.service.storage.sqlite import StorageError

ROUTES = [*sign_in.routes, *page.routes, *pairing.routes]
PATIENCE_SECONDS = 30
"""How long another launch may take to start answering, or to stop."""
AGAIN = "Then start Tablewarden again."

log = structlog.get_logger()


@dataclass(frozen=True)
class Launcher:
    data: Path
    host: str
    port: int
    foundry_data: Path | None
    options: list[str]
    """What a start at login needs on its command line, to be like this one."""
    opens: bool
    at_login: bool

    def launch(self) -> None:
        """Raises `StartError`, whatever the cause."""
        try:
            self._serve_or_join()
        except StartError:
            raise
        except Exception as error:
            if structlog.is_configured():
                log.error("failed to start", exc_info=error)
            raise self._explain(error) from error

    @property
    def _address_file(self) -> Path:
        return self.data / "start.address"

    def _serve_or_join(self) -> None:
        """The launch that holds the lock may be starting, stopping or failing, so this retries."""
        Folder(self.data).prepare()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(Timeout), FileLock(self.data / "start.lock", timeout=0.2):
                return self._serve()
            if self._join():
                return None
        raise StartError(
            "Tablewarden is running, but does not answer",
            f"Another copy has been using {self.data}, and has not answered for "
            f"{PATIENCE_SECONDS} seconds.",
            ["End it in your system’s task manager, or restart the computer.", AGAIN],
        )

    def _serve(self) -> None:
        self._address_file.unlink(missing_ok=True)  # A launch that was killed has left its own.
        configure_logs(log_file(self.data))
        with ExitStack() as stack:
            settings = Settings(self.data, self.host, self.port)
            service = stack.enter_context(server.sole_service(settings))
            stack.callback(self._address_file.unlink, missing_ok=True)
            desktop = Desktop(service, self.foundry_data, login_item(self.options))
            app = create_app(service)
            app[sign_in.DESKTOP] = desktop
            app.add_routes(ROUTES)

            async def announce(address: str) -> None:
                desktop.address = address
                log.info("started", address=address, version=service.version)
                await asyncio.to_thread(self._address_file.write_text, address)
                await asyncio.to_thread(self._invite, service.access, address)
                print("Quit on that page stops it, and so does Ctrl+C.")

            asyncio.run(server.serve_until(desktop.stop, app, announce))
            log.info("stopped")

    def _join(self) -> bool:
        """Whether the running launch is the one to use. An older version is asked to make way."""
        try:
            address = self._address_file.read_text()
        except (FileNotFoundError, PermissionError):  # Windows says the latter while it is deleted.
            return False
        if not (found := asyncio.run(running.version_at(address))):
            return False
        with closing(Access(Folder(self.data))) as access:
            if is_newer(version("tablewarden"), found):
                self._take_over(address, sign_in.new_ticket(access))
                return False
            self._invite(access, address)
        return True

    def _take_over(self, address: str, ticket: str) -> None:
        """Its start at login too, or the older version would be back tomorrow."""
        asyncio.run(running.ask_to_quit(address, ticket))
        login = login_item(self.options)
        if login.status() == "other":
            with suppress(LoginError, OSError):  # The page then says that another copy starts.
                login.turn_on()

    def _invite(self, access: Access, address: str) -> None:
        if self.at_login:
            return
        link = f"{address}/start#ticket={sign_in.new_ticket(access)}"
        print(f"Tablewarden is running. This link opens its start page, once:\n\n  {link}\n")
        if self.opens:
            open_in_browser(link)

    def _explain(self, error: Exception) -> StartError:
        match error:
            case server.FolderInUseError():
                return StartError(
                    "Tablewarden is already running in a terminal",
                    f"“tablewarden serve” is using {self.data}, and has no start page.",
                    [
                        "Press Ctrl+C in its window. If you made it start at login, undo that.",
                        f"{AGAIN} Your tables and pairings stay.",
                    ],
                )
            case server.HostError():
                cause = f"“{self.host}” is not an address of this computer."
                advice = "Leave --host out, or give 0.0.0.0 to listen on all of them."
                return StartError("A setting is wrong", cause, [advice])
            case server.PortError():
                return self._explain_port()
            case StorageError() | OSError():
                title = "Tablewarden cannot use its files"
                return StartError(title, str(error), [f"Its data folder is {self.data}.", AGAIN])
        return StartError(
            "Tablewarden hit a fault",
            f"{type(error).__name__}: {error}",
            [
                "Start it again. If this comes back, replace the program with a fresh copy.",
                f"When you report it, include {log_file(self.data)}.",
            ],
        )

    def _explain_port(self) -> StartError:
        title = f"Port {self.port} is in use"
        other = server.another_port(self.port)
        otherwise = (
            f"If you need both, run Tablewarden with “start --port {other}” after its name. "
            "On Windows, a shortcut to it can hold those words. "
            f"A world that is already paired needs the address localhost:{other} in its set-up."
        )
        if asyncio.run(running.version_at(f"http://127.0.0.1:{self.port}")):
            cause = "Another Tablewarden has it: a demo, another user’s, or one with other tables."
            return StartError(title, cause, [f"Quit that one. {AGAIN}", otherwise])
        cause = "Another program has the port that Tablewarden listens on, or has reserved it."
        remedy = f"Close that program, or restart the computer. {AGAIN}"
        return StartError(title, cause, [remedy, otherwise])
