"""What a rule has read of a state, and which of those reads a later state has outdated."""

from collections.abc import Iterable

from tablewarden.rules.model import Character, Member
from tablewarden.rules.record import Record
from tablewarden.rules.state import State

Read = tuple[object, ...]
"""One of these:

- `(kind, id)`: a record, or its absence;
- `(kind, id, field)`: one field of it;
- `(kind, ALL)`: every record of a kind;
- `(kind, ALL, field, value)`: those that have a value in one of their kind's `indexed` fields.
"""

ALL = None
"""Stands where an id would. It is no string, since a program may choose any as an id."""
MEMBER = "member"
"""Stands for a kind, where only the fields of a `Member` were read of a character."""

MEMBER_FIELDS = frozenset(Member.model_fields)


def outdated_reads(old: State, new: State) -> set[Read]:
    """States share the records that did not change, so this compares no others."""
    outdated: set[Read] = set()
    for kind in old.records.keys() | new.records.keys():
        before, after = old.records.get(kind, {}), new.records.get(kind, {})
        if before is not after:
            ids = [id for id, record in after.items() if before.get(id) is not record]
            for id in (*ids, *(before.keys() - after.keys())):
                outdated.update(_reads_of_change(kind, id, before.get(id), after.get(id)))
    return outdated


def changes_a_member(kind: str, fields: Iterable[str]) -> bool:
    return kind == Character.record and not MEMBER_FIELDS.isdisjoint(fields)


def _reads_of_change(kind: str, id: str, old: Record | None, new: Record | None) -> list[Read]:
    versions = [record for record in (old, new) if record is not None]
    fields = list(versions[0].__dict__)
    if old is not None and new is not None:
        was, now = old.__dict__, new.__dict__
        fields = [name for name in fields if was[name] is not now[name] and was[name] != now[name]]
    reads: list[Read] = [(kind, id, name) for name in fields]

    values = {(name, getattr(record, name)) for record in versions for name in record.indexed}
    for read_as in (kind, MEMBER) if changes_a_member(kind, fields) else (kind,):
        reads += [(read_as, id), (read_as, ALL), *[(read_as, ALL, *each) for each in values]]
    return reads
