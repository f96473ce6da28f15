"""Turns proposals into offers by checking them, so that no offer disagrees with a rule."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.display import Choice, Input, Offer, Price
from tablewarden.rules.engine import check
from tablewarden.rules.icons import OF_COMMANDS
from tablewarden.rules.memo import memoised
from tablewarden.rules.model import Member, TableSettings
from tablewarden.rules.proposals import NONE, Proposal, inputs_of
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import Json

SETS_PRICE = frozenset({"cost", "amount", "count", "power", "xp"})
"""An offer that asks for one of these fields shows no price, since that depends on the answer."""

Offers = tuple[Offer | None, Offer | None]
"""Of one listing: the GM's, and the owners'."""


class Menu(NamedTuple):
    """Offers for a whole table, each with those who get it."""

    for_gm: tuple[Offer, ...]
    for_owners: tuple[tuple[tuple[str, ...], Offer], ...]

    def to(self, viewer: Viewer) -> tuple[Offer, ...]:
        if viewer.gm:
            return self.for_gm
        return tuple(offer for owners, offer in self.for_owners if viewer.user in owners)

    @property
    def owners(self) -> set[str]:
        return {user for owners, _ in self.for_owners for user in owners}


class Checked(NamedTuple):
    """What a command's check found, as the fields of an `Offer` have it."""

    cost: str = ""
    price: Price | None = None
    unavailable: str = ""
    forcible: bool = False


@dataclass(slots=True, eq=False)
class Listing:
    """All of an offer but its check and its `controls`, which are redone more often."""

    proposal: Proposal
    key: str
    data: Json
    form: Json | None
    inputs: tuple[Input, ...]
    owners: tuple[str, ...] = ()
    """The players who get it."""
    owners_inputs: tuple[Input, ...] = ()
    asks: bool = False


def menu(tx: Transaction, proposals: Iterable[Proposal], question: Json | None = None) -> Menu:
    listed = listings(tx, proposals, question)
    return _menu([(listing, _offers(tx, listing)) for listing in listed])


def menu_of(tx: Transaction, listed: Iterable[Listing]) -> Menu:
    """For listings that are kept, so that each is checked again only if its own reads change."""
    return _menu([(listing, _kept_offers(tx, listing)) for listing in listed])


def _menu(checked: list[tuple[Listing, Offers]]) -> Menu:
    return Menu(
        tuple([gms for _, (gms, _) in checked if gms]),
        tuple([(listing.owners, owners) for listing, (_, owners) in checked if owners]),
    )


def listings(
    tx: Transaction, proposals: Iterable[Proposal], question: Json | None = None
) -> list[Listing]:
    """Given a `question` that fetches them, it leaves out the forms that hold a list or a sheet."""
    by_key: dict[str, Listing] = {}
    for proposal in proposals:
        command = proposal.command
        rule, data = command.rule(tx), command.as_data()
        for name in proposal.blank:
            data.pop(name, None)
        key = _key(data, proposal.ask, by_key)
        is_costly = proposal.choices or proposal.controls
        form = question | {"offer": key} if question and is_costly else None
        inputs = () if form else _inputs(tx, proposal, for_gm=True)
        listing = by_key[key] = Listing(proposal, key, data, form, inputs)
        if proposal.only != "gm" and rule.may != "gm":
            listing.owners = tx.member(command.subject(tx)).owners
            listing.asks = command.asks_gm(tx)
            has_note = inputs and "note" in proposal.ask
            listing.owners_inputs = _inputs(tx, proposal, for_gm=False) if has_note else inputs
        proposal.label = proposal.label or rule.label
        proposal.choices = NONE  # They would keep old records in memory.
    return list(by_key.values())


def _offers(tx: Transaction, listing: Listing) -> Offers:
    proposal, gms, checked = listing.proposal, None, Checked()
    controls = tuple(proposal.controls(tx)) if proposal.controls and not listing.form else ()
    if proposal.only != "player":
        if not proposal.certain and type(proposal.command).check is not Command.check:
            checked = _checked(tx, proposal, GM)
        gms = _offer(listing, controls + listing.inputs, checked)
    if not listing.owners:
        return gms, None
    # A command that an owner plays at once meets the same checks as the GM's.
    if gms is None or listing.asks or tx.the(TableSettings).paused:
        checked = _checked(tx, proposal, Viewer(listing.owners[0]))
    elif listing.owners_inputs is listing.inputs and not checked.forcible:
        return gms, gms
    checked = checked._replace(forcible=False)
    return gms, _offer(listing, controls + listing.owners_inputs, checked, listing.asks)


