"""Memoisation for views: a result is kept from one state to the next while what it read holds.

A result depends on records, and on the values of the memoised functions that it called. If such a
function gives the same value again, its callers are not run. So a balance that falls from 3 to 2
has one function ask whether 1 point can be paid, and checks none of the spends that cost 1.
"""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar, TypeVarTuple, cast

from tablewarden.rules.model import RulesetFile, TableSettings
from tablewarden.rules.reads import ALL, outdated_reads
from tablewarden.rules.refusals import Reason, Refusal
from tablewarden.rules.state import State
from tablewarden.rules.transaction import Transaction

T = TypeVar("T")
K = TypeVar("K")
Args = TypeVarTuple("Args")

Call = tuple[Hashable, ...]
"""A memoised function, and its arguments after the transaction."""

_RULEBOOK_READS = ((TableSettings.record, ""), (RulesetFile.record, ALL))
"""Every result depends on these, so none lists them."""


class _Refused(NamedTuple):
    """The value of a function that raised a plain `Refusal`."""

    reason: Reason
    message: str


@dataclass(slots=True, eq=False)
class Computed(Generic[T]):
    """Reads are kept as their hashes, at a tenth of the size. A collision only repeats work."""

    value: T
    call: Call
    reads: Sequence[int]
    scope: Sequence[int]
    """Its reads and those of its inputs."""
    inputs: tuple["Computed[Any]", ...] = ()
    """The results of the memoised functions that it called, in order."""
    faults: frozenset[str] = frozenset()
    """The parts that `Transaction.contain` left out, of it or of its inputs."""

    def take_inputs(self, inputs: Iterable["Computed[Any]"]) -> None:
        self.inputs, scope = tuple(inputs), set(self.reads)
        for each in self.inputs:
            scope.update(each.scope)
            if each.faults:
                self.faults |= each.faults
        self.scope = array("q", scope)


class Memo:
    """Works out results for one state, reusing those that held in the state before it."""

    def __init__(self, tx: Transaction, previous: State) -> None:
        self._tx, self.state = tx, tx.state
        self.outdated = outdated_reads(previous, tx.state)
        self._is_untouched = set(map(hash, self.outdated)).isdisjoint
        self.errors: dict[str, Exception] = {}
        """By the part that each spoilt. No result holds one, since its traceback holds a state."""
        self._has_new_rules = not self.outdated.isdisjoint(_RULEBOOK_READS)
        self._current: dict[Call, Computed[Any] | None] = {}
        self._previous: dict[Call, Computed[Any]] = {}

    def suspects(self, results: Mapping[K, Computed[Any]]) -> list[K]:
        """Those with a change in their scope. Of each, `holds` decides."""
        if self._has_new_rules:
            return list(results)
        return [key for key, result in results.items() if not self._is_untouched(result.scope)]

    def holds(self, result: Computed[Any]) -> bool:
        """Whether a result of the previous state is right for this one too."""
        if self._has_new_rules:
            return False
        if self._is_untouched(result.scope):
            return True
        for each in result.inputs:  # A result that is worked out again may still reuse these.
            self._previous[each.call] = each
        if result.faults or not self._is_untouched(result.reads):
            return False
        inputs = []
        for old in result.inputs:
            new = self.result_of(old.call)
            if new is None or (new is not old and (new.faults or new.value != old.value)):
                return False
            inputs.append(new)
        result.take_inputs(inputs)
        return True

    def run(self, function: Callable[[Transaction, *Args], T], *args: *Args) -> Computed[T]:
        tx = self._tx.recording(self)
        return self._computed(tx, function(tx, *args))

    def _computed(self, tx: Transaction, value: T, call: Call = ()) -> Computed[T]:
        reads = array("q", map(hash, tx.reads))
        result = Computed(value, call, reads, scope=reads)
        if tx.faults:
            result.faults = frozenset(tx.faults)
            self.errors |= tx.faults
        if tx.inputs:
            result.take_inputs(tx.inputs)
        return result

    def result_of(self, call: Call) -> Computed[Any] | None:
        """None if the function raised anything but a plain `Refusal`."""
        if call in self._current:
            return self._current[call]
        result = self._previous.get(call)
        if result is None or not self.holds(result):
            result = self._attempt(call)
        self._current[call] = result
        return result

    def _attempt(self, call: Call) -> Computed[Any] | None:
        function, *args = cast(Any, call)
        tx = self._tx.recording(self)
        try:
            value = function(tx, *args)
        except Exception as error:
            if type(error) is not Refusal:
                return None  # Its caller runs it again, and so gets the error with its traceback.
            value = _Refused(error.reason, error.message)
        return self._computed(tx, value, call)


def memoised(function: Callable[[Transaction, *Args], T]) -> Callable[[Transaction, *Args], T]:
    """For a function of the state and its hashable arguments alone: not of `tx.by` or `tx.force`.

    Outside a view, and in a trial that has changed the state, it is simply called.
    """

    @wraps(function)
    def call(tx: Transaction, *args: *Args) -> T:
        memo = tx.memo
        result = memo.result_of((function, *args)) if memo and memo.state is tx.state else None
        if result is None:
            return function(tx, *args)
        tx.inputs[result] = None
        if type(result.value) is _Refused:
            raise Refusal(*result.value)
        value: T = result.value
        return value

    return call
