"""The published schema and the module both follow the protocol's definition.

After changing the protocol, run `python -m tests.test_protocol` to publish it again.
"""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

from tablewarden.service.assets import MODULE
from tablewarden.service.protocol import PROTOCOL
from tablewarden.service.protocol.inbound import Inbound
from tablewarden.service.protocol.outbound import Outbound
from tablewarden.service.protocol.setup import SetupForm
from tests.install.project import ROOT, run

PUBLISHED = ROOT / "docs/protocol.schema.json"
ROOTS = {"Inbound": Inbound, "Outbound": Outbound, "SetupForm": SetupForm}


def schema():
    roots, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(root)) for name, root in ROOTS.items()]
    )
    frames = {name: roots[name, "validation"] for name in ("Inbound", "Outbound")}
    return {
        "$schema": Draft202012Validator.META_SCHEMA["$id"],
        "title": f"Tablewarden link protocol {PROTOCOL}",
        "oneOf": [{"$ref": f"#/$defs/{name}"} for name in frames],
        "$defs": frames | shared["$defs"],
    }


def test_the_published_schema_is_current():
    assert json.loads(PUBLISHED.read_bytes()) == schema(), "Run python -m tests.test_protocol"


@pytest.mark.parametrize(
    ("frame", "valid"),
    [
        ({"type": "command", "id": "1", "command": {"do": "session.start"}}, True),
        ({"type": "answer", "id": "1", "result": "ok"}, True),
        ({"type": "command", "id": "1"}, False),
        ({"type": "shout"}, False),
    ],
)
def test_the_schema_tells_a_frame_from_a_mistake(frame, valid):
    assert Draft202012Validator(schema()).is_valid(frame) == valid


def test_the_module_speaks_this_version():
    source = (MODULE / "link/connection.js").read_text("utf-8")

    assert re.findall(r"export const PROTOCOL = (\d+);", source) == [str(PROTOCOL)]


def typescript(node):
    """A schema as a type. The service sends every field, so none is optional."""
    match node:
        case {"$ref": path}:
            return path.removeprefix("#/$defs/")
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"anyOf": choices} | {"oneOf": choices}:
            return " | ".join(map(typescript, choices))
        case {"properties": fields}:
            return "{" + "; ".join(f"{name}: {typescript(fields[name])}" for name in fields) + "}"
        case {"type": "object"}:
            return f"Record<string, {typescript(node.get('additionalProperties'))}>"
        case {"type": "array"}:
            return f"({typescript(node.get('items'))})[]"
        case {"type": simple}:
            return simple.replace("integer", "number")
    return "unknown"


def test_the_modules_types_fit_the_schema(tmp_path):
    """What the service sends must be what the module expects, and the other way round."""
    fits = {
        "Outbound": "module.Frame",
        "SetupForm": "module.SetupForm",
        "module.User": "User",
        "Required<module.ActorFact>": "Actor",
        "Omit<module.MessageFact, 'actor'>": "Pick<Message, 'message' | 'hidden' | 'targets'>",
        "Required<module.CombatFact>": "Omit<Combat, 'type'>",
    }
    lines = [
        'import type * as module from "./protocol";',
        *(f"type {name} = {typescript(node)};" for name, node in schema()["$defs"].items()),
        *(f"(value: {given}): {wanted} => value;" for given, wanted in fits.items()),
    ]
    (tmp_path / "protocol.d.ts").write_bytes((MODULE / "protocol.d.ts").read_bytes())
    (tmp_path / "fit.ts").write_text("\n".join(lines))

    tsc = ROOT / "node_modules/.bin/tsc"
    assert run(tsc, "--strict", "--noEmit", "--lib", "es2022", "fit.ts", cwd=tmp_path) == ""


if __name__ == "__main__":
    PUBLISHED.write_text(json.dumps(schema(), indent=1) + "\n", newline="\n")
