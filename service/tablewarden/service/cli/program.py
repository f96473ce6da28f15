"""The packaged program. A double click runs `start`, and arguments give the usual command line."""

import os
import subprocess
import sys

from tablewarden.service import cli


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "darwin" and not arguments:
        # Finder does not start an application that is still running, so this one ends at once.
        fresh = os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}
        subprocess.Popen([sys.executable, "start"], env=fresh, start_new_session=True)
    else:
        cli.main(arguments or ["start"], prog_name="tablewarden")


if __name__ == "__main__":
    main()
