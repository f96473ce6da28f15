"""Runs `tablewarden demo` as a process of its own."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.harness import PROGRAM


class Demo(NamedTuple):
    data: Path
    link: str
    address: str
    tables: list[str]


@contextmanager
def running_demo(data):
    command = [PROGRAM, "demo", "--port", "0", "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            link = next(line.strip() for line in process.stdout if "/#" in line)
            yield Demo(data, link, link.partition("/#")[0], re.findall(r"&(\w+)=", link))
        finally:
            process.terminate()
