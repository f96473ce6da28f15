"""The sections of a view that show the table and its characters."""

from typing import NamedTuple

from tablewarden.rules import (
    MANAGE,
    Choice,
    Condition,
    Gauge,
    Listing,
    Member,
    Offer,
    Proposal,
    Request,
    Ruleset,
    Scene,
    Session,
    StartSession,
    TableSettings,
    Task,
    Transaction,
    Viewer,
    armed,
    character_proposals,
    character_tasks,
    combat_tasks,
    from_rulesets,
    listings,
    memoised,
    menu,
    menu_of,
    rules_version,
    table_proposals,
    timer_tasks,
)
from tablewarden.service.protocol import views
from tablewarden.service.storage.rows import UserRow
from tablewarden.service.views.section import NOTHING, Parts, Section
from tablewarden.service.views.tasks import task_section

SheetLists = dict[str, tuple[Choice, ...]]
"""What a form may pick from an actor's own sheet, by the list's name."""


class ViewContext(NamedTuple):
    """What a view needs to know of a table that the rules do not."""

    name: str
    users: tuple[UserRow, ...]
    session_is_stale: bool
    has_levels: bool = True
    forms: bool = False
    """Someone is connected who needs every form in the view."""


def table(tx: Transaction, context: ViewContext, forms: bool) -> Section:
    """Without `forms`, those that hold a list or a sheet are left to be asked for."""
    settings, session = tx.the(TableSettings), tx.the(Session)
    playing = f"Game session {session.number}" if session.open else "No game session"
    status = f"{playing} · scene {tx.the(Scene).number}"
    gauges = [
        (tx.audience(currency), meter)
        for currency, meter in from_rulesets(tx, lambda ruleset: ruleset.table_gauges(tx))
    ]
    version = rules_version(tx)
    starts, prompts = _session_start(tx, context)
    tasks = task_section(tx, [*prompts, *timer_tasks(tx), *combat_tasks(tx)])
    proposals = [*starts, *table_proposals(tx)] if settings.rulesets else []
    offers = menu(tx, proposals, None if forms else {"kind": "form"})

    def draw(viewer: Viewer) -> Parts:
        head = views.TablePart(
            name=context.name,
            status=status,
            ready=bool(settings.rulesets),
            paused=settings.paused,
            rules=version,
            session=session.number if session.open else None,
            meters=tuple(meter for audience, meter in gauges if audience.admits(viewer)),
        )
        return {"table": head} | _offers("table", offers.to(viewer)) | tasks(viewer)

    return Section(draw, tasks.concerns)


def _session_start(tx: Transaction, context: ViewContext) -> tuple[list[Proposal], list[Task]]:
    """Those whose players are not online count as absent, until they arrive."""
    settings, session, party = tx.the(TableSettings), tx.the(Session), tx.party()
    if not settings.rulesets or settings.paused or (session.open and not context.session_is_stale):
        return [], []
    online = {user.id for user in context.users if user.active}
    players = {user.id for user in context.users if not user.gm}
    owned = [pc for pc in party if players.intersection(pc.owners)]
    absent = tuple(pc.id for pc in owned if online.isdisjoint(pc.owners))
    start = StartSession(absent=absent, after=session.number if session.open else None)
    starts = [
        Proposal(start, prominent=True),
        Proposal(
            start,
            "Start without…",
            ("absent",),
            choices={"absent": party},
            button="Start the game session",
            group=MANAGE,
        ),
    ]
    if not (online & players or any(tx.character(pc.id, "fresh").fresh for pc in party)):
        return starts, []
    title = "Last time’s game session is still open" if session.open else "No game session is open"
    return starts, [Task("session", title, [Proposal(start, "Start one now")], in_chat=False)]


def _shown(tx: Transaction, who: str) -> Member | None:
    member = tx.find_member(who)
    return member if member and member.has_sheets and not member.is_retired_npc else None


