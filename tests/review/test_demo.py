import json
import subprocess
import sys

from tests.harness import tablewarden
from tests.review.demo import running_demo
from tests.rules.shipped import RULESETS


def test_the_demo_leaves_sound_tables_of_every_ruleset_and_makes_them_once(tmp_path):
    with running_demo(tmp_path) as first:
        pass
    with running_demo(tmp_path) as again:
        link = tablewarden("console", "--data", tmp_path, "--url", again.address, check=True).stdout

    listed = json.loads(tablewarden("tables", "--data", tmp_path, "--json").stdout)
    assert first.tables == again.tables and {row["id"] for row in listed} == set(first.tables)
    assert f"{again.address}/#" in link and all(table in link for table in first.tables)
    assert tablewarden("verify", "--data", tmp_path).returncode == 0
    played = set()
    for table in first.tables:
        export = ("export", "--data", tmp_path, "--table", table, "--format", "json")
        chapters = json.loads(tablewarden(*export, "--audience", "gm").stdout)["chapters"]
        assert len({chapter["start"][:10] for chapter in chapters if chapter["session"]}) > 1
        played |= {entry["ruleset"] for chapter in chapters for entry in chapter["entries"]}
    assert played >= {ruleset.label for ruleset in RULESETS.values()}


def test_a_service_that_only_plays_loads_neither_jinja_nor_the_reader():
    script = "import sys, tablewarden.service.websocket.connection; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"jinja2", "tablewarden.service.review.reader"} & set(loaded)
