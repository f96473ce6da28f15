"""Runs the real service as a process of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

PROGRAM = os.environ.get("TABLEWARDEN_TEST_PROGRAM") or str(
    Path(sys.executable).with_name("tablewarden")
)

# The command line with one change: dice come from a file while it has any, so that a test can
# choose them. The product has no such switch, since players must be able to trust its dice.
LOADED_DICE = """
import pathlib, sys
from tablewarden.service.tables import table
script, fair = pathlib.Path(sys.argv.pop(1)), table.secrets.choice
def choice(possible):
    faces = script.read_text().split() if script.exists() else []
    if not faces or not isinstance(possible, range):
        return fair(possible)
    script.write_text(" ".join(faces[1:]))
    return int(faces[0])
table.secrets.choice = choice
from tablewarden.service.cli import main
main()
"""


def tablewarden(*arguments, **options):
    """Runs a command to its end."""
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


class ServiceProcess:
    """`tablewarden serve` on loopback. It comes back on the same port when started again."""

    def __init__(self, folder, *arguments, loaded_dice=False, prelude=""):
        """With `loaded_dice`, `prelude` is Python that runs before the service starts."""
        folder.mkdir(parents=True, exist_ok=True)
        self.data, self.port, self.process = folder / "data", 0, None
        self._arguments, self._log, self._dice = arguments, folder / "service.log", folder / "dice"
        self._program = [PROGRAM]
        if loaded_dice:
            python = Path(PROGRAM).resolve().with_name("python")
            self._program = [str(python), "-c", prelude + LOADED_DICE, str(self._dice)]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def start(self):
        """Returns once it answers. `code` is then the pairing code that it printed."""
        serve = ["serve", "--data", self.data, "--port", self.port, *self._arguments]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._program, *map(str, serve)], stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.greeting = ""
        for line in self.process.stdout:
            self.greeting += line
            if "Ctrl+C" in line:
                break
        else:
            raise RuntimeError(f"The service did not start:\n{self._log.read_text()}")
        self.port = self.port or int(re.search(r"running at \S+:(\d+)", self.greeting)[1])
        self.code = re.search(r"Pairing code: (\S+)", self.greeting)[1]
        return self

    def stop(self):
        self._end(subprocess.Popen.terminate)

    def kill(self):
        self._end(subprocess.Popen.kill)

    def _end(self, signal):
        if self.process and self.process.poll() is None:
            signal(self.process)
            self.process.communicate(timeout=20)

    def new_code(self, *arguments):
        printed = tablewarden("pair", "--data", self.data, *arguments, check=True).stdout
        return re.search(r"Pairing code: (\S+)", printed)[1]

    def load_dice(self, *faces):
        """The next faces that the service rolls. Needs `loaded_dice=True`."""
        self._dice.write_text(" ".join(map(str, faces)))

    def logs(self):
        lines = self._log.read_text().splitlines()
        return [json.loads(line) if line.startswith("{") else {"event": line} for line in lines]
