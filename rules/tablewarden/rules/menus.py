"""Turns proposals into offers by checking each one, so that no offer disagrees with a rule."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tablewarden.rules.audience import GM, Viewer
from tablewarden.rules.command import Command
from tablewarden.rules.display import Input, Offer
from tablewarden.rules.engine import check
from tablewarden.rules.model import Character, TableSettings
from tablewarden.rules.proposals import LONGEST_LIST, Proposal, inputs_of
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.transaction import Transaction

SETS_PRICE = ("cost", "amount", "count", "power")
"""An offer that asks for one of these fields shows no price, since that depends on the answer."""


class Menu(NamedTuple):
    """Offers for a whole table, each with those who get it."""

    for_gm: tuple[Offer, ...]
    for_owners: tuple[tuple[Character, Offer], ...]

    def to(self, viewer: Viewer) -> tuple[Offer, ...]:
        if viewer.gm:
            return self.for_gm
        return tuple(offer for owned, offer in self.for_owners if viewer.user in owned.owners)


def menu(tx: Transaction, proposals: Iterable[Proposal]) -> Menu:
    for_gm, for_owners = [], []
    seen = Counter[str]()
    for proposal in proposals:
        command, offer = proposal.command, None
        rule = command.rule(tx)
        proposal.label = proposal.label or rule.label
        key = f"{rule.name}/{proposal.label}"
        seen[key] += 1  # Labels repeat when two characters share a name.
        key = f"{seen[key]}/{key}" if seen[key] > 1 else key
        if proposal.only != "player":
            offer = _try(tx, proposal, key, GM)
            for_gm.append(offer)
        if proposal.only == "gm" or rule.may == "gm":
            continue
        character = tx.character(command.subject(tx))
        if character.owners:
            # A command that an owner plays at once meets the same checks as the GM's.
            if offer is None or command.asks_gm(tx) or tx.the(TableSettings).paused:
                offer = _try(tx, proposal, key, Viewer(character.owners[0]))
            elif offer.forcible:
                offer = replace(offer, forcible=False)
            for_owners.append((character, offer))
    return Menu(tuple(for_gm), tuple(for_owners))


def _try(tx: Transaction, proposal: Proposal, key: str, by: Viewer) -> Offer:
    command, trial, unavailable, forcible = proposal.command, tx.trying(by), "", False
    is_always_available = by.gm and type(command).check is Command.check
    if not is_always_available:
        unavailable = "A fault in Tablewarden keeps this from working."
        with tx.containing(proposal.label):
            try:
                check(trial, command)
                unavailable = ""
            except Refusal as refusal:
                unavailable, forcible = refusal.message, by.gm and refusal.forcible
    data = command.as_data()
    for name in proposal.blank:
        data.pop(name, None)
    return Offer(
        key=key,
        label=proposal.label,
        command=data,
        inputs=tuple(_control(tx, proposal, asked, by) for asked in proposal.ask),
        cost=trial.price if all(field not in proposal.ask for field in SETS_PRICE) else "",
        hint=proposal.hint,
        unavailable=unavailable,
        forcible=forcible,
        asks=not by.gm and command.asks_gm(tx),
        confirm=proposal.confirm,
        group=proposal.group,
        prominent=proposal.prominent,
    )


def _control(tx: Transaction, proposal: Proposal, asked: str | Input, by: Viewer) -> Input:
    if isinstance(asked, Input):
        return asked
    control = inputs_of(type(proposal.command))[asked]
    if asked == "note" and by.gm:
        control = replace(control, hint=_readers(tx, proposal.command.subject(tx)))
    if asked in proposal.blank:
        return replace(control, required=True)
    value = getattr(proposal.command, asked)
    control = replace(control, value=list(value) if isinstance(value, tuple) else value)
    if asked in proposal.choices:
        several = control.type == "lines"
        choices = proposal.choices[asked]
        if asked == "target" and len(choices) > LONGEST_LIST:
            return replace(control, type="choice", characters=True)
        return replace(control, type="choices" if several else "choice", choices=choices)
    return control


def _readers(tx: Transaction, subject: str) -> str:
    if subject and (character := tx.character(subject)).owners:
        return f"{character.name}’s player will read this."
    return "Only GMs will read this."
