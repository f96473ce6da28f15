"""What there is to do at a table: the common proposals and tasks, with those of the rulesets."""

from collections.abc import Iterator
from functools import partial

from tablewarden.rules import rolls
from tablewarden.rules.commands.adjust import Adjust
from tablewarden.rules.commands.characters import MoveSheets, SetStatus
from tablewarden.rules.commands.notices import Dismiss, WriteNote
from tablewarden.rules.commands.recorded_rolls import Cancel, Reveal, Verdict
from tablewarden.rules.commands.requests import Approve, Deny, Withdraw, requests_about
from tablewarden.rules.commands.rests import PartyRest, rewarded_rests
from tablewarden.rules.commands.sessions import AdvanceTime, EndScene, EndSession, JoinSession
from tablewarden.rules.commands.settings import Pause
from tablewarden.rules.display import Input, Price
from tablewarden.rules.files.awards import Accept, Decline
from tablewarden.rules.files.gains import Grant
from tablewarden.rules.model import (
    Member,
    Notice,
    Request,
    Roll,
    Scene,
    Session,
    Status,
    TableSettings,
    Waiting,
)
from tablewarden.rules.proposals import Group, Proposal, Task, nested
from tablewarden.rules.refusals import Refusal
from tablewarden.rules.ruleset import from_rulesets
from tablewarden.rules.sheets import TABLE
from tablewarden.rules.transaction import Transaction
from tablewarden.rules.values import MAX_COUNT
from tablewarden.rules.words import titled

MANAGE = Group("manage", "Manage")
SAVE = "Save changes"


def table_proposals(tx: Transaction) -> Iterator[Proposal]:
    """All but starting a game session, which depends on who is online."""
    if tx.the(TableSettings).paused:
        yield Proposal(Pause(paused=False), "Resume Tablewarden", prominent=True)
        return
    yield Proposal(EndScene(), prominent=True)
    if any(ruleset.uses_clock for ruleset in tx.rulebook.on):
        yield Proposal(AdvanceTime(seconds=60), "+1 minute", prominent=True)
        yield Proposal(AdvanceTime(seconds=600), "+10 minutes", prominent=True)
    for kind in rewarded_rests(tx):
        yield Proposal(PartyRest(kind=kind), f"{titled(kind)} rest for all", prominent=True)
    if tx.the(Session).open:
        yield Proposal(EndSession(), confirm="End the game session, and the scene?", prominent=True)
    yield from from_rulesets(tx, lambda ruleset: ruleset.table_offers(tx))
    sheet = partial(_sheet_form, who=TABLE)
    if sheet(tx):
        adjust, label = Adjust(set={}), "Adjust the table"
        yield Proposal(adjust, label, ("note",), controls=sheet, button=SAVE, group=MANAGE)
    note = WriteNote(note="any")
    yield Proposal(note, ask=("note",), blank=("note",), button="Save the note", group=MANAGE)
    yield from _retired_npc_proposals(tx)
    yield Proposal(Pause(), group=MANAGE)


def _sheet_form(tx: Transaction, who: str) -> list[Input]:
    character = tx.member(who) if who != TABLE else None
    return from_rulesets(tx, lambda each: nested(f"set.{each.name}", each.form(tx, who)), character)


def _retired_npc_proposals(tx: Transaction) -> Iterator[Proposal]:
    """A campaign retires hundreds, so they share two offers in place of a row each."""
    if npcs := [c for c in tx.members("status", "retired") if c.has_sheets and c.is_retired_npc]:
        returns = SetStatus(who=npcs[-1].id, status="active")
        yield Proposal(returns, "Bring back an NPC", ("who",), choices={"who": npcs}, group=MANAGE)
        yield from _move_sheets(tx, npcs, "Move a retired NPC’s sheets")


def _move_sheets(tx: Transaction, retired: list[Member], label: str = "") -> Iterator[Proposal]:
    if heirs := [each for each in tx.members("has_sheets", True) if each.status != "retired"]:
        yield Proposal(
            MoveSheets(who=retired[-1].id, target=heirs[-1].id),
            label,
            ("who", "target"),
            choices={"who": retired, "target": heirs},
            confirm="Replace their sheets with the retired character’s?",
            group=MANAGE,
        )


def character_proposals(tx: Transaction, character: Member) -> Iterator[Proposal]:
    who, session, is_retired = character.id, tx.the(Session), character.status == "retired"
    if not is_retired:
        if own := [spend for spend in _waiting(tx, who) if spend.payer == who]:
            yield Proposal(Cancel(who=who), f"Cancel {own[-1].name}", prominent=True)
        yield from from_rulesets(tx, lambda ruleset: ruleset.offers(tx, who), character)
    if character.is_active_pc:
        if session.open and who not in session.present:
            yield Proposal(JoinSession(who=who), group=Group("session", "Game session"))
        for kind in rewarded_rests(tx):
            yield Proposal(PartyRest(kind=kind, party=(who,)), f"{titled(kind)} rest", group=MANAGE)
    sheet = partial(_sheet_form, who=who)
    adjust = Adjust(who=who, set={})
    yield Proposal(adjust, ask=("note",), controls=sheet, button=SAVE, group=MANAGE, prominent=True)
    labels: dict[Status, str] = {"active": "Make active", "benched": "Bench", "retired": "Retire"}
    for status, label in labels.items():
        if status != character.status:  # Only a return from retirement can find the table full.
            change = SetStatus(who=who, status=status)
            yield Proposal(change, label, group=MANAGE, certain=not is_retired)
    if is_retired:
        yield from _move_sheets(tx, [character])


