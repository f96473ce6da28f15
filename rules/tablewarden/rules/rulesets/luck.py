"""Luck: two rerolls a game session, the second of which hands the GM a Fate Point."""

from collections.abc import Iterable

from pydantic import Field

from tablewarden.rules import rolls
from tablewarden.rules.command import CharacterCommand, Command
from tablewarden.rules.model import D20, Scene, Setting
from tablewarden.rules.proposals import Proposal
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import Gauge, Ruleset, gauge
from tablewarden.rules.sheets import Currency, Sheet, TableSheet
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Amount, Id
from tablewarden.rules.words import several

LUCK_ROLLS = Currency(
    "luck_rolls", "Luck Rolls", lambda s: s.free + s.fate, shared=True, fields=("free", "fate")
)
FATE_POINTS = Currency("fate_points", "Fate Points", lambda table: table.fate_points, shared=True)


class LuckSheet(Sheet, record="luck"):
    currencies = (LUCK_ROLLS,)

    free: bool = Field(True, title="Free reroll unused")
    fate: bool = Field(True, title="Fate reroll unused")


class LuckTable(TableSheet, record="luck.table"):
    currencies = (FATE_POINTS,)

    fate_points: Amount = Field(0, title="The GM’s Fate Points")


class LuckOptions(Setting, record="luck.options"):
    fate_resets: bool = Field(False, title="Fate Points end with the game session")


class Free(CharacterCommand, do="luck.free", may="player", label="Luck reroll"):
    roll: Id

    def apply(self, tx: Transaction) -> None:
        tx.price = "free"
        sheet, name = luck.sheet(tx, self.who), tx.name(self.who)
        if not sheet.free:
            raise Refusal("insufficient", f"{name} has used this session’s free Luck Roll.")
        tx.change(sheet, cause="the free reroll", free=False)
        roll = rolls.to_spend_on(tx, self.roll, self.who, luck.name)
        rolls.reroll(tx, roll, f"{name} used the free Luck Roll to reroll")


class Fate(CharacterCommand, do="luck.fate", may="player", label="Fate reroll"):
    roll: Id

    def apply(self, tx: Transaction) -> None:
        tx.price = "GM gains a Fate Point"
        sheet, name, table = luck.sheet(tx, self.who), tx.name(self.who), tx.the(LuckTable)
        if not sheet.fate:
            raise Refusal("insufficient", f"{name} has used both of this session’s Luck Rolls.")
        if sheet.free:
            raise Refusal("not_allowed", f"{name} must use the free Luck Roll first.")
        tx.change(sheet, cause="the Fate reroll", fate=False)
        tx.change(table, cause="a Fate reroll", fate_points=table.fate_points + 1)
        roll = rolls.to_spend_on(tx, self.roll, self.who, luck.name)
        rolls.reroll(tx, roll, f"{name} gave the GM a Fate Point to reroll")


class GmReroll(Command, do="luck.gm_reroll", label="GM’s reroll"):
    """Any d20 roll of this scene, once, even one that is closed to its character."""

    roll: Id

    def apply(self, tx: Transaction) -> None:
        tx.price = "1 Fate Point"
        table, roll = tx.the(LuckTable), tx.the(D20, self.roll)
        if not table.fate_points:
            raise Refusal("insufficient", "That costs 1 Fate Point, and the GM has 0.")
        rolls.check_is_shown(roll)
        if roll.gm_rerolled:
            raise Refusal("duplicate", "A Fate Point has already rerolled that roll.")
        if roll.scene != tx.the(Scene).number and not tx.force:
            raise Refusal("stale_roll", "That roll is from an earlier scene.")
        tx.change(table, cause="a reroll", fate_points=table.fate_points - 1)
        again = rolls.roll_again(tx, roll, gm_rerolled=True)
        rolls.tell(tx, "The GM spent a Fate Point to reroll", roll, again, by_gm=True)


class Luck(Ruleset[LuckSheet]):
    name = "luck"
    label = "Luck"
    game = "AoD4"
    summary = "Two rerolls each game session. The second gives the GM a Fate Point."
    Sheet = LuckSheet
    Table = LuckTable
    Options = LuckOptions

    def session_started(self, tx: Transaction) -> None:
        """Even the absent are renewed."""
        for sheet in self.sheets(tx):
            if tx.character(sheet.id).status == "active":
                tx.change(sheet, cause="the game session", free=True, fate=True)
        tx.say("", "Luck Rolls are renewed")

    def session_ended(self, tx: Transaction) -> None:
        table = tx.the(LuckTable)
        if tx.the(LuckOptions).fate_resets and table.fate_points:
            tx.change(table, cause="the session’s end", flow="expired", fate_points=0)
            ended = f"The GM’s {several(table.fate_points, 'Fate Point')} ended"
            tx.say_balance(FATE_POINTS, "", ended)

    def gauges(self, tx: Transaction, sheet: LuckSheet) -> Iterable[Gauge]:
        warning = ["The next gives the GM a Fate Point"] if sheet.fate and not sheet.free else []
        yield gauge(LUCK_ROLLS, sheet, 2, *warning)

    def table_gauges(self, tx: Transaction) -> Iterable[Gauge]:
        yield gauge(FATE_POINTS, tx.the(LuckTable))

    def spend_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        if sheet := tx.get(LuckSheet, roll.who):
            yield Proposal((Free if sheet.free else Fate)(who=roll.who, roll=roll.id))

    def scene_offers(self, tx: Transaction, roll: D20) -> Iterable[Proposal]:
        if tx.the(LuckTable).fate_points and not roll.gm_rerolled:
            yield Proposal(GmReroll(roll=roll.id))


luck = Luck()
