"""What can be checked of `docker/` without an engine."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.harness import ServiceProcess
from tests.install.project import ROOT, run


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_the_compose_file_is_valid_and_needs_the_public_address():
    config = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "--profile=foundry", "config"]
    url = "https://example.com/tablewarden"

    assert f"TABLEWARDEN_URL: {url}" in run(*config, env=os.environ | {"TABLEWARDEN_URL": url})
    assert "Set it to an address" in subprocess.run(config, capture_output=True, text=True).stderr


def test_compose_publishes_ports_on_loopback_alone():
    published = re.findall(r"- (\S*\d+:\d+)", (ROOT / "docker/compose.yaml").read_text())

    assert published == ["127.0.0.1:30110:30110", "127.0.0.1:30000:30000"]


def test_the_health_check_passes_only_while_the_service_runs(tmp_path):
    check = re.search(
        r"HEALTHCHECK.*?CMD (\[.*?\])\n", (ROOT / "docker/Dockerfile").read_text(), re.S
    )
    command = [sys.executable, *json.loads(check[1])[1:]]
    with ServiceProcess(tmp_path) as service:
        settings = os.environ | {"TABLEWARDEN_PORT": str(service.port)}
        run(*command, env=settings)

    assert subprocess.run(command, env=settings, capture_output=True).returncode == 1
