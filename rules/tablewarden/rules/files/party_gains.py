"""A gain that several characters get at once is told in one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tablewarden.rules.events import Marked, Said
from tablewarden.rules.pools import Pool
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import for_cause, series


@dataclass
class PartyGain:
    tx: Transaction
    takers: dict[tuple[Pool, int, int, str], list[str]] = field(default_factory=dict)
    """By pool, lasting points, temporary points and cause."""

    def give(self, pool: Pool, who: str, points: int, cause: str) -> None:
        """A secret balance, and a loss to the cap, still get the pool's own sentence."""
        tx = self.tx
        is_public = pool.holder == "pc" and tx.is_public(pool.currency, who)
        had = len(pool.deadlines(tx, who))
        lasting = pool.gain(tx, who, points, cause, quiet=is_public)
        temporary = len(pool.deadlines(tx, who)) - had
        if is_public and lasting + temporary == points:
            self.takers.setdefault((pool, lasting, temporary, cause), []).append(who)

    def tell(self) -> None:
        tx = self.tx
        for (pool, lasting, temporary, cause), takers in self.takers.items():
            amounts = {pool.words(lasting): lasting, pool.temporary_words(temporary): temporary}
            points = Marked(text=series(words for words, n in amounts.items() if n), role="gain")
            gained = " gained ", points, for_cause(cause)
            if len(takers) == 1:
                pool.say(tx, takers[0], tx.named(takers[0]), *gained)
            else:
                told = f"{series(sorted(map(tx.name, takers)))} each", *gained
                party, currency = tuple(takers), pool.currency.name
                tx.emit(Said(event="said", phrases=told, chat=True, party=party, currency=currency))


@contextmanager
def party_gain(tx: Transaction) -> Iterator[PartyGain]:
    gain = PartyGain(tx)
    yield gain
    gain.tell()