_kept_offers = memoised(_offers)


def _key(command: Json, asked: tuple[str, ...], taken: Container[str]) -> str:
    """Asked fields and lists are left out, since their defaults change while the offer stays."""
    fixed = [
        f"{name}={value}"
        for name, value in command.items()
        if name != "do" and name not in asked and isinstance(value, str | int)
    ]
    key = " ".join([str(command["do"]), *fixed])
    while key in taken:  # One command may be offered both with a form and without.
        key += "+"
    return key


def _offer(
    listing: Listing, inputs: tuple[Input, ...], checked: Checked, asks: bool = False
) -> Offer:
    proposal = listing.proposal
    has_price = SETS_PRICE.isdisjoint(proposal.ask)
    return Offer(
        key=listing.key,
        label=proposal.label,
        command=listing.data,
        inputs=inputs,
        icon=proposal.icon or OF_COMMANDS.get(proposal.command.rule_name, ""),
        cost=checked.cost if has_price else "",
        price=checked.price if has_price else None,
        hint=proposal.hint,
        unavailable=checked.unavailable,
        forcible=checked.forcible,
        asks=asks,
        confirm=proposal.confirm,
        button=proposal.button,
        form=listing.form,
        group=proposal.group.heading,
        group_key=proposal.group.key,
        prominent=proposal.prominent,
        shortcut=proposal.shortcut,
        pick=proposal.pick,
    )


def quote(tx: Transaction, command: Command, by: Viewer) -> Json:
    """What a form's command would cost as it is filled in, and why it would be refused."""
    checked = _checked(tx, Proposal(command), by)
    return {"cost": checked.cost, "unavailable": checked.unavailable}


def _checked(tx: Transaction, proposal: Proposal, by: Viewer) -> Checked:
    trial = tx.trying(by)
    try:
        check(trial, proposal.command)
    except Refusal as refusal:
        forcible = by.gm and refusal.forcible
        return Checked(trial.price, _price(trial, proposal), refusal.message, forcible)
    except Exception as error:
        tx.contain(proposal.label, error)
        return Checked(unavailable="A fault in Tablewarden keeps this from working.")
    return Checked(trial.price, _price(trial, proposal))


def _price(trial: Transaction, proposal: Proposal) -> Price | None:
    if (cost := trial.cost) and (currency := cost.pool.currency).icon:
        return Price(-cost.points, currency.icon, currency.name, proposal.worded_price)
    return proposal.gain


def _inputs(tx: Transaction, proposal: Proposal, for_gm: bool) -> tuple[Input, ...]:
    """Only the GM is told who will read a note."""
    command, inputs = proposal.command, []
    for name in proposal.ask:
        is_blank = name in proposal.blank
        hint = _readers(tx, command.subject(tx)) if name == "note" and for_gm else ""
        value = None if is_blank else getattr(command, name)
        control = _control(type(command), name, value, is_blank, hint)
        if name in proposal.choices:
            choices = tuple(map(_choice, proposal.choices[name]))
            several = control.type == "lines"
            control = replace(control, type="choices" if several else "choice", choices=choices)
        inputs.append(control)
    return tuple(inputs)


@lru_cache(maxsize=1_024, typed=True)
def _control(model: type[Command], name: str, value: Any, required: bool, hint: str) -> Input:
    control = inputs_of(model)[name]
    value = list(value) if isinstance(value, tuple) else value
    return replace(control, value=value, required=required, hint=hint or control.hint)


def _choice(option: Choice | Member) -> Choice:
    return option if isinstance(option, Choice) else Choice(value=option.id, label=option.name)


def _readers(tx: Transaction, subject: str) -> str:
    if subject and (character := tx.member(subject)).owners:
        return f"{character.name}’s player will read this."
    return "Only GMs will read this."
