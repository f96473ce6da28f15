"""The meters and offers that a ruleset file's pools, spends and bargains get."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

from tablewarden.rules import rolls
from tablewarden.rules.display import Choice
from tablewarden.rules.file_sections import SpendSection
from tablewarden.rules.files.awards import Award, AwardParty, Bargain, Give
from tablewarden.rules.files.balances import FileBalances
from tablewarden.rules.files.effects import EFFECTS
from tablewarden.rules.files.gains import has_room
from tablewarden.rules.files.plans import name_of
from tablewarden.rules.files.spends import Spend
from tablewarden.rules.formulas import FormulaError
from tablewarden.rules.icons import suggested_icon
from tablewarden.rules.model import Member, Roll
from tablewarden.rules.pools import Pool, has_points
from tablewarden.rules.proposals import Proposal
from tablewarden.rules.ruleset import Gauge, gauge
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT
from tablewarden.rules.words import titled

MOST_HELPERS = 24
"""Allies who are offered aid on one roll. Each adds buttons to its card."""


class Awarded(NamedTuple):
    """A pool that people hand points to."""

    pool: Pool
    a_point: str
    fields: dict[str, Any]
    """Those of an award that name the pool, and its first reason."""
    choices: dict[str, list[Choice]]
    """Of the reason, if the pool lists any."""


class Buttons:
    """What follows from the file alone is worked out here once, since each redraw needs it."""

    def __init__(self, rules: FileBalances) -> None:
        self._rules, self._spends = rules, rules.definition.spend
        spends = self._spends.values()
        self._with_successor = {rules.pool(s.only_when_empty) for s in spends if s.only_when_empty}
        self._has_aid = any(spend.timing == "after" and spend.target != "self" for spend in spends)
        self._has_gm_spends = any(rules.pool(spend.pool).holder == "gm" for spend in spends)
        self._awarded = list(_awarded(rules))
        self._shortcuts = dict(_shortcuts(rules))

    def gauges(self, tx: Transaction, who: str) -> Iterator[Gauge]:
        rules = self._rules
        for currency in rules.currencies_of(who):
            if pools := rules.pools_with(currency):
                caps = [cap for pool in pools if (cap := rules.cap(tx, pool, who)) is not None]
                details = [detail for pool in pools for detail in pool.details(tx, who)]
                details += [hint for pool in pools for hint in self._successor_hints(tx, pool, who)]
                most = sum(caps) if len(caps) == len(pools) else None
                yield gauge(tx, currency, who, most, *details)
            elif tx.balance(currency, who):
                owed = next(rules.by_id[id] for id, debt in rules.debts.items() if debt is currency)
                _, meter = gauge(tx, currency, who, None, f"The next {owed.many} gained pay it off")
                yield currency, meter.model_copy(update={"debt_of": owed.currency.name})

    def _successor_hints(self, tx: Transaction, pool: Pool, who: str) -> Iterator[str]:
        """The help of each spend from a pool that has taken the place of an empty one."""
        for spend in self._spends.values():
            is_successor = (
                spend.only_when_empty and spend.help and self._rules.pool(spend.pool) is pool
            )
            if is_successor and self._is_due(tx, spend, pool, who) and pool.balance(tx, who):
                yield spend.help

    # Spends

    def spends(self, tx: Transaction, who: str) -> Iterator[Proposal]:
        """A character's, or the GM's, spends that need no roll."""
        for id, spend in self._spendable(tx, who):
            proposal = self._proposal(tx, id, who)
            proposal.group, proposal.prominent = self._rules.group, spend.prominent
            has_target = spend.target != "self" if who else bool(spend.timing or spend.hp)
            if not has_target or spend.effect:
                yield from cast(Spend, proposal.command).proposals(tx, proposal)
            elif targets := _targets(tx, spend, who):
                free = next((each for each in targets if not rolls.armed(tx, each.id)), targets[0])
                yield _with_target(proposal, targets, free)

    def on_roll(self, tx: Transaction, roll: Roll) -> Iterator[Proposal]:
        """What its own character, and their allies, may spend on it."""
        for id, spend in self._spendable(tx, roll.who, roll):
            if spend.target in ("self", "any"):
                yield self._proposal(tx, id, roll.who, roll=roll.id)
        roller = tx.member(roll.who)
        if not self._has_aid or roller.kind == "npc" or not rolls.is_fresh(tx, roll):
            return
        for ally in [pc for pc in _allies(tx, roll.who) if pc.owners][:MOST_HELPERS]:
            for id, spend in self._spendable(tx, ally.id, roll):
                if spend.target == "other" or (spend.target != "self" and roller.is_active_pc):
                    aid = self._proposal(tx, id, ally.id, roll=roll.id, target=roll.who)
                    yield replace(aid, label=f"{aid.label} from {ally.name}", only="player")

    def gm_on_roll(self, tx: Transaction, roll: Roll) -> Iterator[Proposal]:
        """These are on every card of the scene, so they show only while they can be bought."""
        if not self._has_gm_spends:
            return
        taken = {each.spend for each in roll.taken if each.ruleset == self._rules.name}
        for id, spend in self._spendable(tx, TABLE, roll):
            can_pay = has_points(tx, self._rules.pool(spend.pool), TABLE) or spend.cost.source == 0
            if can_pay and (spend.again or id not in taken):
                yield self._proposal(tx, id, TABLE, roll=roll.id)

    def _spendable(
        self, tx: Transaction, who: str, roll: Roll | None = None
    ) -> Iterator[tuple[str, SpendSection]]:
        """The spends that a character, or the GM, could make: on a roll, or else by themselves."""
        may_pay = {"pc": False, "party": False, "gm": not who}
        if who:
            character = tx.member(who)
            may_pay["pc"] = character.has_sheets and self._rules.has_sheet(tx, who)
            may_pay["party"] = character.kind == "pc"
        for id, spend in self._spends.items():
            if (spend.timing == "after") != bool(roll):
                continue
            pool, fits = self._rules.pool(spend.pool), not roll or roll.kind in spend.condition.kind
            if fits and may_pay[pool.holder] and self._is_due(tx, spend, pool, who):
                yield id, spend

    def _is_due(self, tx: Transaction, spend: SpendSection, pool: Pool, who: str) -> bool:
        """A spend with `only_when_empty` takes the place of the spends from that pool."""
        if spend.only_when_empty:
            return not has_points(tx, self._rules.pool(spend.only_when_empty), who)
        return pool not in self._with_successor or has_points(tx, pool, who)

    def _proposal(self, tx: Transaction, id: str, who: str, **fields: Any) -> Proposal:
        rules, spend = self._rules, self._spends[id]
        model = EFFECTS[spend.effect]
        fields[model.amount_field], added = 1, None
        with suppress(FormulaError):  # The spend's own check says what is wrong.
            if spend.suggest:
                suggested = rules.value(tx, who, spend.suggest)
                fields[model.amount_field] = min(max(1, suggested), MAX_COUNT)
            if spend.add and not spend.takes_amount:
                added = rules.value(tx, who, spend.add)
        kind = spend.choice if spend.command else ""
        verb = spend.command or id
        command = model(ruleset=rules.name, verb=verb, who=who or None, kind=kind, **fields)
        ask = ["amount"] if spend.takes_amount else []
        if spend.approval and not spend.timing:
            ask.append("note")
        label = name_of(id, spend, added, spend.button)
        proposal = Proposal(command, label, tuple(ask), hint=spend.help)
        proposal.icon = spend.icon or suggested_icon(spend)
        proposal.shortcut, proposal.worded_price = self._shortcuts.get(id, ""), bool(spend.price)
        return proposal

    # Awards, gifts and bargains

    def awards(self, tx: Transaction, who: str) -> Iterator[Proposal]:
        rules = self._rules
        for each in self._awarded:
            if each.pool.holder == "pc":
                yield from self._gifts(tx, each, who)
                asking = f"Ask for {each.a_point}"
                yield _award(each, who, asking, group=rules.group, only="player")
                yield _award(each, who, f"Award {each.a_point}", only="gm", prominent=True)
        for id, bargain in rules.definition.bargain.items():
            offer = Bargain(ruleset=rules.name, verb=id, who=who)
            yield Proposal(
                offer, ask=("note",), hint=bargain.help, group=rules.group, icon="handshake"
            )

    def _gifts(self, tx: Transaction, awarded: Awarded, who: str) -> Iterator[Proposal]:
        rules, pool = self._rules, awarded.pool
        may_give = rules.section(pool).gifts and tx.member(who).kind == "pc"
        if may_give and (allies := _allies(tx, who)):
            with_room = (pc for pc in allies if has_room(tx, rules, pool, pc.id))
            taker, named = next(with_room, allies[0]), awarded.fields["pool"]
            gift = Give(ruleset=rules.name, verb=Give.do, who=who, target=taker.id, pool=named)
            proposal = Proposal(gift, f"Give {awarded.a_point}", ("amount",), group=rules.group)
            proposal.icon = "gift"
            proposal.prominent = has_points(tx, pool, who)
            yield _with_target(proposal, allies, taker)

    def table_awards(self, tx: Transaction) -> Iterator[Proposal]:
        party, group = tx.party(), self._rules.group
        for each in self._awarded:
            if each.pool.holder == "party":
                yield _award(each, TABLE, f"Award {each.a_point}", only="gm", group=group)
            elif each.pool.holder == "pc" and party:
                ids, label = tuple(pc.id for pc in party), f"Award the party {each.a_point}"
                award = AwardParty(verb=AwardParty.do, party=ids, **each.fields)
                choices: dict[str, Any] = {"party": party, **each.choices}
                proposal = Proposal(award, label, tuple(choices), choices=choices, prominent=True)
                proposal.icon, proposal.pick = "users", "reason" if each.choices else ""
                yield proposal


def _shortcuts(rules: FileBalances) -> Iterator[tuple[str, str]]:
    """By id, for each spend on a roll. One that replaces another has that one's shortcut."""
    on_rolls = {id: s for id, s in rules.definition.spend.items() if s.timing == "after"}
    for id, spend in on_rolls.items():
        emptied = spend.only_when_empty and rules.pool(spend.only_when_empty)
        replaced = (
            other
            for other, first in on_rolls.items()
            if rules.pool(first.pool) is emptied and bool(first.reroll) == bool(spend.reroll)
        )
        yield id, f"{rules.name}.{next(replaced, id)}"


