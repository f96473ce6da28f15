"""The sections of a view that put buttons on the game system's own chat cards."""

from tablewarden.rules import (
    Offer,
    Roll,
    SystemCard,
    TableSettings,
    Transaction,
    Viewer,
    from_rulesets,
    menu,
    requests_about,
    roll_proposals,
    roll_task,
)
from tablewarden.service.protocol import views
from tablewarden.service.views.section import NOTHING, Parts, Section, order
from tablewarden.service.views.tasks import task_section


def roll(tx: Transaction, id: str) -> Section:
    subject = tx.get(Roll, id)
    if subject is None or tx.the(TableSettings).paused:
        return NOTHING
    offers = menu(tx, roll_proposals(tx, subject))
    task = roll_task(tx, subject)
    if not (task or offers.for_gm or offers.for_owners):
        return NOTHING
    asked = [(tx.member(r.who).private, r.summary) for r in requests_about(tx, id)]
    answers = {proposal.command.rule_name for proposal in task.proposals} if task else set()
    if task:
        task.in_chat = not subject.has_card  # The roll's own card asks it.
    tasks = task_section(tx, [task] if task else [])
    roller = tx.member(subject.who)

    def is_on_card(offer: Offer, viewer: Viewer) -> bool:
        is_own_spend = not viewer.gm and offer.command.get("who") == roller.id
        return is_own_spend or offer.command["do"] in answers

    def draw(viewer: Viewer) -> Parts:
        sees = subject.audience.admits(viewer)
        mine = offers.to(viewer) if sees or roller.private.admits(viewer) else ()
        if not mine or subject.deleted:
            return tasks(viewer)
        is_numbered = subject.place is not None and subject.is_d20
        number = f"Roll {(subject.place or 0) + 1}" if is_numbered else "Roll"
        questions = [task.title] if task and tasks(viewer) else []
        questions += [
            f"Waiting for the GM: {each}." for audience, each in asked if audience.admits(viewer)
        ]
        card = views.CardPart(
            order=order(subject.place or 0),
            message=subject.message,
            label=(sees and subject.label) or number,
            roller=roller.name,
            who=roller.id,
            total=subject.total if sees else None,
            question=" ".join(questions),
            offers=mine,
            more=tuple(offer.key for offer in mine if not is_on_card(offer, viewer)),
        )
        return {f"card:{id}": card} | tasks(viewer)

    return Section(draw, subject.audience.users, roller.owners, offers.owners)


def hint(tx: Transaction, who: str, hinted: SystemCard | None) -> Section:
    subject = tx.find_member(who)
    if hinted is None or subject is None:
        return NOTHING
    offers = menu(tx, from_rulesets(tx, lambda ruleset: ruleset.card_offers(tx, hinted), subject))

    def draw(viewer: Viewer) -> Parts:
        if hinted.audience.admits(viewer) and (mine := offers.to(viewer)):
            label = hinted.deeds[0].name or subject.name
            is_refused = all(offer.unavailable for offer in mine)
            card = views.CardPart(
                order="hint",
                message=hinted.message,
                label=label,
                who=who,
                offers=mine,
                refusal=mine[0].unavailable if is_refused else "",
            )
            return {f"hint:{who}": card}
        return {}

    return Section(draw, hinted.audience.users, offers.owners)
