"""What `tablewarden read-message` prints."""

import json

from click.testing import CliRunner

from tablewarden.service.cli.read_message import read_message
from tests.systems import messages as m

MIXED = m.message(
    m.roll(m.thrown(iter([2, 5, 1, 6]), 4, 6, ["kh3"])),
    m.roll(m.thrown(iter([8, 2, 18]), 3, 20, ["kh", "min10"]), 5),
    m.roll(m.pool(m.roll(m.die(7, sides=8)), m.roll(m.die(4, sides=6))), kind="DamageRoll"),
    flavor="Leap",
)


def printed(*options):
    return CliRunner().invoke(read_message, ["-", *options], input=json.dumps(MIXED)).stdout


def test_the_json_lists_only_d20_tests():
    assert json.loads(printed("--json")) == [
        {
            "index": 0,
            "label": "Leap",
            "faces": [8, 18],
            "mode": "advantage",
            "d20": 18,
            "total": 23,
            "dc": None,
            "initiative": False,
            "least": 10,
            "most": 20,
            "reroll": False,
            "kind": "check",
        }
    ]


def test_the_text_lists_other_rolls_too():
    assert printed().splitlines() == [
        "Leap: d20 18 (advantage: 8, 18), total 23 (kind: check)",
        "Leap: 3d6 (2, 5, 6), total 13 (kind: check) Tablewarden cannot throw 4d6kh3 again.",
        "Leap: the best of 1d8 (7) and 1d6 (4), total 7 (kind: damage)",
    ]
