"""A spend with its payer, target and amounts worked out, and the words for it."""

from typing import NamedTuple

from tablewarden.rules.events import Phrase
from tablewarden.rules.file_sections import SpendSection
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.model import Payment, Purchase
from tablewarden.rules.phrases import phrased, stressed
from tablewarden.rules.pools import Pool
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.words import capitalised, filled, titled


class Plan(NamedTuple):
    rules: FileBalances
    id: str
    spend: SpendSection
    pool: Pool
    payer: str
    """`TABLE` for the GM."""
    target: str
    amounts: dict[str, int]
    """By the path of their keys, as they are before anything is paid."""

    @property
    def cost(self) -> int:
        return max(0, self.amounts["cost"])

    @property
    def name(self) -> str:
        return name_of(self.id, self.spend, self.amounts.get("add"))

    @property
    def dice(self) -> str:
        return str(self.spend.add) if self.spend.add and self.spend.add.dice else ""

    def is_by_npc(self, tx: Transaction) -> bool:
        return bool(self.payer) and tx.member(self.payer).kind == "npc"

    def purchase(self, tx: Transaction) -> Purchase:
        spend, source, icon = self.spend, self.name, self.pool.currency.icon
        if self.is_by_npc(tx):
            source, icon = "Bonus", ""  # Players learn nothing of an NPC's pools.
        elif self.id == "reroll" or spend.name == "{add}":
            source = capitalised(self.pool.one)
        return Purchase(
            ruleset=self.rules.name,
            spend=self.id,
            name=self.name,
            source=source,
            icon=icon,
            add=self.amounts.get("add", 0),
            reroll=bool(spend.reroll),
            exclusive=spend.exclusive,
            risky=spend.risk is not None,
        )

    def words(self, tx: Transaction, payment: Payment) -> dict[str, str]:
        """What its sentences may name. A price that is worked out from a secret balance is not."""
        pool = self.pool
        tells_balance = not self.spend.cost.names.isdisjoint(self.rules.by_id)
        is_secret = tells_balance and not tx.is_public(pool.currency, pool.holder_of(self.payer))
        return {
            "who": tx.payer_name(self.payer),
            "price": pool.many if is_secret else pool.words(payment.points),
            "name": self.name,
            "target": tx.name(self.target) if self.target else "",
        }

    def say(self, tx: Transaction, who: str, template: str, payment: Payment, **more: str) -> None:
        words = self.words(tx, payment) | more
        values: dict[str, Phrase] = {
            **words,
            "who": tx.named(self.payer),
            "price": stressed(words["price"]),
        }
        if self.target:
            values["target"] = tx.named(self.target)
        # Players learn nothing of an NPC's pools from a card about someone else.
        is_hidden = self.is_by_npc(tx) and who != self.payer
        about = None if is_hidden else self.pool.currency
        tx.say(who, *phrased(template, **values), about=about)

    def announce(self, tx: Transaction, payment: Payment, end: str = "") -> None:
        template = self.spend.says or "{who} spent {price} on {name}"
        self.say(tx, self.payer, template + end, payment)


def name_of(id: str, spend: SpendSection, added: int | None = None, template: str = "") -> str:
    """A name may show what the spend adds, so that it stays right when that number is edited."""
    add = str(spend.add if added is None or (spend.add and spend.add.dice) else added)
    signed = add if add.startswith(("+", "-")) else f"+{add}"
    return filled(template or spend.name, add=signed) or titled(id)