def character(tx: Transaction, who: str, has_levels: bool) -> Section:
    """A character's balances and conditions."""
    if (subject := _shown(tx, who)) is None:
        return NOTHING
    balances = from_rulesets(tx, lambda ruleset: ruleset.gauges(tx, who), subject)
    gauges = [(tx.audience(currency, who), meter) for currency, meter in balances]
    conditions = from_rulesets(tx, lambda ruleset: _conditions(tx, ruleset, who, balances), subject)
    session = tx.the(Session)
    full = views.CharacterPart(
        order=f"{subject.status != 'active':d}{subject.kind != 'pc':d}{subject.name.casefold()}",
        id=who,
        name=subject.name,
        caption=_caption(subject, has_levels),
        mine=False,
        meters=tuple(meter for _, meter in gauges),
        conditions=tuple(condition for condition, _ in conditions),
        waiting=armed(tx, who),
        in_party=subject.is_active_pc,
        absent=subject.is_active_pc and session.open and who not in session.present,
        asking=any(not request.bargain for request in tx.where(Request, "who", who)),
    )

    def draw(viewer: Viewer) -> Parts:
        if viewer.gm:
            part = full
        elif viewer.user in subject.owners:
            part = full.model_copy(update={"mine": True, "in_party": subject.status == "active"})
        elif subject.public.admits(viewer) and subject.status == "active":
            meters = tuple(m.for_others() for audience, m in gauges if audience.admits(viewer))
            public = tuple(condition for condition, is_public in conditions if is_public)
            part = full.model_copy(update={"meters": meters, "conditions": public, "asking": False})
        else:
            return {}
        return {f"character:{who}": part}

    return Section(draw, subject.owners)


def character_offers(tx: Transaction, who: str, lists: SheetLists, forms: bool) -> Section:
    if (subject := _shown(tx, who)) is None:
        return NOTHING
    offers = menu_of(tx, _listings(tx, who, tuple(lists.items()), forms))
    return Section(lambda viewer: _offers(f"character:{who}", offers.to(viewer)), subject.owners)


@memoised
def _listings(
    tx: Transaction, who: str, lists: tuple[tuple[str, tuple[Choice, ...]], ...], forms: bool
) -> list[Listing]:
    proposals = (_with_lists(each, dict(lists)) for each in character_proposals(tx, tx.member(who)))
    return listings(tx, proposals, None if forms else {"kind": "form", "who": who})


def waiting_for(tx: Transaction, who: str, lists: SheetLists) -> Section:
    """The tasks that concern a character."""
    if (subject := _shown(tx, who)) is None:
        return NOTHING
    tasks = list(character_tasks(tx, subject))
    for task in tasks:
        task.proposals = [_with_lists(proposal, lists) for proposal in task.proposals]
    return task_section(tx, tasks, who)


def _conditions(
    tx: Transaction, ruleset: Ruleset, who: str, balances: list[Gauge]
) -> list[tuple[Condition, bool]]:
    """With whether all may see it. A condition tells something of its ruleset's balances."""
    currencies = (currency for currency, _ in balances if currency in ruleset.currencies)
    is_public = all(tx.is_public(currency, who) for currency in currencies)
    return [(condition, is_public) for condition in ruleset.conditions(tx, who)]


def _caption(subject: Member, has_levels: bool) -> str:
    level = f"Level {subject.level}" if has_levels else ""
    kind = {"pc": level, "npc": "NPC", "companion": "Companion"}[subject.kind]
    status = "" if subject.status == "active" else subject.status
    return " · ".join(filter(None, (kind, status)))


def _with_lists(proposal: Proposal, lists: SheetLists) -> Proposal:
    """A command's `use` is chosen among what the actor has spent, or else is not asked for."""
    if "use" in proposal.ask and "uses" in lists:
        proposal.sheet_lists = {"use": "uses"}
    elif "use" in proposal.ask:
        proposal.ask = tuple(asked for asked in proposal.ask if asked != "use")
    for field, name in proposal.sheet_lists.items():
        if options := lists.get(name):
            proposal.choices = {**proposal.choices, field: options}
            proposal.blank = tuple(blank for blank in proposal.blank if blank != field)
            proposal.command = proposal.command.model_copy(update={field: options[0].value})
    return proposal


def _offers(of: str, offers: tuple[Offer, ...]) -> Parts:
    return {f"offers:{of}": views.OffersPart(of=of, offers=offers)} if offers else {}