def _waiting(tx: Transaction, who: str) -> tuple[Waiting, ...]:
    return tx.character(who, "waiting").waiting


def roll_proposals(tx: Transaction, roll: Roll) -> Iterator[Proposal]:
    """The buttons on its card."""
    if task := roll_task(tx, roll):
        yield from task.proposals
    if roll.counts_hits or roll.deleted or roll.scene != tx.the(Scene).number:
        return
    if rolls.is_latest(tx, roll):
        for request in requests_about(tx, roll.id):
            yield from (each for each in request_task(tx, request).proposals if each.prominent)
        yield from from_rulesets(tx, lambda ruleset: ruleset.spend_offers(tx, roll))
    yield from from_rulesets(tx, lambda ruleset: ruleset.scene_offers(tx, roll))


def roll_task(tx: Transaction, roll: Roll) -> Task | None:
    """What a roll waits for. It says nothing of the outcome, which may be secret from the GM."""
    if not roll.unsettled:
        return None
    name, id = tx.name(roll.who), roll.id
    task = Task(f"roll:{id}", "", [], entry=roll.entry)
    if roll.at_risk and roll.first_outcome is None and roll.risk:
        task.title = f"Did {name}’s {roll.risk.name} succeed?"
        task.text = f"{roll.label or 'The roll'} came to {roll.total}." if roll.audience.gm else ""
        task.proposals += [
            Proposal(Verdict(roll=id, success=True), "Success"),
            Proposal(Verdict(roll=id, success=False), "Failure"),
        ]
    if roll.withheld and roll.late:
        task.title = f"{name} rolled while Tablewarden was away"
        task.text = "A waiting bonus, a penalty, a gain or a botch counts only if you confirm it."
        task.proposals += [
            Proposal(Reveal(roll=id), "Let it count"),
            Proposal(Reveal(roll=id, consequences=False), "Ignore it"),
        ]
    elif roll.withheld:
        task.title = task.title or f"{name} rolled blind"
        task.text += " What follows from it, if anything, waits until you reveal it."
        task.proposals.append(Proposal(Reveal(roll=id)))
    elif roll.asking:
        task.title = f"What did {name} botch?"
        task.who, task.waits_for = roll.who, "owner"
        task.proposals += from_rulesets(tx, lambda ruleset: ruleset.answer_offers(tx, roll))
    return task


def request_task(tx: Transaction, request: Request) -> Task:
    id, title = request.id, f"{tx.name(request.who)}: {request.summary}"
    task = Task(
        f"request:{id}",
        f"{title} · {request.cost}" if request.cost else title,
        [],
        text=str(request.command.get("note", "")),
        who=request.who,
        entry=request.entry,
    )
    if request.bargain:
        task.waits_for = "player" if tx.member(request.who).owners else "gm"
        accept = Accept(request=id)
        task.proposals += [
            Proposal(accept, gain=_reward(tx, accept)),
            Proposal(Decline(request=id)),
        ]
        task.proposals.append(Proposal(Withdraw(request=id), only="gm"))
        return task
    terms, cost = tx.rulebook.rule(request.do).terms, None
    if request.hold and "cost" in terms and (pool := tx.rulebook.pools.get(request.hold.pool)):
        cost = min(pool.affordable(tx, request.who, request.hold.points), MAX_COUNT)
    asked = (*terms, "note", "secret")
    task.proposals += [
        Proposal(Approve(request=id), prominent=True),
        Proposal(Deny(request=id), prominent=True),
        Proposal(Approve(request=id, cost=cost), "Approve with…", asked, button="Approve"),
        Proposal(Deny(request=id), "Deny with…", ("note", "secret"), button="Deny"),
        Proposal(Withdraw(request=id), only="player", prominent=True),
    ]
    return task


def _reward(tx: Transaction, accept: Accept) -> Price | None:
    try:
        pool, reward, _ = accept.bargain(tx).amounts(tx)
    except Refusal:  # The offer's own check says why.
        return None
    return Price(reward, pool.currency.icon, pool.currency.name)


def notice_task(notice: Notice) -> Task:
    dismiss = Dismiss(notice=notice.id)
    task = Task(notice.id, "Needs your attention", [Proposal(dismiss)], notice.text)
    task.entry = notice.entry
    if notice.topic == "map":
        task.title, task.occasion = "End the scene?", "New map"
        task.proposals = [Proposal(EndScene(), prominent=True), Proposal(dismiss, "It goes on")]
    elif notice.gain:
        task.title = "Give this?"
        grant = Proposal(Grant(notice=notice.id), prominent=True)
        task.proposals = [grant, Proposal(dismiss, "Not this time")]
    elif notice.topic == "to_play":
        task.title, task.waits_for = "Still to be played", None
        task.proposals = [Proposal(dismiss, "Played")]
    return task


def character_tasks(tx: Transaction, character: Member) -> Iterator[Task]:
    who = character.id
    latest = {spend.payer: spend for spend in _waiting(tx, who) if spend.payer != who}
    for payer, spend in latest.items():
        aided = "an NPC" if character.kind == "npc" and payer else character.name
        title = f"{tx.payer_name(payer)}’s {spend.name} waits for {aided}’s next roll"
        cancel = Proposal(Cancel(who=payer or None, target=who), only=None if payer else "gm")
        yield Task(f"aid:{payer}", title, [cancel], who=payer, waits_for=None)
    if character.status != "retired":
        yield from from_rulesets(tx, lambda ruleset: ruleset.tasks(tx, who), character)