def _awarded(rules: FileBalances) -> Iterator[Awarded]:
    definition = rules.definition
    used = {definition.pool_id(spend.pool) for spend in definition.spend.values()}
    used |= {definition.pool_id(bargain.pool) for bargain in definition.bargain.values()}
    for pool in rules.pools:
        section = rules.section(pool)
        is_only_a_number = used and pool.id not in used  # Such as a refresh, which formulas name.
        if section.flag or (is_only_a_number and not (section.reasons or section.gifts)):
            continue
        fields = {"ruleset": rules.name, "pool": rules.id_if_needed(pool)}
        reasons = [Choice(value=reason, label=titled(reason)) for reason in section.reasons]
        if "other" in section.reasons:
            fields["reason"] = "other"
        elif reasons:
            reasons.append(Choice(value="", label="Something else"))
        yield Awarded(pool, rules.a_point(pool), fields, {"reason": reasons} if reasons else {})


def _award(awarded: Awarded, who: str, label: str, **placing: Any) -> Proposal:
    award = Award(verb=Award.do, who=who or None, **awarded.fields)
    ask = ("reason" if awarded.choices else "amount", "note")
    proposal = Proposal(award, label, ask, choices=awarded.choices, icon="award", **placing)
    proposal.pick = "reason" if awarded.choices and proposal.only == "gm" else ""
    return proposal


def _allies(tx: Transaction, who: str) -> list[Member]:
    return [pc for pc in tx.party() if pc.id != who]


def _targets(tx: Transaction, spend: SpendSection, who: str) -> list[Member]:
    allies = _allies(tx, who)
    if not who:
        return [*allies, *(each for each in tx.members("status", "active") if each.kind != "pc")]
    return [tx.member(who), *allies] if spend.target == "any" else allies


def _with_target(proposal: Proposal, targets: list[Member], default: Member) -> Proposal:
    command, ask = proposal.command.model_copy(update={"target": default.id}), proposal.ask
    return replace(proposal, command=command, ask=("target", *ask), choices={"target": targets})
