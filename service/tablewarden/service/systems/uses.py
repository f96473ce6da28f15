"""Counts of daily spells and abilities, from which Recall gives one back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tablewarden.service.protocol.world import Actor, Json
from tablewarden.service.systems.documents import integer
from tablewarden.service.systems.readings import Use


@dataclass(frozen=True)
class Counter:
    path: str
    max_path: str | None
    """None where the path counts the uses spent, not those left."""
    item_types: tuple[str, ...] = ()
    """Empty where the count is on the actor."""
    label: str = "{name}"
    applies: Callable[[Json], bool] = lambda _: True
    needs: tuple[str, ...] = ()
    """The other paths that `applies` reads."""

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *filter(None, [self.max_path]), *self.needs)

    def spent(self, actor: Actor) -> Iterator[Use]:
        items = [item for item in actor.items if item.type in self.item_types]
        for holder in items if self.item_types else [actor]:
            if self._is_spent(holder.values) and self.applies(holder.values):
                yield Use(
                    id=f"{holder.uuid.rpartition('.')[2]}:{self.path}",
                    label=self.label.format(name=holder.name),
                    document=holder.uuid,
                    path=self.path,
                    amount=1 if self.max_path else -1,
                    floor=0,
                    ceiling_path=self.max_path,
                )

    def _is_spent(self, values: Json) -> bool:
        count = integer(values.get(self.path))
        if count is None:
            return False
        return count < (integer(values.get(self.max_path)) or 0) if self.max_path else count > 0


def remaining(
    base: str,
    item_types: tuple[str, ...] = (),
    *,
    label: str = "{name}",
    when: tuple[str, object] | None = None,
) -> Counter:
    """The usual shape: `value` of `max` left, perhaps only when another path has a given value."""
    return Counter(
        f"{base}.value",
        f"{base}.max",
        item_types,
        label,
        applies=lambda values: when is None or values.get(when[0]) == when[1],
        needs=when[:1] if when else (),
    )
