"""A view goes stale if a rule looks at a field that it did not name. Here such a look fails."""

import pytest

from tablewarden.rules import MEMBER_FIELDS, Transaction


class UnnamedFieldError(BaseException):
    """No `Exception`, so that neither a view nor `getattr` with a default can contain it."""


class Named:
    """A record, of which only some fields may be looked at."""

    def __init__(self, record, fields):
        self._record, self._fields = record, {"id", *fields}

    @property
    def __class__(self):
        return type(self._record)

    def __getattr__(self, name):
        kind = type(self._record)
        if name in kind.model_fields and name not in self._fields:
            raise UnnamedFieldError(f"{kind.__name__}.{name} is not among {sorted(self._fields)}")
        attribute = getattr(kind, name, None)
        if hasattr(attribute, "__get__"):  # A property or a method is held to the same fields.
            return attribute.__get__(self)
        return getattr(self._record, name)


@pytest.fixture
def only_named_fields(monkeypatch):
    """While a view is drawn."""
    get, find_member, members = Transaction.get, Transaction.find_member, Transaction.members

    def named(tx, record, fields):
        return Named(record, fields) if tx.memo and record and fields else record

    def strict_get(tx, kind, id, *only):
        return named(tx, get(tx, kind, id, *only), only)

    def strict_find_member(tx, who):
        return named(tx, find_member(tx, who), MEMBER_FIELDS)

    def strict_members(tx, field, value):
        return [named(tx, member, MEMBER_FIELDS) for member in members(tx, field, value)]

    monkeypatch.setattr(Transaction, "get", strict_get)
    monkeypatch.setattr(Transaction, "find_member", strict_find_member)
    monkeypatch.setattr(Transaction, "members", strict_members)
